"""XML and JSON, parsed within limits and without opening anything that they name."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from fedkg.errors import InputError
from fedkg.graph import limits
from fedkg.graph.text import decode

Element = etree._Element


def parse_xml(path: Path, content: bytes, target: Any = None) -> Element:
    """With a `target`, lxml reports to it and builds no tree."""
    limits.require_count(path, content.count(b"<"), limits.TAGS, "XML tags")
    # libxml2 bounds nesting, and how far entities may expand.
    parser = etree.XMLParser(resolve_entities="internal", no_network=True, load_dtd=False, target=target)
    try:
        root: Element = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise InputError(
            f"{path}, line {error.lineno}: not usable XML. "
            f"Export it again, as one file that includes no other.\n{error.msg}"
        ) from error
    return root


def add_child(parent: Element, name: str, **attributes: str) -> Element:
    return etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, name), attributes)


def xml_bytes(root: Element) -> bytes:
    return etree.tostring(root.getroottree(), encoding="utf-8", xml_declaration=True)


def parse_json(path: Path, content: bytes) -> Any:
    limits.require_count(path, sum(map(content.count, b"[{")), limits.JSON_CONTAINERS, "objects and lists")
    try:
        document = json.loads(decode(path, content)[0])
    except RecursionError as error:
        raise too_deep(path) from error
    except ValueError as error:
        raise InputError(f"{path}: not valid JSON ({error}). Correct it, or export it again.") from error
    if any(depth > limits.NESTING for depth, _ in containers(document)):
        raise too_deep(path)
    return document


def containers(document: Any) -> Iterator[tuple[int, Any]]:
    """Every object and array in a JSON document, with its depth."""
    waiting = [(1, document)]
    while waiting:
        depth, value = waiting.pop()
        if isinstance(value, dict | list):
            yield depth, value
            children = value.values() if isinstance(value, dict) else value
            waiting += [(depth + 1, child) for child in children if isinstance(child, dict | list)]


def json_bytes(document: Any, like: bytes) -> bytes:
    """JSON indented as the original was."""
    indent = re.search(rb"\n([ \t]+)", like)
    text = json.dumps(document, ensure_ascii=like.isascii(), indent=indent[1].decode() if indent else None)
    return f"{text}\n".encode(errors="backslashreplace")


def too_deep(path: Path) -> InputError:
    return InputError(f"{path}: nested more than {limits.NESTING} levels deep. Export it in a flatter form.")
