"""A text is comma-separated rows, each as wide as the header."""

import re
from collections.abc import Iterator

from reviewer.evaluators.diagnosis import Subject, quote
from reviewer.evaluators.rules.check import Check, FailedError
from reviewer.evaluators.rules.options import Option, Type
from reviewer.evaluators.rules.patterns import Budget
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.result import Finding, Span
from reviewer.model.words import count, listed

# The csv module reads the same cells, but cannot say where they are.
_CELL = re.compile(r'"((?:[^"]++|"")*+)"|(?!")[^,\r\n]*+')
_LINE_END = re.compile(r"\r\n?|\n|\Z")

_Row = list[re.Match[str]]
_Table = tuple[_Row, int]  # the header, and the number of rows below it


class CsvText(Check[_Table]):
    kind = "csv"
    label = "CSV"
    options = (
        Option(
            "columns",
            Type.TEXTS,
            "Co&lumns",
            "The header’s exact names in order, one on each line. Empty allows any header.",
        ),
    )
    outputs = ("rows", "row")

    def demand(self) -> str:
        columns = listed(map(quote, self.values.get("columns", ())))
        header = f"the header {columns}" if columns else "its header"
        return f"must be CSV in which every row is as wide as {header}"

    def run(self, subject: Subject, input: JsonObject, budget: Budget) -> _Table:
        if not subject.text:
            raise FailedError(subject.expected("empty", "Empty text", "a header", 0, 0))
        rows, number = _rows(subject), 1
        header = next(rows)
        if finding := self._header_finding(subject, header):
            raise FailedError(finding, row=1)
        for number, row in enumerate(rows, 2):
            if len(row) != len(header):
                raise FailedError(_wrong_width(subject, row, number, len(header)), row=number)
        return header, number - 1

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
                return subject.expected("other-column", "Another column name", what, *cell.span())
        if len(header) < len(columns):
            what = f"the column {quote(columns[len(header)])}"
            return subject.expected("missing-column", "Missing column", what, end, end)
        if len(header) > len(columns):
            what, start = f"only {count(len(columns), 'column')}", header[len(columns)].start()
            return subject.expected("extra-column", "Extra column", what, start, end)
        return None


def _rows(subject: Subject) -> Iterator[_Row]:
    text, at, number = subject.text, 0, 1
    row: _Row = []
    while row or at < len(text):
        cell = _CELL.match(text, at)
        if cell is None:
            message = f"Expected the quotation mark at {subject.location(at)} to be closed."
            finding = subject.finding("unclosed-quote", "Quote never closed", message, at, at + 1)
            raise FailedError(finding, row=number)
        row.append(cell)
        at = cell.end()
        if text.startswith(",", at):
            at += 1
        elif line_end := _LINE_END.match(text, at):
            yield row
            row, at, number = [], line_end.end(), number + 1
        else:
            what = "a comma or a line end after the closing quotation mark"
            finding = subject.expected("text-after-quote", "Text after a quote", what, at, at + 1)
            raise FailedError(finding, row=number)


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
