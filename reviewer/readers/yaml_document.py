"""YAML: a list of records, records under a key, or documents one after another."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewer.model.limits import DOCUMENT_BYTES, NESTING_LEVELS, RECORD_BYTES
from reviewer.model.record import Record, Shape
from reviewer.readers import faults
from reviewer.readers.content import Content
from reviewer.readers.names import USUAL_COLUMNS
from reviewer.readers.wrapper import USUAL_KEYS, find_records

if TYPE_CHECKING:
    from reviewer.readers.yaml_nodes import Node

SUFFIXES = (".yaml", ".yml")
_MOST_VALUES_IN_LINE = 500_000
_OPENING = re.compile(
    rb"(?:[ \t]*(?:#[^\n]*|---)?\r?\n)*+(?:%YAML|(-\s+\{?)?([\w-]+):(\s+-\s|\s))", re.ASCII
)


def recognises(content: Content) -> bool:
    if content.suffix:
        return content.suffix in SUFFIXES
    # Text without a name: “Note: call Bo” is a line, although it is sound YAML.
    opening = _OPENING.match(content.head)
    if opening is None or opening[2] is None:
        return opening is not None
    key, opens_list = opening[2].decode(), b"-" in opening[3]
    return key in USUAL_COLUMNS or (key in USUAL_KEYS and opens_list)


def read(content: Content) -> Iterator[Record]:
    from reviewer.readers.yaml_nodes import documents

    text = _whole_text(content)
    roots = [root for root in documents(text, content) if root.value is not None]
    if len(roots) == 1 and isinstance(roots[0].value, dict):
        for key in find_records(roots[0].value, content):
            roots = [each.children[key] for each in roots if key in (each.children or ())]
    nodes = [node for root in roots for node in _listed(root, content)]
    for number, node in enumerate(nodes, 1):
        content.share_read = number / len(nodes)
        if node.value is None:
            content.blank += 1
        else:
            yield _record(node, text[node.start : node.end].encode())


def _whole_text(content: Content) -> str:
    content.refuse_if_too_large()
    data = bytearray()
    for chunk in content.chunks():
        data += chunk
        if len(data) > DOCUMENT_BYTES:
            raise content.too_large("it unpacks")
    _refuse_endless_list(data, content)
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise content.error(f"a byte here is not {content.encoding} text", line) from error


def _refuse_endless_list(data: bytearray, content: Content) -> None:
    """A long text is quickly passed, but millions of values on one line would take minutes."""
    start = 0
    while (end := start + RECORD_BYTES + 1) <= len(data):
        last = max(data.rfind(b"\n", start, end), data.rfind(b"\r", start, end))
        if last < 0 and data.count(b",", start, end) > _MOST_VALUES_IN_LINE:
            line = data.count(b"\n", 0, start) + 1
            raise content.error(f"the line is past {faults.RECORD_LIMIT}", line)
        start = end if last < 0 else last + 1


def _listed(node: "Node", content: Content) -> list["Node"]:
    if not isinstance(node.value, list):
        return [node]
    if node.children is None:
        raise content.error("the list of records is an alias; write it out here", node.line)
    return list(node.children)


def _record(node: "Node", raw: bytes) -> Record:
    if max(node.size, len(raw)) > RECORD_BYTES:
        return faults.oversized(node.line, raw)
    if node.depth > NESTING_LEVELS:
        return faults.too_deep(node.line, raw)
    typed = node.typed if node.depth else None
    return Record(node.line, raw, node.value, Shape.OTHER, typed=typed)
