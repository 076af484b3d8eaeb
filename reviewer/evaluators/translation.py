"""What the translations of other tools' checks share.

Each check becomes a `Test`. Where the tool means just what a rule file's check means, that check
is the test. Where its letter case, words or JSON differ, the tool's way gives the verdict and the
rule file's check still gives the explanation.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from msgspec.structs import replace

from reviewer.evaluators.characters import Bounds, Folded
from reviewer.evaluators.diagnosis import Subject, quote
from reviewer.evaluators.rules.build import make_check
from reviewer.evaluators.rules.check import Check, FailedError
from reviewer.evaluators.rules.count import too_few, too_many
from reviewer.evaluators.rules.patterns import Budget
from reviewer.model.jsonvalue import Json, JsonObject
from reviewer.model.result import Finding, Span
from reviewer.model.words import listed

# Raises FailedError, or gives the places that its pass rests on.
Test: TypeAlias = Callable[[Subject, Budget], Sequence[Bounds]]

UNUSABLE = "unusable"
_MOST_MARKS = 200


class Translated(Check[Sequence[Bounds]]):
    needs_text = False  # the evaluator has seen to that

    def __init__(self, name: str, field: str, topic: str, title: str, test: Test) -> None:
        super().__init__({"name": name, "field": field, "title": title})
        self.topic, self._test = topic, test

    def demand(self) -> str:
        return f"must pass “{self.title}”"

    def run(self, subject: Subject, input: JsonObject, budget: Budget) -> Sequence[Bounds]:
        return self._test(subject, budget)[:_MOST_MARKS]

    def spans(self, subject: Subject, match: Sequence[Bounds]) -> list[Span]:
        return [subject.span(*bounds, self.name) for bounds in match]


def unusable(name: str, field: str, topic: str, problem: str) -> Check[Any]:
    """A check that its record states wrongly. That holds the case, and the others still run."""

    def test(subject: Subject, budget: Budget) -> Sequence[Bounds]:
        message = f"The check “{name}” cannot be used: {problem.rstrip('.')}. Repair the record."
        raise FailedError(Finding(UNUSABLE, "Check cannot be used", message, field))

    return Translated(name, field, topic, topic, test)


def rule_finding(subject: Subject, options: JsonObject, given: Json = None) -> Finding | None:
    """What a rule file's check finds wrong. Its options name the `given` value as “given”."""
    try:
        make_check({"name": "check", **options}).run(subject, {"given": given}, Budget())
    except FailedError as error:
        return error.finding
    return None


def counted(
    subject: Subject, places: Iterable[Bounds], noun: str, least: int | None, most: int | None
) -> list[Bounds]:
    """The first of the places, if their number is within the limits."""
    marks: list[Bounds] = []
    number, excess = 0, None
    for number, place in enumerate(places, 1):
        if number <= _MOST_MARKS:
            marks.append(place)
        if most is not None and number == most + 1:
            excess = place
    if most is not None and excess:
        raise FailedError(too_many(subject, noun, number, least, most, excess))
    if least is not None and number < least:
        raise FailedError(too_few(subject, noun, number, least, most))
    return marks


def find_lowered(text: str, phrase: str) -> Bounds | None:
    """Both tools lower case, where a rule file folds it: “ß” is not “SS”."""
    lowered, wanted = text.lower(), phrase.lower()
    start = lowered.find(wanted)
    if start < 0:
        return None
    if len(lowered) == len(text) or not wanted:
        return start, start + len(wanted)
    return Folded(text, str.lower).origin(start, start + len(wanted))


def missing(subject: Subject, phrases: Sequence[str], options: JsonObject) -> FailedError:
    """Why none of the phrases is there, with whatever comes close to one."""
    check = {"kind": "phrase", "phrases-from": "given"}
    finding = rule_finding(subject, check | options, list(phrases))
    # A rule's tolerance may find what the tool does not. An exact search then names the difference.
    finding = finding or rule_finding(subject, check | {"require": "any"}, list(phrases))
    if finding is None:
        message = f"Expected {listed(map(quote, phrases), 'or', most=5)}; it is not at its place."
        finding = subject.finding("misplaced", "Not at its place", message)
    return FailedError(finding)


def forbidden(subject: Subject, what: str, places: Sequence[Bounds]) -> FailedError:
    """The first of the places, grouped by the text that is there."""
    start, end = places[0]
    finding = subject.expected("forbidden", "Forbidden text", what, start, end)
    if len(places) > 1:
        message = f"{finding.message} There are {len(places):,} such places."
        finding = replace(finding, message=message, has_more=True)
    return FailedError(replace(finding, group=quote(subject.text[start:end].lower())[1:-1] or None))
