"""An edit or a fault as one short line, with a little of the text around it."""

from bisect import bisect_right
from itertools import accumulate
from typing import Literal, NamedTuple

from reviewer.model.differences import differences
from reviewer.model.markers import marker, unseen
from reviewer.model.words import common_prefix_length

_MOST_CHANGES = 3
_LEAST_SHOWN = 10
_EDGE = 300

_Kind = Literal["kept", "removed", "added", "fault"]


class Piece(NamedTuple):
    text: str  # in display form
    kind: _Kind


def change_line(before: str, after: str, limit: int) -> list[Piece]:
    """About `limit` characters in all. Long pieces lose their middle, or their outer end."""
    changes = _changes(before, after)
    parts: list[tuple[str, int, int, _Kind]] = []
    done = 0
    for (start, end), (new_start, new_end) in changes[:_MOST_CHANGES]:
        parts += (before, done, start, "kept"), (before, start, end, "removed")
        parts.append((after, new_start, new_end, "added"))
        done = end
    is_cut = len(changes) > _MOST_CHANGES
    parts.append((before, done, done if is_cut else len(before), "kept"))
    more = [Piece(f"… and {len(changes) - _MOST_CHANGES:,} more", "kept")] if is_cut else []
    return _fitted(parts, limit - sum(len(each.text) for each in more)) + more


def fault_line(text: str, start: int, end: int, limit: int) -> list[Piece]:
    """The text around a fault. One that marks a place between two characters shows as a caret."""
    parts: list[tuple[str, int, int, _Kind]] = [(text, 0, start, "kept")]
    if start < end:
        parts.append((text, start, end, "fault"))
    elif start:
        parts.append(("‸", 0, 1, "fault"))
    return _fitted([*parts, (text, end, len(text), "kept")], limit)


def _fitted(parts: list[tuple[str, int, int, _Kind]], limit: int) -> list[Piece]:
    parts = [part for part in parts if part[1] < part[2]]
    # A marker is longer than its character, so both ends are drawn before anything is measured.
    heads = [_drawn(text, start, min(end, start + limit)) for text, start, end, _ in parts]
    tails = [_drawn(text, max(start, end - limit), end) for text, start, end, _ in parts]
    share = _fair_share([sum(map(len, head)) for head in heads], limit)
    pieces = []
    for (text, start, end, kind), head, tail in zip(parts, heads, tails, strict=True):
        if end - start <= limit and sum(map(len, head)) <= share:
            pieces.append(Piece("".join(head), kind))
            continue
        lead = share * 2 // 3
        if kind == "kept" and (start == 0 or end == len(text)):
            lead = share - 1 if end == len(text) else 0
        ending = _first(tail[::-1], share - 1 - lead)[::-1]
        pieces.append(Piece("".join([*_first(head, lead), "…", *ending]), kind))
    return pieces


def _first(drawn: list[str], room: int) -> list[str]:
    return drawn[: bisect_right(list(accumulate(map(len, drawn))), room)]


def _changes(before: str, after: str) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    """Text cut from the ends shows as just that, whatever words it shares with the rest."""
    at = before.find(after[:_EDGE]) if after else -1
    end = before.rfind(after[-_EDGE:]) + len(after[-_EDGE:])
    if at < 0 or end - at < len(after) or common_prefix_length(before, after) == len(before):
        at, end = 0, len(before)
    inner = zip(*differences(before[at:end], after), strict=True)
    changes = [((at + start, at + stop), new) for (start, stop), new in inner]
    changes = [((0, at), (0, 0)), *changes, ((end, len(before)), (0, 0))]
    return [(old, new) for old, new in changes if old[0] < old[1] or new[0] < new[1]]


def _fair_share(lengths: list[int], limit: int) -> int:
    """The most characters that a piece may have, where short pieces leave room to long ones."""
    for left, length in zip(range(len(lengths), 0, -1), sorted(lengths), strict=True):
        if length * left > limit:
            return max(limit // left, _LEAST_SHOWN)
        limit -= length
    return max(lengths, default=0)


def _drawn(text: str, start: int, end: int) -> list[str]:
    chars = list(text[start:end])
    for offset in unseen(text, start, end):
        chars[offset - start] = marker(text[offset])
    return chars
