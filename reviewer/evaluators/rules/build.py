"""Validation of a rule's keys and values, and the evaluator built from them."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from reviewer.evaluators.builtin import BUILT_IN
from reviewer.evaluators.diagnosis import quote
from reviewer.evaluators.rules.check import Check
from reviewer.evaluators.rules.csv_text import CsvText
from reviewer.evaluators.rules.fence import Fence
from reviewer.evaluators.rules.grammar import Grammar
from reviewer.evaluators.rules.json_text import JsonText
from reviewer.evaluators.rules.options import (
    Option,
    OptionError,
    RuleError,
    Type,
    check_value,
    read_options,
    suggestion,
)
from reviewer.evaluators.rules.phrase import Phrase
from reviewer.evaluators.rules.rule import Rule
from reviewer.evaluators.rules.status import Status
from reviewer.model.jsonvalue import JsonObject, dumps, loads_own
from reviewer.model.limits import RECORD_BYTES

KINDS: dict[str, type[Check[Any]]] = {
    kind.kind: kind for kind in (Grammar, Phrase, Fence, Status, JsonText, CsvText)
}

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


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(RECORD_BYTES + 1)
        if len(data) > RECORD_BYTES:
            raise RuleError(f"{path}: a rule file cannot be larger than {RECORD_BYTES >> 20} MiB.")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise RuleError(f"{path}: the rule file cannot be read ({error.strerror}).") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise RuleError(f"{path}, line {line}: a rule file must be UTF-8.") from None


def parse(text: str, origin: str) -> JsonObject:
    try:
        return tomllib.loads(text)
    except ValueError as error:
        advice = " Put a pattern in 'single quotes'." if "Unescaped" in str(error) else ""
        raise RuleError(f"{origin}: not TOML. {error}.{advice}") from None
    except RecursionError:
        raise RuleError(f"{origin}: its values are nested too deeply.") from None


def load(path: Path) -> Rule:
    return build(parse(read_text(path), str(path)), str(path), path.parent)


def build(table: JsonObject, origin: str, folder: Path | None = None) -> Rule:
    """`origin` starts every error. Schemas are read from `folder`; without one, no file is."""
    table = well_formed(table, origin)
    checks = []
    for values in table["check"]:
        with _error_context(origin, f"check {quote(values['name'])}"):
            if "schema" in values and "schema-files" not in values and folder is not None:
                values |= _embedded_schema(values["schema"], folder)
            checks.append(KINDS[values["kind"]](values))
    return Rule(table["name"], table.get("description"), checks)


def make_check(table: JsonObject) -> Check[Any]:
    """One check from the keys of a [[check]] table. It reads no file. Raises OptionError."""
    return _cached_check(dumps(table))


@lru_cache(maxsize=1024)
def _cached_check(stored: bytes) -> Check[Any]:
    table = loads_own(stored)
    values = _check_values(table, [table["after"]] if "after" in table else [])
    return KINDS[values["kind"]](values)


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
        with _error_context(origin, f"check {label}"):
            checks.append(_check_values(each, [check["name"] for check in checks]))
    return {**values, "check": checks}


@contextmanager
def _error_context(*context: str) -> Iterator[None]:
    try:
        yield
    except OptionError as error:
        raise RuleError(", ".join(filter(None, [*context, str(error)]))) from None


def _check_values(table: JsonObject, earlier: list[str]) -> JsonObject:
    if "kind" not in table:
        # This raises. With every kind's keys allowed, a misspelled “kind” is named as such.
        every = {option.key: option for kind in KINDS.values() for option in kind.options}
        read_options(table, (*_COMMON, *every.values()))
    check_value(_KIND, table["kind"])
    values = read_options(table, (*_COMMON, *KINDS[table["kind"]].options))
    if values["name"] in earlier:
        raise OptionError("name", "an earlier check has the same name.")
    if after := values.get("after"):
        if after not in earlier:
            advice = suggestion(after, earlier) if earlier else "This one is the first."
            raise OptionError("after", f"no earlier check is named “{after}”. {advice}")
        if "field" in values:
            raise OptionError("field", "a check with “after” reads a payload, and so no field.")
    return values


def _embedded_schema(name: str, folder: Path) -> JsonObject:
    from reviewer.evaluators.rules.schema import read_files

    if _has_scheme(name):
        raise OptionError("schema", f"“{name}” is not a local file, and nothing is ever fetched.")
    path = folder / name
    return {"schema": path.name, "schema-files": read_files(path)}
