"""Whether a draft contains an exact phrase. A near miss is marked, and is still no match."""

import unicodedata
from collections.abc import Sequence

from reviewer.evaluators import near_miss
from reviewer.evaluators.base import BuiltIn, Field
from reviewer.evaluators.characters import (
    Bounds,
    find_utf16,
    is_blank,
    remove_blanks,
    skeleton,
    skip_blanks,
)
from reviewer.evaluators.diagnosis import Fault, character, location, quote
from reviewer.model.jsonvalue import Json, JsonObject
from reviewer.model.result import Finding, Role, Span

EMPTY_TERM = Fault("empty-term", "Empty term", "term")
CASE = Fault("phrase-letter-case", "Different letter case", "draft")
WHITE_SPACE = Fault("phrase-white-space", "Different white space", "draft")
LOOK_ALIKE = Fault("phrase-look-alike", "Look-alike characters", "draft")
MISSPELLED = Fault("phrase-misspelled", "Close misspelling", "draft")
ABSENT = Fault("phrase-absent", "Phrase is absent", "draft")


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


def explain_near_miss(term: str, draft: str) -> Finding | None:
    """What the draft has in place of a missing term, if anything comes close."""
    bounds = near_miss.find(term, draft)
    if bounds is None:
        return None
    start, end = bounds
    written = draft[start:end]
    same = near_miss.shared_length(term, written)
    fault = _kind(term, written, same)
    message = f"Expected {quote(term)}; found {quote(written)} at {location(draft, start)}"
    # Spell out a difference that the two quotations do not show.
    if fault in (WHITE_SPACE, LOOK_ALIKE) or not quote(term).startswith(f"“{term[: same + 1]}"):
        message += f", {_difference(term, draft, start)}"
    return fault.finding(f"{message}.", start, end)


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
        return near_miss.shared_length(mine, theirs)
    return near_miss.shared_length(term, written)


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
