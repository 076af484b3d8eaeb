"""A case's input on one line, for a table's cell or a terminal."""

from reviewer.model.display import one_line
from reviewer.model.jsonvalue import JsonObject, as_text
from reviewer.model.result import Cause

_SEPARATOR = "  ·  "


def preview(input: JsonObject, cause: Cause | None, raw: str, limit: int) -> str:
    """Each field in turn, cut so that the place of a fault stays in view."""
    if not input:
        return one_line(raw, limit)
    parts, room = [], limit
    for left, (name, value) in zip(range(len(input), 0, -1), input.items(), strict=True):
        around = cause.start if cause and cause.field == name else None
        share = max(8, room if left == 1 else room // (left + 1))
        parts.append(one_line(as_text(value), share, around) or "⟨empty⟩")
        room -= len(parts[-1]) + len(_SEPARATOR)
    return _SEPARATOR.join(parts)
