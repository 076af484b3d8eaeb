"""A text is strict JSON, and fits a schema if there is one."""

import json
import re
from typing import NoReturn

from msgspec.structs import replace

from reviewer.evaluators import groups
from reviewer.evaluators.characters import is_blank, skip_blanks
from reviewer.evaluators.diagnosis import Subject
from reviewer.evaluators.rules.check import Check, FailedError, too_deep
from reviewer.evaluators.rules.json_spans import json_nodes
from reviewer.evaluators.rules.options import Option, OptionError, Type
from reviewer.evaluators.rules.patterns import Budget
from reviewer.model.jsonvalue import Json, JsonObject, TooDeepError, loads
from reviewer.model.result import Finding

_CONSTANTS = ("NaN", "Infinity", "-Infinity")
_WORD = re.compile(r"[\w.+-]{1,40}")
_find_data = re.compile(r"""\{\s*+(?:["'}]|//|\w++:)|\[\s*+[\[{"\d]""").search
_WORD_STARTS = {
    word[:end] for word in ("true", "false", "null", "-1") for end in range(1, len(word))
}
_QUOTES = {"'": "single quotes", **dict.fromkeys("“”‘’", "curly quotes")}
_AFTER_VALUE = {
    **dict.fromkeys("{[,", "second value"),
    **dict.fromkeys("}]", "extra bracket"),
    "`": groups.CODE_FENCE,
}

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


_DECODER = json.JSONDecoder(
    object_pairs_hook=_check_keys, parse_constant=_refuse, parse_int=len, parse_float=len
)
_check_syntax = _DECODER.decode


class SchemaCheck(Check[None]):
    """A check of a data format, whose value may have to fit a schema."""

    options = (
        Option("schema", Type.FILE, "Schema", "A local JSON Schema file. Nothing is fetched."),
        Option("schema-files", Type.FILES, "Embedded schema files"),
    )

    def __init__(self, values: JsonObject) -> None:
        super().__init__(values)
        self.schema = None
        if "schema" in values:
            from reviewer.evaluators.rules.schema import Schema

            self.schema = Schema(values["schema"], values.get("schema-files", {}))
            self.outputs = ("path",)
        elif "schema-files" in values:
            raise OptionError("schema-files", "it needs “schema” to name one of them.")

    def fitting(self) -> str:
        name = self.spelled("schema", f"“{self.values.get('schema')}”")
        return f" that fits {name}" if self.schema else ""


class JsonText(SchemaCheck):
    kind = "json"
    label = "JSON"

    def demand(self) -> str:
        return f"must be strict JSON{self.fitting()}"

    def run(self, subject: Subject, input: JsonObject, budget: Budget) -> None:
        value = read_json(subject)
        if self.schema:
            self.schema.check(subject, value, budget)


def read_json(subject: Subject) -> Json:
    """The value of strict JSON. Raises FailedError or UncheckableError."""
    try:
        _check_syntax(subject.text)
        return loads(subject.text)
    except json.JSONDecodeError as error:
        finding = _syntax_finding(subject, error)
        group = _group(subject.text, finding.code, (finding.start or 0) - subject.offset)
        raise FailedError(replace(finding, group=group)) from None
    except _NotStrictError:
        raise FailedError(_leniency_finding(subject)) from None
    except (RecursionError, TooDeepError):
        raise too_deep(subject, "JSON") from None


def _group(text: str, code: str, at: int) -> str | None:
    """None where the fault's title says it all."""
    if code == "empty":
        return groups.EMPTY
    if code == "ends-early" or code == "unclosed-string":
        return groups.CUT_OFF
    if code == "control-character":
        return groups.found(text[at])
    if code == "bad-escape":
        return groups.found(text[max(text.rfind("\\", 0, at + 1), 0) :][:2])
    if code == "trailing-comma":
        return None
    if code == "wrong-start" or (code == "extra-text" and text.lstrip()[0] not in "{["):
        return _start_group(text)
    if remark := groups.placeholder(text, at):
        return remark
    char, word = text[at], _WORD.match(text, at)
    if code == "extra-text":
        return _AFTER_VALUE.get(char, groups.PROSE_AFTER)
    if text[at:].rstrip() in _WORD_STARTS:
        return groups.CUT_OFF
    if char in _QUOTES:
        return _QUOTES[char]
    if code == "no-comma" and text[at - 1] == '"' and char not in '"]}':
        return "unescaped quotation mark"
    if code == "no-comma" and char in '"{[]}':
        return "another bracket" if char in "]}" else "missing comma"
    if word and word[0] in ("True", "False", "None", "undefined"):
        return word[0]
    if code == "no-comma" and text[:at].rstrip()[-1].isdigit():
        return "text after a number"
    if word:
        return "unquoted key" if code == "no-key" else "unquoted text"
    return groups.found(char)


def _start_group(text: str) -> str:
    if other := groups.other_content(text, "JSON"):
        return other
    first = text.lstrip(" \t\r\n")[0]
    if is_blank(first):
        return groups.found(first)
    if text.lstrip().startswith(("//", "/*")):
        return groups.COMMENT
    data = _find_data(text)
    if data is None:
        return groups.PROSE_ALONE
    try:
        _, end = _DECODER.raw_decode(text, data.start())
    except (ValueError, RecursionError, _NotStrictError):
        return groups.PROSE_BEFORE_BROKEN
    return groups.PROSE_BEFORE if is_blank(text[end:]) else groups.PROSE_AROUND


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
