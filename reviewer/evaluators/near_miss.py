"""Find where a text nearly has a phrase. The work is bounded, however long or repetitive it is."""

import unicodedata
from collections.abc import Iterator
from itertools import islice

from reviewer.evaluators.characters import Bounds, Folded, skeleton

_LOOK_ALIKES_TRIED = 50
_PIECE_OCCURRENCES_TRIED = 5000
_ALIGNMENTS_TRIED = 400
_LONGEST_MISSPELLED = 10_000
_LENGTHS_THAT_ALLOW_AN_EDIT = (4, 9, 20)
_FIRST_UNSPACED_SCRIPT = "\u0e00"  # from Thai on, words need not be set apart


def find(phrase: str, text: str) -> Bounds | None:
    """The closest thing to the phrase: in another case, else of the same look, else misspelled."""
    caseless, wanted = Folded(text, str.casefold), phrase.casefold()
    start = caseless.text.find(wanted)
    if start >= 0:
        return caseless.origin(start, start + len(wanted))
    if alike := _look_alike(phrase, text):
        return alike
    misspelling = _misspelling(wanted, caseless.text)
    return caseless.origin(*misspelling) if misspelling else None


def shared_length(left: str, right: str) -> int:
    """How many characters two texts have in common at their start."""
    low, high = 0, min(len(left), len(right)) if left[:1] == right[:1] else 0
    while low < high:
        middle = (low + high + 1) // 2
        if left[low:middle] == right[low:middle]:
            low = middle
        else:
            high = middle - 1
    return low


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
        if _is_word_edge(text, start):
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
                if start not in seen and _is_word_edge(text, start) and not text[start].isspace():
                    seen.add(start)
                    yield start


def _align(phrase: str, text: str, start: int, allowed: int) -> tuple[int, int] | None:
    """The fewest edits that make the phrase whole words of the text from `start`, and their end."""
    window = text[start : start + len(phrase) + allowed]
    reached = {(0, 0)}
    for edits in range(allowed + 1):
        ends, further = [], set()
        for mine, theirs in reached:
            same = shared_length(phrase[mine:], window[theirs:])
            i, j = mine + same, theirs + same
            if i == len(phrase) and _is_word_edge(text, start + j):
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


def _is_word_edge(text: str, at: int) -> bool:
    if not 0 < at < len(text):
        return True
    pair = text[at - 1 : at + 1]
    return not pair.isalnum() or max(pair) >= _FIRST_UNSPACED_SCRIPT
