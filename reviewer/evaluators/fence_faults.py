"""Why text with backticks is not one csv fence.

Real answers often have several faults. The cause is the gravest, not the leftmost: JSON after an
introduction is still JSON once the introduction is gone, and must not be decided in bulk with CSV
that only has an introduction. The sentence lists the other faults.
"""

import re
from collections.abc import Iterator
from itertools import islice

from reviewer.evaluators import blanks
from reviewer.evaluators.fault import Fault
from reviewer.evaluators.wording import found, place
from reviewer.model.result import Cause

# Gravest first.
SEVERAL = Fault("several-fences", "Several or inner fences", "text")
STRAY = Fault("stray-fence", "Stray fence", "text")
OTHER_LABEL = Fault("other-fence-label", "Another label than “csv”", "text")
UNCLOSED = Fault("unclosed-fence", "Fence never closed", "text")
NO_LABEL = Fault("unlabelled-fence", "Fence has no label", "text")
BEFORE = Fault("text-before-fence", "Text before the fence", "text")
AFTER = Fault("text-after-fence", "Text after the fence", "text")
CROWDED = Fault("fence-not-alone", "Fence shares its line", "text")
TOO_LONG = Fault("fence-too-long", "More than three backticks", "text")
LABEL_SPELLING = Fault("label-case-or-padding", "Label case or padding", "text")
RETURNS = Fault("carriage-returns", "Carriage returns", "text")
BLANKS = Fault("blanks-around-fence", "Blanks around the fence", "text")
FINAL_NEWLINE = Fault("final-newline", "Only a final newline", "text")

_BY_GRAVITY = (
    *(SEVERAL, STRAY, OTHER_LABEL, UNCLOSED, NO_LABEL, BEFORE, AFTER),
    *(CROWDED, TOO_LONG, LABEL_SPELLING, RETURNS, BLANKS, FINAL_NEWLINE),
)
_LABEL = "csv"
_FENCE_LENGTH = 3

_find_fences = re.compile("```+").finditer
_find_line_end = re.compile("[\r\n]|```|\\Z").search
_opens_block = re.compile(r"\w++ *+[\r\n]").match

_Match = re.Match[str]
_Finding = tuple[Fault, str, int, int]  # what was expected, and the span of what stood there


def main_fault(text: str) -> Cause:
    """The cause for text that the rule holds."""
    findings = sorted(_findings(text), key=lambda finding: _BY_GRAVITY.index(finding[0]))
    fault, expected, start, end = findings[0]
    message = f"Expected {expected}; {found(text, start, max(end, start + 1))}."
    others = dict.fromkeys(other.title.lower() for other, *_ in findings if other is not fault)
    if others:
        message += f" Also: {', '.join(others).replace('only a final', 'a final')}."
    return fault.cause(message, start, end)


def _findings(text: str) -> Iterator[_Finding]:
    opening, *later = islice(_find_fences(text), 3)
    if extra := _extra_fence(text, later):
        yield SEVERAL, "one opening and one closing ```, and no other", *extra.span()
    elif not later and _is_stray(text, opening):
        yield STRAY, "``` only as part of a whole csv fence", *opening.span()
    else:
        yield from _opening_findings(text, opening)
        if later:
            yield from _closing_findings(text, later[0])
        else:
            expected = f"``` to close the fence from {place(text, opening.start())}"
            yield UNCLOSED, expected, len(text), len(text)


def _extra_fence(text: str, later: list[_Match]) -> _Match | None:
    if not later:
        return None
    second = later[0]
    starts_line = text[second.start() - 1] in "\r\n"
    ends_line = blanks.is_blank(text[second.end() : _line_end(text, second.end())])
    if len(later) > 1:
        return later[1] if starts_line and ends_line else second
    if _opens_block(text, second.end()) or not (starts_line or ends_line):
        return second
    return None


def _is_stray(text: str, only: _Match) -> bool:
    """Whether a single fence ends the text or sits in a sentence, and so opens nothing."""
    if blanks.skip(text, 0) == only.start() or _opens_block(text, only.end()):
        return False
    return text[only.start() - 1] not in "\r\n" or blanks.skip(text, only.end()) == len(text)


def _opening_findings(text: str, fence: _Match) -> Iterator[_Finding]:
    start, after = fence.span()
    if start:
        fault = BLANKS if blanks.skip(text, 0) == start else BEFORE
        yield fault, "the text to start with ```csv", 0, start
    yield from _length_findings(fence)
    end = _line_end(text, after)
    first, last = blanks.trim(text, after, end)
    label = text[after:end]
    if first == last:
        yield NO_LABEL, "the label “csv”", after, end
    elif text[first:last].lower() == _LABEL:
        if label != _LABEL:
            wrong = after + len(_LABEL) if label.startswith(_LABEL) else after
            yield LABEL_SPELLING, "exactly “csv” and then a line feed", wrong, end
    elif label.startswith(_LABEL) and blanks.is_blank(label[len(_LABEL)]):
        yield CROWDED, "a line feed after ```csv", after + len(_LABEL), end
    else:
        yield OTHER_LABEL, "the label “csv”", first, last
    if text.startswith("\r", end):
        yield RETURNS, "a line feed alone to end the opening line", end, end + 1


def _closing_findings(text: str, fence: _Match) -> Iterator[_Finding]:
    start, after = fence.span()
    if text[start - 1] == "\r":
        yield RETURNS, "a line feed before the closing ```", start - 1, start
    elif text[start - 1] != "\n":
        line = text.rfind("\n", 0, start) + 1
        if blanks.skip(text, line) == start:
            yield BLANKS, "the closing ``` to start its line", line, start
        else:
            yield CROWDED, "a line feed before the closing ```", start, start
    yield from _length_findings(fence)
    rest, expected = text[after:], "the text to end at the closing ```"
    if rest == "\n":
        yield FINAL_NEWLINE, expected, after, len(text)
    elif rest in ("\r", "\r\n"):
        yield RETURNS, expected, after, len(text)
    elif rest:
        yield BLANKS if blanks.is_blank(rest) else AFTER, expected, after, len(text)


def _length_findings(fence: _Match) -> Iterator[_Finding]:
    if fence.end() - fence.start() > _FENCE_LENGTH:
        yield TOO_LONG, "only three backticks", fence.start() + _FENCE_LENGTH, fence.end()


def _line_end(text: str, start: int) -> int:
    """Where the line ends, or the next fence on it starts."""
    end = _find_line_end(text, start)
    return end.start() if end else len(text)
