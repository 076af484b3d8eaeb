"""YAML: a list of records, records under a key, or documents one after another."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from reviewer.model.jsonvalue import Json, loads
from reviewer.model.limits import DOCUMENT_BYTES, NESTING_LEVELS, RECORD_BYTES
from reviewer.model.record import Record, Shape
from reviewer.readers import faults
from reviewer.readers.content import Content
from reviewer.readers.json_document import LIST_KEYS, find_records
from reviewer.readers.table import COMMON_COLUMNS

if TYPE_CHECKING:  # slow to import, so the functions that parse import it
    import yaml

SUFFIXES = (".yaml", ".yml")
_MAX_VALUES_IN_LINE = 500_000
_OPENING = re.compile(
    rb"(?:[ \t]*(?:#[^\n]*|---)?\r?\n)*+(?:%YAML|(-\s+\{?)?([\w-]+):(\s+-\s|\s))", re.ASCII
)
_JSON_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_WORDS = {
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys(("null", "Null", "NULL", "~", ""), None),
}
_HALF_ESCAPE = re.compile(r"(?<=\\u)[dD][89a-fA-F]")
_SPACE_NAMES = {
    "\t": "a tab",
    "\xa0": "a no-break space (U+00A0)",
    "\u202f": "a narrow no-break space (U+202F)",
    "\u3000": "an ideographic space (U+3000)",
}
_ODD = f"([{''.join(_SPACE_NAMES)}])"
_ODD_SPACE = re.compile(rf"[ -]*+(?:{_ODD}|[^:]*+:{_ODD})")
_ODD_INDENT = re.compile(rf"-?(?!\t){_ODD}.")
_RECORD_LEVELS = 3  # records lie no deeper than this, so deeper nodes need not be kept
_MAX_DEPTH = NESTING_LEVELS + 512  # the parser's time grows with the square of the depth
_TOO_DEEP = f"the YAML is nested far past {faults.NESTING_LIMIT}"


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


def recognises(content: Content) -> bool:
    if content.suffix:
        return content.suffix in SUFFIXES
    # Text without a name: “Note: call Bo” is a line, although it is valid YAML.
    opening = _OPENING.match(content.head)
    if opening is None or opening[2] is None:
        return opening is not None
    key, opens_list = opening[2].decode(), b"-" in opening[3]
    return key in COMMON_COLUMNS or (key in LIST_KEYS and opens_list)


def read(content: Content) -> Iterator[Record]:
    text = _whole_text(content)
    roots = [root for root in _documents(text, content) if root.value is not None]
    if len(roots) == 1 and isinstance(roots[0].value, dict):
        whole = roots[0].typed
        for key in find_records(roots[0].value, content):
            roots = [each.children[key] for each in roots if key in (each.children or ())]
        content.header = {key: whole[key] for key in content.header}  # with JSON's types
    nodes = [node for root in roots for node in _record_nodes(root, content)]
    for number, node in enumerate(nodes, 1):
        content.progress = number / len(nodes)
        if node.value is None:
            content.blank += 1
        else:
            yield _record(node, text[node.start : node.end].encode())


def _whole_text(content: Content) -> str:
    data = content.read_all()
    _refuse_huge_line(data, content)
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise content.error(f"a byte here is not {content.encoding} text", line) from error


def _refuse_huge_line(data: bytearray, content: Content) -> None:
    """A long text parses quickly, but millions of values on one line would take minutes."""
    start = 0
    while (end := start + RECORD_BYTES + 1) <= len(data):
        last = max(data.rfind(b"\n", start, end), data.rfind(b"\r", start, end))
        if last < 0 and data.count(b",", start, end) > _MAX_VALUES_IN_LINE:
            line = data.count(b"\n", 0, start) + 1
            raise content.error(f"the line is past {faults.RECORD_LIMIT}", line)
        start = end if last < 0 else last + 1


def _record_nodes(node: Node, content: Content) -> list[Node]:
    if not isinstance(node.value, list):
        return [node]
    if node.children is None:
        raise content.error("the list of records is an alias; write it out here", node.line)
    return list(node.children)


def _record(node: Node, raw: bytes) -> Record:
    if max(node.size, len(raw)) > RECORD_BYTES:
        return faults.oversized(node.line, raw)
    if node.depth > NESTING_LEVELS:
        return faults.too_deep(node.line, raw)
    typed = node.typed if node.depth else None
    return Record(node.line, raw, node.value, Shape.OTHER, typed=typed)


def _documents(text: str, content: Content) -> list[Node]:
    import yaml

    try:
        return _parse(text, content)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise content.error(_describe(error, text), line) from error
    except yaml.reader.ReaderError as error:
        found = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, found.start()) + 1 if found else None
        raise content.error(f"broken YAML, {error.reason}", line) from error


def _parse(text: str, content: Content) -> list[Node]:
    """Only the slow parser reads an emoji that is written as two escapes, as JSON writes it."""
    import yaml

    try:
        return list(_compose(text, content, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    except yaml.MarkedYAMLError as error:
        if not (error.problem_mark and _HALF_ESCAPE.match(text, error.problem_mark.index)):
            raise
        try:
            return list(_compose(text, content, yaml.SafeLoader))
        except (ValueError, OverflowError):  # an escape that is past the last character
            raise error from None


def _odd_space(text: str, at: int) -> str | None:
    """A tab or no-break space where YAML needs a space: in this line, or in the one before."""
    before, _, rest = text[:at].rpartition("\n")
    lines = before.rstrip().rpartition("\n")[2], rest + text[at : at + 4096].partition("\n")[0]
    for line, place in zip(lines[::-1], ("This line", "The line before"), strict=True):
        if found := _ODD_SPACE.match(line):
            name = _SPACE_NAMES[found[1] or found[2]]
            return f"{place} has {name} where YAML needs a plain space"
    return None


def _describe(error: "yaml.MarkedYAMLError", text: str) -> str:
    at = error.problem_mark.index if error.problem_mark else 0
    opened, closed = (sum(text.count(mark, 0, at) for mark in marks) for marks in ("[{", "]}"))
    if opened - closed > _MAX_DEPTH:  # the parser reads ahead, and may reach its own limit first
        return _TOO_DEEP
    if odd_space := _odd_space(text, at):
        return f"broken YAML, {error.problem}. {odd_space}"
    is_stray_colon = error.context is None and text.startswith(":", at)
    hint = ". A text with “: ” in it needs quotes around it" if is_stray_colon else ""
    return f"broken YAML, {error.problem}{hint}"


def _compose(text: str, content: Content, loader: Any) -> Iterator[Node]:
    """Built from the parser's events, so that no tag is obeyed and no text changes its type."""
    import yaml

    anchors: dict[str, Node] = {}
    open_nodes: list[tuple[Node, str | None]] = []
    expanded = 0
    for event in yaml.parse(text, loader):
        assert event.start_mark
        assert event.end_mark
        line, start, end = event.start_mark.line + 1, event.start_mark.index, event.end_mark.index
        if isinstance(event, yaml.CollectionStartEvent):
            if len(open_nodes) > _MAX_DEPTH:
                raise content.error(_TOO_DEEP, line)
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
                raise content.too_large(f"by line {line} the aliases expand")
        else:
            continue
        if anchor:
            anchors[anchor] = node
        if open_nodes:
            _add(node, open_nodes[-1][0], content)
        else:
            yield node


def _scalar(event: "yaml.ScalarEvent") -> tuple[Json, Json]:
    text = event.value
    if event.style == '"' and not text.isascii():  # joins the halves of an escaped emoji
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")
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
        if indent := _ODD_INDENT.match(key):  # the key would land in the wrong mapping
            cause = f"broken YAML, {_SPACE_NAMES[indent[1]]} stands where YAML needs a plain space"
            raise content.error(cause, child.line)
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
