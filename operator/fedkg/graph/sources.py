"""Which files make up a GRAPH, and which reader each one needs. Readers are imported when first needed."""

from collections.abc import Sequence
from pathlib import Path

from fedkg.errors import InputError
from fedkg.graph import limits
from fedkg.graph.options import ReadOptions
from fedkg.graph.reading import Source
from fedkg.graph.tables.delimited import DelimitedTable
from fedkg.graph.tables.layout import described_items, lay_out
from fedkg.graph.tables.table import Table

_DELIMITED = {".csv", ".tsv", ".tab", ".txt"}
_WORKBOOKS = {".xlsx", ".xlsm"}
_TEXT_RDF = {".ttl": "turtle", ".nt": "nt"}
_JSON = {".json", ".jsonld"}
_XML = {".graphml", ".rdf", ".owl", ".xml"}
_DOCUMENTS = {*_TEXT_RDF, *_JSON, *_XML}
_TO_SAVE_AGAIN = {".xls", ".xlsb", ".ods", ".numbers", ".et", ".gz", ".zip"}
_NOT_GRAPHS = {"readme", "source", "license", "licence", "notice", "__macosx", "__pycache__"}
_SPLIT = ("train", "valid", "test", "items")


def graph_entries(folder: Path) -> list[Path]:
    """The entries of `folder` that may hold graphs: no notes, manifests, decisions or lock files."""
    suffixes = _DELIMITED | _WORKBOOKS | _DOCUMENTS | _TO_SAVE_AGAIN
    return [
        path
        for path in sorted(folder.iterdir())
        if not path.name.startswith((".", "~$")) and path.stem.casefold() not in _NOT_GRAPHS
        if path.is_dir() or (path.suffix.lower() in suffixes and not _is_decisions(path))
    ]


def files_of(graph: Path, part: str) -> list[Path]:
    """The files of one part of the split. Those that belong to no part go with "train"."""
    if not graph.is_dir():
        return [graph] if part == "train" else []
    files = [path for path in graph_entries(graph) if not path.is_dir()]
    named = [path for path in files if _part(path) == part]
    return named if named or part != "train" else [path for path in files if _part(path) not in _SPLIT]


def open_sources(files: Sequence[Path], options: ReadOptions) -> tuple[list[Source], list[str]]:
    """The sources, and notes on what was passed over."""
    tables: list[Table] = []
    documents: list[Source] = []
    for path in files:
        suffix = path.suffix.lower()
        if suffix in _TO_SAVE_AGAIN:
            raise InputError(f"{path}: {suffix} files are not read. Unpack it, or save it as .xlsx or .csv.")
        if suffix in _DOCUMENTS:
            documents.append(_open_document(path, options))
        elif suffix in _WORKBOOKS:
            from fedkg.graph.tables.workbook import open_sheets

            tables += open_sheets(path, options.sheet)
        else:
            tables.append(DelimitedTable(path, options.encoding))
    layouts, notes = lay_out(tables, options)
    for layout in layouts:
        if len(files) > 1 and {"rank", "probability", "evidence"} <= set(layout.header.keys):
            raise InputError(
                f"{layout.path}: holds suggestions, not links. Move it out of the graph's folder."
            )
    return [*layouts, *documents], notes


def open_items(path: Path, options: ReadOptions) -> Source:
    if path.suffix.lower() in _WORKBOOKS:
        from fedkg.graph.tables.workbook import open_sheets

        return described_items(open_sheets(path, None)[0])
    return described_items(DelimitedTable(path, options.encoding))


def _part(path: Path) -> str:
    return path.name.partition(".")[0].casefold()


def _is_decisions(path: Path) -> bool:
    return path.suffix.lower() == ".json" and "decisions" in path.stem.casefold()


def _open_document(path: Path, options: ReadOptions) -> Source:
    from fedkg.graph.documents import case, graphml, markup

    content, suffix = limits.read_bytes(path, limits.DOCUMENT_BYTES), path.suffix.lower()
    if suffix in _XML:
        root = markup.parse_xml(path, content)
        name = str(root.tag).rpartition("}")[2]
        if name == "graphml":
            return graphml.GraphML(path, root, options)
        if name != "RDF":
            raise InputError(
                f"{path}: neither GraphML nor RDF/XML. Export the graph as one of them, or as CSV."
            )
        syntax = "xml"
    elif suffix in _JSON:
        document = markup.parse_json(path, content)
        if case.is_case(document):
            return case.CasePackage(path, document)
        objects = (value for _, value in markup.containers(document) if isinstance(value, dict))
        if not any("@context" in value or "@id" in value for value in objects):
            raise InputError(f"{path}: neither CASE nor JSON-LD. Export the graph as one of them, or as CSV.")
        syntax = "json-ld"
    else:
        syntax = _TEXT_RDF[suffix]
    from fedkg.graph.documents.rdf import RdfDocument

    return RdfDocument(path, content, syntax)
