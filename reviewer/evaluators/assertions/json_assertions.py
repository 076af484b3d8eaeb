"""`is-json` and `contains-json`: JSON as JavaScript reads it, and schemas as promptfoo does."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import cache, partial
from ipaddress import IPv4Address
from time import thread_time
from typing import TYPE_CHECKING, NoReturn

from reviewer.evaluators.characters import Bounds
from reviewer.evaluators.diagnosis import Subject, quote
from reviewer.evaluators.rules.check import FailedError, NotRunError, UncheckableError
from reviewer.evaluators.rules.options import OptionError
from reviewer.evaluators.rules.patterns import Budget
from reviewer.evaluators.translation import Test, rule_finding
from reviewer.model.display import one_line
from reviewer.model.jsonvalue import Json, TooDeepError, kind_of, loads
from reviewer.model.result import Finding

if TYPE_CHECKING:
    from jsonschema import FormatChecker

_OBJECT_START = re.compile(r'\{[ \t\r\n]*+["}]')
_DRAFT = "http://json-schema.org/draft-07/schema#"
_TIME = r"(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:z|[+-](?:[01]\d|2[0-3])(?::?[0-5]\d)?)"
_DATE = r"(?P<date>\d{4}-\d\d-\d\d)"
_ATOM, _LABEL = r"[\w!#$%&'*+/=?^`{|}~-]++", r"(?!-)[a-z\d-]++(?<!-)"
_FORMATS = {
    "date": _DATE,
    "time": _TIME,
    "date-time": rf"{_DATE}[t\s]{_TIME}",
    "email": rf"{_ATOM}(?:\.{_ATOM})*+@{_LABEL}(?:\.{_LABEL})++",
    "ipv4": r"(?P<address>[\d.]+)",
    "uuid": r"(?:urn:uuid:)?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}",
}


def is_json(schema: Json) -> Test:
    check = _schema_check(schema)

    def test(subject: Subject, budget: Budget) -> Sequence[Bounds]:
        check(subject, _parsed(subject), budget)
        return [(0, len(subject.text))]

    return test


def contains_json(schema: Json) -> Test:
    check = _schema_check(schema)

    def test(subject: Subject, budget: Budget) -> Sequence[Bounds]:
        first_failure = None
        for bounds in _objects(subject.text, budget):
            part = subject.part(*bounds)
            try:
                check(part, _parsed(part), budget)
            except FailedError as failure:
                first_failure = first_failure or failure
            else:
                return [bounds]
        raise first_failure or FailedError(_no_object(subject))

    return test


def _parsed(subject: Subject) -> Json:
    """Unlike a rule file, JavaScript allows a repeated key."""
    try:
        value = loads(subject.text)
        if "NaN" in subject.text or "Infinity" in subject.text:  # which `loads` allows
            _read_one(subject.text.lstrip())
    except TooDeepError as error:
        finding = subject.finding("too-deep", "Nested too deeply", f"The JSON is {error}.")
        raise UncheckableError(finding) from None
    except ValueError:
        raise FailedError(rule_finding(subject, {"kind": "json"}) or _no_object(subject)) from None
    return value


def _refuse(constant: str) -> NoReturn:
    raise ValueError(constant)


_read_one = json.JSONDecoder(parse_constant=_refuse, parse_int=len, parse_float=len).raw_decode


def _objects(text: str, budget: Budget) -> Iterator[Bounds]:
    at, deadline = 0, thread_time() + budget.left
    while found := _OBJECT_START.search(text, at):
        if thread_time() > deadline:
            raise TimeoutError
        try:
            at = _read_one(text, found.start())[1]
        except (ValueError, RecursionError):
            at = found.start() + 1
        else:
            yield found.start(), at


def _no_object(subject: Subject) -> Finding:
    text = subject.text
    if (start := text.find("{")) >= 0:
        end = text.rfind("}", start) + 1 or len(text)
        if finding := rule_finding(subject.part(start, end), {"kind": "json"}):
            return finding
    return subject.finding("no-object", "No JSON object", "Expected a JSON object; found none.")


def _schema_check(value: Json) -> Callable[[Subject, Json, Budget], None]:
    """Raises ValueError or NotRunError."""
    if value in (None, ""):
        return lambda subject, value, budget: None
    from reviewer.evaluators.rules.schema import Schema

    value = _from_text(value) if isinstance(value, str) else value
    if not isinstance(value, dict):
        raise ValueError(f"expected a schema; found {kind_of(value)}")
    try:
        schema = Schema.of({"$schema": _DRAFT, **value})
    except OptionError as error:
        raise ValueError(f"its schema is refused{str(error).rpartition('“schema”')[2]}") from None
    if unknown := schema.formats - _FORMATS.keys():
        raise NotRunError(f"Its schema's format {quote(min(unknown))} cannot be checked here.")
    return partial(schema.check, formats=_format_checker())


def _from_text(text: str) -> Json:
    import yaml

    try:
        return loads(text)
    except ValueError:
        pass
    try:
        if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text)):
            raise NotRunError("Its schema is a text with YAML aliases, which are not expanded.")
        return loads(json.dumps(yaml.safe_load(text), default=str))
    except (yaml.YAMLError, RecursionError, TypeError) as error:
        raise ValueError(f"its schema is not JSON or YAML ({one_line(str(error), 80)})") from None


@cache
def _format_checker() -> "FormatChecker":
    from jsonschema import FormatChecker

    checker = FormatChecker(formats=())
    for name, pattern in _FORMATS.items():
        compiled = re.compile(pattern, re.ASCII | re.IGNORECASE)
        checker.checks(name, raises=ValueError)(partial(_has_format, compiled))
    return checker


def _has_format(pattern: re.Pattern[str], value: object) -> bool:
    if not isinstance(value, str):
        return True
    if not (found := pattern.fullmatch(value)):
        return False
    if "date" in pattern.groupindex:
        date.fromisoformat(found["date"])
    if "address" in pattern.groupindex:
        IPv4Address(value)
    return True
