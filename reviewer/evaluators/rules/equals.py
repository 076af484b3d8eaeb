"""A text equals a value: as text, as an exact number, or as JSON."""

import re
from decimal import Decimal

from msgspec.structs import replace

from reviewer.evaluators import groups
from reviewer.evaluators.base import Field
from reviewer.evaluators.characters import is_blank, remove_blanks, skeleton
from reviewer.evaluators.diagnosis import Subject, describe, quote
from reviewer.evaluators.rules.check import OTHER_PAYLOAD, Check, FailedError, UncheckableError
from reviewer.evaluators.rules.json_spans import JsonPath, span_of
from reviewer.evaluators.rules.json_text import read_json
from reviewer.evaluators.rules.options import Option, OptionError, Type
from reviewer.evaluators.rules.patterns import Budget
from reviewer.model.display import one_line
from reviewer.model.jsonvalue import Json, JsonObject, as_text, dumps_text, kind_of, loads, same
from reviewer.model.result import Finding, Span
from reviewer.model.words import common_prefix_length

_BAD_KEY = "unusable-value"
_SOURCES = ("value", "value-from", "value-after")
_DIGITS = r"(?:[1-9][0-9]{0,2}(?:,[0-9]{3})++|[0-9]++)"
_is_number = re.compile(
    rf"[-+−]?(?:{_DIGITS}(?:\.[0-9]++)?|\.[0-9]++)(?:[eE][-+]?[0-9]{{1,6}})?"
).fullmatch
_NOT_NUMBERS = {
    "fraction": re.compile(r"[0-9] ?/ ?[0-9]|\\d?frac").search,
    "decimal comma": re.compile(r"-?[0-9.]++,[0-9]++").fullmatch,
    "number with other text": re.compile(r"[^0-9]*+[0-9][0-9,.]*+[^0-9]*+").fullmatch,
    "several numbers": re.compile(r"[0-9]").search,
}


class Equals(Check[str]):
    kind = "equals"
    label = "Equals"
    options = (
        Option("value", Type.VALUE, "Value"),
        Option("value-from", Type.PATH, "Value column", "A column with the right answer."),
        Option("value-after", Type.NAME, "Earlier check"),
        Option("as", Type.CHOICE, "Compare as", choices=("text", "number", "json")),
        Option("trim", Type.SWITCH, "Ignore outer white space"),
        Option("ignore-case", Type.SWITCH, "Ignore letter case"),
    )
    needs_repair = (_BAD_KEY,)
    outputs = ("found", "expected")

    def __init__(self, values: JsonObject) -> None:
        super().__init__(values)
        if sum(key in values for key in _SOURCES) != 1:
            problem = "give one of “value”, “value-from” and “value-after”."
            raise OptionError("value", problem, *_SOURCES)
        self._as: str = values.get("as", "text")
        self._source: str | None = values.get("value-from")
        self._fold = str.casefold if self.is_on("ignore-case") else str
        self.also_after = values.get("value-after")
        self.json_types = (int, float, dict, list) if self._as == "json" else (int, float)
        if self._as == "json" and self.is_on("ignore-case"):
            raise OptionError("ignore-case", "JSON is compared in its own letter case.")
        if self._source:
            meaning = f"The right answer for “{self.name}”."
            self.other_fields = (Field(self._source, meaning, is_text=False, is_path=True),)
        if "value" in values and not self._is_usable(values["value"]):
            found = quote(as_text(values["value"]))
            raise OptionError("value", f"expected {self._noun()}; found {found}.")

    def demand(self) -> str:
        value = self.spelled("value", quote(as_text(self.values.get("value"))))
        value = f"what “{self.also_after}” passes on" if self.also_after else value
        how = "" if self._as == "text" else f" as {self._noun()}"
        how += ", in any letter case" * self.is_on("ignore-case")
        return f"must equal {value}{how}" + ", apart from outer white space" * self.is_on("trim")

    def run(self, subject: Subject, input: JsonObject, budget: Budget) -> str:
        value = self._value(input)
        wanted = as_text(value)
        if self.is_on("trim") or self._as == "number":
            subject, wanted = subject.trimmed(), wanted.strip()
        if self._as == "number":
            finding = _other_number(subject, wanted)
        elif self._as == "json":
            finding = _other_json(subject, loads(wanted))
        elif self._fold(subject.text) != self._fold(wanted):
            finding = _other_text(subject, wanted, self.is_on("ignore-case"))
        else:
            finding = None
        if finding:
            raise FailedError(finding, found=subject.text, expected=wanted)
        return subject.text

    def details(self, match: str) -> JsonObject:
        return {"found": match}

    def spans(self, subject: Subject, match: str) -> list[Span]:
        start = subject.text.find(match)
        return [subject.span(start, start + len(match), self.name)]

    def _noun(self) -> str:
        return "a number" if self._as == "number" else "JSON"

    def _is_usable(self, value: Json) -> bool:
        if self._as == "number":
            return _number(as_text(value).strip()) is not None
        try:
            if self._as == "json":
                loads(as_text(value))
        except ValueError:
            return False
        return True

    def _value(self, input: JsonObject) -> Json:
        if self.also_after:
            key: Subject = input[OTHER_PAYLOAD]
            value: Json = key.text
        elif self._source:
            if (value := input.get(self._source)) is None:
                message = f"Expected the right answer in “{self._source}”; the record has none."
                raise UncheckableError(Finding("no-value", "No value given", message, self._source))
            key = Subject(self._source, as_text(value), as_text(value))
        else:
            return self.values["value"]
        if self._is_usable(value):
            return value
        message = f"Expected {self._noun()} in “{key.field}”; found {describe(key.text)}. "
        bounds = (0, len(key.text)) if isinstance(input[key.field], str) else ()
        title = f"Answer key is not {self._noun()}"
        raise FailedError(key.finding(_BAD_KEY, title, f"{message}Repair the answer key.", *bounds))


def _number(text: str) -> Decimal | None:
    return Decimal(text.replace(",", "").replace("−", "-")) if _is_number(text) else None


def _other_number(subject: Subject, wanted: str) -> Finding | None:
    text = subject.text
    found, right = _number(text), _number(wanted)
    if found == right:
        return None
    if found is None or right is None:
        what = f"the number {one_line(wanted, 40)}"
        finding = subject.expected("not-a-number", "Not a number", what, 0, len(text))
        known = (name for name, test in _NOT_NUMBERS.items() if test(text))
        return replace(finding, group=next(known, "no number" if text else groups.EMPTY))
    message = (
        f"Expected {one_line(wanted, 40)}; found {one_line(text, 40)} at {subject.location(0)}."
    )
    finding = subject.finding("other-number", "Another number", message, 0, len(text))
    group = "too high" if found > right else "too low"
    if found == right.copy_negate():
        group = "opposite sign"
    elif abs(float(found) - float(right)) <= abs(float(right)) / 100:
        group = "within 1%"
    return replace(finding, group=group)


def _other_text(subject: Subject, wanted: str, ignore_case: bool) -> Finding:
    text = subject.text
    mine, theirs = (text.lower(), wanted.lower()) if ignore_case else (text, wanted)
    at = common_prefix_length(*((mine, theirs) if len(mine) == len(text) else (text, wanted)))
    message = f"Expected {quote(wanted)}; found {quote(text) if text else 'empty text'}."
    if at or not (text.isascii() and wanted.isascii()):
        found, right = describe(text[at : at + 1]), describe(wanted[at : at + 1])
        message += f" It has {found} at {subject.location(at)}, where the value has {right}."
    if is_blank(text):
        group = groups.EMPTY
    elif text.casefold() == wanted.casefold():
        group = "letter case"
    elif remove_blanks(mine) == remove_blanks(theirs):
        group = "white space"
    elif skeleton(text) == skeleton(wanted):
        group = "look-alike characters"
    elif mine.rstrip(".!") == theirs.rstrip(".!"):
        group = "final punctuation"
    elif theirs and theirs in mine:
        group = "the value with other text"
    else:
        group = "start of the value" if theirs.startswith(mine) else "another text"
    start = 0 if group == "another text" else at
    finding = subject.finding("other-text", "Another text", message, start, len(text))
    return replace(finding, group=group)


def _other_json(subject: Subject, wanted: Json) -> Finding | None:
    found = read_json(subject)
    if same(found, wanted):
        return None
    path: JsonPath = ()
    while (step := _differing_step(found, wanted)) is not None:
        path, found, wanted = (*path, step), found[step], wanted[step]
    where = "$" + "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
    where, bounds = one_line(where, 80), span_of(subject.text, path)
    what, group = f"{one_line(dumps_text(wanted), 60)} for {where}", "another value"
    if kind_of(found) != kind_of(wanted) and not isinstance(found, bool):
        group = "another type"
    elif isinstance(found, list):
        what, group = f"{len(wanted):,} entries in {where}, not {len(found):,}", "another length"
    elif isinstance(found, dict) and (extra := [key for key in found if key not in wanted]):
        what, group = f"no key {quote(extra[0])} in {where}", "extra key"
        bounds = span_of(subject.text, (*path, extra[0]), key=True)
    elif isinstance(found, dict):
        missing = next(key for key in wanted if key not in found)
        what, group = f"the key {quote(missing)} in {where}", "missing key"
    return replace(subject.expected("other-json", "Other JSON", what, *bounds), group=group)


def _differing_step(found: Json, wanted: Json) -> str | int | None:
    """The first key or index that both have, with different values."""
    steps: list[str | int] = []
    if isinstance(found, dict) and isinstance(wanted, dict):
        steps += [key for key in found if key in wanted]
    elif isinstance(found, list) and isinstance(wanted, list):
        steps += range(min(len(found), len(wanted)))
    return next((step for step in steps if not same(found[step], wanted[step])), None)
