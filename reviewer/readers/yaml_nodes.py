"""YAML as values, built from the parser's events so that no tag is obeyed and no text retyped."""

import re
from collections.abc import Iterator
from typing import Any

import yaml
from msgspec import Struct

from reviewer.model.jsonvalue import Json, loads
from reviewer.model.limits import DOCUMENT_BYTES, NESTING_LEVELS
from reviewer.readers import faults
from reviewer.readers.content import Content

_JSON_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_WORDS = {
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys(("null", "Null", "NULL", "~", ""), None),
}
_RECORD_LEVELS = 3  # records lie no deeper than this, so deeper nodes need not be kept
_DEEPEST = NESTING_LEVELS + 512  # the parser's time grows with the square of the depth
_FAR_TOO_DEEP = f"it is nested far past {faults.NESTING_LIMIT}"


class Node(Struct, gc=False):
    value: Json  # every scalar as its text
    typed: Json  # with JSON's types
    line: int
    start: int
    end: int
    size: int = 2  # roughly that of its JSON, with aliases expanded
    depth: int = 0
    children: Any = None  # a list or dict of nodes, down to the level of records
    key: "Node | None" = None  # of a mapping, waiting for its value
    merged: frozenset[str] = frozenset()  # keys that came with `<<`, and may be given again


def documents(text: str, content: Content) -> list[Node]:
    try:
        return list(_compose(text, content))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        is_deep = "nesting depth" in str(error.problem)  # newer parsers have a limit of their own
        cause = f"broken YAML, {error.problem}"
        if "mapping values are not allowed" in cause:
            cause += ". A text with “: ” in it needs quotes around it"
        raise content.error(_FAR_TOO_DEEP if is_deep else cause, line) from error
    except yaml.reader.ReaderError as error:
        found = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, found.start()) + 1 if found else None
        raise content.error(f"broken YAML, {error.reason}", line) from error


def _compose(text: str, content: Content) -> Iterator[Node]:
    anchors: dict[str, Node] = {}
    open_nodes: list[tuple[Node, str | None]] = []
    expanded = 0
    for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        assert event.start_mark
        assert event.end_mark
        line, start, end = event.start_mark.line + 1, event.start_mark.index, event.end_mark.index
        if isinstance(event, yaml.CollectionStartEvent):
            if len(open_nodes) > _DEEPEST:
                raise content.error(_FAR_TOO_DEEP, line)
            kind = dict if isinstance(event, yaml.MappingStartEvent) else list
            children: Any = kind() if len(open_nodes) < _RECORD_LEVELS else None
            node = Node(kind(), kind(), line, start, end, depth=1, children=children)
            open_nodes.append((node, event.anchor))
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            node, anchor = open_nodes.pop()
            if end > start:  # a bracket; a block ends with its last child
                node.end = end
        elif isinstance(event, yaml.ScalarEvent):
            value, typed = _scalar(event)
            node, anchor = Node(value, typed, line, start, end, len(event.value) + 3), event.anchor
        elif isinstance(event, yaml.AliasEvent):
            if (named := anchors.get(str(event.anchor))) is None:
                raise content.error(f"*{event.anchor} names no anchor that ends before it", line)
            size, depth, children = named.size, named.depth, named.children
            node = Node(named.value, named.typed, line, start, end, size, depth, children)
            anchor, expanded = None, expanded + size
            if expanded + len(text) > DOCUMENT_BYTES:
                raise content.too_large(f"by line {line} its aliases expand")
        else:
            continue
        if anchor:
            anchors[anchor] = node
        if open_nodes:
            _add(node, open_nodes[-1][0], content)
        else:
            yield node


def _scalar(event: yaml.ScalarEvent) -> tuple[Json, Json]:
    text = event.value
    if event.style or event.tag in ("!", "tag:yaml.org,2002:str"):
        return text, text
    if text in _WORDS:
        return text or None, _WORDS[text]
    return text, loads(text) if _JSON_NUMBER.fullmatch(text) else text


def _add(child: Node, parent: Node, content: Content) -> None:
    parent.size += child.size
    parent.depth = max(parent.depth, child.depth + 1)
    parent.end = child.end
    if isinstance(parent.value, list):
        parent.value.append(child.value)
        parent.typed.append(child.typed)
        if parent.children is not None:
            parent.children.append(child)
    elif parent.key is None:
        if child.depth:
            raise content.error("a key is itself a list or mapping; put it in quotes", child.line)
        parent.key = child
    else:
        key, parent.key = parent.key.value or "", None
        if key == "<<" and _merge(child, parent):
            return
        if key in parent.value and key not in parent.merged:  # often a record without its dash
            raise content.error(f"the key “{key[:60]}” occurs twice in one mapping", child.line)
        parent.value[key], parent.typed[key] = child.value, child.typed
        if parent.children is not None:
            parent.children[key] = child


def _merge(merged: Node, parent: Node) -> bool:
    """`<<` brings in the keys that the mapping lacks. Earlier sources come first."""
    is_list = isinstance(merged.value, list)
    values, typed = (merged.value, merged.typed) if is_list else ([merged.value], [merged.typed])
    if not all(isinstance(each, dict) for each in values):
        return False
    parent.merged |= {key for each in values for key in each if key not in parent.value}
    for own, sources in ((parent.value, values), (parent.typed, typed)):
        for source in sources:
            own.update({key: value for key, value in source.items() if key not in own})
    return True
