"""Groups: what a finding found, in a few words that many cases share."""

import re
from functools import lru_cache

from reviewer.evaluators.characters import is_blank, is_visible
from reviewer.evaluators.diagnosis import character_name, quote
from reviewer.model.markers import NAMES

EMPTY = "empty"
CUT_OFF = "cut off"
COMMENT = "comment"
ELLIPSIS = "ellipsis"
REASONING = "reasoning block"
PROSE_BEFORE = "prose before the data"
PROSE_BEFORE_BROKEN = "prose before broken data"
PROSE_AFTER = "prose after the data"
PROSE_AROUND = "prose around the data"
PROSE_ALONE = "prose alone"
CODE_FENCE = "code fence"
MARKUP = "markup"

_LONGEST = 40
REASONING_TAGS = "think|thinking|thought|reasoning|scratchpad"
_find_reasoning = re.compile(
    rf"\A\s*+<(?:{REASONING_TAGS})>|</(?:{REASONING_TAGS})>", re.IGNORECASE
).search
_FORMATS = {
    CODE_FENCE: re.compile(r"\A\s*+(?:```|~~~)"),
    MARKUP: re.compile(r"\A\s*+<[!?/]?[A-Za-z-]"),
    "JSON": re.compile(r'\A\s*+(?:\{\s*+["}]|\[\s*+[\[{"\d\]])'),
    "Markdown table": re.compile(r"(?m)^[ |:]*+-{3}[ :-]*+\|[ |:-]*+\r?$"),
}
_ELLIPSES = ("...", "…")


def found(text: str) -> str:
    """A word or character as a group. One that cannot be seen goes by its name."""
    if not text:
        return EMPTY
    if len(text) == 1 and (text == " " or not is_visible(text)):
        return character_name(text) if text.isascii() else NAMES.get(text) or character_name(text)
    is_plain = len(text) <= _LONGEST and is_visible(text) and text == text.strip()
    return text if is_plain else quote(text)


@lru_cache(maxsize=256)
def of_title(title: str) -> str:
    """A fault that has only one form is its own group."""
    return title if title[1:2].isupper() else title[:1].lower() + title[1:]


def has_reasoning(text: str) -> bool:
    return _find_reasoning(text) is not None


def other_content(text: str, wanted: str = "") -> str | None:
    """What a text is, where it is plainly not the wanted format."""
    if is_blank(text):
        return EMPTY
    if has_reasoning(text):
        return REASONING
    known = (name for name, form in _FORMATS.items() if name != wanted and form.search(text))
    return next(known, None)


def placeholder(text: str, at: int) -> str | None:
    """A remark that stands where data should."""
    if text.startswith(_ELLIPSES, at):
        return ELLIPSIS
    return COMMENT if text.startswith(("//", "/*", "#", "<!--"), at) else None
