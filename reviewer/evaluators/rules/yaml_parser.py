"""YAML read from the parser's events, so that no tag is built and no alias is copied."""

import re
from collections.abc import Sequence
from typing import Any, NoReturn

import yaml
from msgspec import Struct
from msgspec.structs import replace

from reviewer.evaluators import groups
from reviewer.evaluators.characters import Bounds, next_blank
from reviewer.evaluators.diagnosis import Subject, quote
from reviewer.evaluators.rules.check import FailedError, too_deep
from reviewer.model.jsonvalue import Json
from reviewer.model.limits import NESTING_LEVELS

_MOST_ALIASED = 1_000_000  # characters that aliases may stand for, beyond the text's own length
_LONGEST_MARK = 40
_STANDARD = "tag:yaml.org,2002:"
_TYPES = ("str", "int", "float", "bool", "null", "map", "seq", "binary", "timestamp", "set", "omap")
_TAGS = {None, "!", *(_STANDARD + name for name in (*_TYPES, "pairs", "merge"))}
# The types of YAML 1.2, in which “no” and dates are text.
_WORDS: dict[str, Json] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_number = re.compile(
    r"(?P<whole>[-+]?[0-9]{1,999})|(?P<based>0o[0-7]{1,999}|0x[0-9a-fA-F]{1,999})"
    r"|[-+]?(?:\.[0-9]++|[0-9]++(?:\.[0-9]*+)?)(?:[eE][-+]?[0-9]++)?"
).fullmatch
_is_data_line = re.compile(r"(?m)^\s*+(?:-\s|---|[^\s:]{1,60}:(?:\s|$))").match
_find_data_line = re.compile(r"(?m)^(?:-\s|---|[\w\"'.-]{1,60}:(?:\s|$))").search
_is_sentence = re.compile(r"[^\s:#-][^\s:]*+(?: [^\s:]++){3}").match


class _Node(Struct, gc=False):
    value: Any
    start: int
    end: int
    size: int = 1  # with its aliases written out
    depth: int = 0
    anchor: str | None = None
    key: "_Node | None" = None  # in a mapping, the key that awaits its value
    written: str = ""  # a scalar's text
    places: Any = None  # by key or index: the nodes of the key and of the value


class YamlDocument:
    """Raises FailedError unless the text is one mapping or list."""

    def __init__(self, subject: Subject, *, keep_places: bool = False) -> None:
        if subject.text.startswith("\ufeff"):  # the parser's positions leave it out
            subject = subject.part(1, len(subject.text))
        self.subject, self._keep_places = subject, keep_places
        self._anchors: dict[str, _Node] = {}
        self._aliased = 0
        if odd := yaml.reader.Reader.NON_PRINTABLE.search(subject.text):
            what, group = "a character that YAML allows", groups.found(odd[0])
            self._fail("bad-character", "Character not allowed", what, odd.span(), group)
        try:
            self._root = self._read()
        except yaml.MarkedYAMLError as error:
            self._syntax_fault(error)
        self.value = self._root.value
        if not isinstance(self.value, dict | list):
            group = groups.other_content(subject.text) or groups.PROSE_ALONE
            bounds = 0, len(subject.text)
            self._fail(
                "not-a-collection", "No mapping or list", "a mapping or a list", bounds, group
            )

    def locate(self, path: Sequence[str | int], is_key: bool) -> Bounds:
        """Where a key or value is. Only a fault needs it, so the text is read again."""
        key = node = YamlDocument(self.subject, keep_places=True)._root
        for step in path:
            if step not in (node.places or ()):  # behind an alias or a merge
                break
            key, node = node.places[step]
        node = key if is_key else node
        return node.start, node.end

    def _read(self) -> _Node:
        root, stack = None, list[_Node]()
        event: Any
        for event in yaml.parse(self.subject.text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            bounds = event.start_mark.index, event.end_mark.index
            if (tag := getattr(event, "tag", None)) not in _TAGS:
                group = groups.found(str(tag).replace(_STANDARD, "!!"))
                self._fail("unknown-tag", "Tag that needs code", "a standard tag", bounds, group)
            if isinstance(event, yaml.ScalarEvent):
                node = _Node(_scalar(event), *bounds, len(event.value) + 1, 0, event.anchor)
                node.written = event.value
            elif isinstance(event, yaml.CollectionStartEvent):
                if len(stack) >= NESTING_LEVELS:
                    raise too_deep(self.subject, "YAML")
                value: Json = {} if isinstance(event, yaml.MappingStartEvent) else []
                places: Json = {} if self._keep_places else None
                stack.append(_Node(value, *bounds, 1, 1, event.anchor, places=places))
                continue
            elif isinstance(event, yaml.CollectionEndEvent):
                node = stack.pop()
                node.end = bounds[1] if bounds[1] > bounds[0] else node.end  # only a bracket counts
                _merge(node.value)
            elif isinstance(event, yaml.AliasEvent):
                node = self._alias(str(event.anchor), bounds)
            else:
                if root and isinstance(event, yaml.DocumentStartEvent):
                    group = "second document" if root.depth else groups.PROSE_BEFORE
                    self._fail(
                        "several-documents", "Several documents", "one document", bounds, group
                    )
                continue
            if node.anchor:
                self._anchors[node.anchor] = node
            if stack:
                self._add(node, stack[-1])
            else:
                root = node
        return root or _Node(None, 0, 0)

    def _alias(self, name: str, bounds: Bounds) -> _Node:
        if name not in self._anchors:
            what = "an alias of an earlier anchor, or quotation marks around the text"
            self._fail("unknown-alias", "Alias without an anchor", what, bounds)
        named = self._anchors[name]
        self._aliased += named.size
        if self._aliased > _MOST_ALIASED + len(self.subject.text):
            what = (
                f"aliases to stand for at most {_MOST_ALIASED:,} more characters than the text has"
            )
            self._fail("aliases-multiply", "Aliases multiply", what, bounds)
        return _Node(named.value, *bounds, named.size, named.depth, written=named.written)

    def _add(self, node: _Node, parent: _Node) -> None:
        parent.size += node.size
        parent.depth, parent.end = max(parent.depth, node.depth + 1), node.end
        if parent.depth > NESTING_LEVELS:
            raise too_deep(self.subject, "YAML")
        step: str | int
        if isinstance(parent.value, list):
            step = len(parent.value)
            parent.value.append(node.value)
        elif parent.key is None:
            if node.depth:
                self._fail("key-not-text", "Key is not text", "a plain key", (node.start, node.end))
            if node.written in parent.value:
                self._fail("repeated-key", "Repeated key", "each key once", (node.start, node.end))
            parent.key = node
            return
        else:
            step = parent.key.written
            parent.value[step] = node.value
        if self._keep_places:
            parent.places[step] = parent.key or node, node
        parent.key = None

    def _syntax_fault(self, error: yaml.MarkedYAMLError) -> NoReturn:
        text = self.subject.text
        at = min(error.problem_mark.index if error.problem_mark else 0, len(text))
        opened = min(error.context_mark.index, at) if error.context_mark else at
        is_at_end = not text[at:].strip()
        is_open = text.startswith(("'", '"', "[", "{"), opened)
        if is_at_end or (isinstance(error, yaml.scanner.ScannerError) and "\n" in text[opened:at]):
            at = opened  # the parser notices only on a later line
        end = max(next_blank(text, at, min(at + _LONGEST_MARK, len(text))), min(at + 1, len(text)))
        group = groups.CUT_OFF if is_at_end and is_open else _syntax_group(text, at)
        line = self.subject.raw.count("\n", 0, self.subject.offset + at) + 1
        row = text[text.rfind("\n", 0, at) + 1 :].partition("\n")[0].strip()
        message = f"Expected YAML in line {line:,}, {quote(row)}; {self.subject.found(at, end)}"
        finding = self.subject.finding(
            "syntax", "Not YAML", f"{message} ({error.problem}).", at, end
        )
        raise FailedError(replace(finding, group=group), line=line) from None

    def _fail(
        self, code: str, title: str, what: str, bounds: Bounds, group: str | None = None
    ) -> NoReturn:
        finding = self.subject.expected(code, title, what, *bounds)
        line = self.subject.raw.count("\n", 0, self.subject.offset + bounds[0]) + 1
        raise FailedError(replace(finding, group=group), line=line)


def _syntax_group(text: str, at: int) -> str:
    if other := groups.other_content(text, "JSON"):
        return other
    start = text.rfind("\n", 0, at) + 1
    before, char = text[start:at], text[at : at + 1]
    if _is_sentence(text.lstrip()):
        return groups.PROSE_BEFORE if _find_data_line(text) else groups.PROSE_ALONE
    if _is_sentence(text, start):
        return "prose among the data" if _find_data_line(text, start) else groups.PROSE_AFTER
    if remark := groups.placeholder(text, at):
        return remark
    if char == ":":
        return "colon in an unquoted value" if ": " in before else "key after plain text"
    if not before and char == "-":
        return "list entry outside a list"
    if not before.strip() and char != "\t":
        return "indentation" if _is_data_line(text, start) else "line without a key"
    if before.rstrip().endswith(("'", '"', "]", "}")):
        return "text after a quote or bracket"
    return "syntax" if char.isalnum() else groups.found(char)


def _scalar(event: Any) -> Json:
    text = event.value
    if event.style or event.tag in ("!", f"{_STANDARD}str"):
        return text
    if text in _WORDS:
        return _WORDS[text]
    if number := _number(text):
        return int(text, 0) if number["based"] else int(text) if number["whole"] else float(text)
    return text


def _merge(value: Json) -> None:
    """Give a mapping the keys of those under its `<<`."""
    if isinstance(value, dict) and "<<" in value:
        sources = value["<<"] if isinstance(value["<<"], list) else [value["<<"]]
        if all(isinstance(each, dict) for each in sources):
            del value["<<"]
            for source in sources:
                value.update({key: each for key, each in source.items() if key not in value})
