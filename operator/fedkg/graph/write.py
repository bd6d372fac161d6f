"""Write graphs: plainly, or as a copy of the member's own files with links added."""

import csv
import io
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from fedkg.atomic import write_atomically
from fedkg.errors import InputError
from fedkg.graph.core import Graph, Triple, ends_of
from fedkg.graph.options import ReadOptions
from fedkg.graph.read import Contents, graph_of, read_contents
from fedkg.graph.text import guard


def write_plain(path: Path, triples: Sequence[Triple]) -> None:
    """Three tab-separated columns, or CSV if the name ends so."""
    if path.suffix.lower() == ".csv":
        content = _quoted([[guard(name) for name in triple] for triple in triples], ",").encode("utf-8-sig")
    elif path.suffix.lower() in (".tsv", ".txt"):
        content = "".join("\t".join(triple) + "\n" for triple in triples).encode()
        # Names such as "head", or in quotation marks, can make the plainest form read as something else.
        if not _reads_as(content, triples):
            content = _quoted(triples, "\t").encode()
    else:
        raise InputError(f"{path}: triples are written as .tsv or .csv. Change the name's ending.")
    write_atomically(path, content)


def labelled(contents: Contents) -> list[Triple]:
    """The triples under their labels. Entities that share one keep their ids beside it, and stay apart."""
    labels = {entity: contents.items.get(entity) or entity for entity in ends_of(contents.triples)}
    uses = Counter(labels.values())
    names = {entity: label if uses[label] == 1 else f"{label} ({entity})" for entity, label in labels.items()}
    return sorted(Triple(names[head], relation, names[tail]) for head, relation, tail in contents.triples)


def _quoted(rows: Sequence[Sequence[str]], separator: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL).writerows([Triple._fields, *rows])
    return text.getvalue()


def _reads_as(content: bytes, triples: Sequence[Triple]) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "draft.tsv")
        draft.write_bytes(content)
        try:
            return set(read_contents(draft).triples) == set(triples)
        except InputError:
            return False


def write_with_links(path: Path, links: Sequence[Triple], out: Path, options: ReadOptions) -> int:
    """Copy the GRAPH at `path` to `out`, with those `links` (in its own words) that it lacks. Count them."""
    _require_free(path, out)
    contents = read_contents(path, options)
    graph = graph_of(path, contents)
    known = set(contents.triples)
    new = [link for link in dict.fromkeys(links) if graph.in_agreed_words(link) not in known]
    _require_known_names(path, new, contents, graph)
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".") as folder:
        draft = Path(folder, path.resolve().name if path.is_dir() else path.name)
        if path.is_dir():
            shutil.copytree(path, draft, copy_function=shutil.copyfile)
            draft.chmod(draft.stat().st_mode | 0o700)
        else:
            shutil.copyfile(path, draft)
        for place, share in _share_out(new, contents).items():
            source = contents.sources[place]
            file = draft / source.path.name if path.is_dir() else draft
            file.write_bytes(source.add(share, file.read_bytes()))
        if set(read_contents(draft, options).triples) != known | set(map(graph.in_agreed_words, new)):
            raise InputError(
                f"{path}: its layout has no clear place for the accepted links, so nothing was written. "
                "Run `fedkg convert` on it, and apply the decisions to the result."
            )
        draft.rename(out)
    return len(new)


def _require_free(path: Path, out: Path) -> None:
    if out.exists():
        raise InputError(f"{out}: already exists, and is never overwritten. Choose another --out.")
    if path.is_dir() and out.resolve().is_relative_to(path.resolve()):
        raise InputError(f"{out}: lies inside the graph's folder. Choose an --out beside it.")
    if path.is_file() and out.suffix.lower() != path.suffix.lower():
        raise InputError(f"{out}: the copy keeps its format. Choose an --out that ends in {path.suffix}.")


def _require_known_names(path: Path, links: Sequence[Triple], contents: Contents, graph: Graph) -> None:
    entities = ends_of(contents.triples + graph.valid).union(contents.items)
    for head, relation, tail in links:
        missing = [name for name in (head, tail) if name not in entities]
        missing += [] if relation in contents.uses else [relation]
        if missing:
            raise InputError(
                f"{path}: has no {missing[0]}, which the accepted link {head} {relation} {tail} needs. "
                "Give the graph and the mapping from which the suggestions came."
            )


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
