"""Edits to blanks and letter case."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from reviewer.evaluators.characters import BLANK, is_blank, trim_blanks
from reviewer.evaluators.required_phrase import is_word_edge

SPACING = "Correct the spacing"
LINE_ENDS = "Use line feeds as line ends"
FINAL_NEWLINE = "Remove the final newline"

_ZERO_WIDTH = "[\xad\u200b\u2060\ufeff]"  # not the joiners, which shape letters and emoji
_SPACE = r"[\s\xad\u200b\u2060\ufeff]"
_LONGEST_PHRASE = 2000
_SPACES = re.compile(f"{_SPACE}++")
_REPORT = re.compile(
    rf"{BLANK}*+([A-Za-z]++){BLANK}++reports{BLANK}*+\[{BLANK}*+([A-Za-z]++){BLANK}*+:"
    rf"(?> |{BLANK}++|(?!\d|//))([^\[\]]++)\]{BLANK}*+"
)


class Edit(NamedTuple):
    text: str
    words: str


def trimmed(text: str) -> str:
    start, end = trim_blanks(text, 0, len(text))
    while text[end : end + 1] and unicodedata.category(text[end]) == "Mn":
        end += 1  # a variation selector is part of the character before it
    return text[start:end]


def with_line_feeds(text: str) -> str:
    """Beside line feeds, a lone carriage return may be data."""
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


def meant(written: str, known: Collection[str]) -> str | None:
    """The one known value that differs only in letter case or outer blanks."""
    loose = trimmed(written).lower()
    fitting = {value for value in known if trimmed(value).lower() == loose}
    return fitting.pop() if len(fitting) == 1 else None


def status_edit(status: str, known: Collection[str]) -> Edit | None:
    value = meant(status, known)
    return None if value is None else Edit(value, "Correct the status’s letter case or padding")


def report_edit(line: str) -> Edit | None:
    """Only a line that has every part of a report already, each in its place."""
    if not (parts := _REPORT.fullmatch(line)):
        return None
    text = f"{parts[1]} reports [{parts[2]}: {parts[3]}]"
    return Edit(text, FINAL_NEWLINE if line == f"{text}\n" else SPACING)


def phrase_edit(text: str, phrases: Sequence[str]) -> Edit | None:
    """Where the text has one of the phrases once, as the same words in another case or spacing."""
    found = list(islice(_loose_matches(text, phrases), 2))
    if len(found) != 1:
        return None
    ((phrase, match),) = found
    is_recased = match[0].lower() == phrase.lower()
    words = f"Correct the phrase’s {'letter case' if is_recased else 'spacing'}"
    return Edit(text[: match.start()] + phrase + text[match.end() :], words)


def _loose_matches(text: str, phrases: Sequence[str]) -> Iterator[tuple[str, re.Match[str]]]:
    for phrase in dict.fromkeys(phrases):
        if not is_blank(phrase) and len(phrase) <= _LONGEST_PHRASE:
            for match in _loose_pattern(phrase).finditer(text):
                if is_word_edge(text, match.start()) and is_word_edge(text, match.end()):
                    yield phrase, match


@lru_cache(maxsize=256)
def _loose_pattern(phrase: str) -> re.Pattern[str]:
    words = (f"{_ZERO_WIDTH}*+".join(map(re.escape, word)) for word in _SPACES.split(phrase))
    run = f"(?<!{_SPACE}){_SPACE}++"  # from its start only, or a long run would take square time
    return re.compile(run.join(words), re.IGNORECASE)


def tidier_forms(text: str, at: int | None) -> Iterator[Edit]:
    """The text with other blanks, smallest change first. `at` is where a pattern left it."""
    yield Edit(text.removesuffix("\n"), FINAL_NEWLINE)
    yield Edit(trimmed(text), "Remove the blanks around the text")
    if "\r" in text:
        yield Edit(with_line_feeds(text), LINE_ENDS)
        yield Edit(trimmed(with_line_feeds(text)), LINE_ENDS)
    if at is not None and (run := _SPACES.match(text, at)) and "\n" not in run[0]:
        before, after = text[:at].rstrip(" "), text[run.end() :]
        if re.fullmatch(f"{_ZERO_WIDTH}+", run[0]):
            yield Edit(text[:at] + after, SPACING)
        yield Edit(f"{before} {after}", SPACING)
