"""Whether a draft contains an exact phrase. A near miss is marked, and is still no match."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice

from reviewer.evaluators import groups
from reviewer.evaluators.base import BuiltIn, Field
from reviewer.evaluators.characters import (
    Bounds,
    Folded,
    find_utf16,
    is_blank,
    remove_blanks,
    skeleton,
    skip_blanks,
)
from reviewer.evaluators.diagnosis import Fault, character, location, quote
from reviewer.model.jsonvalue import Json, JsonObject
from reviewer.model.result import Finding, Role, Span
from reviewer.model.words import common_prefix_length

EMPTY_TERM = Fault("empty-term", "Empty term", "term")
CASE = Fault("phrase-letter-case", "Different letter case", "draft")
WHITE_SPACE = Fault("phrase-white-space", "Different white space", "draft")
LOOK_ALIKE = Fault("phrase-look-alike", "Look-alike characters", "draft")
MISSPELLED = Fault("phrase-misspelled", "Close misspelling", "draft")
ABSENT = Fault("phrase-absent", "Phrase is absent", "draft")

# These bound the search for a near miss, however long or repetitive the text is.
_LOOK_ALIKES_TRIED = 50
_PIECE_OCCURRENCES_TRIED = 5000
_ALIGNMENTS_TRIED = 400
_LONGEST_MISSPELLED = 10_000
_LENGTHS_THAT_ALLOW_AN_EDIT = (4, 9, 20)
_FIRST_UNSPACED_SCRIPT = "\u0e00"  # from Thai on, words need not be set apart


class RequiredPhrase(BuiltIn[Bounds]):
    name = "required-phrase"
    title = "Required phrase"
    rule = (
        "The draft must contain the whole term, character for character, in the same letter "
        "case. Any text may surround it. The term must not be empty."
    )
    when_held = (
        "Compare the draft with the term: a near miss or a synonym is not a match. "
        "Repair an empty term in the answer key."
    )
    caveat = "A match does not approve the draft. Facts, style and word boundaries are not checked."
    fields = (
        Field("term", "The phrase that the answer key requires."),
        Field("draft", "The text that must contain it."),
    )
    main_field = "draft"
    output_fields = ("matched", "error")
    needs_repair = frozenset({"empty-term"})

    def matches(self, inputs: Sequence[JsonObject]) -> list[Bounds | None]:
        return [
            find_utf16(input["draft"], term) if (term := input["term"]) else None
            for input in inputs
        ]

    def output(self, input: JsonObject, match: Bounds | None) -> Json:
        return {"matched": match is not None} if input["term"] else {"error": "empty-term"}

    def spans(self, input: JsonObject, match: Bounds) -> list[Span]:
        return [Span("draft", *match, Role.EVIDENCE, "matched phrase")]

    def explain(self, input: JsonObject) -> Finding:
        term = input["term"]
        if not term:
            message = "Expected a phrase to look for; found an empty term. Repair the answer key."
            return EMPTY_TERM.finding(message, 0, 0)
        return explain_near_miss(term, input["draft"]) or ABSENT.finding(
            f"Expected {quote(term)} in the draft; found nothing close to it."
        )

    def group(self, input: JsonObject, finding: Finding) -> str | None:
        if finding.code == EMPTY_TERM.code:
            return None
        if finding.code == ABSENT.code:
            return groups.EMPTY if is_blank(input["draft"]) else "nothing close"
        written = input["draft"][finding.start : finding.end]
        if finding.code == CASE.code:  # each record has its own term, so few would share the words
            case = "lower" if written.islower() else "upper" if written.isupper() else "mixed"
            return f"{case} case"
        return near_group(input["term"], written, finding.code)


def explain_near_miss(term: str, draft: str) -> Finding | None:
    """What the draft has in place of a missing term, if anything comes close."""
    bounds = _near_miss(term, draft)
    if bounds is None:
        return None
    start, end = bounds
    written = draft[start:end]
    same = common_prefix_length(term, written)
    fault = _kind(term, written, same)
    message = f"Expected {quote(term)}; found {quote(written)} at {location(draft, start)}"
    # Spell out a difference that the two quotations do not show.
    if fault in (WHITE_SPACE, LOOK_ALIKE) or not quote(term).startswith(f"“{term[: same + 1]}"):
        message += f", {_difference(term, draft, start)}"
    return fault.finding(f"{message}.", start, end)


def near_group(phrase: str, written: str, code: str) -> str:
    """The character that differs, where the two look the same; else what was written."""
    if code not in (WHITE_SPACE.code, LOOK_ALIKE.code):
        return groups.found(written)
    at = common_prefix_length(phrase.lower(), written.lower())
    mine, theirs = phrase[at : at + 1], written[at : at + 1]
    if mine and is_blank(mine) and not (theirs and is_blank(theirs)):
        return f"no {groups.found(mine)}"
    return groups.found(theirs or written)


def _kind(term: str, written: str, same: int) -> Fault:
    first = term[same : same + 1] + written[same : same + 1]
    if term.casefold() == written.casefold():
        # Case folding also undoes ligatures, “ß” and the like.
        recased = term.lower() == written.lower() or term.upper() == written
        recased = recased or written.upper() == term
        return CASE if recased and unicodedata.is_normalized("NFKC", first) else LOOK_ALIKE
    if remove_blanks(term).casefold() == remove_blanks(written).casefold():
        # A variation selector cannot be seen either, but it is part of a character.
        return LOOK_ALIKE if any(map(_is_mark, first)) else WHITE_SPACE
    return LOOK_ALIKE if skeleton(term) in skeleton(written) else MISSPELLED


def _difference(term: str, draft: str, start: int) -> str:
    """The first way in which the draft departs from the term, from where its near miss starts."""
    lead = term[: skip_blanks(term, 0)]
    if draft.endswith(lead, 0, start):
        start -= len(lead)
    same = _agreeing_length(term, draft[start : start + len(term)])
    at = start + same
    wanted, got, there = term[same], draft[at : at + 1], location(draft, at)
    if not got or _faintness(wanted) > _faintness(got):
        return f"which lacks {character(wanted)} at {there}"
    if _faintness(got) > _faintness(wanted) or (
        _faintness(got) and draft[at + 1 : at + 2] == wanted
    ):
        return f"with {character(got)} added at {there}"
    return f"with {_composed(draft, at)} at {there} in place of {_composed(term, same)}"


def _agreeing_length(term: str, written: str) -> int:
    """Letter case is plain to see, so it counts only where nothing else differs."""
    mine, theirs = term.lower(), written.lower()
    if mine != theirs and (len(mine), len(theirs)) == (len(term), len(written)):
        return common_prefix_length(mine, theirs)
    return common_prefix_length(term, written)


def _faintness(char: str) -> int:
    """Of two characters that differ, the fainter is taken as the one added or left out."""
    return 2 if _is_mark(char) else int(is_blank(char))


def _composed(text: str, at: int) -> str:
    following = text[at + 1 : at + 2]
    if following and _is_mark(following):
        return f"{character(text[at])} and {character(following)}"
    return character(text[at])


def _is_mark(char: str) -> bool:
    return unicodedata.category(char) == "Mn"


def _near_miss(phrase: str, text: str) -> Bounds | None:
    """The closest thing to the phrase: in another case, else of the same look, else misspelled."""
    caseless, wanted = Folded(text, str.casefold), phrase.casefold()
    start = caseless.text.find(wanted)
    if start >= 0:
        return caseless.origin(start, start + len(wanted))
    if alike := _look_alike(phrase, text):
        return alike
    misspelling = _misspelling(wanted, caseless.text)
    return caseless.origin(*misspelling) if misspelling else None


def _look_alike(phrase: str, text: str) -> Bounds | None:
    wanted = skeleton(phrase)
    if not wanted:
        return None
    bare = Folded(text, skeleton)
    # Each further occurrence costs the phrase's length again.
    tries = _LOOK_ALIKES_TRIED if len(wanted) <= _LONGEST_MISSPELLED else 1
    for at in islice(_occurrences(wanted, bare.text), tries):
        start, end = bare.origin(at, at + len(wanted))
        # With blanks ignored, “No” would be found in “in order”.
        if is_word_edge(text, start):
            for char in text[end : end + 8]:
                if not unicodedata.combining(char):
                    break
                end += 1
            return start, end
    return None


def _misspelling(phrase: str, text: str) -> Bounds | None:
    allowed = sum(len(phrase) >= length for length in _LENGTHS_THAT_ALLOW_AN_EDIT)
    if not allowed or len(phrase) > _LONGEST_MISSPELLED:
        return None
    matches = []
    for start in islice(_likely_starts(phrase, text, allowed), _ALIGNMENTS_TRIED):
        # People rarely mistype a first letter: “South Desk” is another desk than “North Desk”.
        penalty = text[start] != phrase[0]
        if aligned := _align(phrase, text, start, allowed - penalty):
            edits, end = aligned
            matches.append((edits + penalty, start, end))
    return min(matches)[1:] if matches else None


def _likely_starts(phrase: str, text: str, edits: int) -> Iterator[int]:
    """Cut into one piece more than there are edits, the phrase keeps one piece intact."""
    step = (len(phrase) + 1) // (edits + 1)
    # A character is left out between pieces, so that a swap cannot spoil two of them.
    pieces = [(phrase[at : at + step - 1], at) for at in range(0, step * (edits + 1), step)]
    seen = set()
    for piece, offset in sorted(pieces, key=lambda piece: text.count(piece[0])):
        for at in islice(_occurrences(piece, text), _PIECE_OCCURRENCES_TRIED):
            for start in range(max(at - offset - edits, 0), min(at - offset + edits, at) + 1):
                if start not in seen and is_word_edge(text, start) and not text[start].isspace():
                    seen.add(start)
                    yield start


def _align(phrase: str, text: str, start: int, allowed: int) -> tuple[int, int] | None:
    """The fewest edits that make the phrase whole words of the text from `start`, and their end."""
    window = text[start : start + len(phrase) + allowed]
    reached = {(0, 0)}
    for edits in range(allowed + 1):
        ends, further = [], set()
        for mine, theirs in reached:
            same = common_prefix_length(phrase[mine:], window[theirs:])
            i, j = mine + same, theirs + same
            if i == len(phrase) and is_word_edge(text, start + j):
                ends.append(j)
            further |= {(i + 1, j), (i, j + 1), (i + 1, j + 1)}
            if phrase[i : i + 2] == window[j : j + 2][::-1]:
                further.add((i + 2, j + 2))
        if ends:
            # Of equally good ends, take the last that does not run on into punctuation.
            return edits, start + max(ends, key=lambda j: (window[j - 1].isalnum(), j))
        reached = {(i, j) for i, j in further if i <= len(phrase) and j <= len(window)}
    return None


def _occurrences(part: str, text: str) -> Iterator[int]:
    at = text.find(part)
    while at >= 0:
        yield at
        at = text.find(part, at + 1)


def is_word_edge(text: str, at: int) -> bool:
    if not 0 < at < len(text):
        return True
    pair = text[at - 1 : at + 1]
    return not pair.isalnum() or max(pair) >= _FIRST_UNSPACED_SCRIPT
