"""Why a line is not a report: the first fault met in reading it from left to right."""

import re

from reviewer.evaluators import blanks
from reviewer.evaluators.fault import Fault
from reviewer.evaluators.wording import character, found, place
from reviewer.model.result import Cause

PROSE = Fault("free-prose", "Free prose", "line")
NAME = Fault("name-not-letters", "Name is not ASCII letters", "line")
VERB = Fault("other-verb", "Another verb than “reports”", "line")
SPACING = Fault("wrong-spacing", "Wrong spacing", "line")
UNOPENED = Fault("unopened-bracket", "No opening bracket", "line")
COLON = Fault("missing-colon", "No colon after the speaker", "line")
EMPTY = Fault("empty-quote", "Empty quote", "line")
NESTED = Fault("nested-brackets", "Nested brackets", "line")
UNCLOSED = Fault("unclosed-bracket", "Bracket never closed", "line")
TRAILING = Fault("text-after-bracket", "Text after the bracket", "line")

_VERB = "reports"
_MOST_WORDS = 3  # in a name or a verb; more than that is a sentence

_sound_opening = re.compile(r"[A-Za-z]++ reports \[").match
_sound_speaker = re.compile(r"[A-Za-z]++: ").match
_unbracketed = re.compile(r"[A-Za-z]++ reports ([^\w\s]?+)[A-Za-z]++:").match
# After more than one plain word, the colon may be that of a time or an address.
_up_to_colon = re.compile(r"[A-Za-z]++(?=:)|[^:\[\]]*+(?=:(?!\d\d|//))").match
_first_word = re.compile(r"[\w'’]*+").match
_find_non_letter = re.compile(r"[^A-Za-z]").search
_find_bracket = re.compile(r"[\[\]]").search


def first_fault(line: str) -> Cause:
    """The cause for a line that the grammar does not match."""
    if opening := _sound_opening(line):
        return _bracket_fault(line, opening.end())
    if report := _unbracketed(line):
        return _expected(UNOPENED, "“[” before the speaker", line, *report.span(1))
    bracket = line.find("[")
    return (_opening_fault(line, bracket) if bracket > 0 else None) or _prose(line)


def _prose(line: str) -> Cause:
    what = found(line, 0, len(line)) if line else "found an empty line"
    return PROSE.cause(f"Expected “Reporter reports [Speaker: text]”; {what}.", 0, len(line))


def _opening_fault(line: str, bracket: int) -> Cause | None:
    """What is wrong before the bracket, unless that is nothing like a name and a verb."""
    start, end = blanks.trim(line, 0, bracket)
    words = line[start:end].split(maxsplit=_MOST_WORDS + 1)
    if not words or len(words) > _MOST_WORDS + 1:
        return None
    last = words[-1]
    if last == _VERB or (last.endswith(_VERB) and (len(words) == 1 or not last.isalpha())):
        verb = end - len(_VERB)
        name_end = blanks.trim(line, 0, verb)[1] if verb > start else start
    elif _speaker_end(line, bracket + 1) is not None:
        name_end = blanks.next_blank(line, start, end)
        verb = min(blanks.skip(line, name_end), end)
    else:
        return None
    return (
        _name_fault(line, 0, name_end, "reporter")
        or (_space_fault(line, name_end, verb, "after the reporter") if verb < end else None)
        or _verb_fault(line, verb, end)
        or _space_fault(line, end, bracket, "before “[”")
    )


def _verb_fault(line: str, start: int, end: int) -> Cause | None:
    if line[start:end] == _VERB:
        return None
    after = start + len(_VERB)
    if line.startswith(_VERB, start) and not line[after].isalpha():
        extra = min(blanks.skip(line, after), end)
        fault = VERB if line[extra].isalpha() else SPACING
        return _expected(fault, "only a space between “reports” and “[”", line, extra, end)
    return _expected(VERB, "“reports” after the reporter", line, start, end)


def _bracket_fault(line: str, start: int) -> Cause:
    if speaker := _sound_speaker(line, start):
        return _quote_fault(line, speaker.end())
    if line.startswith(("[", "]"), start):
        return _quote_fault(line, start)
    colon = _speaker_end(line, start)
    if colon is None:
        return _colon_fault(line, start)
    name_end = blanks.trim(line, start, colon)[1]
    if cause := _name_fault(line, start, name_end, "speaker"):
        return cause
    if name_end < colon:
        return _expected(SPACING, "“:” straight after the speaker", line, name_end, colon)
    quote = blanks.skip(line, colon + 1)
    if line[colon + 1 : colon + 2] in ("", "]"):
        return _quote_fault(line, colon + 1)
    return _expected(SPACING, "one space after “:”", line, colon + 1, quote)


def _speaker_end(line: str, start: int) -> int | None:
    """The colon after something that could be meant as a name."""
    name = _up_to_colon(line, start)
    if name and len(name[0].split(maxsplit=_MOST_WORDS)) <= _MOST_WORDS:
        return name.end()
    return None


def _colon_fault(line: str, start: int) -> Cause:
    word = _first_word(line, start)
    end = word.end() if word else start
    if end == len(line):
        return _quote_fault(line, end)
    return _name_fault(line, start, end, "speaker") or _expected(
        COLON, "“:” after the speaker", line, end, end + (line[end] not in " []")
    )


def _quote_fault(line: str, start: int) -> Cause:
    bracket = _find_bracket(line, start)
    if bracket is None:
        return _expected(UNCLOSED, "“]” to close the quote", line, len(line), len(line))
    at, after = bracket.span()
    if bracket[0] == "]":
        following = _find_bracket(line, after)
        # A later “]” with no “[” of its own shows that this one was meant as quoted text.
        if not following or following[0] == "[" or following.start() == after:
            if at == start:
                return _expected(EMPTY, "quoted text", line, at, at)
            return _expected(TRAILING, "the line to end at “]”", line, after, len(line))
    return _expected(NESTED, "no bracket inside the quote", line, at, after)


def _name_fault(line: str, start: int, end: int, role: str) -> Cause | None:
    first = min(blanks.skip(line, start), end)
    if first == end:
        return _expected(NAME, f"the {role}’s name", line, start, start)
    if first > start:
        return _expected(SPACING, f"nothing before the {role}’s name", line, start, first)
    if other := _find_non_letter(line, start, end):
        what = f"{character(other[0])} at {place(line, other.start())}"
        message = f"Expected only ASCII letters in the {role}’s name; found {what}."
        return NAME.cause(message, *other.span())
    return None


def _space_fault(line: str, start: int, end: int, where: str) -> Cause | None:
    if line[start:end] == " ":
        return None
    if end > start and line[start] == " ":
        return _expected(SPACING, f"only one space {where}", line, start + 1, end)
    return _expected(SPACING, f"one space {where}", line, start, end)


def _expected(fault: Fault, what: str, line: str, start: int, end: int) -> Cause:
    # Where something is missing, the sentence names the character that stands in its place.
    return fault.cause(f"Expected {what}; {found(line, start, max(end, start + 1))}.", start, end)
