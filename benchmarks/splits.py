"""Divide a federation's graphs into train, valid and test."""

import random
from collections import Counter, defaultdict
from pathlib import Path

from fedkg.graph.read import find_members, read_graph
from fedkg.graph.write import write_plain


def split_federation(federation: Path, out: Path, seed: int) -> Path:
    """A tenth of the entity pairs go to test and a tenth to valid. Each entity keeps a training link."""
    for member, path in find_members(federation).items():
        by_pair = defaultdict(list)
        for triple in read_graph(path).triples:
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
            write_plain(out / member / f"{part}.tsv", [triple for pair in chosen for triple in by_pair[pair]])
    return out
