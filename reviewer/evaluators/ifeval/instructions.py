"""Each instruction's title and test. Patterns use `re`, as IFEval does, and take linear time."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from heapq import merge

from reviewer.evaluators.characters import Bounds
from reviewer.evaluators.diagnosis import Subject, quote
from reviewer.evaluators.rules.check import FailedError
from reviewer.evaluators.rules.count import limits_in_words
from reviewer.evaluators.rules.patterns import Budget
from reviewer.evaluators.translation import (
    Test,
    counted,
    find_lowered,
    forbidden,
    missing,
    rule_finding,
)
from reviewer.model.jsonvalue import Json, as_text
from reviewer.model.words import listed

_Instruction = tuple[str, Test]  # with its title
_Finder = Callable[[str], Iterable[Bounds]]

_ANSWERS = [f"My answer is {word}." for word in ("yes", "no", "maybe")]
_POSTSCRIPTS = {"P.S.": r"p\.\s?s\.", "P.P.S": r"p\.\s?p\.\s?s"}
_BULLETS = re.compile(r"(?m)^[^\S\n]*+(\*[^*].*)"), re.compile(r"(?m)^[^\S\n]*+(-.*)")
_HIGHLIGHTS = re.compile(r"\*([^\n*]*+)\*"), re.compile(r"\*\*([^\n*]*+)\*\*")
_FIRST_WORD = re.compile(r"""'*+"*+([^\s.,?!'"]*+)""")


class Arguments:
    """An instruction's `kwargs`. Each method raises ValueError where its key is not usable."""

    def __init__(self, values: Json) -> None:
        self._values = values if isinstance(values, dict) else {}

    def text(self, key: str) -> str:
        value = self._values.get(key)
        if not isinstance(value, str) or not value.strip():
            raise self._wrong(key, "a text")
        return value.strip()

    def texts(self, key: str) -> list[str]:
        value = self._values.get(key)
        if not (value and isinstance(value, list) and all(v and isinstance(v, str) for v in value)):
            raise self._wrong(key, "a list of texts")
        return value

    def number(self, key: str, least: int = 0) -> int:
        value = self._values.get(key)  # a table of numbers and nulls stores 3 as 3.0
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        if not (value is not None and is_number and value >= least and value % 1 == 0):
            raise self._wrong(key, f"a whole number from {least}")
        return int(value)

    def limits(self, key: str, relation: str) -> tuple[int | None, int | None]:
        if self._values.get(relation) == "at least":
            return self.number(key), None
        if self._values.get(relation) == "less than":
            return None, self.number(key, 1) - 1
        raise self._wrong(relation, "“less than” or “at least”")

    def _wrong(self, key: str, expected: str) -> ValueError:
        value = self._values.get(key)
        found = "none" if value is None else quote(as_text(value))
        return ValueError(f"expected {expected} as “{key}”; found {found}")


def _matches(pattern: str) -> _Finder:
    return lambda text: (found.span() for found in re.finditer(pattern, text))


def _counting(find: _Finder, noun: str, least: int | None, most: int | None) -> _Instruction:
    title = f"Must have {limits_in_words(noun, least, most)}"
    return title, lambda subject, budget: counted(subject, find(subject.text), noun, least, most)


def _trimmed(subject: Subject, characters: str | None = None) -> Subject:
    start = len(subject.text) - len(subject.text.lstrip(characters))
    return subject.part(start, start + len(subject.text.strip(characters)))


def _place(part: Subject) -> Bounds:
    return part.offset, part.offset + len(part.text)


def _parts(subject: Subject, divider: str) -> list[Subject]:
    parts, at = [], 0
    for text in subject.text.split(divider):
        parts.append(_trimmed(subject.part(at, at + len(text))))
        at += len(text) + len(divider)
    return parts


def _divided(subject: Subject, divider: str, noun: str, count: int) -> list[Subject]:
    parts = _parts(subject, divider)
    for part in parts[1:-1]:
        if not part.text:
            what, at = f"text between one “{divider}” and the next", part.offset
            raise FailedError(
                subject.expected("blank-part", "Blank part", what, at, at + len(divider))
            )
    parts = [part for part in parts if part.text]
    counted(subject, map(_place, parts), noun, count, count)
    return parts


def _keywords(arguments: Arguments) -> _Instruction:
    words = arguments.texts("keywords")

    def test(subject: Subject, budget: Budget) -> Sequence[Bounds]:
        found = {word: re.search(f"(?i){re.escape(word)}", subject.text) for word in words}
        if absent := [word for word in found if not found[word]]:
            raise missing(subject, absent, {"ignore-case": True})
        return [each.span() for each in found.values() if each]

    return f"Must contain {listed(map(quote, words), most=5)}", test


def _forbidden_words(arguments: Arguments) -> _Instruction:
    words = arguments.texts("forbidden_words")
    shown = listed(map(quote, words), "or", most=5)
    find = _matches(rf"(?i)\b(?:{'|'.join(map(re.escape, words))})\b")
    return f"Must not say {shown}", _absent(find, f"no {shown}")


def _absent(find: _Finder, what: str) -> Test:
    def test(subject: Subject, budget: Budget) -> Sequence[Bounds]:
        if places := list(find(subject.text)):
            raise forbidden(subject, what, places)
        return []

    return test


def _keyword_frequency(arguments: Arguments) -> _Instruction:
    word, limits = arguments.text("keyword"), arguments.limits("frequency", "relation")
    return _counting(_matches(f"(?i){re.escape(word)}"), f"use of {quote(word)}", *limits)


def _letter_frequency(arguments: Arguments) -> _Instruction:
    letter = arguments.text("letter").lower()
    if len(letter) > 1:
        raise ValueError(f"expected one character as “letter”; found {quote(letter)}")
    candidates = _matches(f"(?i){re.escape(letter)}")

    def find(text: str) -> Iterator[Bounds]:  # `re` also takes “ı” for “i”
        return (at for at in candidates(text) if letter in text[at[0]].lower())

    limits = arguments.limits("let_frequency", "let_relation")
    return _counting(find, f"use of {quote(letter)}", *limits)


def _words(arguments: Arguments) -> _Instruction:
    return _counting(_matches(r"\w+"), "word", *arguments.limits("num_words", "relation"))


def _paragraphs(arguments: Arguments) -> _Instruction:
    count, noun = arguments.number("num_paragraphs"), "paragraph between “***”"
    title = f"Must have {limits_in_words(noun, count, count)}"
    return title, lambda subject, budget: [*map(_place, _divided(subject, "***", noun, count))]


def _two_responses(subject: Subject, budget: Budget) -> Sequence[Bounds]:
    first, second = _divided(subject, "******", "response between “******”", 2)
    if first.text == second.text:
        message = f"Expected two different responses; the one at {second.location(0)} is the same."
        raise FailedError(subject.finding("same", "Same response twice", message, *_place(second)))
    return [_place(first), _place(second)]


def _first_word(arguments: Arguments) -> _Instruction:
    count, nth = arguments.number("num_paragraphs"), arguments.number("nth_paragraph", 1)
    word = arguments.text("first_word").lower()
    if nth > count:
        raise ValueError(f"there is no paragraph {nth:,} among {count:,}")

    def test(subject: Subject, budget: Budget) -> Sequence[Bounds]:
        parts = _parts(subject, "\n\n")
        counted(subject, (_place(part) for part in parts if part.text), "paragraph", count, count)
        part = parts[nth - 1]
        found = _FIRST_WORD.match(part.text)
        start, end = (part.offset + at for at in (found.span(1) if found else (0, 0)))
        what = f"paragraph {nth:,} to start with {quote(word)}"
        if not part.text:
            message = f"Expected {what}; extra blank lines leave it empty, at {part.location(0)}."
            raise FailedError(subject.finding("blank-part", "Blank part", message, start, end))
        if subject.text[start:end].lower() != word:
            raise FailedError(subject.expected("wrong-word", "Wrong first word", what, start, end))
        return [(start, end)]

    paragraphs = limits_in_words("paragraph", count, count)
    return f"Must have {paragraphs}, and start number {nth:,} with {quote(word)}", test


def _placeholders(arguments: Arguments) -> _Instruction:
    least = arguments.number("num_placeholders")
    return _counting(_matches(r"\[[^\[\]\n]*+\]"), "placeholder in “[…]”", least, None)


def _postscript(arguments: Arguments) -> _Instruction:
    marker = arguments.text("postscript_marker")
    pattern = _POSTSCRIPTS.get(marker) or r"\.\s?".join(
        map(re.escape, re.split(r"\.(?=.)", marker.lower()))
    )

    def test(subject: Subject, budget: Budget) -> Sequence[Bounds]:
        if found := re.search(pattern, subject.text.lower()):
            return [find_lowered(subject.text, found[0]) or found.span()]
        raise missing(subject, [marker], {"ignore-case": True})

    return f"Must have a postscript marked {quote(marker)}", test


def _bullets(arguments: Arguments) -> _Instruction:
    def find(text: str) -> Iterable[Bounds]:
        return merge(*((found.span(1) for found in each.finditer(text)) for each in _BULLETS))

    count = arguments.number("num_bullets")
    return _counting(find, "bullet", count, count)


def _highlights(arguments: Arguments) -> _Instruction:
    def find(text: str) -> Iterable[Bounds]:
        return merge(*((m.span() for m in p.finditer(text) if m[1].strip()) for p in _HIGHLIGHTS))

    return _counting(find, "highlight in “*…*”", arguments.number("num_highlights"), None)


def _sections(arguments: Arguments) -> _Instruction:
    word, least = arguments.text("section_spliter"), arguments.number("num_sections")
    noun = f"heading like {quote(f'{word} 1')}"
    return _counting(_matches(rf"{re.escape(word)}\s?\d+"), noun, least, None)


def _set_answer(subject: Subject, budget: Budget) -> Sequence[Bounds]:
    if found := re.search("|".join(map(re.escape, _ANSWERS)), subject.text):
        return [found.span()]
    raise missing(subject, _ANSWERS, {"require": "any"})


def _json(subject: Subject, budget: Budget) -> Sequence[Bounds]:
    part = _trimmed(subject)
    rest = part.text
    for opener in ("```json", "```Json", "```JSON", "```"):
        rest = rest.removeprefix(opener)
    start = len(part.text) - len(rest)
    part = _trimmed(part.part(start, start + len(rest.removesuffix("```"))))
    with suppress(ValueError, RecursionError):
        json.loads(part.text)  # which, unlike a rule file, allows NaN and a repeated key
        return [_place(part)]
    unread = subject.expected("syntax", "Not JSON", "JSON that Python reads", *_place(part))
    raise FailedError(rule_finding(part, {"kind": "json"}) or unread)


def _title(subject: Subject, budget: Budget) -> Sequence[Bounds]:
    for line in re.finditer("<<.*", subject.text):
        end = line[0].rfind(">>") + 2
        if end > 4 and line[0][:end].lstrip("<").rstrip(">").strip():
            return [(line.start(), line.start() + end)]
    what = "a title between “<<” and “>>” on one line"
    if (at := subject.text.find("<<")) >= 0:
        raise FailedError(subject.expected("broken", "Blank or unclosed title", what, at, at + 2))
    raise FailedError(subject.finding("absent", "No title", f"Expected {what}; found none."))


def _at_edge(phrase: str, edge: str) -> _Instruction:
    def test(subject: Subject, budget: Budget) -> Sequence[Bounds]:
        part = _trimmed(subject) if edge == "start" else _trimmed(_trimmed(subject), '"')
        (start, end), text = _place(part), part.text.lower()
        if edge == "start" and text.startswith(phrase.lower()):
            return [(start, min(start + len(phrase), end))]
        if edge == "end" and text.endswith(phrase.lower()):
            return [(max(end - len(phrase), start), end)]
        raise missing(part, [phrase], {"at": edge, "ignore-case": True})

    return f"Must {edge} with {quote(phrase)}", test


def _quoted(subject: Subject, budget: Budget) -> Sequence[Bounds]:
    start, end = _place(_trimmed(subject))
    if subject.text[start] != '"':
        what = 'the answer to start with “"”'
        raise FailedError(subject.expected("no-opening", "No opening mark", what, start, start + 1))
    if subject.text[end - 1] != '"' or end - start < 2:
        what = 'the answer to end with a second “"”'
        raise FailedError(subject.expected("no-closing", "No closing mark", what, end - 1, end))
    return [(start, start + 1), (end - 1, end)]


def _fixed(title: str, test: Test) -> tuple[str, Callable[[Arguments], _Instruction]]:
    return title, lambda arguments: (title, test)


# By id: the words that head its causes, and its translation.
INSTRUCTIONS: dict[str, tuple[str, Callable[[Arguments], _Instruction]]] = {
    "keywords:existence": ("Keywords", _keywords),
    "keywords:forbidden_words": ("Forbidden words", _forbidden_words),
    "keywords:frequency": ("Uses of a keyword", _keyword_frequency),
    "keywords:letter_frequency": ("Uses of a letter", _letter_frequency),
    "length_constraints:number_words": ("Number of words", _words),
    "length_constraints:number_paragraphs": ("Number of paragraphs", _paragraphs),
    "length_constraints:nth_paragraph_first_word": ("First word of a paragraph", _first_word),
    "detectable_content:number_placeholders": ("Placeholders", _placeholders),
    "detectable_content:postscript": ("Postscript", _postscript),
    "detectable_format:number_bullet_lists": ("Number of bullets", _bullets),
    "detectable_format:number_highlighted_sections": ("Highlights", _highlights),
    "detectable_format:multiple_sections": ("Sections", _sections),
    "detectable_format:constrained_response": _fixed("Must answer yes, no or maybe", _set_answer),
    "detectable_format:json_format": _fixed("Must be JSON", _json),
    "detectable_format:title": _fixed("Must have a title in “<<…>>”", _title),
    "combination:two_responses": _fixed("Must give two different responses", _two_responses),
    "combination:repeat_prompt": (
        "Must repeat the prompt first",
        lambda arguments: _at_edge(arguments.text("prompt_to_repeat"), "start"),
    ),
    "startend:end_checker": (
        "Closing phrase",
        lambda arguments: _at_edge(arguments.text("end_phrase"), "end"),
    ),
    "startend:quotation": _fixed("Must be in quotation marks", _quoted),
    "punctuation:no_comma": _fixed("Must have no comma", _absent(_matches(","), "no comma")),
}
NEEDS = {
    "language:response_language": "a language detector",
    "change_case:english_capital": "a language detector",
    "change_case:english_lowercase": "a language detector",
    "change_case:capital_word_frequency": "a trained tokenizer",
    "length_constraints:number_sentences": "a trained tokenizer",
}
