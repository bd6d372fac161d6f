"""Honest members' accuracy under attack, on the global model itself.

    python -m benchmarks.attacks DATA --flower VENV [--federations marble --attacks alie --shares 30 ...]

Runs every chosen cell of the grid that has no result yet, then prints all results in the work folder.
`none` is a run with no attack, and `absent` one without the members that would be hostile.
Training and scoring that runs have in common is kept too, so empty the folder after a change to the code.
"""

import argparse
import itertools
import json
import os
import site
from pathlib import Path

import torch

from benchmarks.attacks.cells import Cell, ensure_result
from benchmarks.attacks.report import Results
from benchmarks.attacks.rivals import RIVALS
from benchmarks.runs import SEEDS, Runs
from fedkg.simulate.attacks import Attack

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("data", type=Path, help="folder that holds federations/")
parser.add_argument("--work", type=Path, default=Path("build/bench"))
parser.add_argument("--flower", type=Path, help="virtual environment with Flower, for the other defences")
parser.add_argument("--plot", type=Path, help="also draw the losses, into this SVG or PNG file")
parser.add_argument("--federations", nargs="*", default=["marble", "ddb14-20"])
for name, choices in (("--defences", ["fedkg", *RIVALS]), ("--attacks", ["none", "absent", *Attack])):
    parser.add_argument(name, nargs="+", default=choices, choices=choices)
parser.add_argument("--shares", nargs="+", type=int, default=[30, 10, 40, 50], help="percent hostile")
parser.add_argument("--seeds", nargs="+", type=int, default=SEEDS)
chosen = parser.parse_args()

torch.set_num_threads(1)  # As in `fedkg simulate`.
if chosen.flower:
    os.environ["FLWR_TELEMETRY_ENABLED"] = "0"
    site.addsitedir(str(next(chosen.flower.glob("lib/*/site-packages"))))
runs = Runs(chosen.data, chosen.work)
grid = itertools.product(chosen.shares, chosen.seeds, chosen.federations, chosen.defences, chosen.attacks)
for share, seed, federation, defence, attack in grid:
    ensure_result(Cell(federation, defence, attack, 0 if attack == "none" else share, seed), runs)

results = Results([json.loads(path.read_text()) for path in sorted(runs.work.glob("attacks/*/result.json"))])
results.print()
if chosen.plot:
    results.plot(chosen.plot)
