"""Validation of a rule's keys and values, and the evaluator built from them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from reviewer.evaluators.builtin import BUILT_IN
from reviewer.evaluators.diagnosis import quote
from reviewer.evaluators.rules.check import Check
from reviewer.evaluators.rules.count import Count
from reviewer.evaluators.rules.csv_text import CsvText
from reviewer.evaluators.rules.equals import Equals
from reviewer.evaluators.rules.extract import Extract
from reviewer.evaluators.rules.fence import Fence
from reviewer.evaluators.rules.from_record import FromRecord, from_options
from reviewer.evaluators.rules.grammar import Grammar
from reviewer.evaluators.rules.json_text import JsonText
from reviewer.evaluators.rules.options import (
    Option,
    OptionError,
    RuleError,
    RuleKeyError,
    Type,
    check_value,
    read_options,
    suggestion,
)
from reviewer.evaluators.rules.phrase import Phrase
from reviewer.evaluators.rules.rule import Rule
from reviewer.evaluators.rules.rule_text import parse, read_file, read_text
from reviewer.evaluators.rules.status import Status
from reviewer.evaluators.rules.tool_call import ToolCall
from reviewer.evaluators.rules.xml_text import XmlText
from reviewer.evaluators.rules.yaml_text import YamlText
from reviewer.model.jsonvalue import JsonObject, dumps, loads_own

KINDS: dict[str, type[Check[Any]]] = {
    kind.kind: kind
    for kind in (
        *(Grammar, Phrase, Fence, Status, JsonText, CsvText),
        *(Count, Extract, Equals, YamlText, XmlText, ToolCall),
    )
}

_LINKS = ("after", "value-after")  # the keys that name an earlier check
_RULE_KEYS = ("name", "description", "check")
_NAME = Option("name", Type.NAME, "Name", required=True)
_DESCRIPTION = Option("description", Type.TEXT, "Description")
_KIND = Option("kind", Type.CHOICE, "Kind", required=True, choices=tuple(KINDS))
_COMMON = (
    _NAME,
    _KIND,
    Option("title", Type.TEXT, "Title"),
    Option("when", Type.TEXT, "Only when"),
    Option("field", Type.PATH, "Field"),
    Option("after", Type.NAME, "After"),
)

_has_scheme = re.compile(r"\w\w+://").match


def load(path: Path) -> Rule:
    return build(parse(read_text(path), str(path)), str(path), path.parent)


def build(table: JsonObject, origin: str, folder: Path | None = None) -> Rule:
    """`origin` starts every error. Schemas are read from `folder`; without one, no file is."""
    table = well_formed(table, origin)
    checks = []
    for number, values in enumerate(table["check"], 1):
        with _error_context(origin, f"check {quote(values['name'])}", check=number):
            if "schema" in values and "schema-files" not in values and folder is not None:
                values |= _embedded_schema(values["schema"], folder)
            if "tools" in values and "tools-files" not in values and folder is not None:
                values |= _embedded_tools(values["tools"], folder)
            checks.append(_new_check(values))
    return Rule(table["name"], table.get("description"), checks)


def make_check(table: JsonObject) -> Check[Any]:
    """One check from the keys of a [[check]] table. It reads no file. Raises OptionError."""
    return _cached_check(dumps(table))


@lru_cache(maxsize=1024)
def _cached_check(stored: bytes) -> Check[Any]:
    table = loads_own(stored)
    return _new_check(_check_values(table, [table[key] for key in _LINKS if key in table]))


def _new_check(values: JsonObject) -> Check[Any]:
    kind = KINDS[values["kind"]]
    return FromRecord(kind, values) if from_options(kind).keys() & values else kind(values)


def well_formed(table: JsonObject, origin: str) -> JsonObject:
    """A copy with known keys and values of the right types. Patterns and schemas are not tried."""
    with _error_context(origin):
        for key in table:
            if key not in _RULE_KEYS:
                raise OptionError(key, f"there is no such key. {suggestion(key, _RULE_KEYS)}")
        own = {key: value for key, value in table.items() if key != "check"}
        values = read_options(own, (_NAME, _DESCRIPTION))
        if values["name"] in BUILT_IN:
            raise OptionError("name", f"“{values['name']}” is reserved for a built-in evaluator.")
        tables = table.get("check")
        if not (isinstance(tables, list) and tables and all(isinstance(t, dict) for t in tables)):
            raise OptionError("check", "expected at least one table that starts with [[check]].")
    checks: list[JsonObject] = []
    for number, each in enumerate(tables, 1):
        name = each.get("name")
        label = quote(name) if name and isinstance(name, str) else number
        with _error_context(origin, f"check {label}", check=number):
            checks.append(_check_values(each, [check["name"] for check in checks]))
    return {**values, "check": checks}


@contextmanager
def _error_context(*context: str, check: int = 0) -> Iterator[None]:
    try:
        yield
    except OptionError as error:
        message = ", ".join(filter(None, [*context, str(error)]))
        raise RuleKeyError(message, error, check) from None


def _check_values(table: JsonObject, earlier: list[str]) -> JsonObject:
    if "kind" not in table:
        # This raises. With every kind's keys allowed, a misspelled “kind” is named as such.
        every = {option.key: option for kind in KINDS.values() for option in kind.options}
        read_options(table, (*_COMMON, *every.values()))
    check_value(_KIND, table["kind"])
    kind = KINDS[table["kind"]]
    supplied = from_options(kind)
    paths = [Option(key, Type.PATH, option.label) for key, option in supplied.items()]
    values = read_options(table, (*_COMMON, *kind.options, *paths))
    if values["name"] in earlier:
        raise OptionError("name", "an earlier check has the same name.")
    for key, option in supplied.items():
        if key in values and option.key in values:
            raise OptionError(key, f"give either “{option.key}” or “{key}”.", option.key, key)
    for key in _LINKS:
        if key in values and (name := values[key]) not in earlier:
            advice = suggestion(name, earlier) if earlier else "This one is the first."
            raise OptionError(key, f"no earlier check is named “{name}”. {advice}")
    if "after" in values and "field" in values:
        raise OptionError(
            "field", "a check with “after” reads what another passes on, and no field."
        )
    return values


def _embedded_tools(name: str, folder: Path) -> JsonObject:
    if _has_scheme(name):
        raise OptionError("tools", f"“{name}” is not a local file, and nothing is ever fetched.")
    path = folder / name
    try:
        return {"tools": path.name, "tools-files": {path.name: read_file(path, "tools file")}}
    except RuleError as error:
        raise OptionError("tools", str(error)) from None


def _embedded_schema(name: str, folder: Path) -> JsonObject:
    from reviewer.evaluators.rules.schema import read_files

    if _has_scheme(name):
        raise OptionError("schema", f"“{name}” is not a local file, and nothing is ever fetched.")
    path = folder / name
    return {"schema": path.name, "schema-files": read_files(path)}
