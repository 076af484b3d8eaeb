"""Why a draft does not have its term. A near miss is marked whole, and is still no match."""

import unicodedata

from reviewer.evaluators import blanks, near_miss
from reviewer.evaluators.fault import Fault
from reviewer.evaluators.folding import skeleton
from reviewer.evaluators.wording import character, found, place, quote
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
    message = f"Expected {quote(term)}; {found(draft, start, end)}"
    # What the eye cannot tell from the two quotations is spelled out.
    if fault in (WHITE_SPACE, LOOK_ALIKE) or not quote(term).startswith(f"“{term[: same + 1]}"):
        message += f", {_difference(term, draft, same, start + same)}"
    return fault.cause(f"{message}.", start, end)


def _kind(term: str, written: str, same: int) -> Fault:
    if term.casefold() == written.casefold():
        # Case folding also undoes ligatures and the like.
        first = term[same : same + 1] + written[same : same + 1]
        return CASE if unicodedata.is_normalized("NFKC", first) else LOOK_ALIKE
    if blanks.remove(term).casefold() == blanks.remove(written).casefold():
        return WHITE_SPACE
    return LOOK_ALIKE if skeleton(term) == skeleton(written) else MISSPELLED


def _difference(term: str, draft: str, in_term: int, in_draft: int) -> str:
    if in_draft == len(draft):
        return f"which lacks {character(term[in_term])} at its end"
    there = f"{character(draft[in_draft])} at {place(draft, in_draft)}"
    if in_term == len(term):
        return f"with {there} added"
    return f"with {there} in place of {character(term[in_term])}"
