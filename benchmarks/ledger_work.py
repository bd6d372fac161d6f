"""The ledger's work for one round, by the number of members.

    python -m benchmarks.ledger_work

Counts what the round's transactions read and write in the contract's state, which every peer repeats. At 128
members, 100 of the 118 updates pass, and aggregation needs all 100.
"""

import time
from collections import Counter

from fedkg_chaincode.rules.contract import invoke
from fedkg_chaincode.rules.state import MemoryState
from tests.chaincode.rules.driver import Driver, names

SIZES = (16, 32, 64, 128, 256)
PASSING_SHARE = 100 / 118


class MeteredState(MemoryState):
    def __init__(self):
        super().__init__()
        self.work = Counter()

    def get(self, key):
        value = super().get(key)
        self.work.update(keys=1, bytes=len(value or b""))
        return value

    def put(self, key, value):
        self.work.update(keys=1, bytes=len(value))
        super().put(key, value)


def measure(size):
    trainers = len(Driver(names(size)).found().round["trainers"])
    enough = round(trainers * PASSING_SHARE)
    driver = Driver(names(size), enough_updates=enough).found()
    founding = list(driver.ledger().history())
    passing = set(driver.round["trainers"][:enough])
    record = driver.play_round(lambda scorer, trainer: 0.6 if trainer in passing else -0.6)
    assert record["outcome"] == "aggregated"

    state = MeteredState()
    for entry in founding:
        state.update(entry.writes)
    calls = [entry.call for entry in driver.ledger().history()][len(founding) :]
    start = time.process_time()
    for call in calls:
        invoke(state, call)
    return len(record["accepted"]), len(calls), state.work, time.process_time() - start


def main():
    print("| Members | Accepted | Transactions | Keys read or written | kB | kB a member | CPU ms |")
    print("|---|---|---|---|---|---|---|")
    for size in SIZES:
        accepted, transactions, work, seconds = measure(size)
        kilobytes = work["bytes"] / 1000
        print(
            f"| {size} | {accepted} | {transactions} | {work['keys']} | {kilobytes:.0f} "
            f"| {kilobytes / size:.1f} | {1000 * seconds:.0f} |"
        )


if __name__ == "__main__":
    main()
