"""Display forms of exact text, in which nothing is invisible and nothing can be altered."""

from bisect import bisect_left, bisect_right
from collections.abc import Container
from itertools import accumulate

from reviewer.model.jsonvalue import JsonObject, as_text
from reviewer.model.markers import MARKER, marker, unseen
from reviewer.model.result import Cause

__all__ = ["MARKER", "Display", "one_line", "utf16_length"]


def one_line(text: str, limit: int = 200, around: int | None = None) -> str:
    """At most `limit` characters for a cell, label or terminal, keeping `around` in view."""
    if len(text) <= limit and text.isascii() and text.isprintable() and not text.endswith(" "):
        return text
    focus = max(0, min(around or 0, len(text) - 1))
    start, end = max(0, focus - limit), min(len(text), focus + limit + 1)
    pieces = list(text[start:end])
    for offset in unseen(text, start, end):
        pieces[offset - start] = marker(text[offset])
    edges = [0, *accumulate(map(len, pieces))]
    if end - start == len(text) and edges[-1] <= limit:
        return "".join(pieces)

    first = 0
    if focus and (start or edges[focus - start + 1] > limit * 3 // 4):
        # A third of the room leads up to the focus; more where the text ends soon after it.
        lead = min(edges[focus - start] - limit // 3, edges[-1] - limit + 1)
        ellipses = 1 if focus == len(text) - 1 else 2
        first = bisect_left(edges, max(lead, edges[focus - start + 1] - limit + ellipses))
        first = min(first, focus - start)
    head = "…" if start + first else ""
    room = edges[first] + limit - len(head)
    if end == len(text) and edges[-1] <= room:
        return head + "".join(pieces[first:])
    last = max(first, bisect_right(edges, room - 1) - 1)
    return head + "".join(pieces[first:last]) + "…" if last > first else "…"


def utf16_length(drawn: str) -> int:
    """The length as Qt counts it."""
    return len(drawn.encode("utf-16-le", "surrogatepass")) // 2


class Display:
    """The multi-line form of `stored[start:end]`, and the map between the two.

    An offset counts code points of the whole stored text; a position counts UTF-16 units of `text`.
    A line end is named when it is the last character or its offset is in `line_ends`. An editable
    form has an empty line after a final line end, and does not name the space at `typed`.
    """

    def __init__(
        self,
        stored: str,
        start: int = 0,
        end: int | None = None,
        *,
        line_ends: Container[int] = (),
        editable: bool = False,
        typed: int | None = None,
    ) -> None:
        self.start = start
        self.end = len(stored) if end is None else min(end, len(stored))
        self.named: list[int] = []  # the offsets that are drawn as markers
        self._pieces = list(stored[start : self.end])
        for offset in unseen(stored, start, self.end):
            character, last = stored[offset], offset == len(stored) - 1
            breaks = character == "\n"
            if (breaks and not last and offset not in line_ends) or (
                character == " " and offset == typed
            ):
                continue
            tail = "\n" if breaks and (editable or not last) else ""
            self._pieces[offset - start] = marker(character) + tail
            self.named.append(offset)
        self.text = "".join(self._pieces)
        self._edges = _edges(self._pieces, self.text)

    def drawn(self, start: int, end: int) -> str:
        """The form of the stored characters between two offsets of the shown range."""
        return "".join(self._pieces[start - self.start : end - self.start])

    def position(self, offset: int) -> int:
        """Where a stored character is drawn; the nearer end if it is outside the shown range."""
        return self._edges[max(self.start, min(offset, self.end)) - self.start]

    def offset(self, position: int, *, round_up: bool = False) -> int:
        """The stored character drawn at a position, or the next one from inside a marker."""
        position = max(0, min(position, self._edges[-1]))
        if round_up:
            return self.start + bisect_left(self._edges, position)
        return self.start + bisect_right(self._edges, position) - 1


def _edges(pieces: list[str], drawn: str) -> list[int]:
    if utf16_length(drawn) == len(drawn):
        return [0, *accumulate(map(len, pieces))]
    widths = (2 if piece > "\uffff" else len(piece) for piece in pieces)
    return [0, *accumulate(widths)]


_SEPARATOR = "  ·  "


def preview(input: JsonObject, cause: Cause | None, raw: str, limit: int) -> str:
    """One line with every input field, cut so that the place of a fault stays in view."""
    if not input:
        return one_line(raw, limit)
    parts, room = [], limit
    texts = [as_text(value) for value in input.values()]
    for at, (name, text) in enumerate(zip(input, texts, strict=True)):
        around = cause.start if cause and cause.field == name else None
        spare = room - sum(max(8, len(later)) + len(_SEPARATOR) for later in texts[at + 1 :])
        share = max(8, spare, room // (len(texts) - at + 1))
        parts.append(one_line(text, share, around) or "⟨empty⟩")
        room -= len(parts[-1]) + len(_SEPARATOR)
    return _SEPARATOR.join(parts)
