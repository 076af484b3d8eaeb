"""A read-only pane for a case's input or output."""

from collections.abc import Collection, Mapping, Sequence
from itertools import zip_longest

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QWidget

from reviewer.gui.text import line_numbers
from reviewer.gui.text.formats import TextStyle
from reviewer.gui.text.line_numbers import Numbering
from reviewer.gui.text.navigation import NavigableView
from reviewer.gui.text.part import ROLE_PRIORITY, TextPart
from reviewer.gui.text.strips import Strip, StripEntry
from reviewer.gui.theme import colours
from reviewer.model.display import one_line
from reviewer.model.jsonvalue import Json, differing_keys
from reviewer.model.query import pattern_for
from reviewer.model.result import Role, Span

_MARGIN = 10
_LEAD_IN = 100
_MOST_PINNED = 3
_MOST_IN_LEGEND = 6


class TextPane(NavigableView):
    matches_changed = Signal()

    def __init__(self, parent: QWidget | None, name: str) -> None:
        super().__init__(parent, name, _MARGIN)
        self.matches: list[tuple[TextPart, Span]] = []
        self.match_number: int | None = None  # the one that is selected
        self._sought = ""
        self._numbering, self._left_margin = Numbering.NEVER, _MARGIN
        self.pinned_above = Strip(self, _MARGIN, at_top=True)
        self.pinned_below = Strip(self, _MARGIN, at_top=False)
        self.legend = Strip(self, _MARGIN, at_top=False)
        for strip in (self.pinned_above, self.pinned_below, self.legend):
            strip.chosen.connect(self._go_to_entry)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setReadOnly(True)
        # Or each new text would repaint the rounded frame, and all that lies behind it.
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse
            | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self._drawing = False
        self.verticalScrollBar().valueChanged.connect(self._pin)
        self.restyle()

    def show_fields(
        self,
        fields: Mapping[str, Json],
        spans: Sequence[Span] = (),
        absent: Sequence[str] = (),
        titles: Mapping[str, str] | None = None,
    ) -> None:
        parts = [
            _field(name, value, [span for span in spans if span.field == name])
            for name, value in fields.items()
        ]
        parts += [TextPart("", name, placeholder="absent", absent=True) for name in absent]
        for part in parts:
            part.title = (titles or {}).get(part.name, "")
        if len(parts) == 1 and not (parts[0].is_json or parts[0].absent):
            parts[0].labelled = False
        self._show_parts(parts or [TextPart("", placeholder="no fields", absent=True)])

    def show_labelled(self, texts: Sequence[tuple[str, str]], first_in_view: int = 0) -> None:
        """Texts whose labels may repeat, such as the turns of a conversation."""
        parts = [_field(label, text, ()) for label, text in texts]
        parts[0].labelled = len(parts) > 1
        self._show(parts, parts[first_in_view])
        if first_in_view:  # a few lines in, since that place is centred
            self._move_caret(parts[first_in_view], min(len(parts[first_in_view].text), _LEAD_IN))

    def show_text(self, text: str, spans: Sequence[Span] = ()) -> None:
        self._show_parts([_field("", text, spans)])

    def show_json(self, value: Json, marked: Collection[str] = ()) -> None:
        self._show_parts([TextPart.of_json(value, marked=marked)])

    def show_comparison(self, output: Json, expected: Json, marked: Collection[str]) -> None:
        actual = TextPart.of_json(output, "Output", marked)
        actual.labelled = False
        self._show_parts([actual, TextPart.of_json(expected, "Expected", marked)])

    def show_output(self, output: Json, expected: Json) -> None:
        if expected is None:
            self.show_json(output)
        else:
            self.show_comparison(output, expected, differing_keys(output, expected))

    def show_message(self, text: str) -> None:
        self._show_parts([TextPart(text, style=TextStyle.DIM)])

    def set_numbering(self, numbering: Numbering) -> None:
        if numbering is not self._numbering:
            self._numbering = numbering
            self._redraw()

    def line_numbers(self) -> list[tuple[int, float]]:
        return line_numbers.in_view(self, self._parts) if self._left_margin > _MARGIN else []

    def page(self, step: int) -> None:
        """Scroll by nearly a screenful, also into what a long text has not yet drawn."""
        self._drop_scroll_target()
        bar, height, is_back = self.verticalScrollBar(), self.viewport().height(), step < 0
        line = self.fontMetrics().lineSpacing()
        top = self.pinned_above.needed_height() + line
        foot = max(top + line, height - self.pinned_below.needed_height() - line)
        start, end = (top, foot) if is_back else (foot, top)  # what is at one goes to the other
        position = self.cursorForPosition(QPoint(0, start)).position()
        for part in self._parts[::step]:
            edge = self._rect(part.first if is_back else part.last).top()
            if is_back:
                runs_out = part.hidden_before and -height < edge < height and position <= part.last
            else:
                runs_out = part.hidden_after and 0 < edge < 2 * height and position >= part.first
            if runs_out:
                offset = part.offset(max(part.text_start, min(position, part.text_end)))
                part.centre_on(offset, 0.1 if is_back else 0.9)
                self._redraw()
                start = self._rect(part.position(offset)).center().y()
                break
        bar.setValue(bar.value() + start - end)

    def mark_matches(self, text: str) -> None:
        """In any letter case, here and in whatever is shown next."""
        self._sought = text
        self._find_matches(self._parts)
        self._select(caret := self.textCursor().position(), caret)
        self._redraw()

    def step_match(self, step: int) -> None:
        if self.matches:
            now = self.match_number
            self.match_number = (min(0, step) if now is None else now + step) % len(self.matches)
            self._select_span(*self.matches[self.match_number])
            self.matches_changed.emit()

    def select_span(self, span: Span) -> None:
        for part in self._parts:
            if part.name == span.field:
                self._select_span(part, span)

    def _select_span(self, part: TextPart, span: Span) -> None:
        if not part.shows(span.end):
            part.centre_on(span.start)
            self._draw()
        self._move_caret(part, span.start)
        self._select(part.position(span.end), part.position(span.start))

    def _find_matches(self, parts: Sequence[TextPart]) -> None:
        for part in parts:
            found = pattern_for(self._sought).finditer(part.text) if self._sought else ()
            part.matches = [Span(part.name, *each.span(), Role.FOUND) for each in found]
        self.matches = [(part, span) for part in parts for span in part.matches]
        self.match_number = None
        self.matches_changed.emit()

    def _show(self, parts: Sequence[TextPart], primary: TextPart) -> None:
        if all(new and old and new.looks_like(old) for new, old in zip_longest(parts, self._parts)):
            self._find_matches(self._parts)
            self._move_caret(self._parts[parts.index(primary)], primary.focus())
        else:
            self._find_matches(parts)
            super()._show(parts, primary)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(colours().surface))
        super().paintEvent(event)
        if numbers := self.line_numbers():
            line_numbers.paint(self, numbers, self._left_margin)

    def _prepare_document(self) -> None:
        super()._prepare_document()
        self._left_margin = line_numbers.margin_for(self, self._parts, self._numbering) or _MARGIN
        frame = self.document().rootFrame()
        if (form := frame.frameFormat()).leftMargin() != self._left_margin:
            form.setLeftMargin(self._left_margin)
            frame.setFrameFormat(form)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._pin()

    def _show_parts(self, parts: Sequence[TextPart]) -> None:
        self._drop_scroll_target()
        self._show(parts, min(parts, key=_priority))

    def _draw(self) -> None:
        self._drawing = True  # the parts' positions are not those of the document meanwhile
        self.legend.set_entries(_legend(self._parts))
        if self.viewportMargins().bottom() != self.legend.needed_height():
            self.setViewportMargins(0, 0, 0, self.legend.needed_height())
        super()._draw()
        self._drawing = False
        self._pin()

    def _pin(self) -> None:
        """Keep a line of each field that has scrolled out of sight at that edge of the pane."""
        if self._drawing:
            return
        above, below, view = [], [], self.viewport().geometry()
        if len(self._parts) > 1 and self.verticalScrollBar().maximum():
            for part in self._parts:
                entry = StripEntry(one_line(part.title or part.name, 30), part, 0, len(part.text))
                if self._rect(part.last).top() < 0:
                    above.append(entry)
                elif self._rect(part.first).bottom() > view.height():
                    below.append(entry)
        self.pinned_above.set_entries(above[-_MOST_PINNED:])
        self.pinned_below.set_entries(below[:_MOST_PINNED])
        foot = view.top() + view.height()
        for strip, top in (
            (self.pinned_above, view.top()),
            (self.pinned_below, foot - self.pinned_below.needed_height()),
            (self.legend, foot),
        ):
            if strip.entries:
                strip.setGeometry(view.left(), top, view.width(), strip.needed_height())

    def _reveal_caret(self) -> None:
        super()._reveal_caret()
        bar, caret = self.verticalScrollBar(), self.cursorRect()
        floor = self.viewport().height() - self.pinned_below.needed_height()
        covered_above = max(0, self.pinned_above.needed_height() - caret.top())
        bar.setValue(bar.value() - covered_above + max(0, caret.bottom() - floor))

    def _go_to_entry(self, entry: StripEntry) -> None:
        self._move_caret(entry.part, entry.start)


def _field(name: str, value: Json, spans: Sequence[Span]) -> TextPart:
    if isinstance(value, str):
        return TextPart(value, name, spans, placeholder="empty")
    return TextPart.of_json(value, name)


def _priority(part: TextPart) -> int:
    span = part.primary_span()
    return ROLE_PRIORITY.index(span.role) if span else len(ROLE_PRIORITY)


def _legend(parts: Sequence[TextPart]) -> list[StripEntry]:
    entries: dict[str, StripEntry] = {}
    for part in parts:
        for span in part.spans:
            if span.label and span.label not in entries:
                label = one_line(span.label, 30)
                entries[span.label] = StripEntry(label, part, span.start, span.end, span.role)
    legend = list(entries.values())[:_MOST_IN_LEGEND]
    primary = min(parts, key=lambda part: (not part.is_cut, _priority(part)))
    if primary.is_cut:
        shown = len(primary.text) - primary.hidden_before - primary.hidden_after
        note = f"{shown:,} of {len(primary.text):,} characters shown"
        legend.append(StripEntry(note, primary, primary.focus(), primary.focus()))
    return legend
