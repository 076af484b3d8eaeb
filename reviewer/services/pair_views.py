"""What to show of two compared cases: what they share, and each one's answer with its faults."""

from typing import NamedTuple

from reviewer.model.jsonvalue import JsonObject, same
from reviewer.model.result import Role, Span
from reviewer.services import highlights
from reviewer.services.comparisons import ComparedCase

_SMALL_EDIT = 0.3  # of the text; marks on two different answers would hide their faults


class AnswerView(NamedTuple):
    fields: JsonObject
    spans: list[Span]


def pair_view(
    old: ComparedCase | None = None, new: ComparedCase | None = None
) -> tuple[AnswerView, AnswerView, AnswerView]:
    """The common part, the old side and the new side."""
    before, after = (_fields(case) if case else {} for case in (old, new))
    cases = list(filter(None, (old, new)))
    answers = {name for case in cases for name in _answer_names(case)}
    if old and new:
        shared = [name for name in before if name in after and same(before[name], after[name])]
        items = old.details.item, new.details.item
        for name in ("output", "expected") if same(items[0].input, items[1].input) else ():
            if not same(*(values := [getattr(item, name) for item in items])):
                before[f"{name} of the check"], after[f"{name} of the check"] = values
    else:
        shared = list(before or after)
    common = {name: (before or after)[name] for name in shared if name not in answers}
    own = [{n: v for n, v in side.items() if n not in common} for side in (before, after)]
    edits = highlights.changed_spans(*own) if old and new else ([], [])
    size = sum(len(value) for side in own for value in side.values() if isinstance(value, str))
    if sum(span.end - span.start for side in edits for span in side) > _SMALL_EDIT * size:
        edits = [], []
    faults = [_faults(case) if case else [] for case in (old, new)]
    return (
        AnswerView(common, faults[0] + faults[1]),
        AnswerView(own[0], faults[0] + edits[0]),
        AnswerView(own[1], faults[1] + edits[1]),
    )


def _fields(case: ComparedCase) -> JsonObject:
    item, context = case.details.item, case.context
    shown = {"prompt": context.prompt, "target": context.target} if context else {}
    fields = {name: text for name, text in shown.items() if text}
    fields |= item.input or {"record": item.raw}
    if context and context.answer is not None:
        fields[_unread_name(case)] = context.answer
    return fields


def _unread_name(case: ComparedCase) -> str:
    return f"{(case.context and case.context.answer_field) or 'answer'}  ·  not checked"


def _answer_names(case: ComparedCase) -> list[str]:
    evaluator, input = case.details.evaluator, case.details.item.input
    main = evaluator.main_field if evaluator else None
    return [*([main] if main and main in input else input or ["record"]), _unread_name(case)]


def _faults(case: ComparedCase) -> list[Span]:
    return [
        Span(each.field, each.start, each.end, Role.FAULT)
        for each in case.details.item.findings
        if each.field and each.start is not None and each.end is not None
    ]
