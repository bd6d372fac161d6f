"""Read a GRAPH: a file, or a folder of files.

The first line of an error may be published in a status, so whatever quotes the file goes on later lines.
"""

import gc
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from operator import itemgetter
from pathlib import Path

from fedkg.errors import InputError
from fedkg.graph import limits
from fedkg.graph.advice import MappingNeeded
from fedkg.graph.core import Graph, Item, Renaming, Triple, ends_of
from fedkg.graph.folders import files_of, passed_over
from fedkg.graph.folders import find_members as find_members
from fedkg.graph.options import NO_COLUMN, ReadOptions, Unclear, saved_options
from fedkg.graph.reading import UNNAMED_RELATION, Link, Reading, Source, merged, some
from fedkg.graph.sources import open_sources
from fedkg.graph.text import fold


@dataclass(frozen=True)
class Contents:
    """All that was read from one part of a GRAPH."""

    sources: Sequence[Source]
    readings: Sequence[Reading]
    passed_over: Sequence[str]
    options: ReadOptions

    @cached_property
    def uses(self) -> Counter[str]:
        """How many links each of the file's own relations has."""
        return Counter(map(itemgetter(1), self._links()))

    @cached_property
    def renamings(self) -> tuple[Renaming, ...]:
        """The mapping's names, and one name for a relation that the file spells in several ways."""
        names = {fold(own): agreed for own, agreed in self.options.rename.items()}
        reverse = set(map(fold, self.options.reverse))
        by_use = sorted(self.uses, key=lambda own: (-self.uses[own], own))
        return tuple(Renaming(own, names.setdefault(fold(own), own), fold(own) in reverse) for own in by_use)

    @cached_property
    def triples(self) -> tuple[Triple, ...]:
        """Distinct and sorted, under the agreed names. Self-links are still among them."""
        links = self._links()
        changed = {each.own: each for each in self.renamings if each.reverse or each.own != each.agreed}
        if changed:
            links = (
                each.turn(Triple(*link), each.agreed) if (each := changed.get(link[1])) else link
                for link in links
            )
        ordered = list(dict.fromkeys(links))
        # Three stable sorts of strings are several times faster than one of tuples.
        for part in (2, 1, 0):
            ordered.sort(key=itemgetter(part))
        with _collector_paused():
            return tuple(map(Triple._make, ordered))

    @cached_property
    def items(self) -> dict[str, str]:
        items: dict[str, str] = {}
        for reading in self.readings:
            items |= {item: label for item, label in reading.items.items() if not items.get(item)}
        return items

    @cached_property
    def facts(self) -> dict[str, Item]:
        facts: dict[str, Item] = {}
        for reading in self.readings:
            facts |= {entity: merged(facts.get(entity), item) for entity, item in reading.facts.items()}
        if unwanted := {
            fact: blank
            for fact, blank in Item()._asdict().items()
            if getattr(self.options, fact) == NO_COLUMN
        }:
            facts = {entity: item._replace(**unwanted) for entity, item in facts.items()}
        return {entity: item for entity, item in facts.items() if item != Item()}

    @property
    def notes(self) -> list[str]:
        return [*self.passed_over, *(note for reading in self.readings for note in reading.notes)]

    def _links(self) -> Iterable[Link]:
        return chain.from_iterable(reading.links for reading in self.readings)


def read_contents(path: Path, options: ReadOptions | None = None) -> Contents:
    """The graph proper: in a fixed split, `train.*`. `options` come before those in its mapping file."""
    given = (options or ReadOptions()).over(saved_options(path))
    try:
        return _read_checked(path, given)
    except Unclear as refusal:
        raise MappingNeeded(path, refusal, lambda each: _read_checked(path, each).triples, given) from None


def _read_checked(path: Path, options: ReadOptions) -> Contents:
    files = files_of(path, "train")
    if not files:
        cause = f"{path}: no graph file in this folder. Add one, such as a .csv, .tsv or .xlsx."
        raise InputError("\n".join([cause, *passed_over(path)]))
    items = [file for file in files_of(path, "items") if file not in files]
    sources, notes = open_sources(files, options, items)
    contents = _read(path, sources, [*passed_over(path), *notes], options)
    if not contents.uses:
        found = [f"{reading.place}: {reading.layout}" for reading in contents.readings]
        cure = "Add some, or give a mapping that names the columns which hold them."
        raise Unclear("\n".join([f"{path}: no links. {cure}", *found, *contents.notes]))
    relations = set(map(fold, contents.uses))
    for name in [*contents.options.rename, *contents.options.reverse]:
        if fold(name) not in relations:
            choice = some(sorted(contents.uses), 30)
            raise InputError(
                f"{path}: no relation {name} to rename or reverse. Correct it.\nIt has: {choice}"
            )
    return contents


def read_graph(path: Path | str, options: ReadOptions | None = None) -> Graph:
    return graph_of(Path(path), read_contents(Path(path), options))


def graph_of(path: Path, contents: Contents) -> Graph:
    triples = _without_self_links(contents.triples)
    if not triples:
        raise InputError(f"{path}: every link joins a name to itself. Check which columns are read.")
    valid = _read_part(path, "valid", contents.options)
    notes = contents.notes + valid.notes
    if count := len(contents.triples) - len(triples):
        notes.append(f"{path}: skipped {count:,}: a link from a name to itself")
    linked = ends_of(triples) if contents.items else set()
    return Graph(
        triples,
        _without_self_links(valid.triples),
        unlinked=tuple(sorted(contents.items.keys() - linked)),
        labels={item: label for item, label in contents.items.items() if label and label != item},
        items=contents.facts,
        renamings=contents.renamings,
        notes=tuple(notes),
    )


def read_test(path: Path | str, options: ReadOptions | None = None) -> tuple[Triple, ...]:
    """The links of `test.*`, for evaluation alone."""
    return _read_part(Path(path), "test", (options or ReadOptions()).over(saved_options(Path(path)))).triples


def _read_part(path: Path, part: str, options: ReadOptions) -> Contents:
    own = options.model_copy(update=dict.fromkeys(("label", *Item._fields)))
    return _read(path, *open_sources(files_of(path, part), own), options)


def _read(path: Path, sources: Sequence[Source], notes: Sequence[str], options: ReadOptions) -> Contents:
    readings: list[Reading] = []
    for source in sources:
        with _collector_paused():
            readings.append(source.read())
        limits.require_count(path, sum(len(reading.links) for reading in readings), limits.LINKS, "links")
        if name := options.relation_name:
            links = readings[-1].links
            links[:] = [(link[0], name, link[2]) if link[1] == UNNAMED_RELATION else link for link in links]
    return Contents(sources, readings, notes, options)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Searching millions of new tuples for cycles, which they cannot hold, would double the time to read."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _without_self_links(triples: Iterable[Triple]) -> tuple[Triple, ...]:
    return tuple([triple for triple in triples if triple[0] != triple[2]])
