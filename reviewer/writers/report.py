"""A summary as one HTML file, with no script and nothing to fetch."""

import re
from collections.abc import Iterator, Sequence
from typing import BinaryIO, NamedTuple

from reviewer.model.display import Display, one_line
from reviewer.model.item import Item
from reviewer.model.jsonvalue import as_text
from reviewer.model.markers import marker
from reviewer.model.resources import resource
from reviewer.model.summary import Summary, SummaryTable
from reviewer.model.version import __version__

_AROUND_A_FAULT, _OF_A_FAULT = 160, 320  # characters
_MOST_FIELDS = 4
_PIECE = re.compile(r"[^:_/]*[:_/]+|[^:_/]+")  # a long name may wrap after each
_ACROSS_BESIDE_TOTALS, _ACROSS_ALONE = 2, 4  # columns that fit on a printed page


class Rule(NamedTuple):
    title: str
    words: str
    caveat: str


class Source(NamedTuple):
    name: str
    format: str
    cases: int
    left_out: int
    evaluators: str


class CauseExamples(NamedTuple):
    title: str
    cases: int
    items: Sequence[Item]


class Section(NamedTuple):
    title: str
    paragraphs: Sequence[str]


class ReportContents(NamedTuple):
    title: str
    made_at: str
    filters: Sequence[str]
    summary: Summary
    rules: Sequence[Rule]
    sources: Sequence[Source]
    examples: Sequence[CauseExamples] | None  # None where they were left out
    sections: Sequence[Section] = ()  # these follow the tables


class Excerpt(NamedTuple):
    field: str
    before: str
    fault: str | None  # empty where something is missing at this place
    after: str


def write_report(file: BinaryIO, contents: ReportContents) -> None:
    from jinja2 import Environment, StrictUndefined

    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"line": _line, "number": "{:,}".format, "pieces": _PIECE.findall}
    template = environment.from_string(resource("report.html").read_text("utf-8"))
    parts = template.generate(
        contents._asdict(), version=__version__, pages=_pages, excerpts=_excerpts
    )
    file.writelines(part.encode() for part in parts)


def _line(text: str) -> str:
    """With unseen characters named. The markers that a message already has stay as they are."""
    return one_line(text, 20_000).replace(marker("⟨"), "⟨")


def _pages(table: SummaryTable) -> Iterator[list[int]]:
    """The columns of each part of a table that would be too wide to print."""
    labels, first = list(range(table.labels)), table.labels + table.totals
    across = list(range(first, len(table.headings)))
    if not table.totals or len(across) <= _ACROSS_BESIDE_TOTALS:
        yield list(range(len(table.headings)))
        return
    yield list(range(first))
    for at in range(0, len(across), _ACROSS_ALONE):
        yield labels + across[at : at + _ACROSS_ALONE]


def _excerpts(item: Item) -> Iterator[Excerpt]:
    """The text around the fault. Where the cause has no place, the start of each field."""
    cause = item.cause
    if cause and cause.start is not None and cause.end is not None and cause.field in item.input:
        text = as_text(item.input[cause.field])
        start = min(cause.start, len(text))
        end = max(start, min(cause.end, len(text), start + _OF_A_FAULT))
        is_cut = end < min(cause.end, len(text))
        first, last = max(0, start - _AROUND_A_FAULT), end if is_cut else end + _AROUND_A_FAULT
        shown = Display(text, first, last, line_ends={start, end - 1} if end > start else ())
        before = "…" * bool(first) + shown.drawn(first, start)
        after = shown.drawn(end, shown.end) + "…" * (last < len(text))
        yield Excerpt(cause.field, before, shown.drawn(start, end), after)
        return
    fields = item.input or {"record": item.raw}
    if cause and cause.field in fields:
        fields = {cause.field: fields[cause.field]}
    for name, value in list(fields.items())[:_MOST_FIELDS]:
        text = as_text(value)
        opening = Display(text, 0, _OF_A_FAULT).text
        yield Excerpt(name, opening, None, "…" * (len(text) > _OF_A_FAULT))
