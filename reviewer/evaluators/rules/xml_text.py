"""A text is well-formed XML. No entity is fetched, and none may multiply."""

import re
from collections import Counter
from typing import Any, NoReturn
from xml.parsers import expat

from msgspec.structs import replace

from reviewer.evaluators import groups
from reviewer.evaluators.diagnosis import Subject, quote
from reviewer.evaluators.rules.check import Check, FailedError, too_deep
from reviewer.evaluators.rules.patterns import Budget
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.limits import NESTING_LEVELS

_MOST_EXPANDED = 1_000_000  # characters that entities may stand for
_MOST_DEFAULTS = 10_000_000  # declared attributes times tags; the parser visits each pair
_PREDEFINED = dict.fromkeys(("lt", "gt", "amp", "apos", "quot"), 1)
_REFERENCE = re.compile(r"&([^\s&;#<]++);")
_MARKED = re.compile(r"<[^<>\n]{0,60}>|&#?\w{1,20};|[\w:.-]{1,40}|.|", re.DOTALL)
_find_tag = re.compile(r"<[?A-Za-z]").search

_NOT_XML = ("syntax", "Not XML", "well-formed XML")
_ENDS_EARLY = ("ends-early", "XML ends too early", "the XML to go on")
_FAULTS = {
    expat.errors.codes[getattr(expat.errors, f"XML_ERROR_{name}")]: fault
    for name, fault in {
        "NO_ELEMENTS": _ENDS_EARLY,
        "UNCLOSED_TOKEN": _ENDS_EARLY,
        "UNCLOSED_CDATA_SECTION": _ENDS_EARLY,
        "TAG_MISMATCH": ("other-end-tag", "Another end tag", "an end tag"),
        "JUNK_AFTER_DOC_ELEMENT": ("extra-text", "Text after the XML", "the text to end"),
        "DUPLICATE_ATTRIBUTE": ("repeated-attribute", "Repeated attribute", "each attribute once"),
        "UNDEFINED_ENTITY": ("unknown-entity", "Unknown entity", "an entity that XML knows"),
        "UNBOUND_PREFIX": ("unknown-prefix", "Undeclared prefix", "an xmlns for each prefix"),
        "MISPLACED_XML_PI": ("late-declaration", "Declaration is not first", "<?xml only first"),
    }.items()
}


class XmlText(Check[str]):
    kind = "xml"
    label = "XML"
    options = ()
    outputs = ("root", "line")

    def demand(self) -> str:
        return "must be well-formed XML"

    def run(self, subject: Subject, input: JsonObject, budget: Budget) -> str:
        return _Document(subject).read()

    def details(self, match: str) -> JsonObject:
        return {"root": match}


class _Document:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._data = subject.text.encode("utf-8", "surrogatepass")
        self._open: list[str] = []
        self._root = ""
        self._sizes = dict(_PREDEFINED)
        self._uses: Counter[str] = Counter()
        self._expanded = self._defaults = self._tags = 0
        self._parser = expat.ParserCreate("utf-8", namespace_separator="\1")

    def read(self) -> str:
        """The name of the root element."""
        parser = self._parser
        parser.StartElementHandler = self._start
        parser.EndElementHandler = lambda _: self._open.pop()
        parser.StartDoctypeDeclHandler = self._start_declarations
        parser.EntityDeclHandler = self._declare_entity
        parser.AttlistDeclHandler = self._declare_attribute
        try:
            parser.Parse(self._data, True)
        except expat.ExpatError as error:
            self._syntax_fault(_FAULTS.get(error.code, _NOT_XML))
        finally:
            del self._parser  # its handlers refer back to this object
        return self._root

    def _start(self, name: str, _: object) -> None:
        if len(self._open) >= NESTING_LEVELS:
            raise too_deep(self._subject, "XML")
        self._open.append(name.rpartition("\1")[2])
        self._root = self._open[0]

    def _start_declarations(self, *_: object) -> None:
        self._uses.update(use[1] for use in _REFERENCE.finditer(self._subject.text))
        self._tags = self._subject.text.count("<")

    def _declare_entity(self, name: str, _: bool, value: str | None, *__: object) -> None:
        if value is None:
            what = "an entity with its own text, since nothing is ever fetched"
            self._refuse_declaration("external-entity", "Entity from elsewhere", what)
        # An entity that is declared later could stand for anything.
        inner = [self._sizes.get(each, _MOST_EXPANDED) for each in _REFERENCE.findall(value)]
        size = self._sizes[name] = max(len(value) + sum(inner), self._sizes.get(name, 0))
        self._expanded += size * max(self._uses[name], 1)
        if self._expanded > _MOST_EXPANDED:
            what = f"entities to stand for at most {_MOST_EXPANDED:,} characters"
            self._refuse_declaration("entities-multiply", "Entities multiply", what)

    def _declare_attribute(self, *declaration: Any) -> None:
        default = declaration[3]
        self._defaults += self._tags * (1 + len(default or "") // 100)
        if self._defaults > _MOST_DEFAULTS:
            what = "fewer default attributes for so many elements"
            self._refuse_declaration("defaults-multiply", "Default attributes multiply", what)

    def _refuse_declaration(self, code: str, title: str, what: str) -> NoReturn:
        text, at = self._subject.text, self._index(self._parser.CurrentByteIndex)
        start = max(text.rfind("<!", 0, at), 0)
        self._fail((code, title, what), start, text.find(">", at) + 1 or len(text))

    def _index(self, byte: int) -> int:
        while 0 < byte < len(self._data) and self._data[byte] & 0xC0 == 0x80:
            byte -= 1
        return len(self._data[: max(byte, 0)].decode("utf-8", "surrogatepass"))

    def _syntax_fault(self, fault: tuple[str, str, str]) -> NoReturn:
        text, at = self._subject.text, self._index(self._parser.ErrorByteIndex)
        (code, title, what), group = fault, None
        opener = max(text.rfind("<", 0, at), text.rfind("&", 0, at), 0)
        if not self._root and not text.lstrip("\ufeff \t\r\n").startswith("<"):
            prose = groups.PROSE_BEFORE if _find_tag(text) else groups.PROSE_ALONE
            group = groups.other_content(text) or prose
            code, title, what = "wrong-start", "Does not start as XML", "a tag"
            at = len(text) - len(text.lstrip())
        elif fault is _ENDS_EARLY:
            group = groups.CUT_OFF
            what = f"the end tag of {quote(self._open[-1])}" if self._open else what
        elif code == "other-end-tag":
            what, at = f"the end tag of {quote(self._open[-1])}", opener
        elif code == "extra-text":
            group = "second root element" if _find_tag(text, at, at + 2) else groups.PROSE_AFTER
            group = groups.REASONING if groups.has_reasoning(text[:at]) else group
        elif code == "unknown-entity" and (entity := _REFERENCE.match(text, at)):
            group = groups.found(entity[0])
        elif fault is _NOT_XML:
            group = groups.placeholder(text, at) or groups.found(text[at : at + 1])
            if re.fullmatch(r"&#?\w*+|<", text[opener:at]):
                at, group = opener, f"unescaped {text[opener]}"
                what = "“&amp;” for an ampersand" if text[at] == "&" else "“&lt;”, or a tag’s name"
            elif text.startswith("<!--", opener) and text.endswith("--", opener + 4, at):
                at, group, what = at - 2, "“--” in a comment", "no “--” inside a comment"
            elif text.startswith("<", opener) and ">" not in text[opener:at]:
                at, group, what = opener, "malformed tag", 'a tag such as <name key="value">'
        marked = _MARKED.match(text, at)
        self._fail((code, title, what), at, marked.end() if marked else at, group)

    def _fail(
        self, fault: tuple[str, str, str], start: int, end: int, group: str | None = None
    ) -> NoReturn:
        subject = self._subject
        line = subject.raw.count("\n", 0, subject.offset + start) + 1
        finding = replace(subject.expected(*fault, start, end), group=group)
        raise FailedError(finding, line=line) from None
