"""The assertions on text. Each function takes a value, and raises ValueError for a wrong one."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from os.path import commonprefix
from time import thread_time

from reviewer.evaluators.assertions.values import split_list, text_of
from reviewer.evaluators.characters import Bounds, find_utf16
from reviewer.evaluators.diagnosis import Subject, quote
from reviewer.evaluators.rules.check import FailedError
from reviewer.evaluators.rules.js_patterns import WHITE_SPACE, JsPattern, utf16_units
from reviewer.evaluators.rules.patterns import Budget
from reviewer.evaluators.translation import Test, counted, find_lowered, missing, rule_finding
from reviewer.model.jsonvalue import Json, dumps_text, kind_of, loads, same

_WORD = re.compile(f"[^{WHITE_SPACE}]+")
_LARGEST_KEPT = 1 << 20  # bytes of a compiled pattern


def phrases_of(value: Json) -> list[str]:
    entries = split_list(value) if isinstance(value, str) else value
    if not isinstance(entries, list) or not entries:
        raise ValueError(f"expected a list of texts; found {dumps_text(value)[:40]}")
    return list(map(text_of, entries))


def phrase_of(value: Json) -> str:
    if value == "":
        raise ValueError("its value is empty")
    return text_of(value)


def contains(phrases: list[str], *, every: bool, any_case: bool) -> Test:
    find = find_lowered if any_case else find_utf16

    def test(subject: Subject, budget: Budget) -> Sequence[Bounds]:
        places = {phrase: find(subject.text, phrase) if phrase else (0, 0) for phrase in phrases}
        absent = [phrase for phrase, bounds in places.items() if bounds is None]
        if absent and (every or len(absent) == len(places)):
            options = {"require": "all" if every else "any", "ignore-case": any_case}
            raise missing(subject, absent, options)
        return sorted(filter(None, places.values()))

    return test


def starts_with(start: str) -> Test:
    def test(subject: Subject, budget: Budget) -> Sequence[Bounds]:
        if not subject.text.startswith(start):
            raise missing(subject, [start], {"at": "start"})
        return [(0, len(start))]

    return test


def equals(value: Json) -> Test:
    is_json = value is None or isinstance(value, dict | list)
    expected = dumps_text(value) if is_json else text_of(value)

    def test(subject: Subject, budget: Budget) -> Sequence[Bounds]:
        whole = 0, len(subject.text)
        if _same_json(subject.text, value) if is_json else subject.text == expected:
            return [whole]
        options = {"kind": "equals", "value-from": "given", "as": "json" if is_json else "text"}
        finding = rule_finding(subject, options, expected) if expected.strip() else None
        raise FailedError(
            finding or subject.expected("differs", "Differs", quote(expected), *whole)
        )

    return test


def _same_json(text: str, value: Json) -> bool:
    try:
        return same(loads(text), value)
    except ValueError:
        return False


def matches(source: str) -> Test:
    try:
        pattern = _pattern(source)
    except ValueError as error:
        raise ValueError(f"pattern {quote(source)}: {error}") from None

    def test(subject: Subject, budget: Budget) -> Sequence[Bounds]:
        if bounds := pattern.search(subject.text, budget):
            return [bounds]
        message = f"Expected a match of {quote(source)}; found none in {quote(subject.text)}."
        raise FailedError(subject.finding("no-match", "No match", message))

    return test


@lru_cache(maxsize=256)
def _pattern(source: str) -> JsPattern:
    pattern = JsPattern(source)
    if pattern.compiled.__sizeof__() > _LARGEST_KEPT:
        _pattern.cache_clear()  # so that at most one large pattern is kept
    return pattern


def number_of(value: Json) -> float:
    if isinstance(value, str) and re.fullmatch(r"\s*[0-9]{1,15}(\.[0-9]+)?\s*", value):
        return float(value)
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < 1e15:
        found = quote(str(value)) if isinstance(value, str | int | float) else kind_of(value)
        raise ValueError(f"expected a number from 0; found {found}")
    return value


def word_count(least: int | None, most: int | None) -> Test:
    def test(subject: Subject, budget: Budget) -> Sequence[Bounds]:
        words = (word.span() for word in _WORD.finditer(subject.text))
        counted(subject, words, "word", least, most)
        return [(0, len(subject.text))]

    return test


def near(expected: str, most: int) -> Test:
    def test(subject: Subject, budget: Budget) -> Sequence[Bounds]:
        text = subject.text
        start = len(commonprefix([text, expected]))  # noqa: RUF071 (texts, not paths)
        tail = len(commonprefix([text[start:][::-1], expected[start:][::-1]]))  # noqa: RUF071
        ours, theirs = (utf16_units(each[start : len(each) - tail]) for each in (text, expected))
        gap = abs(len(ours) - len(theirs))
        edits = gap if gap > most else _distance(ours, theirs, budget)
        if edits <= most:
            return [(0, len(text))]
        message = f"Expected at most {most:,} edits from {quote(expected)}; it takes "
        message += f"{'at least ' * (gap > most)}{edits:,}, from {subject.location(start)} on."
        bounds = start, len(text) - tail
        raise FailedError(subject.finding("too-far", "Too many edits", message, *bounds))

    return test


def _distance(one: str, other: str, budget: Budget) -> int:
    """Levenshtein's, by Myers's algorithm: a column of differences is the bits of two integers."""
    if not one:
        return len(other)
    deadline = thread_time() + budget.left
    places: dict[str, int] = defaultdict(int)
    for index, char in enumerate(one):
        places[char] |= 1 << index
        if not index % 64 and thread_time() > deadline:
            raise TimeoutError
    column = (1 << len(one)) - 1
    up, down = column, 0
    for index, char in enumerate(other):
        if not index % 64 and thread_time() > deadline:
            raise TimeoutError
        equal = places[char]
        level = (((equal & up) + up) ^ up) | equal | down
        rises, falls = (down | ~(level | up)) << 1 | 1, (level & up) << 1
        up, down = (falls | ~(level | rises)) & column, level & rises & column
    return len(other) + up.bit_count() - down.bit_count()
