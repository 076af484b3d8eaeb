"""An edit as one short line: what goes, what comes, and a little of what stays."""

from typing import Literal, NamedTuple

from reviewer.model.differences import differences
from reviewer.model.markers import marker, unseen
from reviewer.model.words import common_prefix_length

_MOST_CHANGES = 3
_LEAST_SHOWN = 10
_EDGE = 300


class Piece(NamedTuple):
    text: str  # in display form
    kind: Literal["kept", "removed", "added"]


def change_line(before: str, after: str, limit: int) -> list[Piece]:
    """About `limit` characters in all. Long pieces lose their middle, or their outer end."""
    changes = _changes(before, after)
    parts: list[tuple[str, int, int, Literal["kept", "removed", "added"]]] = []
    done = 0
    for (start, end), (new_start, new_end) in changes[:_MOST_CHANGES]:
        parts += (before, done, start, "kept"), (before, start, end, "removed")
        parts.append((after, new_start, new_end, "added"))
        done = end
    is_cut = len(changes) > _MOST_CHANGES
    parts.append((before, done, done if is_cut else len(before), "kept"))
    parts = [part for part in parts if part[1] < part[2]]
    share = _fair_share([end - start for _, start, end, _ in parts], limit)
    pieces = []
    for text, start, end, kind in parts:
        head, tail = share * 2 // 3, share // 3
        if kind == "kept" and (start == 0 or end == len(text)):
            head, tail = (share, 0) if end == len(text) else (0, share)
        if end - start <= share + 1:
            pieces.append(Piece(_drawn(text, start, end), kind))
        else:
            shown = _drawn(text, start, start + head), _drawn(text, end - tail, end)
            pieces.append(Piece("…".join(shown), kind))
    more = f"… and {len(changes) - _MOST_CHANGES:,} more"
    return [*pieces, Piece(more, "kept")] if is_cut else pieces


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


def _drawn(text: str, start: int, end: int) -> str:
    chars = list(text[start:end])
    for offset in unseen(text, start, end):
        chars[offset - start] = marker(text[offset])
    return "".join(chars)
