"""Characters that leave no mark: white space, controls and zero-width characters."""

import re

_BLANK = (
    "[\0- \x7f-\xa0\xad\u034f\u061c\u115f\u1160\u1680\u17b4\u17b5\u180b-\u180f\u2000-\u200f"
    "\u2028-\u202f\u205f-\u206f\u2800\u3000\u3164\ufe00-\ufe0f\ufeff\uffa0\U000e0000-\U000e01ef]"
)
_ANY = re.compile(_BLANK)
_RUN = re.compile(f"{_BLANK}*+")


def is_blank(text: str) -> bool:
    return _RUN.fullmatch(text) is not None


def is_visible(text: str) -> bool:
    """Whether every character can be shown as it is. A plain space can."""
    return text.isprintable() and (text.isascii() or not _ANY.search(text.replace(" ", "")))


def skip(text: str, start: int) -> int:
    """The first place from `start` that is not blank."""
    run = _RUN.match(text, start)
    return run.end() if run else start


def next_blank(text: str, start: int, end: int) -> int:
    """The first blank place from `start`, or else `end`."""
    blank = _ANY.search(text, start, end)
    return blank.start() if blank else end


def trim(text: str, start: int, end: int) -> tuple[int, int]:
    """A stretch of text without the blanks at its ends."""
    start = min(skip(text, start), end)
    return start, end - skip(text[start:end][::-1], 0)


def remove(text: str) -> str:
    return _ANY.sub("", text.replace(" ", ""))
