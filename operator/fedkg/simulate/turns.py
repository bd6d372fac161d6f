"""Let the members of a simulation act in turn until the ledger says that they have finished."""

import time
from collections.abc import Mapping

from fedkg.errors import FedkgError
from fedkg.ledger.interface import Ledger
from fedkg.ledger.reading import read_head, read_view
from fedkg.member.decide import Identity, Send, Task, Timing, decide
from fedkg.progress import Progress
from fedkg.simulate.attacks import Attack
from fedkg.simulate.workers import Workers


def drive(
    everyone: list[tuple[Identity, Ledger]],
    pool: Workers,
    max_rounds: int,
    progress: Progress,
    hostile: Mapping[str, Attack],
) -> None:
    """No time passes for the members, so no deadline falls, however slow the machine."""
    withholding = {member for member, attack in hostile.items() if attack == Attack.WITHHOLD}
    while True:
        head = read_head(everyone[0][1])
        if head["phase"] == "finished":
            progress("Rounds", head["round"], head["round"])
        else:
            progress("Rounds", max(0, head["round"] - 1), max_rounds)
        if head["phase"] == "reveal" and withholding:
            tasks, sent = _outwait(everyone, withholding)
        else:
            tasks, sent = _take_turns(everyone)
        if head["phase"] == "train":
            # The hostile go last and one at a time, because each reads what is already published.
            honest = {member: task for member, task in tasks.items() if member not in hostile}
            tasks = honest or dict(sorted(tasks.items())[:1])
        stage = "Completing graphs" if head["phase"] == "finished" else "Members at work"
        if tasks:
            progress(stage, 0, len(tasks))
            for done, _ in enumerate(pool.perform(tasks), 1):
                progress(stage, done, len(tasks))
        elif not sent:
            raise FedkgError("No member can act: a private folder was changed. Start again in a new folder.")
        if head["phase"] == "finished":
            return


def _take_turns(everyone: list[tuple[Identity, Ledger]]) -> tuple[dict[str, Task], bool]:
    round_ = read_view(everyone[0][1])["round"]
    # With no deadlines, a member that is not due has nothing to do while others are.
    due = [(me, ledger) for me, ledger in everyone if round_ and me.name in round_["due"]]
    tasks, sent = {}, False
    for me, ledger in sorted(due or everyone, key=lambda each: each[0].name):
        action = decide(read_view(ledger), me, Timing(now=int(time.time())))
        if isinstance(action, Task):
            tasks[me.name] = action
        elif isinstance(action, Send):
            ledger.submit(action.operation, action.arguments)
            sent = True
            if action.operation in ("adopt", "close"):
                break
    return tasks, sent


def _outwait(everyone: list[tuple[Identity, Ledger]], withholding: set[str]) -> tuple[dict[str, Task], bool]:
    """The others reveal, and then the deadline falls."""
    ledger = everyone[0][1]
    view = read_view(ledger)
    assert view["round"] is not None
    awaited = set(view["round"]["due"]) - set(view["acted"])
    if not awaited or not awaited <= withholding:
        return _take_turns([(me, own) for me, own in everyone if me.name not in awaited & withholding])
    step = view["head"]["step"]
    for me, own in everyone:
        if me.name not in view["expired"]:
            own.submit("expire", {"step": step})
    ledger.submit("close", {"step": step, "now": int(time.time())})
    for me, own in everyone:
        if me.name in awaited:
            own.submit("rejoin", {})
    return {}, True
