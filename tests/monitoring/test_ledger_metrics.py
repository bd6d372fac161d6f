import re
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from prometheus_client import generate_latest

import fedkg_chaincode
from fedkg.ledger.interface import LedgerUnreachable
from fedkg.ledger.reading import read_view
from fedkg.monitoring.calls import LEDGER_ERRORS, CallMetrics, MeasuredLedger
from fedkg.monitoring.exporter import Exporter
from fedkg.monitoring.federation import INCIDENTS
from fedkg.monitoring.phases import PhaseClock
from fedkg.monitoring.watch import LedgerWatch
from tests.chaincode.rules.driver import Driver, names
from tests.monitoring.scraping import scrape

MEMBERS = names(4)


class Watcher:
    """A process that has just started."""

    def __init__(self, driver):
        self.driver, self.is_down, self.queries = driver, False, []
        self.exporter = Exporter("schools", driver.members[0])
        self.clock = PhaseClock(self.exporter)
        calls = CallMetrics(self.exporter, "ledger", ["query"], LEDGER_ERRORS)
        self.watch = LedgerWatch(lambda: MeasuredLedger(self, calls, self.clock.observe), self.clock)
        self.exporter.register(self.watch)

    def query(self, operation, arguments):
        if self.is_down:
            raise LedgerUnreachable("down")
        self.queries.append(operation)
        return self.driver.ledger().query(operation, arguments)

    def close(self):
        pass

    def __getitem__(self, name):
        self.watch.refresh()
        return scrape(self.exporter, name)

    def figures(self):
        self.watch.refresh()
        return [each for each in self.watch.collect() if "timestamp" not in each.name]


def against(*members):
    return lambda scorer, trainer: -0.9 if trainer in members else 0.6


def test_before_the_founding_only_the_phase_is_known():
    watcher = Watcher(Driver(MEMBERS))
    assert (watcher["round"], watcher["phase"]["founding"], watcher["trust_ratio"]) == ({"": 0}, 1, {})


def test_rejections_are_counted_by_reason_and_until_an_update_passes():
    driver = Driver(MEMBERS).found()
    watcher = Watcher(driver)
    driver.play_round(against("m001"), change=300_000)
    driver.play_round(lambda scorer, trainer: "non-finite" if trainer == "m001" else 0.6, change=200_000)
    assert watcher["consecutive_rejections"] == {"m000": 0, "m001": 2, "m002": 0, "m003": 0}
    verdicts = {key: count for key, count in watcher["verdicts_total"].items() if "m001" in key and count}
    assert verdicts == {"m001,harmful": 1, "m001,non-finite": 1}
    assert watcher["weight_change_ratio"] == {"latest": 0.2, "previous": 0.3}
    assert watcher["trust_ratio"]["m001"] == driver.trust("m001")
    driver.play_round()
    assert watcher["consecutive_rejections"]["m001"] == 0


def test_abandoned_rounds_are_counted_until_one_makes_a_model():
    driver = Driver(MEMBERS, maxAttempts=1).found()
    for _ in range(2):
        driver.play_round(against(*MEMBERS))
    watcher = Watcher(driver)
    assert (watcher["consecutive_abandoned_rounds"], watcher["failed_aggregations_total"]) == (
        {"": 2},
        {"": 0},
    )
    driver.play_round()
    assert watcher["consecutive_abandoned_rounds"] == {"": 0}
    assert watcher["rounds_total"] == {"abandoned": 2, "aggregated": 1, "converged": 0}


@pytest.mark.parametrize(("liars", "false", "failed"), [(["m003"], 1, 0), (MEMBERS, 0, 1)])
def test_aggregates_that_differ_are_counted(liars, false, failed):
    driver = Driver(MEMBERS).found().play_until("aggregate")
    while driver.head["round"] == 1:
        for member in driver.due():
            driver.aggregate(member, member if member in liars else "true")
        driver.close()
    watcher = Watcher(driver)
    assert watcher["incidents_total"]["m003,false-aggregate"] == false
    assert watcher["failed_aggregations_total"] == {"": failed}


def test_the_awaited_and_the_quorum_are_shown():
    driver = Driver(MEMBERS).found()
    driver.update("m000")
    driver.ledger("m000").submit("expire", {"step": driver.head["step"]})
    watcher = Watcher(driver)
    assert watcher["awaited"] == {"m000": 0, "m001": 1, "m002": 1, "m003": 1}
    assert (watcher["deadline_statements"], watcher["quorum"]) == ({"": 1}, {"": 3})


@settings(max_examples=15)
@given(st.lists(st.sets(st.sampled_from(MEMBERS)), max_size=20))
def test_a_restart_changes_no_figure(rejected_by_phase):
    driver = Driver(MEMBERS).found()
    witness = Watcher(driver)
    for rejected in rejected_by_phase:
        driver.play_phase(against(*rejected))
        witness.watch.refresh()
    assert Watcher(driver).figures() == witness.figures()
    assert witness.queries.count("round") == driver.head["round"] - 1


def test_an_unreachable_ledger_keeps_its_last_figures():
    watcher = Watcher(Driver(MEMBERS).found())
    assert watcher["ledger_up"] == {"": 1}
    watcher.is_down = True
    assert (watcher["ledger_up"], watcher["round"]) == ({"": 0}, {"": 1})
    assert watcher["ledger_errors_total"]["unreachable"] == 3
    watcher.is_down = False
    assert watcher["ledger_up"] == {"": 1}


@pytest.mark.parametrize("stated", [0, 4_000_000_000])
def test_a_false_time_on_the_ledger_moves_no_deadline(stated):
    driver = Driver(MEMBERS, workSeconds=100).found()
    watcher = Watcher(driver)
    watcher.watch.refresh()
    for member in MEMBERS:
        driver.update(member)
    driver.ledger().submit("close", {"step": driver.head["step"], "now": stated})
    before = time.time()
    assert before + 100 <= watcher["phase_deadline_timestamp_seconds"][""] <= time.time() + 100
    assert Watcher(driver)["phase_deadline_timestamp_seconds"][""] <= time.time() + 100


def test_only_a_phase_seen_from_start_to_end_is_timed():
    driver = Driver(MEMBERS).found()
    watcher, first = Watcher(driver), read_view(driver.ledger())
    for _ in range(3):
        watcher.watch.refresh()
        watcher.clock.observe(first)
        driver.play_phase()
    timed = {phase for phase, count in watcher["phase_duration_seconds_count"].items() if count}
    assert timed == {"score", "reveal"}


def test_a_members_name_stays_text():
    name = 'south "east" \\ 北京'
    watcher = Watcher(Driver([name, "north"]).found())
    assert watcher["trust_ratio"] == {name: 0.5, "north": 0.5}
    samples = [line for line in generate_latest(watcher.exporter).decode().splitlines() if line[0] != "#"]
    assert all('federation="schools"' in line and "member=" in line for line in samples)


def test_every_incident_that_the_contract_reports_has_a_series():
    source = "".join(path.read_text() for path in Path(fedkg_chaincode.__file__).parent.rglob("*.py"))
    assert set(re.findall(r'(?:report|_offence)\([\w\s.,]+"([a-z-]+)"', source)) == set(INCIDENTS)
