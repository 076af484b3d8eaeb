"""The columns of the table, and the finished text of each cell."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from reviewer.evaluators import BUILT_IN
from reviewer.gui.widgets.labels import sentence
from reviewer.model.display import one_line, preview
from reviewer.model.filters import FIELD_PREFIX
from reviewer.model.history import State, Verdict
from reviewer.model.item import Item, TableRow
from reviewer.model.jsonvalue import JsonObject, as_text
from reviewer.model.result import Cause, Outcome
from reviewer.services.highlights import found_spans

OUTPUT = "output."
_LONGEST = 200


class Cell(NamedTuple):
    text: str = ""
    icon: str = ""
    colour: str = ""  # the icon's colour, as the theme names it
    brief: str = ""  # said instead, where the text does not fit
    is_noted: bool = False  # the row has a note or comments


class InputFit(NamedTuple):
    """The column's width and the search, which decide the part of a long input that shows."""

    characters: int
    search: str


class Column(NamedTuple):
    name: str  # as a query sorts by it
    title: str
    widths: tuple[int, int]  # in characters: in a narrow window and in a wide one
    cell: Callable[[TableRow, InputFit], Cell]
    is_exact: bool = False  # it shows a case's own text
    sorts: bool = True


OUTCOMES = {
    Outcome.CLEAR: Cell("Clear", "clear", "good"),
    Outcome.HELD: Cell("Held", "held", "bar"),
    Outcome.INVALID: Cell("Invalid", "invalid", "bad"),
}
_VERDICT_COLOURS = {Verdict.ACCEPT: "good", Verdict.REJECT: "bad", Verdict.FIX: "accent"}
_AGREEMENT = {None: Cell(), True: Cell("Agrees"), False: Cell("Differs", "differs", "bad")}


def verdict_cell(verdict: Verdict) -> Cell:
    return Cell(verdict.past, verdict.value, _VERDICT_COLOURS.get(verdict, "warn"))


def _text(text: str) -> Cell:
    return Cell(one_line(text, _LONGEST))


def telling(row: TableRow | Item, input: JsonObject) -> JsonObject:
    """Beside a text, the lists and objects that a rule reads would only take its room."""
    if row.evaluator in BUILT_IN or not isinstance(next(iter(input.values()), None), str):
        return input
    at_fault = row.cause.field if row.cause else None
    return {n: v for n, v in input.items() if n == at_fault or not isinstance(v, list | dict)}


def _input(row: TableRow, fit: InputFit) -> Cell:
    found = found_spans(row.input, fit.search)
    if row.corrected and row.corrected != row.input and not found:
        return Cell(
            preview(telling(row, row.corrected), row.cause, "", fit.characters - 3),
            "fix",
            "accent",
        )
    focus = Cause("", "", "", found[0].field, found[0].start) if found else row.cause
    return Cell(preview(telling(row, row.input), focus, row.raw, fit.characters))


def _cause(row: TableRow, fit: InputFit) -> Cell:
    if row.state and row.cause is None and row.agrees is not False:  # queued only by a flag
        return Cell(row.reason_title, "flag", "accent")
    return cause_cell(row.reason_title)


def cause_cell(title: str) -> Cell:
    title = sentence(title, _LONGEST)
    return Cell(title, brief=title.rpartition(": ")[2])  # the fault, without its check's name


def _decision(row: TableRow, fit: InputFit) -> Cell:
    if row.state is State.CONFLICT:
        return Cell("Conflict", "conflict", "bad")
    if row.verdict:
        return verdict_cell(row.verdict)
    return Cell("Noted", "note", "muted") if row.note else Cell()


def _file(row: TableRow, fit: InputFit) -> Cell:
    name = one_line(row.file, _LONGEST)
    return Cell(name, brief=f"{name.rpartition('.')[0] or name}…")


def _output(field: str, row: TableRow, fit: InputFit) -> Cell:
    value = row.output
    for key in field.split("."):
        if not isinstance(value, dict) or key not in value:
            return Cell()
        value = value[key]
    return _text(as_text(value))


DEFAULT_COLUMNS = [
    Column("id", "Case", (10, 20), lambda row, _: _text(row.label)),
    Column("outcome", "Outcome", (10, 11), lambda row, _: OUTCOMES[row.outcome]),
    Column("input", "Input", (22, 64), _input, is_exact=True),
    Column("cause", "Cause", (18, 44), _cause),
    Column("agrees", "Expected", (10, 11), lambda row, _: _AGREEMENT[row.agrees]),
    Column("decision", "Verdict", (12, 14), _decision),
]
OPTIONAL_COLUMNS = [
    Column("evaluator", "Evaluator", (12, 17), lambda row, _: _text(row.evaluator), sorts=False),
    Column("note", "Note", (12, 28), lambda row, _: _text(row.note), sorts=False),
]
DECIDER_COLUMNS = [
    Column("reviewer", "Reviewer", (9, 14), lambda row, _: _text(row.reviewer)),
    Column("origin", "Origin", (10, 10), lambda row, _: Cell((row.origin or "").capitalize())),
]
FILE_COLUMN = Column("file", "File", (12, 22), _file)


def of_field(path: str) -> Column:
    title = one_line(path, 60)
    least = min(max(len(title) + 4, 13), 24)  # a date fits
    return Column(
        FIELD_PREFIX + path,
        title,
        (least, least + 8),
        lambda row, _: _text(row.fields.get(path, "")),
    )


def of_output(field: str) -> Column:
    return Column(
        OUTPUT + field, one_line(field, 40), (12, 20), partial(_output, field), is_exact=True
    )
