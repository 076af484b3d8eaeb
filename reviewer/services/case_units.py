"""The ways in which a file can be cut into cases, and conditions on records, in plain words."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from reviewer.model.fields import field_path, opened, quoted
from reviewer.model.jsonvalue import as_text
from reviewer.model.read_options import ReadOptions
from reviewer.model.record import Fact, Record, Shape
from reviewer.model.turns import ASSISTANT, CHAT_KEYS, turn_of
from reviewer.pipeline import field_hints
from reviewer.pipeline.sources import Sample

WHOLE = "whole"
_MOST_UNITS, _MOST_VALUES = 40, 50
_STEP = re.compile(r'"(?:[^"\\]|\\.)*"|\[-?\d+\]|[^.\[\]"]+')
_INDEXES = {"[0]": "first", "[-1]": "last"}
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")
# The last two compare numbers.
TESTS = {
    "is": "to_string({path}) == {value}",
    "is not": "to_string({path}) != {value}",
    "contains": "contains(to_string({path}), {value})",
    "is above": "to_number({path}) > {value}",
    "is below": "to_number({path}) < {value}",
}


class CaseUnit(NamedTuple):
    """What one case is."""

    title: str
    each: str | None = None
    where: str | None = None
    is_whole: bool = False


class Condition(NamedTuple):
    path: str  # as a JMESPath
    test: str  # a key of `TESTS`
    value: str

    @property
    def expression(self) -> str | None:
        """For --where. None until the value is one that the test can use."""
        if "to_number" not in (form := TESTS[self.test]):
            return form.format(path=self.path, value=_literal(self.value))
        number = self.value.strip()
        return (
            form.format(path=self.path, value=f"`{number}`") if _NUMBER.fullmatch(number) else None
        )


def condition_in(expression: str) -> Condition | None:
    """The condition that was written as this expression, if any."""
    for test, form in TESTS.items():
        pattern = re.escape(form).replace(r"\{path\}", "(.+?)")
        if found := re.fullmatch(pattern.replace(r"\{value\}", "('[^']*'|`[^`]*`)"), expression):
            literal = field_path(found[2])
            if not (literal.error or field_path(found[1]).error):
                condition = Condition(found[1], test, as_text(literal.search(None)))
                return condition if condition.expression == expression else None
    return None


def _literal(text: str) -> str:
    if re.search(r"['\\]", text):
        return "`" + json.dumps(text, ensure_ascii=False).replace("`", r"\u0060") + "`"
    return f"'{text}'"


def both(first: str | None, second: str | None) -> str | None:
    return f"{first} && ({second})" if first and second else first or second or None


def unit_of(reading: ReadOptions, units: Sequence[CaseUnit]) -> tuple[CaseUnit, str]:
    """The unit that these options describe, and what is left of their --where."""
    where, is_whole = reading.where or "", reading.format == WHOLE
    fitting = [u for u in units if (u.each, u.is_whole) == (reading.each or None, is_whole)]
    for unit in fitting:
        rest = where.removeprefix(unit.where or "").removeprefix(" && (")[:-1]
        if unit.where and both(unit.where, rest) == where:
            return unit, rest
    own = CaseUnit(f"Each part of {title_of(reading.each or '')}", reading.each, None, is_whole)
    return next((unit for unit in fitting if not unit.where), own), where


def units_of(sample: Sample) -> list[CaseUnit]:
    """`sample` has the file's own records. The first unit leaves them as they are."""
    records = sample.records
    whole = CaseUnit("The whole file", is_whole=True)
    if sample.format in ("text", WHOLE):
        return [CaseUnit("Each line"), whole]
    is_table = any(record.shape is Shape.ROW for record in records)
    units = [CaseUnit("Each row" if is_table else "Each record")]
    fields, keys = field_hints.sample_fields(records), _own_keys(records)
    for path in field_hints.splittable_paths(records)[:_MOST_UNITS]:
        title = title_of(path, keys)
        lists = [
            inner for value in fields.get(path, ()) if isinstance(inner := opened(value), list)
        ]
        if path == "@":
            units.append(CaseUnit("Each named entry", path))
        elif path in set(Fact) - keys:
            continue
        elif where := _assistant_turns([each for inner in lists for each in inner]):
            is_chat = path in CHAT_KEYS and sample.format == "chat"
            units[0] = CaseUnit("The last reply of each chat") if is_chat else units[0]
            units.insert(1, CaseUnit(f"Every reply in {title}", path, where))
        else:
            units.append(CaseUnit(f"Each {'item' if lists else 'line'} of {title}", path))
    return [*units, whole] if sample.encoding else units


def _assistant_turns(messages: Sequence[object]) -> str | None:
    """The expression that keeps the assistant's turns, under the names that this file gives it."""
    names = {
        (key, message[key])
        for message in messages
        if isinstance(message, dict) and (turn := turn_of(message)) and turn.role == ASSISTANT
        for key in ["role" if message.get("role") else "from"]
    }
    tests = [f"{key} == {_literal(name)}" for key, name in sorted(names)]
    return f"({' || '.join(tests)})" if len(tests) > 1 else next(iter(tests), None)


def _own_keys(records: Sequence[Record]) -> set[str]:
    return {key for record in records if isinstance(record.value, dict) for key in record.value}


def title_of(path: str, keys: set[str] | None = None) -> str:
    """A path in words, as `choices › first › text`. A record's own key stays as it is."""
    if path == "@":
        return "Text"
    if (keys and path in keys) or field_path(path).error:
        return path
    steps = _STEP.findall(path)
    return " › ".join(json.loads(s) if s[0] == '"' else _INDEXES.get(s, s) for s in steps)


def titles_of(paths: Sequence[str], records: Sequence[Record]) -> dict[str, str]:
    keys = _own_keys(records)
    return {path: title_of(path, keys) if path else "The file's answer" for path in paths}


def values_by_field(records: Sequence[Record]) -> dict[str, tuple[str, list[str]]]:
    """For conditions. By JMESPath, a field's title and its commonest short values."""
    keys, found = _own_keys(records), {}
    for path, values in field_hints.sample_fields(records).items():
        texts = Counter(as_text(value) for value in values if not isinstance(value, list | dict))
        short = [t for t, _ in texts.most_common(_MOST_VALUES) if len(t) <= 60 and t.isprintable()]
        if texts:
            found[quoted(path) if path in keys else path] = title_of(path, keys), short
    return found
