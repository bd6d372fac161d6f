"""Copy a member's own files, with accepted links added."""

import csv
import io
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from fedkg.atomic import write_atomically
from fedkg.errors import InputError
from fedkg.graph.core import Graph, Triple, ends_of
from fedkg.graph.options import ReadOptions
from fedkg.graph.read import Contents, graph_of, read_contents
from fedkg.graph.reading import NoPlace
from fedkg.graph.text import guard


@dataclass(frozen=True)
class Applied:
    """What became of each accepted link."""

    added: list[Triple]
    present: list[Triple]
    beside: list[Triple]
    """The file's layout has no place for these, so they are in `table_beside(out)`."""
    stale: list[Triple]
    """The graph lacks their relation or one of their ends."""


def table_beside(out: Path) -> Path:
    return out.with_name(f"{out.stem}.accepted.csv")


def write_with_links(path: Path, links: Iterable[Triple], out: Path, options: ReadOptions) -> Applied:
    """Copy the GRAPH at `path` to `out`, with those `links` (in its own words) that it lacks."""
    _require_free(path, out)
    contents = read_contents(path, options)
    graph, links = graph_of(path, contents), list(dict.fromkeys(links))
    stale = _stale(links, contents, graph)
    if links and len(stale) == len(links):
        raise InputError(
            f"{path}: none of the accepted links fits it. Give the graph and the mapping from which the "
            f"suggestions came.\nIt has no {stale[links[0]]}, which the link {' '.join(links[0])} needs."
        )
    known = set(contents.triples)
    present = [link for link in links if graph.in_agreed_words(link) in known]
    new = [link for link in links if link not in stale and graph.in_agreed_words(link) not in known]
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".") as folder:
        copy = _Copy(path, Path(folder, path.resolve().name), contents, graph)
        added = new if copy.write(new) else copy.write_most(new)
        if beside := sorted(set(new) - set(added)):
            _write_table(table_beside(out), beside, graph)
        copy.draft.rename(out)
    return Applied(added, present, beside, list(stale))


class _Copy:
    def __init__(self, path: Path, draft: Path, contents: Contents, graph: Graph) -> None:
        self.draft, self._path, self._contents, self._graph = draft, path, contents, graph
        if path.is_dir():
            shutil.copytree(path, draft, copy_function=shutil.copyfile)
            draft.chmod(draft.stat().st_mode | 0o700)

    def write(self, links: Sequence[Triple]) -> bool:
        """Whether the draft now reads as the graph with these links and no others."""
        contents = self._contents
        files = {source.path: source.path.read_bytes() for source in contents.sources}
        try:
            for place, share in _share_out(links, contents).items():
                source = contents.sources[place]
                files[source.path] = source.add(share, files[source.path])
        except NoPlace:
            return False
        for file, content in files.items():
            (self.draft / file.name if self._path.is_dir() else self.draft).write_bytes(content)
        try:
            found = set(read_contents(self.draft, contents.options).triples)
        except InputError:
            return False
        return found == {*contents.triples, *map(self._graph.in_agreed_words, links)}

    def write_most(self, links: Sequence[Triple]) -> list[Triple]:
        """The links of each relation that has a place."""
        kept: list[Triple] = []
        for relation in sorted({link.relation for link in links}):
            more = kept + [link for link in links if link.relation == relation]
            kept = more if len(more) < len(links) and self.write(more) else kept
        self.write(kept)
        return kept


def _write_table(path: Path, links: Sequence[Triple], graph: Graph) -> None:
    if path.exists():
        raise InputError(f"{path}: already exists, and is never overwritten. Choose another --out.")
    text = io.StringIO()
    rows = ([*link, graph.label(link.head), graph.label(link.tail)] for link in links)
    csv.writer(text).writerows(
        [[*Triple._fields, "head name", "tail name"], *(map(guard, row) for row in rows)]
    )
    write_atomically(path, text.getvalue().encode("utf-8-sig"), private=True)


def _require_free(path: Path, out: Path) -> None:
    if out.exists():
        raise InputError(f"{out}: already exists, and is never overwritten. Choose another --out.")
    if path.is_dir() and out.resolve().is_relative_to(path.resolve()):
        raise InputError(f"{out}: lies inside the graph's folder. Choose an --out beside it.")
    if path.is_file() and out.suffix.lower() != path.suffix.lower():
        raise InputError(f"{out}: the copy keeps its format. Choose an --out that ends in {path.suffix}.")


def _stale(links: Sequence[Triple], contents: Contents, graph: Graph) -> dict[Triple, str]:
    entities = ends_of(contents.triples + graph.valid).union(contents.items)
    stale = {link: end for link in links for end in (link.tail, link.head) if end not in entities}
    return stale | {link: link.relation for link in links if link.relation not in contents.uses}


def _share_out(links: Sequence[Triple], contents: Contents) -> dict[int, list[Triple]]:
    """Each link goes to a source that uses its relation: the one that knows most of its ends."""
    relations = [{link[1] for link in reading.links} for reading in contents.readings]
    ends = [ends_of(reading.links).union(reading.items) for reading in contents.readings]
    shares = defaultdict(list)
    for link in links:
        fits = [
            (link.relation in used, (link.head in named) + (link.tail in named))
            for used, named in zip(relations, ends, strict=True)
        ]
        shares[fits.index(max(fits))].append(link)
    return shares
