"""Who reports, who is quoted, and what was said."""

import re
from collections.abc import Sequence

from reviewer.evaluators import groups
from reviewer.evaluators.base import BuiltIn, Field
from reviewer.evaluators.characters import is_blank, next_blank, skip_blanks, trim_blanks
from reviewer.evaluators.diagnosis import Fault, Subject, character, location
from reviewer.model.jsonvalue import Json, JsonObject
from reviewer.model.result import Finding, Role, Span

PROSE = Fault("free-prose", "Not a report", "line")
NAME = Fault("name-not-letters", "Name is not ASCII letters", "line")
VERB = Fault("other-verb", "Another verb than “reports”", "line")
SPACING = Fault("wrong-spacing", "Wrong spacing", "line")
UNOPENED = Fault("unopened-bracket", "No opening bracket", "line")
COLON = Fault("missing-colon", "No colon after the speaker", "line")
EMPTY = Fault("empty-quote", "Empty quote", "line")
NESTED = Fault("nested-brackets", "Nested brackets", "line")
UNCLOSED = Fault("unclosed-bracket", "Bracket never closed", "line")
TRAILING = Fault("text-after-bracket", "Text after the bracket", "line")

# The faults whose group is what they mark, and their group where they mark nothing.
_MISSING = {
    NAME.code: "no name",
    VERB.code: "no verb",
    SPACING.code: "no space",
    UNOPENED.code: "no bracket",
    COLON.code: "no colon",
}

_VERB = "reports"
# What could stand where a finding marks the line. The other faults reach to the line's end.
_IN_ITS_PLACE = {
    NAME.code: ("A",),
    VERB.code: (_VERB, f" {_VERB}", ""),
    SPACING.code: (" ", ""),
    UNOPENED.code: ("[",),
    COLON.code: (":", ": "),
    EMPTY.code: ("a", " a"),
}
_MOST_WORDS = 3  # in a name or a verb; more than that is a sentence

# The quote has neither bracket. Two scans for one character are quicker than one for both.
_QUOTE = r"(?=[^\[]*+\Z)([^\]]++)"
_match_report = re.compile(rf"([A-Za-z]++) reports \[([A-Za-z]++): {_QUOTE}\]").fullmatch
_valid_opening = re.compile(r"[A-Za-z]++ reports \[").match
_valid_speaker = re.compile(r"[A-Za-z]++: ").match
_unbracketed = re.compile(r"[A-Za-z]++ reports ([^\w\s]?+)[A-Za-z]++:").match
# After more than one plain word, the colon may be that of a time or an address.
_up_to_colon = re.compile(r"[A-Za-z]++(?=:)|[^:\[\]]*+(?=:(?!\d\d|//))").match
_first_word = re.compile(r"[\w'’]*+").match
_find_non_letter = re.compile(r"[^A-Za-z]").search
_find_bracket = re.compile(r"[\[\]]").search


class ReportedSpeech(BuiltIn[re.Match[str]]):
    name = "reported-speech"
    title = "Reported speech"
    rule = (
        "The whole line must read “Reporter reports [Speaker: text]”. Both names are ASCII "
        "letters. The quoted text is not empty and has no square brackets."
    )
    when_held = "Read the line as it was written. No roles are guessed from other wording."
    caveat = "A report is not a request by the reporter, and it authorises nothing."
    fields = (Field("line", "The line in which one person quotes another."),)
    main_field = "line"
    output_fields = ("reporter", "quotedSpeaker", "quotedText", "reporterRequest", "error")
    text_outputs = frozenset({"reporter", "quotedSpeaker", "quotedText"})
    stops_at_first_fault = True

    def matches(self, inputs: Sequence[JsonObject]) -> list[re.Match[str] | None]:
        return [_match_report(input["line"]) for input in inputs]

    def output(self, input: JsonObject, match: re.Match[str] | None) -> Json:
        if match is None:
            return {"error": "grammar"}
        reporter, speaker, quote = match.groups()
        return {
            "reporter": reporter,
            "quotedSpeaker": speaker,
            "quotedText": quote,
            "reporterRequest": False,
        }

    def spans(self, input: JsonObject, match: re.Match[str]) -> list[Span]:
        return [
            Span("line", *match.span(group), Role.EVIDENCE, label)
            for group, label in enumerate(("reporter", "quoted speaker", "quote"), 1)
        ]

    def explain(self, input: JsonObject) -> Finding:
        """The first fault from the left."""
        line = input["line"]
        if opening := _valid_opening(line):
            return _bracket_fault(line, opening.end())
        if report := _unbracketed(line):
            return _expected(UNOPENED, "“[” before the speaker", line, *report.span(1))
        bracket = line.find("[")
        return (_opening_fault(line, bracket) if bracket > 0 else None) or _prose(line)

    def hides_a_fault(self, input: JsonObject, finding: Finding) -> bool:
        line = input["line"]
        if finding.code not in _IN_ITS_PLACE:
            return finding.code == NESTED.code and not line.endswith("]")
        before, after = line[: finding.start], line[finding.end :]
        after += "]" * (finding.code == UNOPENED.code and "]" not in after)
        return not any(_match_report(before + each + after) for each in _IN_ITS_PLACE[finding.code])

    def group(self, input: JsonObject, finding: Finding) -> str | None:
        line, code = input["line"], finding.code
        marked = line[finding.start : finding.end]
        if code in _MISSING:
            if code == SPACING.code and marked:
                odd = marked.strip(" ")[:1]
                return groups.found(odd) if odd else "extra space"
            return groups.found(marked) if marked else _MISSING[code]
        if code == TRAILING.code:
            rest = marked.strip(" ")
            is_short = len(rest) < 2 or is_blank(rest)
            return groups.found(rest[:1] or " ") if is_short else "words after the bracket"
        if code == PROSE.code:
            return groups.other_content(line) or groups.PROSE_ALONE
        return groups.CUT_OFF if code == UNCLOSED.code else None


def _prose(line: str) -> Finding:
    what = Subject("line", line, line).found(0, len(line)) if line else "found no text at all"
    return PROSE.finding(f"Expected “Reporter reports [Speaker: text]”; {what}.", 0, len(line))


def _opening_fault(line: str, bracket: int) -> Finding | None:
    """What is wrong before the bracket, unless that is nothing like a name and a verb."""
    start, end = trim_blanks(line, 0, bracket)
    words = line[start:end].split(maxsplit=_MOST_WORDS + 1)
    if not words or len(words) > _MOST_WORDS + 1:
        return None
    last = words[-1]
    if last == _VERB or (last.endswith(_VERB) and (len(words) == 1 or not last.isalpha())):
        verb = end - len(_VERB)
        name_end = trim_blanks(line, 0, verb)[1] if verb > start else start
    elif _speaker_end(line, bracket + 1) is not None:
        name_end = next_blank(line, start, end)
        verb = min(skip_blanks(line, name_end), end)
    else:
        return None
    return (
        _name_fault(line, 0, name_end, "reporter")
        or (_space_fault(line, name_end, verb, "after the reporter") if verb < end else None)
        or _verb_fault(line, verb, end)
        or _space_fault(line, end, bracket, "before “[”")
    )


def _verb_fault(line: str, start: int, end: int) -> Finding | None:
    if line[start:end] == _VERB:
        return None
    after = start + len(_VERB)
    if line.startswith(_VERB, start) and not line[after].isalpha():
        extra = min(skip_blanks(line, after), end)
        fault = VERB if line[extra].isalpha() else SPACING
        return _expected(fault, "only a space between “reports” and “[”", line, extra, end)
    return _expected(VERB, "“reports” after the reporter", line, start, end)


def _bracket_fault(line: str, start: int) -> Finding:
    if speaker := _valid_speaker(line, start):
        return _quote_fault(line, speaker.end())
    if line.startswith(("[", "]"), start):
        return _quote_fault(line, start)
    colon = _speaker_end(line, start)
    if colon is None:
        return _colon_fault(line, start)
    name_end = trim_blanks(line, start, colon)[1]
    if finding := _name_fault(line, start, name_end, "speaker"):
        return finding
    if name_end < colon:
        return _expected(SPACING, "“:” straight after the speaker", line, name_end, colon)
    quote = skip_blanks(line, colon + 1)
    if line[colon + 1 : colon + 2] in ("", "]"):
        return _quote_fault(line, colon + 1)
    return _expected(SPACING, "one space after “:”", line, colon + 1, quote)


def _speaker_end(line: str, start: int) -> int | None:
    """The colon after something that could be meant as a name."""
    name = _up_to_colon(line, start)
    if name and len(name[0].split(maxsplit=_MOST_WORDS)) <= _MOST_WORDS:
        return name.end()
    return None


def _colon_fault(line: str, start: int) -> Finding:
    word = _first_word(line, start)
    end = word.end() if word else start
    if end == len(line):
        return _quote_fault(line, end)
    return _name_fault(line, start, end, "speaker") or _expected(
        COLON, "“:” after the speaker", line, end, end + (line[end] not in " []")
    )


def _quote_fault(line: str, start: int) -> Finding:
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


def _name_fault(line: str, start: int, end: int, role: str) -> Finding | None:
    first = min(skip_blanks(line, start), end)
    if first == end:
        return _expected(NAME, f"the {role}’s name", line, start, start)
    if first > start:
        return _expected(SPACING, f"nothing before the {role}’s name", line, start, first)
    if other := _find_non_letter(line, start, end):
        what = f"{character(other[0])} at {location(line, other.start())}"
        message = f"Expected only ASCII letters in the {role}’s name; found {what}."
        return NAME.finding(message, *other.span())
    return None


def _space_fault(line: str, start: int, end: int, where: str) -> Finding | None:
    if line[start:end] == " ":
        return None
    if end > start and line[start] == " ":
        return _expected(SPACING, f"only one space {where}", line, start + 1, end)
    return _expected(SPACING, f"one space {where}", line, start, end)


def _expected(fault: Fault, what: str, line: str, start: int, end: int) -> Finding:
    return Subject("line", line, line).expected(fault.code, fault.title, what, start, end)
