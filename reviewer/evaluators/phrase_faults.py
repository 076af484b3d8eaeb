"""Why a draft does not have its term. A near miss is marked whole, and is still no match."""

import unicodedata

from reviewer.evaluators import blanks, near_miss
from reviewer.evaluators.fault import Fault
from reviewer.evaluators.folding import skeleton
from reviewer.evaluators.wording import character, place, quote
from reviewer.model.result import Cause

EMPTY_TERM = Fault("empty-term", "Empty term", "term")
CASE = Fault("phrase-letter-case", "Different letter case", "draft")
WHITE_SPACE = Fault("phrase-white-space", "Different white space", "draft")
LOOK_ALIKE = Fault("phrase-look-alike", "Look-alike characters", "draft")
MISSPELLED = Fault("phrase-misspelled", "Close misspelling", "draft")
ABSENT = Fault("phrase-absent", "Phrase is absent", "draft")


def closest_fault(term: str, draft: str) -> Cause:
    """The cause for a term that is empty, or not in the draft."""
    if not term:
        message = "Expected a phrase to look for; found an empty term. Repair the answer key."
        return EMPTY_TERM.cause(message, 0, 0)
    stretch = near_miss.find(term, draft)
    if stretch is None:
        return ABSENT.cause(f"Expected {quote(term)} in the draft; found nothing close to it.")
    start, end = stretch
    written = draft[start:end]
    same = near_miss.shared_length(term, written)
    fault = _kind(term, written, same)
    message = f"Expected {quote(term)}; found {quote(written)} at {place(draft, start)}"
    # What the eye cannot tell from the two quotations is spelled out.
    if fault in (WHITE_SPACE, LOOK_ALIKE) or not quote(term).startswith(f"“{term[: same + 1]}"):
        message += f", {_difference(term, draft, start)}"
    return fault.cause(f"{message}.", start, end)


def _kind(term: str, written: str, same: int) -> Fault:
    first = term[same : same + 1] + written[same : same + 1]
    if term.casefold() == written.casefold():
        # Case folding also undoes ligatures, “ß” and the like.
        recased = term.lower() == written.lower() or term.upper() == written
        recased = recased or written.upper() == term
        return CASE if recased and unicodedata.is_normalized("NFKC", first) else LOOK_ALIKE
    if blanks.remove(term).casefold() == blanks.remove(written).casefold():
        # A variation selector cannot be seen either, but it is part of a character.
        return LOOK_ALIKE if any(map(_is_mark, first)) else WHITE_SPACE
    return LOOK_ALIKE if skeleton(term) in skeleton(written) else MISSPELLED


def _difference(term: str, draft: str, start: int) -> str:
    """The first way in which the draft departs from the term, from where its near miss starts."""
    lead = term[: blanks.skip(term, 0)]
    if draft.endswith(lead, 0, start):
        start -= len(lead)
    same = _agreeing_length(term, draft[start : start + len(term)])
    at = start + same
    wanted, got, there = term[same], draft[at : at + 1], place(draft, at)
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
    return 2 if _is_mark(char) else int(blanks.is_blank(char))


def _composed(text: str, at: int) -> str:
    following = text[at + 1 : at + 2]
    if following and _is_mark(following):
        return f"{character(text[at])} and {character(following)}"
    return character(text[at])


def _is_mark(char: str) -> bool:
    return unicodedata.category(char) == "Mn"
