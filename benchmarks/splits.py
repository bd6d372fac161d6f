"""Divide a federation's graphs into train, valid and test."""

import random
from collections import Counter, defaultdict
from pathlib import Path

from fedkg.graph.core import ends_of
from fedkg.graph.read import find_members, read_graph
from fedkg.graph.write import write_plain


def split_federation(federation: Path, out: Path, seed: int, items: Path | None = None) -> Path:
    for member, path in find_members(federation).items():
        split_graph(path, out / member, seed, items)
    return out


def split_graph(path: Path, out: Path, seed: int, items: Path | None = None) -> None:
    """A tenth of the entity pairs go to test and a tenth to valid. Each entity keeps a training link."""
    triples, by_pair = read_graph(path).triples, defaultdict(list)
    for triple in triples:
        by_pair[tuple(sorted((triple.head, triple.tail)))].append(triple)
    pairs = sorted(by_pair)
    random.Random(seed).shuffle(pairs)
    links_left = Counter(entity for pair in pairs for entity in pair)
    held: list[tuple[str, ...]] = []
    for pair in pairs:
        if len(held) < 2 * max(1, len(pairs) // 10) and min(links_left[entity] for entity in pair) > 1:
            held.append(pair)
            links_left.subtract(pair)
    parts = {"test": held[::2], "valid": held[1::2], "train": sorted(set(pairs) - set(held))}
    for part, chosen in parts.items():
        write_plain(out / f"{part}.tsv", [triple for pair in chosen for triple in by_pair[pair]])
    if items:
        (header, *rows), own = items.read_text("utf-8").splitlines(keepends=True), ends_of(triples)
        (out / "items.tsv").write_text(header + "".join(r for r in rows if r.split("\t")[0] in own), "utf-8")
