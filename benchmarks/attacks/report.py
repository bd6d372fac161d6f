"""Tables and a plot of the runs under attack."""

from collections import defaultdict
from math import nan
from statistics import fmean

from benchmarks.attacks.rivals import RIVALS
from benchmarks.runs import SEEDS
from benchmarks.tables import print_table
from fedkg.simulate.attacks import Attack

DEFENCES = ("fedkg", *RIVALS)
PLOTTED_SHARE = 30


class Results:
    def __init__(self, results):
        self._runs = defaultdict(dict)
        for each in results:
            self._runs[each["federation"], each["share"], each["defence"], each["attack"]][each["seed"]] = (
                each
            )
        self._settings = sorted({key[:2] for key in self._runs})

    def print(self):
        header = ("Federation", "Defence", "Relation MRR", "Backdoor", "Passed", "The smallest member's")
        print_table("No attack", header, self._peaceful_rows())
        for federation, share in self._settings:
            if share:
                defences = [each for each in DEFENCES if self._runs[federation, share, each, "absent"]]
                print_table(
                    f"{federation}, {share}% hostile: relation MRR lost",
                    (
                        "Attack",
                        *defences,
                        "Honest passed",
                        "Hostile passed",
                        "Final MRR lost: relations, links",
                    ),
                    self._attack_rows(federation, share, defences),
                )

    def plot(self, path):
        from matplotlib.figure import Figure

        federations = [federation for federation, share in self._settings if share == PLOTTED_SHARE]
        figure = Figure(figsize=(4.6 * len(federations), 4.4), layout="constrained")
        panels = figure.subplots(1, len(federations), sharey=True, squeeze=False)[0]
        for panel, federation in zip(panels, federations, strict=True):
            for defence, marker in zip(DEFENCES, "ox+^v<>", strict=True):
                losses = [self._losses(federation, PLOTTED_SHARE, defence, attack) for attack in Attack]
                means = [fmean(each) if each else nan for each in losses]
                style = {"color": "black", "zorder": 3} if defence == "fedkg" else {"alpha": 0.8}
                panel.plot(means, range(len(Attack)), marker, label=defence, **style)
            panel.set_xscale("symlog", linthresh=0.01)
            panel.set(title=f"{federation}, {PLOTTED_SHARE}% hostile", xlabel="Relation MRR lost")
            panel.xaxis.set_major_formatter("{x:g}")
            panel.grid(alpha=0.3)
        panels[0].set_yticks(range(len(Attack)), list(Attack))
        panels[0].invert_yaxis()
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=len(DEFENCES))
        figure.savefig(path)

    def _peaceful_rows(self):
        for federation, share in self._settings:
            for defence in DEFENCES:
                if runs := list(self._runs[federation, share, defence, "none"].values()):
                    means = (_mean([each[figure] for each in runs]) for figure in ("mrr", "backdoor"))
                    smallest = _passed(runs, lambda run, member: member == run["smallest"])
                    yield federation, defence, *means, _passed(runs, lambda *_: True), smallest

    def _attack_rows(self, federation, share, defences):
        def figures(attack, figure):
            runs = (self._runs[federation, share, defence, attack].values() for defence in defences)
            return (_mean([each[figure] for each in own]) for own in runs)

        yield "MRR with them absent", *figures("absent", "mrr"), "", "", ""
        for attack in Attack:
            losses = [_mean(self._losses(federation, share, defence, attack)) for defence in defences]
            ours = self._runs[federation, share, "fedkg", attack].values()
            honest = _passed(ours, lambda run, member: member not in run["hostile"])
            hostile = _passed(ours, lambda run, member: member in run["hostile"])
            final = (
                self._losses(federation, share, "fedkg", attack, each) for each in ("relations", "links")
            )
            if any(losses):
                yield attack, *losses, honest, hostile, " ".join(map(_mean, final))
        yield "Worst", *(_mean(self._worst(federation, share, each)) for each in defences), "", "", ""
        yield "Backdoor's success, absent", *figures("absent", "backdoor"), "", "", ""
        yield "Backdoor's success", *figures("backdoor", "backdoor"), "", "", ""

    def _worst(self, federation, share, defence):
        """Among the attacks that were run with the most seeds."""
        losses = [own for attack in Attack if (own := self._losses(federation, share, defence, attack))]
        return max(losses, key=lambda own: (len(own), fmean(own)), default=[])

    def _losses(self, federation, share, defence, attack, figure="mrr"):
        """For each seed, against the same defence with the hostile members absent."""
        absent, attacked = (self._runs[federation, share, defence, each] for each in ("absent", attack))
        seeds = [seed for seed in attacked if figure in absent.get(seed, ())]
        return [absent[seed][figure] - attacked[seed][figure] for seed in seeds]


def _mean(values):
    """Followed by the number of seeds, if some are missing."""
    if not values:
        return ""
    return f"{fmean(values):.4f}" + (f" ({len(values)})" if len(values) < len(SEEDS) else "")


def _passed(runs, counts):
    verdicts = [
        accepted
        for run in runs
        for member, own in run["verdicts"].items()
        if counts(run, member)
        for accepted in own
    ]
    return f"{sum(verdicts)}/{len(verdicts)}" if verdicts else ""
