"""`-e assertions`: finds a record's assertions, and makes a check of each."""

import math
import re
from collections.abc import Sequence
from typing import Any

from reviewer.evaluators.assertions import json_assertions, text_assertions
from reviewer.evaluators.assertions.text_assertions import number_of, phrase_of, phrases_of
from reviewer.evaluators.assertions.values import VARIABLE, assertion_of_cell, rendered, text_of
from reviewer.evaluators.base import Field
from reviewer.evaluators.characters import Bounds
from reviewer.evaluators.diagnosis import Subject, quote
from reviewer.evaluators.record_checks import NotRun, RecordChecks
from reviewer.evaluators.rules.check import Check, FailedError, NotRunError, UncheckableError
from reviewer.evaluators.rules.condition import Condition
from reviewer.evaluators.rules.count import limits_in_words
from reviewer.evaluators.rules.patterns import Budget
from reviewer.evaluators.translation import (
    UNUSABLE,
    Test,
    Translated,
    forbidden,
    unusable,
)
from reviewer.model.display import one_line
from reviewer.model.fields import PARENT, opened
from reviewer.model.jsonvalue import Json, JsonObject, as_text, dumps_text, kind_of
from reviewer.model.result import Finding
from reviewer.model.words import listed

_OUTPUT = "output"
# For each type that is run, what follows “Must” or “Must not” in the titles of its causes.
_TOPICS = {
    "equals": "equal the value",
    "starts-with": "start with the text",
    "regex": "match the pattern",
    "contains": "contain the text",
    "contains-any": "contain one of the texts",
    "contains-all": "contain all the texts",
    "icontains": "contain the text in any case",
    "icontains-any": "contain one of the texts in any case",
    "icontains-all": "contain all the texts in any case",
    "is-json": "be JSON",
    "contains-json": "contain JSON",
    "word-count": "have the number of words",
    "levenshtein": "be close to the text",
}
_DEFAULT_DISTANCE = 5
_THRESHOLD_COLUMN = re.compile(r"__config:__expected([1-9][0-9]{0,5})?:threshold")


class Assertions(RecordChecks):
    name = "assertions"
    title = "promptfoo assertions"
    rule = (
        "The output must pass each assertion of its own promptfoo test. One that needs code, a "
        "model or a file is not run, and holds the case."
    )
    when_held = "Read the output against each assertion that failed or was not run."
    caveat = "A clear case has passed its assertions. Nothing else about it was checked."
    fields = (
        Field(_OUTPUT, "The model's answer."),
        Field("assert", "The list of assertions, or else the __expected columns.", is_text=False),
        Field("vars", "The values for {{name}}, or else the other columns.", is_text=False),
    )
    main_field = _OUTPUT
    needs_repair = frozenset(
        f"assertions.{prefix}{name}.{UNUSABLE}" for name in _TOPICS for prefix in ("", "not-")
    )

    def complete_inputs(self, inputs: list[JsonObject], records: Sequence[JsonObject]) -> None:
        for input, record in zip(inputs, records, strict=True):
            _complete(input, record)

    def checks_for(self, input: JsonObject) -> Sequence[Check[Any]]:
        assertions, variables = opened(input.get("assert") or []), opened(input.get("vars"))
        if not isinstance(assertions, list):
            message = f"Expected a list of assertions in “assert”; found {kind_of(assertions)}."
            raise UncheckableError(Finding("not-a-list", "Assertions are not a list", message))
        return [
            _check(each, variables if isinstance(variables, dict) else {}) for each in assertions
        ]


def _complete(input: JsonObject, record: JsonObject) -> None:
    """Gather what promptfoo would take from elsewhere in a test, a CSV row or `defaultTest`."""
    for key in ("providerOutput", "__providerOutput"):
        if _OUTPUT not in input and record.get(key) not in (None, ""):
            input[_OUTPUT] = record[key]
    if input.get(_OUTPUT) is not None:
        input[_OUTPUT] = as_text(input[_OUTPUT])
    own = opened(input.get("assert") or [])
    if not isinstance(own, list):
        return
    default = record.get("defaultTest") or _object(record.get(PARENT)).get("defaultTest")
    options = _object(_object(default).get("options")) | _object(record.get("options"))
    shared = _object(default).get("assert", []) if isinstance(default, dict) else default or []
    if options.get("disableDefaultAsserts"):
        shared = []
    cells = _from_cells(record)
    assertions = [*(shared if isinstance(shared, list) else [shared]), *own, *cells]
    if transform := options.get("transform") or options.get("postprocess"):
        assertions = [{"transform": transform, **_object(each)} for each in assertions]
    if assertions:
        input["assert"] = assertions
    variables = _object(_object(default).get("vars")) | _object(input.get("vars"))
    if cells:
        used = VARIABLE.findall(dumps_text(cells))
        columns = {key.strip(): value for key, value in record.items()}
        variables = {name: columns[name] for name in used if name in columns} | variables
    if variables:
        input["vars"] = variables


def _object(value: Json) -> JsonObject:
    value = opened(value)
    return value if isinstance(value, dict) else {}


def _from_cells(row: JsonObject) -> list[JsonObject]:
    assertions = [
        assertion_of_cell(as_text(cell))
        for header, cell in row.items()
        if header.lstrip().startswith("__expected") and cell is not None and as_text(cell).strip()
    ]
    for header, cell in row.items() if assertions else ():
        if (found := _THRESHOLD_COLUMN.fullmatch(header.strip())) and cell not in (None, ""):
            number = int(found[1] or 1)
            for assertion in assertions[number - 1 : number]:
                assertion["threshold"] = cell
    return assertions


def _check(assertion: Json, variables: JsonObject) -> Check[Any]:
    name = assertion.get("type") if isinstance(assertion, dict) else None
    if not name or not isinstance(name, str):
        return NotRun("assertion", f"The assertion {quote(as_text(assertion))} names no type.")
    kind = name.removeprefix("not-")
    if kind not in _TOPICS:
        reason = "is not run here. Its type needs code, a model or another tool."
        return NotRun(name, f"The assertion {quote(name)} {reason}")
    must = "Must" if kind == name else "Must not"
    topic = f"{must} {_TOPICS[kind]}"
    try:
        if assertion.get("transform"):
            raise NotRunError("Its transform is code, which is never executed.")
        if "value" not in assertion and not kind.endswith("-json"):
            raise ValueError("it has no value")
        value = rendered(assertion.get("value"), variables)
        demand, test = _translate(kind, value, assertion.get("threshold"))
    except NotRunError as reason:
        return NotRun(name, f"The assertion “{name}” is not run. {reason}")
    except ValueError as problem:
        return unusable(name, "assert", topic, str(problem))
    test = test if kind == name else _negated(test, demand, kind)
    check = Translated(name, _OUTPUT, topic, f"{must} {demand}", test)
    if assertion.get("weight") == 0:  # promptfoo only measures it, and never fails a test for it
        check.when = Condition("`false`")
    return check


def _translate(kind: str, value: Json, threshold: Json) -> tuple[str, Test]:
    """What it demands, as the words after “must”, and its test."""
    fitting = " that fits the schema" * bool(value)
    match kind:
        case "is-json":
            return f"be JSON{fitting}", json_assertions.is_json(value)
        case "contains-json":
            return f"contain a JSON object{fitting}", json_assertions.contains_json(value)
        case "equals":
            is_text = isinstance(value, str)
            shown = quote(value) if is_text else one_line(dumps_text(value), 40)
            return f"equal {shown}", text_assertions.equals(value)
        case "starts-with":
            start = phrase_of(value)
            return f"start with {quote(start)}", text_assertions.starts_with(start)
        case "regex":
            source = phrase_of(value)
            return f"match {quote(source)}", text_assertions.matches(source)
        case "word-count":
            limits = _word_limits(value)
            return f"have {limits_in_words('word', *limits)}", text_assertions.word_count(*limits)
        case "levenshtein":
            most = int(_DEFAULT_DISTANCE if threshold is None else number_of(threshold))
            demand = f"be within {limits_in_words('edit', most, most)} of {quote(text_of(value))}"
            return demand.replace("exactly ", "", 1), text_assertions.near(text_of(value), most)
    phrases = phrases_of(value) if "-" in kind else [phrase_of(value)]
    every, any_case = not kind.endswith("-any"), kind.startswith("i")
    shown = listed(map(quote, phrases), "and" if every else "or", most=5)
    shown = f"all of {shown}" if every and len(phrases) > 1 else shown
    test = text_assertions.contains(phrases, every=every, any_case=any_case)
    return f"contain {shown}{' in any case' * any_case}", test


def _word_limits(value: Json) -> tuple[int | None, int | None]:
    limits = value if isinstance(value, dict) else {"min": value, "max": value}
    least = None if limits.get("min") is None else math.ceil(number_of(limits["min"]))
    most = None if limits.get("max") is None else math.floor(number_of(limits["max"]))
    if least is None and most is None:
        raise ValueError("expected a number, “min” or “max”")
    if least is not None and most is not None and least > most:
        raise ValueError("no number of words is within its limits")
    return least, most


def _negated(test: Test, demand: str, kind: str) -> Test:
    def negated(subject: Subject, budget: Budget) -> Sequence[Bounds]:
        try:
            places = test(subject, budget)
        except FailedError:
            return []
        what = f"the output not to {demand}"
        if kind.endswith(("-json", "word-count", "levenshtein")):  # no phrase to group by
            raise FailedError(subject.expected("matched", "It does", what, *places[0]))
        raise forbidden(subject, what, places)

    return negated
