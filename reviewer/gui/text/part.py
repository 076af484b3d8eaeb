"""One value in a view: its stored text, the stretch that is drawn, and where that lies."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Self

from reviewer.gui.text import pretty
from reviewer.gui.text.formats import Ink
from reviewer.gui.text.visible_range import stretch_around
from reviewer.model.display import Display, one_line
from reviewer.model.jsonvalue import Json
from reviewer.model.result import Role, Span

URGENCY = (Role.FAULT, Role.FOUND, Role.EVIDENCE, Role.WRAPPER)
_LAYERS = (None, *URGENCY)
_INKS = tuple(Ink)


@dataclass(eq=False)
class TextPart:
    """Offsets count code points of `text`; positions count UTF-16 units of the document."""

    text: str
    name: str = ""
    spans: Sequence[Span] = ()
    labelled: bool = True
    placeholder: str = ""  # drawn when there is no text
    ink: Ink = Ink.TEXT
    is_json: bool = False
    absent: bool = False
    unequal: Sequence[tuple[int, int]] = ()  # whole lines of JSON

    stretch: tuple[int, int] = (0, 0)
    display: Display = field(default_factory=lambda: Display(""))
    # Label, notice of hidden text, text, and notice again, in the order that they are drawn:
    top: int = 0
    first: int = 0
    text_start: int = 0
    text_end: int = 0
    last: int = 0

    @classmethod
    def of_json(cls, value: Json, name: str = "", marked: Collection[str] = ()) -> Self:
        text = pretty.pretty(value)
        return cls(text, name, is_json=True, unequal=pretty.members(text, marked))

    @property
    def label(self) -> str:
        return one_line(self.name, 80) if self.labelled else ""

    @property
    def hidden_before(self) -> int:
        return self.stretch[0]

    @property
    def hidden_after(self) -> int:
        return len(self.text) - self.stretch[1]

    @property
    def is_cut(self) -> bool:
        return self.stretch != (0, len(self.text))

    def chief_span(self) -> Span | None:
        return min(self.spans, key=lambda s: (URGENCY.index(s.role), s.start), default=None)

    def focus(self) -> int:
        """The offset that a reader wants to see first."""
        if span := self.chief_span():
            return max(0, min(span.start, len(self.text)))
        return self.unequal[0][0] if self.unequal else 0

    def centre_on(self, offset: int) -> None:
        self.stretch = stretch_around(self.text, offset)

    def shows(self, offset: int) -> bool:
        return self.stretch[0] <= offset <= self.stretch[1]

    def position(self, offset: int) -> int:
        return self.text_start + self.display.position(offset)

    def offset(self, position: int, *, round_up: bool = False) -> int:
        """A notice stands for all the text that it hides."""
        if position < self.text_start:
            return 0
        if position > self.text_end:
            return len(self.text)
        return self.display.offset(position - self.text_start, round_up=round_up)

    def runs(self, *, editable: bool, typed: int | None) -> Iterator[tuple[str, Ink, Role | None]]:
        """The stretch as it is drawn, cut wherever its look changes."""
        start, end = self.stretch
        spans = [span for span in self.spans if span.start < end and span.end > start]
        self.display = Display(
            self.text, start, end, line_ends=self._line_ends(spans), editable=editable, typed=typed
        )
        inks, layers = bytearray([self.ink]) * (end - start), bytearray(end - start)
        cuts = {start, end}

        def paint(canvas: bytearray, left: int, right: int, value: int) -> None:
            left, right = max(left, start), min(right, end)
            if left < right:
                canvas[left - start : right - start] = bytes([value]) * (right - left)
                cuts.update((left, right))

        if self.is_json:
            for left, right, ink in pretty.inks(self.text, start, end):
                paint(inks, left, right, ink)
        for left, _ in self.unequal:
            paint(inks, left, left + 1, Ink.SIGN)
        for left, right in _ranges(self.display.named):
            paint(inks, left, right, Ink.MARKER)
        # The shorter of two spans is drawn over the longer, so that neither is lost.
        for span in sorted(spans, key=lambda s: (s.start - s.end, -URGENCY.index(s.role))):
            paint(layers, span.start, span.end, _LAYERS.index(span.role))
        for left, right in pairwise(sorted(cuts)):
            ink = _INKS[inks[left - start]]
            drawn = "≠" if ink is Ink.SIGN else self.display.drawn(left, right)
            yield drawn, ink, _LAYERS[layers[left - start]]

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
