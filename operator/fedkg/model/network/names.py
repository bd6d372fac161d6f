"""Evidence from names, with no parameter per entity: likeness of two names, and each name's nearest."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fedkg.model.blueprint import ENTITY_NAME_FEATURES, PAIR_NAME_FEATURES
from fedkg.model.network.compiled import Floats, Ints, compiled, offsets_of

LONGEST_NAME = 120
NEAREST = 10
LEAST_LIKENESS = 0.1
# A fragment that more names than this share says little about which of them is nearest.
COMMON_FRAGMENT = 200
_NUMBER = re.compile(r"\d{1,6}")


class Names(NamedTuple):
    """Each name's characters, and its TF-IDF vector of one- to three-character fragments."""

    character_start: Ints
    characters: Ints
    fragment_start: Ints
    fragments: Ints
    weights: Floats
    fragment_count: int
    numbers: Floats
    """The first and the last number in the name, or -1."""
    shapes: Floats
    """Hints at what kind of thing is named: length, and shares of digits, spaces and punctuation."""


def index_names(labels: Sequence[str], longest: int = LONGEST_NAME) -> Names:
    # A bare number is an id. Ids handed out in order would pass off the file's order as evidence.
    names = [
        "" if label.isdigit() else unicodedata.normalize("NFKC", label).casefold()[:longest]
        for label in labels
    ]
    padded = [f"\x02{name}\x03" if name else "" for name in names]
    characters = np.frombuffer("".join(padded).encode("utf-32-le"), np.uint32).astype(np.int64)
    owners = np.repeat(np.arange(len(names)), [len(name) for name in padded])
    rows, fragments, weights = _fragment_vectors(characters, owners, len(names))
    found = [_NUMBER.findall(name) or [-1] for name in names]
    return Names(
        offsets_of(owners, len(names)),
        characters,
        offsets_of(rows, len(names)),
        fragments,
        weights,
        int(fragments.max(initial=0)) + 1,
        np.array([(int(numbers[0]), int(numbers[-1])) for numbers in found], np.float32),
        np.array([_shape(name) for name in names], np.float32).reshape(-1, ENTITY_NAME_FEATURES),
    )


def _shape(name: str) -> tuple[float, ...]:
    size = max(len(name), 1)
    digits, spaces = sum(map(str.isdigit, name)), name.count(" ")
    marks = len(name) - sum(map(str.isalnum, name)) - spaces
    return size**0.5 / 4, 2 * digits / size, 4 * spaces / size, 2 * marks / size


def _fragment_vectors(characters: Ints, owners: Ints, count: int) -> tuple[Ints, Ints, Floats]:
    pairs = characters[:-1] << 21 | characters[1:]
    triples = pairs[:-1] << 21 | characters[2:]
    # One ideograph is a word's worth of meaning; one letter is not.
    kept = (characters >= 0x2E80, owners[:-1] == owners[1:], owners[:-2] == owners[2:])
    codes = np.concatenate(
        [code[keep] for code, keep in zip((characters, pairs, triples), kept, strict=True)]
    )
    rows = np.concatenate([owners[: len(keep)][keep] for keep in kept])
    vocabulary, fragments = np.unique(codes, return_inverse=True)
    size = max(len(vocabulary), 1)
    rows, fragments = np.divmod(np.unique(rows * size + fragments), size)
    weights = np.log1p(count / np.bincount(fragments)[fragments])
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    return rows, fragments, weights.astype(np.float32)


def nearest_names(names: Names) -> tuple[Ints, Ints, Floats]:
    """Pairs of entities, each once, of which one's name is among the nearest to the other's."""
    count = len(names.numbers)
    order = np.argsort(names.fragments, kind="stable")
    owners = np.repeat(np.arange(count), np.diff(names.fragment_start))
    posting_start = offsets_of(names.fragments[order], names.fragment_count)
    nearest = _nearest(names, posting_start, owners[order], names.weights[order])
    first, second = np.nonzero(nearest >= 0)[0], nearest[nearest >= 0]
    first, second = np.divmod(np.unique(np.minimum(first, second) * count + np.maximum(first, second)), count)
    likeness = compare_names(names, first, second)[:, 0]
    alike = likeness >= LEAST_LIKENESS
    return first[alike], second[alike], likeness[alike]


@compiled
def _nearest(names: Names, posting_start: Ints, posting_owner: Ints, posting_weight: Floats) -> Ints:
    count = len(names.numbers)
    nearest = np.empty((count, NEAREST), np.int64)
    overlap = np.zeros(count, np.float32)
    touched = np.empty(count, np.int64)
    for entity in range(count):
        found = 0
        for at in range(names.fragment_start[entity], names.fragment_start[entity + 1]):
            first, last = posting_start[names.fragments[at]], posting_start[names.fragments[at] + 1]
            for posting in range(first, last if last - first <= COMMON_FRAGMENT else first):
                other = posting_owner[posting]
                if overlap[other] == 0:
                    touched[found] = other
                    found += 1
                overlap[other] += names.weights[at] * posting_weight[posting]
        overlap[entity] = 0
        for rank in range(NEAREST):
            best = entity
            for index in range(found):
                if overlap[touched[index]] > overlap[best]:
                    best = touched[index]
            nearest[entity, rank] = -1 if best == entity else best
            overlap[best] = 0
        for index in range(found):
            overlap[touched[index]] = 0
    return nearest


@compiled
def compare_names(names: Names, anchors: Ints, targets: Ints) -> Floats:
    """A row of features for each pair; the first is the cosine of the two names."""
    features = np.zeros((len(anchors), PAIR_NAME_FEATURES), np.float32)
    anchor_weights = np.zeros(names.fragment_count, np.float32)
    start, text = names.fragment_start, names.characters
    for pair in range(len(anchors)):
        a, b = anchors[pair], targets[pair]
        if pair == 0 or a != anchors[pair - 1]:
            if pair:
                for at in range(start[anchors[pair - 1]], start[anchors[pair - 1] + 1]):
                    anchor_weights[names.fragments[at]] = 0
            for at in range(start[a], start[a + 1]):
                anchor_weights[names.fragments[at]] = names.weights[at]
        a_first, a_end = names.character_start[a] + 1, names.character_start[a + 1] - 1
        b_first, b_end = names.character_start[b] + 1, names.character_start[b + 1] - 1
        a_size, b_size = a_end - a_first, b_end - b_first
        shorter = min(a_size, b_size)
        if shorter <= 0:
            continue
        cosine = a_covered = b_covered = 0.0
        for at in range(start[b], start[b + 1]):
            weight = anchor_weights[names.fragments[at]]
            cosine += weight * names.weights[at]
            a_covered += weight * weight
            b_covered += (weight > 0) * names.weights[at] * names.weights[at]
        prefix = suffix = agreeing = 0
        while prefix < shorter and text[a_first + prefix] == text[b_first + prefix]:
            prefix += 1
        while suffix < shorter and text[a_end - 1 - suffix] == text[b_end - 1 - suffix]:
            suffix += 1
        # Codes such as 3.NF.A and 4.NF.A part at once, and then agree again.
        while prefix + agreeing + 1 < shorter and (
            text[a_first + prefix + agreeing + 1] == text[b_first + prefix + agreeing + 1]
        ):
            agreeing += 1
        order = 1 if text[a_first + prefix] < text[b_first + prefix] else -1
        row = features[pair]
        row[0], row[1], row[2], row[3] = cosine, np.sqrt(cosine), a_covered, b_covered
        row[4], row[5], row[6], row[7] = prefix / a_size, prefix / b_size, prefix == a_size, prefix == b_size
        row[8], row[9], row[10] = suffix / shorter, min(agreeing, 6) / 4, order * prefix / shorter
        if names.numbers[a, 0] >= 0 and names.numbers[b, 0] >= 0:
            gap = names.numbers[b, 0] - names.numbers[a, 0]
            row[11], row[12], row[13] = gap == 0, np.sign(gap), 0 if gap == 0 else 1 / abs(gap)
            gap = names.numbers[b, 1] - names.numbers[a, 1]
            row[14], row[15] = np.sign(gap) * prefix / shorter, 1 / (1 + abs(gap))
    return features
