"""Honest members' accuracy under attack, on the global model itself.

    python -m benchmarks.attacks DATA [--federations ccss --attacks alie --seeds 1 ...]
    python -m benchmarks.attacks DATA --flower VENV --defences median trimmed-mean

Runs every chosen cell that has no result yet, then prints all results in the work folder.
`none` is a run with no attack, and `absent` one without the members that would be hostile.
Training that runs have in common is kept too, so empty the folder after a change to the code.
"""

import argparse
import itertools
import json
import os
import site
from dataclasses import asdict
from pathlib import Path

import torch

from benchmarks.attacks.cells import Cell, measure
from benchmarks.attacks.report import print_results
from benchmarks.attacks.rivals import RIVALS
from benchmarks.runs import SEEDS, Runs
from fedkg.process import tune_process
from fedkg.simulate.attacks import Attack

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("data", type=Path, help="folder that holds federations/")
parser.add_argument("--work", type=Path, default=Path("build/bench"))
parser.add_argument("--flower", type=Path, help="virtual environment with Flower, for the other defences")
parser.add_argument("--federations", nargs="*", default=["ccss", "ddb14-20"])
parser.add_argument("--sharing", nargs="+", default=["patterns"], choices=["patterns", "content"])
parser.add_argument("--defences", nargs="+", default=["fedkg"], choices=["fedkg", *RIVALS])
every_attack = ["none", "absent", *Attack]
parser.add_argument("--attacks", nargs="+", default=every_attack, choices=every_attack)
parser.add_argument("--seeds", nargs="+", type=int, default=SEEDS)
chosen = parser.parse_args()

tune_process()
torch.set_num_threads(1)  # As in `fedkg simulate`.
if chosen.flower:
    os.environ["FLWR_TELEMETRY_ENABLED"] = "0"
    site.addsitedir(str(next(chosen.flower.glob("lib/*/site-packages"))))
chosen.work.mkdir(parents=True, exist_ok=True)
with (chosen.work / "attacks.jsonl").open("a+") as file:
    file.seek(0)
    results = [json.loads(line) for line in file]
    grid = itertools.product(
        chosen.federations, chosen.sharing, chosen.defences, chosen.attacks, chosen.seeds
    )
    for cell in itertools.starmap(Cell, grid):
        if not any(asdict(cell).items() <= each.items() for each in results):
            results.append(measure(cell, Runs(chosen.data, chosen.work)))
            print(json.dumps(results[-1]), file=file, flush=True)
print_results(results)
