"""The sentences that the rule editor offers. Each stands for some keys of one check."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache

from reviewer.evaluators.rules.build import KINDS
from reviewer.evaluators.rules.from_record import from_options
from reviewer.evaluators.rules.options import Option, Type
from reviewer.model.jsonvalue import Json, JsonObject

FENCED = "fenced"  # the editor's own switch. In a rule file it is a fence check before this one
_BLANK = re.compile(r"\{([a-z-]+)\}")
_UNITS = ("words", "characters", "lines", "paragraphs")
# A fraction, a time or -$5 is taken whole, so that it is held and not read as its last part.
_NUMBER = r"(?:(?<![\w)])[-−]\p{Sc}?)?(?:(?<![\w.])\.)?[0-9]+(?:[.,/:][0-9]+)*(?:[eE][-+]?[0-9]+)?"


@cache
def options_of(kind: str) -> dict[str, Option]:
    """By key, all that a check of this kind can set, with its `NAME-from` keys."""
    options = {option.key: option for option in KINDS[kind].options}
    for key, option in from_options(KINDS[kind]).items():
        options[key] = Option(key, Type.PATH, f"{option.label} column")
    return options


@dataclass(frozen=True, eq=False)
class Sentence:
    kind: str
    name: str  # of a new check
    words: str  # what follows the subject, with a {key} for each blank
    fixed: JsonObject = field(default_factory=dict)  # the values that the words state
    switches: dict[str, bool] = field(default_factory=dict)  # shown with it, and how they start
    lead: JsonObject | None = None  # a check that goes first, and whose payload this one reads
    usual: JsonObject = field(default_factory=dict)  # how its further options start

    @property
    def title(self) -> str:
        return _BLANK.sub("…", self.words.replace("{unit}", _UNITS[0]))

    @property
    def blanks(self) -> list[str]:
        return _BLANK.findall(self.words)

    def parts(self) -> Iterator[str | Option]:
        for index, part in enumerate(_BLANK.split(self.words)):
            if index % 2:
                yield self.option(part)
            elif part:
                yield part

    def option(self, key: str) -> Option:
        if key == FENCED:
            return Option(key, Type.SWITCH, "Allow a code fence around it")
        option = options_of(self.kind)[key]
        return option._replace(choices=_UNITS) if key == "unit" else option

    def first_values(self) -> JsonObject:
        unit = {"unit": _UNITS[0]} if "unit" in self.blanks else {}
        return {"kind": self.kind, **self.fixed, **self.switches, **self.usual, **unit}

    def is_true_of(self, values: JsonObject) -> bool:
        if values["kind"] != self.kind or ("unit" in self.blanks and values["unit"] not in _UNITS):
            return False
        return all(self._value(values, key) == value for key, value in self.fixed.items())

    def _value(self, values: JsonObject, key: str) -> Json:
        return values.get(key) or next(iter(self.option(key).choices), False)


def _phrase(name: str, words: str, require: str, at: str = "anywhere", *on: str) -> Sentence:
    offered = ("ignore-case", "whole-word", "look-alikes")
    switches = dict.fromkeys(offered, False) | dict.fromkeys(on, True)
    switches |= {"as-text": True} if "{phrases-from}" in words else {}
    fixed = {"require": require, "at": at, "whole-field": False}
    return Sentence("phrase", name, words, fixed, switches)


def _valid(kind: str, *labels: str) -> Sentence:
    tolerances = dict.fromkeys(("ignore-case", "trim", "crlf", "commonmark"), True)
    fence = {"kind": "fence", "title": "Code fence", "labels": [kind, *labels, ""], **tolerances}
    words = f"must be valid {kind.upper()}"
    return Sentence(kind, kind, words, {}, {FENCED: True}, fence)


_ANY_CASE, _LOOSELY = {"ignore-case": False}, ("anywhere", "ignore-case", "look-alikes")
_TEXT, _TRIMMED = {"as": "text"}, {"trim": True, **_ANY_CASE}
_LAST_NUMBER = {"kind": "extract", "title": "Has a number", "pattern": _NUMBER, "which": "last"}

# In groups, as the menu lists them. The last group is the advanced one.
MENU: tuple[tuple[Sentence, ...], ...] = (
    (
        _phrase("contains", "must contain {phrases}", "all", "anywhere", "ignore-case"),
        _phrase("contains", "must contain one of {phrases}", "any", "anywhere", "ignore-case"),
        _phrase(
            "contains",
            "must contain the column {phrases-from}",
            *("all", "anywhere", "whole-word", "trim"),
        ),
        _phrase("forbidden", "must not contain {phrases}", "none", *_LOOSELY),
        _phrase("forbidden", "must not contain the column {phrases-from}", "none", *_LOOSELY),
        _phrase("start", "must start with {phrases}", "any", "start", "trim"),
        _phrase("end", "must end with {phrases}", "any", "end", "trim"),
    ),
    (
        Sentence("count", "length", "must have at most {max} {unit}"),
        Sentence("count", "length", "must have under {under} {unit}"),
        Sentence("count", "length", "must have at least {min} {unit}"),
        Sentence("count", "length", "must have over {over} {unit}"),
        Sentence("count", "length", "must have from {min} to {max} {unit}"),
    ),
    (
        Sentence("equals", "equals", "must equal {value}", _TEXT, _TRIMMED),
        Sentence("equals", "equals", "must equal the column {value-from}", _TEXT, _TRIMMED),
        Sentence(
            "equals",
            "final-number",
            "must have a final number that equals the column {value-from}",
            {"as": "number"},
            lead=_LAST_NUMBER,
        ),
        Sentence("status", "status", "must be one of {values}", switches={"as-text": True}),
    ),
    (
        *(_valid("json"), _valid("yaml", "yml"), _valid("xml")),
        # Without these limits, any sentence would be a table.
        replace(_valid("csv"), usual={"min-columns": 2, "min-rows": 1, "no-prose": True}),
        Sentence("tool-call", "calls", "must call a tool from the column {tools-from}"),
        Sentence("tool-call", "calls", "must call a tool from the file {tools}"),
    ),
    (
        Sentence("count", "length", "must have no more {unit} than the column {max-from}"),
        Sentence("equals", "equals", "must be the number in {value-from}", {"as": "number"}),
        Sentence("equals", "equals", "must equal the result of {value-after}"),
        Sentence(
            "fence",
            "fence",
            "may be in a code fence labelled {labels}",
            {"required": False},
            {"ignore-case": True, "trim": True},
        ),
        Sentence(
            "fence",
            "fence",
            "must be in a code fence labelled {labels}",
            {"required": True},
            {"ignore-case": True, "trim": True},
        ),
        Sentence("grammar", "pattern", "must match the pattern {pattern}", {}, _ANY_CASE),
        Sentence("extract", "extract", "must contain a match of {pattern}", {}, _ANY_CASE),
        Sentence(
            "count",
            "matches",
            "must have at most {max} matches of {pattern}",
            {"unit": "matches"},
            _ANY_CASE,
        ),
    ),
)
SENTENCES = [sentence for group in MENU for sentence in group]
# For a check whose options no sentence states.
GENERAL = {
    name: Sentence(name, name, f"must pass a check of the kind “{kind.label}”")
    for name, kind in KINDS.items()
}


def sentence_for(values: JsonObject, lead: JsonObject | None = None) -> Sentence:
    """The one that says most about a check. `lead` is a check that it must also stand for."""
    fitting = (
        each
        for each in SENTENCES
        if each.is_true_of(values) and all(values.get(key) is not None for key in each.blanks)
        if each.lead == lead or (lead is None and FENCED in each.switches)
    )
    return max(fitting, key=lambda each: len(each.blanks), default=GENERAL[values["kind"]])
