"""What the dashboard's panels show through a real Prometheus, and what the ledger says that they should."""

import json
import re
import time
from collections import Counter
from contextlib import suppress

from fedkg.ledger.reading import read_rounds, read_view
from tests.e2e.cluster import CHART
from tests.servers.processes import wait_until

PANELS = {
    panel["title"]: panel
    for panel in json.loads((CHART / "files/dashboard.json").read_text())["panels"]
    if panel["type"] != "row"
}
SCORES = {"Priority median": "priority_median", "Random median": "random_median", "Combined score": "score"}


class Dashboard:
    def __init__(self, prometheus, federation, member):
        self._prometheus = prometheus
        self._variables = {"$federation": federation, "$member": member, "$__range": "3h"}

    def shown(self, title):
        """Values by legend, as words where the panel maps them. Of a graph, its right-hand end."""
        panel, values = PANELS[title], {}
        for target in panel["targets"]:
            at = None if target["instant"] else self._last_report()
            for labels, value in self._prometheus.query(self._query(target), at):
                values[_legend(target, labels)] = _mapped(panel, value)
        return values

    def history(self, title):
        """All values of the run, by legend."""
        return {
            _legend(target, labels): [_mapped(PANELS[title], value) for value in values.values()]
            for target in PANELS[title]["targets"]
            for labels, values in self._prometheus.query_run(self._query(target))
        }

    def panels_lacking_data(self):
        return {
            title
            for title, panel in PANELS.items()
            for target in panel["targets"]
            if not self._prometheus.query_run(self._query(target))
        }

    def assert_shows(self, expected):
        """`expected()` gives values by panel. The wait is for the next look at the ledger, and its scrape."""

        def compare():
            wanted = expected()
            return _rounded({title: self.shown(title) for title in wanted}), _rounded(wanted)

        with suppress(TimeoutError):
            wait_until(lambda: (pair := compare())[0] == pair[1], "the dashboard", 60, pause=2)
        shown, wanted = compare()
        assert shown == wanted, {
            title: (shown[title], wanted[title]) for title in wanted if shown[title] != wanted[title]
        }

    def assert_timings_are_sound(self):
        timings = {
            "Phase length": {"train", "score", "reveal", "aggregate"},
            "Our task length": {"train", "score", "aggregate"},
            "Ledger latency": {"query", "submit"},
            "Store latency": {"get", "put"},
        }
        for title, legends in timings.items():
            history = self.history(title)
            assert history.keys() >= legends, title
            for values in history.values():
                assert all(0 < value < time.time() - self._prometheus.started for value in values), title

    def _last_report(self):
        ((_, rounds),) = self._prometheus.query_run(self._query(PANELS["ws and bs"]["targets"][0]))
        return max(rounds)

    def _query(self, target):
        return re.sub(r"\$\w*[a-z]", lambda name: self._variables[name[0]], target["expr"])


def by_the_ledger(ledger):
    """The panels that the ledger alone decides, worked out apart from the product's own counting."""
    view, rounds = read_view(ledger), read_rounds(ledger)
    head, rules, last = view["head"], view["terms"]["rules"], rounds[-1]
    # A member that has left is not shown.
    verdicts, incidents = (
        [each for round_ in rounds for each in round_[kind] if each["member"] in last["standings"]]
        for kind in ("verdicts", "incidents")
    )
    faults = [each for each in verdicts if not each["accepted"]] + incidents
    scored = {each["member"]: each for each in verdicts if each["score"] is not None}
    changes = [round_["model"]["change"] / 1e6 for round_ in rounds if round_["model"]]
    trust = {member: standing["trust"] / 1e6 for member, standing in last["standings"].items()}
    falling = "Yes" if changes[-1] < changes[-2] else "Not in the last round"
    return {
        "Is it converging?": {"answer": "Converged" if last["outcome"] == "converged" else falling},
        "Is anyone misbehaving?": {member: 1 for member in trust if trust[member] < 0.3} or {"No": 0},
        "Round": {"round": head["round"], "limit": rules["maxRounds"], "attempt": head["attempt"]},
        "Phase": {head["phase"]: 1},
        "Waiting for": dict.fromkeys(set(last["due"]) - set(view["acted"]), 1) or {"Nobody": 0},
        "Weight change": {"change": changes[-1], "threshold": rules["convergenceThreshold"] / 1e6},
        "Trust": trust,
        "Seats": {member: seat for member in trust if (seat := _seat(last, member))},
        "ws and bs": {"ws": last["ws"] / 1e6, "bs": last["bs"] / 1e6},
        "Verdicts by reason": Counter(each["code"] for each in verdicts),
        "Rejections and incidents": Counter(f"{each['member']}: {each['code']}" for each in faults)
        or {"None": 0},
    } | {
        title: {member: each[field] / 1e6 for member, each in scored.items() if each[field] is not None}
        for title, field in SCORES.items()
    }


def _seat(round_, member):
    standing = round_["standings"][member]
    seats = {
        "suspended": standing["suspended_through"] >= round_["number"],
        "away": standing["away_since"],
        "priority seat": member in round_["priority"],
        "random seat": member in round_["random"],
        "trainer": member in round_["trainers"],
    }
    return next((seat for seat, held in seats.items() if held), None)


def _mapped(panel, value):
    mappings = panel["fieldConfig"]["defaults"].get("mappings")
    return mappings[0]["options"][str(int(value))]["text"] if mappings else value


def _legend(target, labels):
    return re.sub(r"\{\{(\w+)\}\}", lambda name: labels[name[1]], target["legendFormat"])


def _rounded(panels):
    return {
        title: {
            legend: value if isinstance(value, str) else round(value, 9) for legend, value in values.items()
        }
        for title, values in panels.items()
    }
