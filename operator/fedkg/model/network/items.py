"""What a member's files say about its entities, as features: names, descriptions, types and levels."""

import re
from collections.abc import Sequence

import numpy as np

from fedkg.graph.core import Graph, Item
from fedkg.model.blueprint import ModelSettings
from fedkg.model.network.compiled import Floats, Ints
from fedkg.model.network.meaning import Meaning
from fedkg.model.network.names import compare_names, index_names, nearest_names
from fedkg.progress import Progress

LONGEST_TEXT = 300
WORDING_FEATURES = 4
PAIR_SCALE = 3
"""Larger inputs learn sooner, which counts in a federation's few rounds."""
_NUMERALS = {each: str(number) for number, each in enumerate("i ii iii iv v vi vii viii ix".split(), 1)}  # noqa: SIM905
_NUMERAL = re.compile(rf"(?<= )({'|'.join(_NUMERALS)})\b", re.IGNORECASE | re.ASCII)


class Spellings:
    """All that version 1 of the model reads: how names are spelt."""

    def __init__(self, labels: Sequence[str]) -> None:
        self.names = index_names(labels)
        self.features = self.names.shapes
        """A row for each entity."""

    def alike(self) -> tuple[Ints, Ints, Floats]:
        """Pairs of entities, each once, that a likeness step joins, and their likeness."""
        return nearest_names(self.names)

    def in_context(self, links: Ints) -> Floats:
        """What `compare` needs to know of the links in view."""
        return np.zeros(0, np.float32)

    def compare(self, in_context: Floats, anchors: Ints, targets: Ints) -> Floats:
        """A row of features for each pair."""
        return compare_names(self.names, anchors, targets)

    def topic_codes(self) -> Floats:
        raise NotImplementedError("version 1 shares no content")


class Items(Spellings):
    def __init__(
        self, graph: Graph, entities: Sequence[str], settings: ModelSettings, progress: Progress
    ) -> None:
        # One school's Physics II is another's Physics 2.
        labels = [_NUMERAL.sub(lambda found: _NUMERALS[found[0].lower()], graph.label(e)) for e in entities]
        super().__init__(labels)
        items = [graph.items.get(entity, Item()) for entity in entities]
        described = [
            f"{label}: {item.description}" if item.description else ""
            for label, item in zip(labels, items, strict=True)
        ]
        self._wording = index_names(described, LONGEST_TEXT) if any(described) else None
        texts = [text or label for text, label in zip(described, labels, strict=True)]
        self._meaning = Meaning(texts, settings, progress)
        # Type 0 is none.
        self._types = np.unique(["", *(item.type.casefold() for item in items)], return_inverse=True)[1][1:]
        levels = np.array([item.level for item in items], np.float64)
        self._has_level = np.isfinite(levels)
        self._levels = np.zeros(len(items), np.float32)
        if len(known := levels[self._has_level]):
            self._levels[self._has_level] = (known - known.mean()) / (known.std() or 1)
        own = (self.features, self._has_level, self._levels, self._types > 0, self._meaning.contrasts)
        self.features = np.column_stack(own).astype(np.float32)

    def alike(self) -> tuple[Ints, Ints, Floats]:
        """By spelling or by meaning, whichever likeness is greater."""
        spelt, meant = super().alike(), self._meaning.nearest()
        first, second = np.append(spelt[0], meant[0]), np.append(spelt[1], meant[1])
        likeness = np.append(spelt[2], meant[2])
        first, second = np.minimum(first, second), np.maximum(first, second)
        order = np.argsort(-likeness, kind="stable")
        kept = order[np.unique((first * len(self.features) + second)[order], return_index=True)[1]]
        return first[kept], second[kept], likeness[kept]

    def in_context(self, links: Ints) -> Floats:
        return self._meaning.in_context(links)

    def compare(self, in_context: Floats, anchors: Ints, targets: Ints) -> Floats:
        wording = np.zeros((len(anchors), WORDING_FEATURES), np.float32)
        if self._wording:
            wording = compare_names(self._wording, anchors, targets)[:, :WORDING_FEATURES]
        levelled = self._has_level[anchors] & self._has_level[targets]
        rise = (self._levels[targets] - self._levels[anchors]) * levelled
        own, other = self._types[anchors], self._types[targets]
        columns = (
            super().compare(in_context, anchors, targets),
            wording,
            2 * self._meaning.compare(in_context, anchors, targets),
            np.tanh(self._meaning.contrasts[targets] - self._meaning.contrasts[anchors]),
            *(np.sign(rise), levelled & (rise == 0), np.tanh(rise), np.minimum(np.abs(rise), 3)),
            (own * other > 0) * ((own == other) - np.float32(0.5)),
        )
        return np.asarray(np.column_stack(columns) * PAIR_SCALE, np.float32)

    def topic_codes(self) -> Floats:
        return self._meaning.topic_codes


def read_items(
    graph: Graph, entities: Sequence[str], settings: ModelSettings, progress: Progress
) -> Spellings:
    if settings.version == 1:
        return Spellings([graph.label(entity) for entity in entities])
    return Items(graph, entities, settings, progress)
