"""Excel workbooks. The XML is read directly: libraries drop number formats or alter text."""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import cache

from reviewer.model.record import Record, StoredValue
from reviewer.readers import archive
from reviewer.readers.content import Content
from reviewer.readers.sheets import workbook
from reviewer.readers.sheets.merged_cells import Merge, Merges, StoredValues
from reviewer.readers.sheets.number_format import NumberFormats
from reviewer.readers.sheets.workbook import XmlHandler, parse_xml, unprefixed

_WORKBOOK = "xl/workbook.xml"
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_COLUMN = re.compile(r"[A-Z]{1,3}")
_MERGE = re.compile(
    rb"""mergeCell\s+ref=["']([A-Z]{1,3})(\d{1,9}):([A-Z]{1,3})(\d{1,9})["']\s*/?>"""
)


def recognises(content: Content) -> bool:
    return _WORKBOOK in map(str.lower, archive.members(content))


def read(content: Content) -> Iterator[Record]:
    package = archive.Archive(content)
    spellings = {name.lower(): name for name in package.members}

    def part(name: str) -> str:
        """The names of a workbook's parts have no letter case."""
        return name if name in package.members else spellings.get(name.lower(), name)

    targets, parts = {}, {}
    for _, link in parse_xml(content, package, part("xl/_rels/workbook.xml.rels"), _Elements()):
        path = part(posixpath.normpath(posixpath.join("/xl", link.get("Target", ""))).lstrip("/"))
        kind = link.get("Type", "").rpartition("/")[2]
        parts[kind] = path
        if kind == "worksheet":
            targets[link.get("Id")] = path
    paths, is_hidden, from_1904, recalculates = {}, {}, False, False
    for tag, attributes in parse_xml(content, package, part(_WORKBOOK), _Elements()):
        if tag == "workbookPr":
            from_1904 = from_1904 or attributes.get("date1904") in ("1", "true")
        elif tag == "calcPr":
            recalculates = attributes.get("fullCalcOnLoad") in ("1", "true")
        elif tag == "sheet" and attributes.get("id") in targets:
            name = _unescape(attributes.get("name", ""))
            paths[name] = targets[attributes["id"]]
            is_hidden[name] = attributes.get("state", "visible") != "visible"
    formats = NumberFormats(content.notices, from_1904)
    styles, texts = [], []
    if parts.get("styles") in package.members:
        styles = list(parse_xml(content, package, parts["styles"], _Styles(formats)))
    if parts.get("sharedStrings") in package.members:
        texts = list(parse_xml(content, package, parts["sharedStrings"], _SharedTexts()))

    @cache
    def is_uncalculated() -> bool:
        """A library that cannot calculate stores 0 for every formula, and asks Excel to."""
        results = (parse_xml(content, package, path, _Results()) for path in paths.values())
        return recalculates and all(result in ("", "0") for each in results for result in each)

    def rows_of(name: str, stored: StoredValues) -> Iterator[tuple[int, list[str]]]:
        cells = _Cells(texts, styles, formats, content, is_uncalculated, stored)
        return parse_xml(content, package, paths[name], cells)

    return workbook.records(content, is_hidden, rows_of, lambda name: _merges(package, paths[name]))


def _merges(package: archive.Archive, path: str) -> Merges:
    """They are listed after the rows. A search finds them far sooner than parsing twice would."""
    merges: Merges = {}
    rest = b""
    for chunk in package.chunks(path):
        text, end = rest + chunk, 0
        for found in _MERGE.finditer(text):
            left, right = (_column(found[group].decode()) for group in (1, 3))
            merges.setdefault(int(found[2]), []).append(Merge(int(found[4]), left, right))
            end = found.end()
        rest = text[max(end, len(text) - 256) :]
    return merges


def _unescape(text: str) -> str:
    """What XML cannot hold, such as a carriage return, is spelled _x000D_."""
    if "_x" not in text:
        return text
    units = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    return units.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")


class _Elements(XmlHandler[tuple[str, dict[str, str]]]):
    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.found.append((tag, unprefixed(attributes)))


class _Styles(XmlHandler[int]):
    """Finds the number format of each cell style."""

    def __init__(self, formats: NumberFormats) -> None:
        super().__init__()
        self._formats = formats
        self._section = ""

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in ("numFmts", "cellStyleXfs", "cellXfs", "dxfs"):
            self._section = tag
        elif (self._section, tag) == ("numFmts", "numFmt"):
            self._formats.codes[int(attributes["numFmtId"])] = attributes["formatCode"]
        elif (self._section, tag) == ("cellXfs", "xf"):
            self.found.append(int(attributes.get("numFmtId", 0)))


class _SharedTexts(XmlHandler[str]):
    _is_phonetic = False  # a reading aid above Japanese text, and no part of it

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._is_phonetic |= tag == "rPh"
        self.is_collecting = tag == "t" and not self._is_phonetic

    def end(self, tag: str) -> None:
        self.is_collecting = False
        self._is_phonetic &= tag != "rPh"
        if tag == "si":
            self.found.append(_unescape(self.take_text()))


class _Results(XmlHandler[str]):
    """Finds the stored result of each formula."""

    _has_formula = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._has_formula = tag == "f" or (self._has_formula and tag != "c")
        self.is_collecting = tag == "v" and self._has_formula

    def end(self, tag: str) -> None:
        if self.is_collecting:
            self.found.append(self.take_text())
        self.is_collecting = False


class _Cells(XmlHandler[tuple[int, list[str]]]):
    def __init__(
        self,
        texts: list[str],
        styles: list[int],
        formats: NumberFormats,
        content: Content,
        is_uncalculated: Callable[[], bool],
        stored: StoredValues,
    ) -> None:
        super().__init__()
        self._texts, self._styles, self._formats = texts, styles, formats
        self._notices, self._is_uncalculated = content.notices, is_uncalculated
        self._row = self._column = 0
        self._cells: list[str] = []
        self._stored, self._values = stored, dict[int, StoredValue]()
        self._cell: dict[str, str] = {}
        self._formula = ""
        self._is_phonetic = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "c":
            self._cell, self._formula = attributes, ""
            self._column = _column(attributes["r"]) if "r" in attributes else self._column + 1
        elif tag in ("v", "t", "f"):
            self.is_collecting = not self._is_phonetic
        elif tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 1)), -1
            if not 0 < self._row < 1 << 31:
                raise ValueError(f"no row is numbered {self._row}")
        elif tag == "rPh":
            self._is_phonetic = True

    def end(self, tag: str) -> None:
        self.is_collecting = False
        if tag == "c":
            if text := self._shown(self.take_text()):
                self._cells += [""] * (self._column + 1 - len(self._cells))
                self._cells[self._column] = text
        elif tag == "row":
            self.found.append((self._row, self._cells))
            self._cells = []
            if self._values:
                self._stored[self._row], self._values = self._values, {}
        elif tag == "f":
            self._formula = self.take_text()
        elif tag == "rPh":
            self._is_phonetic = False

    def _shown(self, stored: str) -> str:
        kind = self._cell.get("t", "n")
        if stored == "0" and self._formula and self._is_uncalculated():
            return self._uncalculated()
        if kind in ("inlineStr", "str", "e") or (kind == "d" and not stored):
            return _unescape(stored)
        if not stored:
            return self._formula and self._uncalculated()
        if kind == "s":
            return self._texts[int(stored)]
        if kind == "b":
            is_true = stored not in ("0", "false")
            self._values[self._column] = is_true, None
            return "TRUE" if is_true else "FALSE"
        style = int(self._cell.get("s", 0))
        format_id = self._styles[style] if style < len(self._styles) else 0
        self._values[self._column] = self._formats.stored_value(stored, format_id)
        return _unescape(stored) if kind == "d" else self._formats.show(stored, format_id)

    def _uncalculated(self) -> str:
        notice = "Formulas that were saved without a result were read as their own text."
        if notice not in self._notices:
            self._notices.append(notice)
        return f"={_unescape(self._formula)}"


def _column(reference: str) -> int:
    letters = _COLUMN.match(reference.upper())
    if letters is None:
        raise ValueError(f"no cell is named “{reference[:20]}”")
    number = 0
    for letter in letters[0]:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1
