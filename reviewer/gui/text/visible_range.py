"""How much of a long text is laid out at once."""

from reviewer.model.markers import count_unseen

_BUDGET = 6_000  # plain characters, or what takes as long to lay out
_MARKER_COST = 12
_LINE_COST = 24
_TIDY = 120  # how far a cut may move to fall between lines or words


def stretch_around(text: str, focus: int) -> tuple[int, int]:
    """The offsets of a part of `text` that has `focus` well inside it."""
    if len(text) <= _BUDGET * 3 // 2 and _cost(text) <= _BUDGET * 3 // 2:
        return 0, len(text)
    focus = max(0, min(focus, len(text)))
    after = _reach(text, focus, _BUDGET // 2, forward=True)
    before = _reach(text, focus, _BUDGET - _cost(text[focus : focus + after]), forward=False)
    if before == focus:
        after = _reach(text, focus, _BUDGET - _cost(text[:focus]), forward=True)
    start, end = focus - before, focus + after
    slack = min(_TIDY, before // 4)
    if start <= slack:
        start = 0
    else:
        start += _first_gap(text[start : start + slack]) + 1
    slack = min(_TIDY, after // 4)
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
