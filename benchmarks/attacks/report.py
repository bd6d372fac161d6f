"""Tables of the runs under attack."""

from collections import defaultdict
from statistics import fmean

from benchmarks.tables import print_table
from fedkg.simulate.attacks import Attack

FIGURES = ("relations", "links")


def print_results(results):
    settings = defaultdict(lambda: defaultdict(dict))
    for each in results:
        settings[each["federation"], each["sharing"], each["defence"]][each["attack"]][each["seed"]] = each
    header = (
        "Federation",
        "Sharing",
        "Defence",
        "Run",
        "Seeds",
        "Relation MRR",
        "Link MRR",
        "Updates passed",
    )
    print_table("No attack", header, _peaceful_rows(settings))
    header = ("Attack", "Seeds", "Relation MRR lost", "Link MRR lost", "Backdoor's gain")
    for setting, runs in sorted(settings.items()):
        if rows := [_attack_row(attack, runs) for attack in Attack if runs[attack].keys() & runs["absent"]]:
            print_table(", ".join(setting), (*header, "Honest passed", "Hostile passed"), rows)


def _peaceful_rows(settings):
    for setting, runs in sorted(settings.items()):
        for kind in ("none", "absent"):
            if own := runs[kind].values():
                means = (fmean(each[figure] for each in own) for figure in FIGURES)
                yield *setting, kind, len(own), *means, _passed(own, "honest")


def _attack_row(attack, runs):
    """Each seed is set against the same defence with the hostile members absent."""
    pairs = [(runs["absent"][seed], each) for seed, each in runs[attack].items() if seed in runs["absent"]]
    lost = (f"{fmean(absent[figure] - each[figure] for absent, each in pairs):.4f}" for figure in FIGURES)
    gains = [
        each["backdoors"][attack] - absent["backdoors"][attack] for absent, each in pairs if each["backdoors"]
    ]
    passed = (_passed([each for _, each in pairs], side) for side in ("honest", "hostile"))
    return f"`{attack}`", len(pairs), *lost, fmean(gains) if gains else "", *passed


def _passed(runs, side):
    passed, judged = map(sum, zip(*(each[side] for each in runs), strict=True))
    return f"{passed / judged:.1%}"
