"""`-e ifeval`: makes a check of each instruction that a record lists."""

from collections.abc import Sequence
from typing import Any

from reviewer.evaluators.base import Field
from reviewer.evaluators.characters import Bounds
from reviewer.evaluators.diagnosis import Subject
from reviewer.evaluators.ifeval.instructions import INSTRUCTIONS, NEEDS, Arguments
from reviewer.evaluators.record_checks import NotRun, RecordChecks
from reviewer.evaluators.rules.check import Check, FailedError, UncheckableError
from reviewer.evaluators.rules.patterns import Budget
from reviewer.evaluators.translation import UNUSABLE, Translated, unusable
from reviewer.model.display import one_line
from reviewer.model.fields import opened
from reviewer.model.jsonvalue import Json, JsonObject, kind_of
from reviewer.model.result import Finding

_RESPONSE, _IDS, _ARGUMENTS = "response", "instruction_id_list", "kwargs"
_ENGLISH = "en:"


class IfEval(RecordChecks):
    name = "ifeval"
    title = "IFEval instructions"
    rule = (
        "The response must follow each instruction that its record lists, as IFEval’s strict "
        "scoring judges it. One that needs a language detector or a tokenizer is not run, and "
        "holds the case."
    )
    when_held = "Read the response against each instruction that failed or was not run."
    caveat = "A clear case has the form that was asked for. Its content was not checked."
    fields = (
        Field(_RESPONSE, "The model's answer."),
        Field(_IDS, "The list of the instructions' ids.", is_text=False),
        Field(_ARGUMENTS, "For each instruction, an object of its arguments.", is_text=False),
    )
    main_field = _RESPONSE
    needs_repair = frozenset(
        f"ifeval.{prefix}{id}.{UNUSABLE}" for id in INSTRUCTIONS for prefix in ("", _ENGLISH)
    )

    def unusable_inputs(self, inputs: Sequence[JsonObject]) -> dict[int, Finding]:
        faults = super().unusable_inputs(inputs)  # but a null response is a blank one
        return {at: each for at, each in faults.items() if inputs[at].get(_RESPONSE, 0) is not None}

    def checks_for(self, input: JsonObject) -> Sequence[Check[Any]]:
        ids, arguments = opened(input.get(_IDS)), opened(input.get(_ARGUMENTS))
        if not isinstance(ids, list) or not all(isinstance(id, str) and id for id in ids):
            message = f"Expected a list of instruction ids in “{_IDS}”; found {kind_of(ids)}."
            if _IDS not in input:
                message = f"The record has no “{_IDS}”. Join the file of prompts to the answers."
            raise UncheckableError(Finding("no-instructions", "No instructions", message, _IDS))
        arguments = [None] * len(ids) if arguments is None else arguments
        if not isinstance(arguments, list) or len(arguments) != len(ids):
            found = f"{len(arguments):,}" if isinstance(arguments, list) else kind_of(arguments)
            message = f"Expected as many entries in “{_ARGUMENTS}” as there are instructions "
            message += f"({len(ids):,}); found {found}."
            title = "Arguments do not fit the instructions"
            raise UncheckableError(Finding("wrong-arguments", title, message, _ARGUMENTS))
        is_blank = not (input[_RESPONSE] or "").strip()
        return [_check(id, each, is_blank) for id, each in zip(ids, arguments, strict=True)]


def _check(id: str, arguments: Json, is_blank: bool) -> Check[Any]:
    known = id.removeprefix(_ENGLISH)
    if known not in INSTRUCTIONS:
        why = f"needs {NEEDS[known]}" if known in NEEDS else "is not one of IFEval’s English ones"
        return NotRun(id, f"The instruction “{one_line(id, 80)}” {why}.")
    topic, translate = INSTRUCTIONS[known]
    try:
        title, test = translate(Arguments(opened(arguments)))
    except ValueError as problem:
        return unusable(id, _ARGUMENTS, topic, str(problem))
    return Translated(id, _RESPONSE, topic, title, _blank if is_blank else test)


def _blank(subject: Subject, budget: Budget) -> Sequence[Bounds]:
    message = "Expected an answer; the response is blank."
    raise FailedError(subject.finding("blank", "Blank answer", message, 0, len(subject.text)))
