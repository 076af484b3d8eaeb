"""A text is delimited rows, each as wide as the header."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from reviewer.evaluators import groups
from reviewer.evaluators.diagnosis import Subject, quote
from reviewer.evaluators.rules.check import Check, FailedError
from reviewer.evaluators.rules.options import Option, OptionError, Type
from reviewer.evaluators.rules.patterns import Budget
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.result import Finding, Span
from reviewer.model.words import count, listed

# The csv module reads the same cells, but cannot say where they are.
_CELL = r'"((?:[^"]++|"")*+)"|(?!")[^{}\r\n]*+'
_LINE_END = re.compile(r"\r\n?|\n|\Z")

_ends_sentence = re.compile(r"[^\W\d][.:!] ?\Z|\): ?\Z").search
_find_cells = re.compile(r"(?m)[,;\t][^\s]|^[^\r\n,]*+,[^\r\n]*+(?<![.:!?])$").search
_DELIMITERS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "vertical bar"}
_OF_SHAPE = ("long-row", "short-row", "blank-row", "too-few-columns", "too-few-rows")
_TITLE_OR_PROSE = "title or prose before the data"

_Row = list[re.Match[str]]
_Table = tuple[_Row, int]  # the header, and the number of rows below it


class CsvText(Check[_Table]):
    kind = "csv"
    label = "CSV"
    options = (
        Option(
            "columns",
            Type.TEXTS,
            "Columns",
            "The header’s exact names in order, one on each line. Empty allows any header.",
        ),
        Option("delimiter", Type.TEXT, "Delimiter", "One character. Empty is a comma."),
        Option("min-columns", Type.COUNT, "Fewest columns"),
        Option("min-rows", Type.COUNT, "Fewest rows", "Not counting the header."),
        Option("no-prose", Type.SWITCH, "Hold it if every row reads as a sentence"),
    )
    outputs = ("rows", "row")

    def __init__(self, values: JsonObject) -> None:
        super().__init__(values)
        self._delimiter: str = values.get("delimiter", ",").replace("\\t", "\t")
        if len(self._delimiter) != 1 or self._delimiter in '"\r\n':
            problem = "expected one character, and no quotation mark or line end"
            raise OptionError("delimiter", f"{problem}; found {quote(self._delimiter)}.")
        self._cell = re.compile(_CELL.format(re.escape(self._delimiter)))

    def demand(self) -> str:
        columns = self.spelled("columns", listed(map(quote, self.values.get("columns", ()))))
        header = f"the header {columns}" if columns else "its header"
        parts = [
            f"at least {self.spelled(key, count(self.values[key], noun))}"
            for key, noun in (("min-columns", "column"), ("min-rows", "row"))
            if key in self.values
        ]
        if "delimiter" in self.values:
            parts.append(f"{self.spelled('delimiter', quote(self._delimiter))} between cells")
        more = f", with {listed(parts)}" if parts else ""
        return f"must be CSV in which every row is as wide as {header}{more}"

    def run(self, subject: Subject, input: JsonObject, budget: Budget) -> _Table:
        try:
            return self._table(subject)
        except FailedError as error:
            if other := groups.other_content(subject.text):
                error.finding = replace(error.finding, group=other)
            if error.finding.code in _OF_SHAPE:
                error.finding = self._at_opening_prose(subject, error.finding)
            raise

    def _at_opening_prose(self, subject: Subject, finding: Finding) -> Finding:
        """Where the first line is no header, that is the fault, and not the rows under it."""
        header = next(_rows(subject, self._cell, self._delimiter))
        is_title = finding.group == _TITLE_OR_PROSE
        if "columns" in self.values or not (is_title or _is_sentence(header)):
            return finding
        end, what = header[-1].end(), "a title or prose" if is_title else "prose"
        message = (
            f"Expected a header; found what reads as {what}, {quote(subject.text[:end])}, "
            f"at {subject.location(0)}."
        )
        return replace(finding, message=message, start=subject.offset, end=subject.offset + end)

    def _table(self, subject: Subject) -> _Table:
        if not subject.text:
            raise FailedError(subject.expected("empty", "Empty text", "a header", 0, 0))
        rows, number = _rows(subject, self._cell, self._delimiter), 1
        header = next(rows)
        if finding := self._header_finding(subject, header):
            raise FailedError(finding, row=1)
        for number, row in enumerate(rows, 2):
            if len(row) != len(header):
                finding = _wrong_width(subject, row, number, len(header))
                raise FailedError(self._explained(finding, subject, header, row), row=number)
        if len(header) < (least := self.values.get("min-columns", 0)):
            message = f"Expected at least {count(least, 'column')}; found {len(header):,}."
            bounds = 0, header[-1].end()
            finding = subject.finding("too-few-columns", "Too few columns", message, *bounds)
            group = self._other_delimiter(header) or (groups.PROSE_ALONE if number == 1 else None)
            raise FailedError(replace(finding, group=group or count(len(header), "column")), row=1)
        if number - 1 < (least := self.values.get("min-rows", 0)):
            message = (
                f"Expected at least {count(least, 'row')} below the header; found {number - 1:,}."
            )
            end = len(subject.text)
            finding = subject.finding("too-few-rows", "Too few rows", message, end, end)
            raise FailedError(replace(finding, group="one line only" if number == 1 else None))
        if self.values.get("no-prose") and all(
            map(_is_sentence, _rows(subject, self._cell, self._delimiter))
        ):
            end = header[-1].end()
            finding = subject.expected("prose", "Sentences, not a table", "a header", 0, end)
            raise FailedError(replace(finding, group=groups.PROSE_ALONE), row=1)
        return header, number - 1

    def _other_delimiter(self, header: _Row) -> str | None:
        used = (name for char, name in _DELIMITERS.items() if header[0][0].count(char))
        name = next(used, None) if len(header) == 1 and header[0][1] is None else None
        return name and f"{name}s between cells"

    def _explained(self, finding: Finding, subject: Subject, header: _Row, row: _Row) -> Finding:
        """A row of another width, with the likely reason."""
        spaced = (cell for cell in (*row, *header) if cell[0].lstrip(" \t").startswith('"'))
        if cell := next((each for each in spaced if each[1] is None), None):
            message = (
                f"{finding.message} A space before the quotation mark at "
                f"{subject.location(cell.start())} keeps it from quoting the cell."
            )
            return replace(finding, message=message, group="space before a quote")
        is_last = not subject.text[row[-1].end() :].strip()
        if _is_sentence(header):
            has_data = _find_cells(subject.text, header[-1].end())
            group = groups.PROSE_BEFORE if has_data else groups.PROSE_ALONE
        elif len(row) == 1 and not row[0][0]:
            group = "blank line at the end" if is_last else "blank line between rows"
        elif remark := groups.placeholder(subject.text, row[0].start()):
            group = remark
        elif len(header) == 1:
            group = self._other_delimiter(header) or _TITLE_OR_PROSE
        elif len(row) == 1:
            group = "text after the data" if is_last else "text between rows"
        elif len(row) < len(header) and is_last:
            group = "last row is short"
        else:
            cells = "one cell" if abs(len(row) - len(header)) == 1 else "several cells"
            group = f"{cells} too {'few' if len(row) < len(header) else 'many'}"
        return replace(finding, group=group)

    def details(self, match: _Table) -> JsonObject:
        return {"columns": list(map(_value, match[0])), "rows": match[1]}

    def spans(self, subject: Subject, match: _Table) -> list[Span]:
        return [subject.span(0, match[0][-1].end(), "header")]

    def _header_finding(self, subject: Subject, header: _Row) -> Finding | None:
        end = header[-1].end()
        if not end:
            return subject.expected("blank-header", "Blank header", "a header", 0, 1)
        columns = self.values.get("columns")
        if columns is None:
            return None
        for number, (cell, name) in enumerate(zip(header, columns, strict=False), 1):
            if _value(cell) != name:
                what = f"{quote(name)} as column {number}"
                title = "Another column name"
                finding = subject.expected("other-column", title, what, *cell.span())
                return replace(finding, group=groups.found(_value(cell)))
        if len(header) < len(columns):
            what = f"the column {quote(columns[len(header)])}"
            finding = subject.expected("missing-column", "Missing column", what, end, end)
            return replace(finding, group=groups.found(columns[len(header)]))
        if len(header) > len(columns):
            what, start = f"only {count(len(columns), 'column')}", header[len(columns)].start()
            finding = subject.expected("extra-column", "Extra column", what, start, end)
            return replace(finding, group=groups.found(_value(header[len(columns)])))
        return None


def _rows(subject: Subject, cells: re.Pattern[str], delimiter: str) -> Iterator[_Row]:
    text, at, number = subject.text, 0, 1
    row: _Row = []
    while row or at < len(text):
        cell = cells.match(text, at)
        if cell is None:
            message = f"Expected the quotation mark at {subject.location(at)} to be closed."
            finding = subject.finding("unclosed-quote", "Quote never closed", message, at, at + 1)
            raise FailedError(finding, row=number)
        row.append(cell)
        at = cell.end()
        if text.startswith(delimiter, at):
            at += 1
        elif line_end := _LINE_END.match(text, at):
            yield row
            row, at, number = [], line_end.end(), number + 1
        else:
            what = f"a {_DELIMITERS.get(delimiter, 'delimiter')} or a line end"
            what += " after the closing quotation mark"
            finding = subject.expected("text-after-quote", "Text after a quote", what, at, at + 1)
            group = "unescaped quotation mark" if text[at].isalnum() else groups.found(text[at])
            raise FailedError(replace(finding, group=group), row=number)


def _is_sentence(row: _Row) -> bool:
    return " " in row[-1][0] and bool(_ends_sentence(row[-1][0]))


def _value(cell: re.Match[str]) -> str:
    return cell[0] if cell[1] is None else cell[1].replace('""', '"')


def _wrong_width(subject: Subject, row: _Row, number: int, width: int) -> Finding:
    start, end = row[0].start(), row[-1].end()
    expected = f"Expected {count(width, 'cell')} in row {number:,}, as in the header"
    if start == end:
        message = f"{expected}; found a blank line at {subject.location(start)}."
        return subject.finding("blank-row", "Blank row", message, start, start + 1)
    message = f"{expected}; found {len(row):,} in the row at {subject.location(start)}."
    if len(row) < width:
        return subject.finding("short-row", "Row has too few cells", message, start, end)
    return subject.finding("long-row", "Row has too many cells", message, start, end)
