"""Which reader each file needs. Readers are imported when first needed."""

import re
from collections.abc import Sequence
from pathlib import Path

from fedkg.errors import InputError
from fedkg.graph import limits
from fedkg.graph.options import ReadOptions
from fedkg.graph.reading import Source
from fedkg.graph.tables.combining import lay_out
from fedkg.graph.tables.delimited import DelimitedTable
from fedkg.graph.tables.layout import described_items
from fedkg.graph.tables.mapped import require_columns
from fedkg.graph.tables.table import Table

_DELIMITED = {".csv", ".tsv", ".tab", ".txt"}
_WORKBOOKS = {".xlsx", ".xlsm"}
_TEXT_RDF = {".ttl": "turtle", ".nt": "nt"}
_JSON = {".json", ".jsonld"}
_XML = {".graphml", ".gexf", ".rdf", ".owl", ".xml"}
_DOCUMENTS = {*_TEXT_RDF, *_JSON, *_XML, ".xmind"}
_TO_SAVE_AGAIN = {".xls", ".xlsb", ".ods", ".numbers", ".et", ".gz", ".zip", ".docx", ".pdf"}
SUFFIXES = (_DELIMITED | _WORKBOOKS | _DOCUMENTS | _TO_SAVE_AGAIN) - {".docx", ".pdf"}
"""Of the files in a folder that are part of its graph."""
_TURTLE_START = re.compile(rb"(\xef\xbb\xbf)?\s*(#|@prefix|@base|prefix\s|base\s)", re.IGNORECASE)


def open_sources(
    files: Sequence[Path], options: ReadOptions, items: Sequence[Path] = ()
) -> tuple[list[Source], list[str]]:
    """The sources, and notes on what was passed over. `items` only describe entities, and come first."""
    documents = [_open_document(path, options) for path in (*items, *files) if _is_document(path)]
    tables = [table for path in files if not _is_document(path) for table in _tables(path, options)]
    whole = options.model_copy(update={"sheet": None})
    described = [table for path in items if not _is_document(path) for table in _tables(path, whole)]
    require_columns([*tables, *described], options)
    listings = [described_items(table, options) for table in described if any(table.rows())]
    layouts, notes = lay_out(tables, options, alone=not documents)
    for layout in layouts:
        if len(files) > 1 and {"rank", "probability", "evidence"} <= set(layout.header.keys):
            raise InputError(
                f"{layout.path}: holds suggestions, not links. Move it out of the graph's folder."
            )
    return [*listings, *layouts, *documents], notes


def _is_document(path: Path) -> bool:
    return path.suffix.lower() in _DOCUMENTS


def _tables(path: Path, options: ReadOptions) -> Sequence[Table]:
    suffix = path.suffix.lower()
    if suffix in _TO_SAVE_AGAIN:
        raise InputError(f"{path}: {suffix} files are not read. Unpack it, or save it as .xlsx or .csv.")
    if suffix in _WORKBOOKS:
        from fedkg.graph.tables.workbook import open_sheets

        return open_sheets(path, options.sheet)
    return [DelimitedTable(path, options.encoding)]


def _open_document(path: Path, options: ReadOptions) -> Source:
    content, suffix = limits.read_bytes(path, limits.DOCUMENT_BYTES), path.suffix.lower()
    if suffix == ".xmind":
        from fedkg.graph.documents.xmind import MindMap

        return MindMap(path, content)
    if suffix in _JSON:
        return _open_json(path, content, options)
    if suffix in _XML and not _TURTLE_START.match(content):
        return _open_xml(path, content, options)
    return _open_rdf(path, content, _TEXT_RDF.get(suffix, "turtle"), options)


def _open_xml(path: Path, content: bytes, options: ReadOptions) -> Source:
    from fedkg.graph.documents import gexf, graphml, markup

    root = markup.parse_xml(path, content)
    match str(root.tag).rpartition("}")[2]:
        case "graphml":
            return graphml.GraphML(path, root, options)
        case "gexf":
            return gexf.Gexf(path, root, options)
        case "RDF":
            return _open_rdf(path, content, "xml", options)
        case "Ontology":
            raise InputError(f"{path}: OWL/XML is not read. In Protégé, save it as RDF/XML or Turtle.")
    raise InputError(f"{path}: not GraphML, GEXF or RDF/XML. Export the graph as one of them, or as CSV.")


def _open_json(path: Path, content: bytes, options: ReadOptions) -> Source:
    from fedkg.graph.documents import case, markup, node_link

    document = markup.parse_json(path, content)
    if case.is_case(document):
        return case.CasePackage(path, document)
    objects = (value for _, value in markup.containers(document) if isinstance(value, dict))
    if any("@context" in value or "@id" in value for value in objects):
        return _open_rdf(path, content, "json-ld", options)
    if network := node_link.find_network(document):
        return node_link.NodeLink(path, network, options)
    raise InputError(
        f"{path}: not nodes and links, CASE or JSON-LD. Export the graph as one of them, or as CSV."
    )


def _open_rdf(path: Path, content: bytes, syntax: str, options: ReadOptions) -> Source:
    from fedkg.graph.documents.rdf import RdfDocument

    return RdfDocument(path, content, syntax, options)
