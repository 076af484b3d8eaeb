"""A text is comma-separated rows, each as wide as the header."""

import re
from collections.abc import Iterator

from reviewer.evaluators.rules.budget import Budget
from reviewer.evaluators.rules.check import Check, Finding, Mark, Subject, Verdict
from reviewer.evaluators.rules.options import Option, Type
from reviewer.evaluators.wording import quote
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.words import count, listed

# The csv module reads the same cells, but cannot say where they are.
_CELL = re.compile(r'"((?:[^"]++|"")*+)"|(?!")[^,\r\n]*+')
_LINE_END = re.compile(r"\r\n?|\n|\Z")

_Row = list[re.Match[str]]


class _MalformedError(Exception):
    def __init__(self, finding: Finding) -> None:
        self.finding = finding


class CsvText(Check):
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

    def run(self, subject: Subject, input: JsonObject, budget: Budget) -> Verdict:
        if not subject.text:
            return Verdict({}, subject.expected("empty", "Empty text", "a header", 0, 0))
        rows, number = _rows(subject), 0
        try:
            header = next(rows)
            if finding := self._header_finding(subject, header):
                return Verdict({"row": 1}, finding)
            number = 1
            for number, row in enumerate(rows, 2):
                if len(row) != len(header):
                    return Verdict({"row": number}, _wrong_width(subject, row, number, len(header)))
        except _MalformedError as error:
            return Verdict({"row": number + 1}, error.finding)
        details = {"columns": list(map(_value, header)), "rows": number - 1}
        return Verdict(details, None, [Mark(0, header[-1].end(), "header")])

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
    text, at = subject.text, 0
    row: _Row = []
    while row or at < len(text):
        cell = _CELL.match(text, at)
        if cell is None:
            message = f"Expected the quotation mark at {subject.place(at)} to be closed."
            finding = Finding("unclosed-quote", "Quote never closed", message, (at, at + 1))
            raise _MalformedError(finding)
        row.append(cell)
        at = cell.end()
        if text.startswith(",", at):
            at += 1
        elif line_end := _LINE_END.match(text, at):
            yield row
            row, at = [], line_end.end()
        else:
            what = "a comma or a line end after the closing quotation mark"
            finding = subject.expected("text-after-quote", "Text after a quote", what, at, at + 1)
            raise _MalformedError(finding)


def _value(cell: re.Match[str]) -> str:
    return cell[0] if cell[1] is None else cell[1].replace('""', '"')


def _wrong_width(subject: Subject, row: _Row, number: int, width: int) -> Finding:
    start, end = row[0].start(), row[-1].end()
    expected = f"Expected {count(width, 'cell')} in row {number:,}, as in the header"
    if start == end:
        message = f"{expected}; found a blank line at {subject.place(start)}."
        return Finding("blank-row", "Blank row", message, (start, start + 1))
    message = f"{expected}; found {len(row):,} in the row at {subject.place(start)}."
    if len(row) < width:
        return Finding("short-row", "Row has too few cells", message, (start, end))
    return Finding("long-row", "Row has too many cells", message, (start, end))
