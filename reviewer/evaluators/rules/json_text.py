"""A text is strict JSON, and fits a schema if there is one."""

import json
import re
from typing import NoReturn

from reviewer.evaluators.characters import is_blank, skip_blanks
from reviewer.evaluators.diagnosis import Subject
from reviewer.evaluators.rules.check import Check, FailedError, UncheckableError
from reviewer.evaluators.rules.json_spans import json_nodes
from reviewer.evaluators.rules.options import Option, OptionError, Type
from reviewer.evaluators.rules.patterns import Budget
from reviewer.model.jsonvalue import Json, JsonObject, TooDeepError, loads
from reviewer.model.result import Finding

_CONSTANTS = ("NaN", "Infinity", "-Infinity")
_WORD = re.compile(r"[\w.+-]{1,40}")

# Python's parser has no error codes, only fixed messages. By their start: code, title, expected.
_SYNTAX = {
    "Expecting value": ("no-value", "Not a JSON value", "a JSON value"),
    "Expecting property name": ("no-key", "Key not in double quotes", "a key in double quotes"),
    "Expecting ':'": ("no-colon", "No colon after a key", "“:” after the key"),
    "Expecting ','": ("no-comma", "No comma or closing bracket", "“,” or a closing bracket"),
    "Extra data": ("extra-text", "Text after the JSON", "the text to end after the value"),
    "Unterminated string": ("unclosed-string", "String never closed", "this string to be closed"),
    "Invalid control": ("control-character", "Control character in a string", "an escape"),
    "Invalid \\": ("bad-escape", "Unknown escape", "an escape that JSON knows"),
}


class _NotStrictError(Exception):
    """Python's parser would let it pass: a repeated key, NaN or Infinity."""


def _refuse(constant: str) -> NoReturn:
    raise _NotStrictError


def _check_keys(pairs: list[tuple[str, Json]]) -> None:
    if len(dict(pairs)) < len(pairs):
        raise _NotStrictError


_check_syntax = json.JSONDecoder(
    object_pairs_hook=_check_keys, parse_constant=_refuse, parse_int=len, parse_float=len
).decode


class JsonText(Check[None]):
    kind = "json"
    label = "JSON"
    options = (
        Option("schema", Type.FILE, "Sche&ma", "A local JSON Schema file. Nothing is fetched."),
        Option("schema-files", Type.FILES, "Embedded schema files"),
    )

    def __init__(self, values: JsonObject) -> None:
        super().__init__(values)
        self._schema = None
        if "schema" in values:
            from reviewer.evaluators.rules.schema import Schema

            self._schema = Schema(values["schema"], values.get("schema-files", {}))
            self.outputs = ("path",)
        elif "schema-files" in values:
            raise OptionError("schema-files", "it needs “schema” to name one of them.")

    def demand(self) -> str:
        schema = f" that fits “{self.values['schema']}”" if self._schema else ""
        return f"must be strict JSON{schema}"

    def run(self, subject: Subject, input: JsonObject, budget: Budget) -> None:
        try:
            _check_syntax(subject.text)
            value = loads(subject.text)
        except json.JSONDecodeError as error:
            raise FailedError(_syntax_finding(subject, error)) from None
        except _NotStrictError:
            raise FailedError(_leniency_finding(subject)) from None
        except (RecursionError, TooDeepError):
            message = f"The JSON is {TooDeepError()}."
            finding = subject.finding("too-deep", "Nested too deeply", message)
            raise UncheckableError(finding) from None
        if self._schema:
            self._schema.check(subject, value, budget)


def _syntax_finding(subject: Subject, error: json.JSONDecodeError) -> Finding:
    text, at = subject.text, error.pos
    if is_blank(text):
        return subject.expected("empty", "Empty text", "a JSON value", 0, len(text))
    # Python 3.13 points at a trailing comma, and earlier ones at the bracket after it.
    if error.msg.startswith("Illegal trailing comma"):
        at = skip_blanks(text, at + 1)
    before = text[:at].rstrip()
    if before.endswith(",") and text.startswith(("]", "}"), at):
        what = "no comma before a closing bracket"
        span = len(before) - 1, len(before)
        return subject.expected("trailing-comma", "Trailing comma", what, *span)
    known = (each for start, each in _SYNTAX.items() if error.msg.startswith(start))
    code, title, what = next(known, ("syntax", "Not JSON", "JSON"))
    if at == len(text):
        code, title = "ends-early", "JSON ends too early"
    elif not before and code == "no-value":
        code, title = "wrong-start", "Does not start as JSON"
    word = _WORD.match(text, at)
    end = len(text) if code == "extra-text" else word.end() if word else min(at + 1, len(text))
    return subject.expected(code, title, what, at, end)


def _leniency_finding(subject: Subject) -> Finding:
    seen = set()
    for path, span, is_key in json_nodes(subject.text):
        if is_key:
            if path in seen:
                return subject.expected("repeated-key", "Repeated key", "each key once", *span)
            seen.add(path)
        elif subject.text.startswith(_CONSTANTS, span[0]):
            return subject.expected("not-a-number", "NaN or Infinity", "a JSON number", *span)
    raise AssertionError("the parser met a fault that the walk did not")
