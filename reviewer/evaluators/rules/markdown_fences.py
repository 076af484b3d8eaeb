"""The lines of a text that Markdown takes for code fences."""

import re
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING

from reviewer.evaluators.diagnosis import Subject
from reviewer.evaluators.rules.check import UncheckableError

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_LONGEST_PARSED = 1_000_000
_RUN = re.compile("`{3,}|~{3,}")
_LINE_END = re.compile(r"\r\n?|\n")
_POSSIBLE = re.compile(r"(?<![^\r\n])[ \t>*+.)0-9-]*+(?=```|~~~)")
_WHOLE = re.compile(r"(?s)(`{3,}+(?=[^`\r\n]*+[\r\n])|~{3,}+).*[\r\n]\1")


def fence_marks(body: Subject) -> list[re.Match[str]]:
    """The backticks or tildes that open and close the first two fences."""
    text = body.text
    if "```" not in text and "~~~" not in text:
        return []
    starts = [line.end() for line in islice(_POSSIBLE.finditer(text), 3)]
    # The parser is slow, and the usual answers need none.
    if starts and not (len(starts) == 2 and _WHOLE.fullmatch(text)):
        starts = _fence_lines(body)
    return [mark for start in starts if (mark := _RUN.search(text, start))]


def _fence_lines(body: Subject) -> list[int]:
    text = body.text
    if len(text) > _LONGEST_PARSED:
        message = f"The text has over {_LONGEST_PARSED:,} characters, too many to read as Markdown."
        raise UncheckableError(body.finding("too-long", "Too long for Markdown", message))
    # The parser rewrites line ends, so only its line numbers are used.
    lines = [0, *(end.end() for end in _LINE_END.finditer(text))]
    starts = []
    for token in _parser().parse(f"{text}\n"):
        if token.type == "fence" and token.map:
            first, after = token.map
            is_closed = token.content.count("\n") == after - first - 2
            starts += [lines[first], lines[after - 1]] if is_closed else [lines[first]]
    return starts[:4]


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # With HTML on, a line such as <think> would hide the fence below it.
    return MarkdownIt("commonmark", {"html": False}).disable(["inline", "reference"])
