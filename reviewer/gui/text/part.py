"""One value in a view: its stored text, the visible range that is drawn, and where that lies."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from operator import attrgetter
from typing import Self

from reviewer.gui.text import json_format
from reviewer.gui.text.formats import TextStyle
from reviewer.model.display import Display, one_line
from reviewer.model.jsonvalue import Json
from reviewer.model.markers import count_unseen
from reviewer.model.result import Role, Span

ROLE_PRIORITY = (Role.FAULT, Role.FOUND, Role.EVIDENCE, Role.WRAPPER)
_LAYERS = (None, *ROLE_PRIORITY)
_STYLES = tuple(TextStyle)
_content = attrgetter(
    "text", "label", "name", "spans", "placeholder", "style", "is_json", "absent", "unequal"
)


@dataclass(eq=False)
class TextPart:
    """Offsets count code points of `text`; positions count UTF-16 units of the document."""

    text: str
    name: str = ""
    spans: Sequence[Span] = ()
    labelled: bool = True
    title: str = ""  # shown in place of the name
    placeholder: str = ""  # drawn when there is no text
    style: TextStyle = TextStyle.TEXT
    is_json: bool = False
    absent: bool = False
    unequal: Sequence[tuple[int, int]] = ()  # whole lines of JSON

    matches: Sequence[Span] = ()  # of what the user is finding

    visible_range: tuple[int, int] = (0, 0)
    display: Display = field(default_factory=lambda: Display(""))
    # Document positions of the label, the “Show more” link, the text, and the second link:
    top: int = 0
    first: int = 0
    text_start: int = 0
    text_end: int = 0
    last: int = 0

    @classmethod
    def of_json(cls, value: Json, name: str = "", marked: Collection[str] = ()) -> Self:
        text = json_format.pretty(value)
        return cls(text, name, is_json=True, unequal=json_format.members(text, marked))

    @property
    def label(self) -> str:
        return one_line(self.title or self.name, 80) if self.labelled else ""

    @property
    def hidden_before(self) -> int:
        return self.visible_range[0]

    @property
    def hidden_after(self) -> int:
        return len(self.text) - self.visible_range[1]

    @property
    def is_cut(self) -> bool:
        return self.visible_range != (0, len(self.text))

    def looks_like(self, drawn: "TextPart") -> bool:
        """Whether the other is already drawn as this would be. Many cases have one output."""
        return not drawn.is_cut and _content(self) == _content(drawn)

    def primary_span(self) -> Span | None:
        return min(self.spans, key=lambda s: (ROLE_PRIORITY.index(s.role), s.start), default=None)

    def focus(self) -> int:
        """The offset that a reader wants to see first."""
        if span := self.primary_span():
            return max(0, min(span.start, len(self.text)))
        return self.unequal[0][0] if self.unequal else 0

    def centre_on(self, offset: int, share_after: float = 0.5) -> None:
        self.visible_range = _visible_range(self.text, offset, share_after)

    def shows(self, offset: int) -> bool:
        return self.visible_range[0] <= offset <= self.visible_range[1]

    def position(self, offset: int) -> int:
        return self.text_start + self.display.position(offset)

    def offset(self, position: int, *, round_up: bool = False) -> int:
        """A “Show more” link maps to all the text that it hides."""
        if position < self.text_start:
            return 0
        if position > self.text_end:
            return len(self.text)
        return self.display.offset(position - self.text_start, round_up=round_up)

    def runs(
        self, *, editable: bool, typed: int | None
    ) -> Iterator[tuple[str, TextStyle, Role | None]]:
        """The visible range as it is drawn, cut wherever its look changes."""
        start, end = self.visible_range
        spans = [s for s in (*self.spans, *self.matches) if s.start < end and s.end > start]
        self.display = Display(
            self.text, start, end, line_ends=self._line_ends(spans), editable=editable, typed=typed
        )
        styles, layers = bytearray([self.style]) * (end - start), bytearray(end - start)
        cuts = {start, end}

        def paint(canvas: bytearray, left: int, right: int, value: int) -> None:
            left, right = max(left, start), min(right, end)
            if left < right:
                canvas[left - start : right - start] = bytes([value]) * (right - left)
                cuts.update((left, right))

        if self.is_json:
            for left, right, style in json_format.styles(self.text, start, end):
                paint(styles, left, right, style)
        for left, _ in self.unequal:
            paint(styles, left, left + 1, TextStyle.SIGN)
        for left, right in _ranges(self.display.named):
            paint(styles, left, right, TextStyle.MARKER)
        # The shorter of two spans is drawn over the longer, so that neither is lost.
        for span in sorted(spans, key=lambda s: (s.start - s.end, -ROLE_PRIORITY.index(s.role))):
            paint(layers, span.start, span.end, _LAYERS.index(span.role))
        for left, right in pairwise(sorted(cuts)):
            style = _STYLES[styles[left - start]]
            drawn = "≠" if style is TextStyle.SIGN else self.display.drawn(left, right)
            yield drawn, style, _LAYERS[layers[left - start]]

    def _line_ends(self, spans: Sequence[Span]) -> set[int]:
        """The line ends without which a span's extent could not be seen."""
        return {
            offset
            for span in spans
            if span.start < span.end
            and (span.role in (Role.FAULT, Role.FOUND) or span.end - span.start == 1)
            for offset in (span.start, span.end - 1)
        }


def _ranges(offsets: Sequence[int]) -> list[list[int]]:
    ranges: list[list[int]] = []
    for offset in offsets:
        if ranges and ranges[-1][1] == offset:
            ranges[-1][1] += 1
        else:
            ranges.append([offset, offset + 1])
    return ranges


_BUDGET = 6_000  # plain characters, or what takes as long to lay out
_MARKER_COST = 12
_LINE_COST = 24
_CUT_SLACK = 120  # how far a cut may move to fall between lines or words


def _visible_range(text: str, focus: int, share_after: float) -> tuple[int, int]:
    """As much of `text` around `focus` as can be laid out quickly."""
    if len(text) <= _BUDGET * 3 // 2 and _cost(text) <= _BUDGET * 3 // 2:
        return 0, len(text)
    focus = max(0, min(focus, len(text)))
    after = _reach(text, focus, round(_BUDGET * share_after), forward=True)
    before = _reach(text, focus, _BUDGET - _cost(text[focus : focus + after]), forward=False)
    if before == focus:
        after = _reach(text, focus, _BUDGET - _cost(text[:focus]), forward=True)
    start, end = focus - before, focus + after
    slack = min(_CUT_SLACK, before // 4)
    if start <= slack:
        start = 0
    else:
        start += _first_gap(text[start : start + slack]) + 1
    slack = min(_CUT_SLACK, after // 4)
    if len(text) - end <= slack:
        end = len(text)
    else:
        end -= _first_gap(text[end - slack : end][::-1]) + 1
    return start, end


def _cost(text: str) -> int:
    return len(text) + _MARKER_COST * count_unseen(text) + _LINE_COST * text.count("\n")


def _reach(text: str, focus: int, budget: int, *, forward: bool) -> int:
    """How many characters on one side of `focus` fit the budget."""
    room = len(text) - focus if forward else focus
    reach = 0
    while budget > 0 and reach < room:
        step = min(room - reach, max(16, budget // 24))
        start = focus + reach if forward else focus - reach - step
        budget -= _cost(text[start : start + step])
        reach += step
    return reach


def _first_gap(text: str) -> int:
    return text.find("\n") if "\n" in text else text.find(" ")
