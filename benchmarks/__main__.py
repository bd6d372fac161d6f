"""Print the tables of docs/benchmarks.md."""

import argparse
from pathlib import Path

from benchmarks import (
    ablation,
    accuracy,
    convergence,
    differential_privacy,
    embeddings,
    privacy,
    quality,
    review,
    scale,
    speed,
)
from benchmarks.runs import Runs

TABLES = {
    table.__name__: table
    for table in (
        speed.headline,
        accuracy.relations,
        accuracy.wordnet,
        accuracy.prerequisites,
        accuracy.federations,
        convergence.convergence,
        privacy.membership,
        privacy.paths,
        embeddings.pykeen,
        review.first_page,
        review.hidden_links,
        review.new_items,
        review.page_speed,
        quality.evidence,
        quality.planted_errors,
        ablation.ablation,
        differential_privacy.differential_privacy,
        speed.commands,
        scale.shapes,
        scale.growth,
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="folder that holds benchmarks/ and federations/")
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(TABLES)}; default: all")
    parser.add_argument(
        "--work", type=Path, default=Path("build/bench"), help="finished runs here are reused"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - set(TABLES):
        parser.error(f"no table named {', '.join(unknown)}")
    for name in arguments.tables or TABLES:
        TABLES[name](Runs(arguments.data, arguments.work))
