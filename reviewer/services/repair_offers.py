"""The repair to propose: for one case, for a selection, or after a fix by hand."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reviewer.evaluators import Evaluator
from reviewer.evaluators.repairs import Repairer
from reviewer.model.differences import differences
from reviewer.model.item import Item
from reviewer.model.jsonvalue import JsonObject, same
from reviewer.model.progress import ProgressCallback, no_progress
from reviewer.model.query import Query
from reviewer.model.repair import SUGGESTED, Repair, RepairAttempt
from reviewer.model.result import Outcome
from reviewer.services import repairs
from reviewer.services.workspaces import OpenWorkspace

_SAMPLE = 2000  # cases tried for a proposal; its preview then tries them all
_LONGEST_MARKED, _LONGEST_REPLACED = 40, 200
_WORD_BEFORE, _WORD_AFTER = re.compile(r"\w*\Z"), re.compile(r"\w*")


class Offer(NamedTuple):
    repair: Repair
    clear: int
    is_sample: bool  # there are more cases than were tried


def suggestion(item: Item, evaluator: Evaluator) -> RepairAttempt | None:
    """The suggested edit of one case, whether or not that makes it clear."""
    if item.outcome is not Outcome.HELD:
        return None
    attempt = Repairer(SUGGESTED).attempt(evaluator, item.input, item.findings)
    return attempt if attempt.steps else None


def marked_text(item: Item) -> str:
    """What a person would most likely replace."""
    cause = item.cause
    text = item.input.get(cause.field or "") if cause and cause.start is not None else None
    marked = text[cause.start : cause.end] if cause and isinstance(text, str) else ""
    return marked if len(marked) <= _LONGEST_MARKED and "\n" not in marked[:-1] else ""


def has_suggestions(
    ws: OpenWorkspace, rows: Sequence[int], on_progress: ProgressCallback = no_progress
) -> bool:
    parts = repairs.attempts(ws, rows[:: -(-len(rows) // _SAMPLE) or 1], SUGGESTED, on_progress)
    return any(attempt.is_clear for tried in parts for _, attempt in tried)


def after_fix(
    item: Item,
    evaluator: Evaluator,
    fixed: JsonObject,
    query: Query,
    ws: OpenWorkspace,
    on_progress: ProgressCallback = no_progress,
) -> Offer | None:
    """Of the repairs that would have made this very fix, the one that clears most of the query."""
    fitting = [
        repair
        for repair in dict.fromkeys([*_replacements(item.input, fixed), SUGGESTED])
        if (tried := Repairer(repair).attempt(evaluator, item.input, item.findings)).is_clear
        and same(tried.input, fixed)
    ]
    rows, offers = repairs.open_rows(ws, query, on_progress) if fitting else (), []
    for repair in fitting:
        parts = repairs.attempts(ws, rows[:_SAMPLE], repair, on_progress)
        if clear := sum(attempt.is_clear for tried in parts for _, attempt in tried):
            offers.append(Offer(repair, clear, len(rows) > _SAMPLE))
    return max(offers, key=lambda offer: offer.clear, default=None)


def _replacements(before: JsonObject, after: JsonObject) -> Iterator[Repair]:
    """The narrowest first."""
    for name, old in before.items():
        new = after.get(name)
        if not (isinstance(old, str) and isinstance(new, str) and old != new):
            continue
        olds, news = differences(old, new)
        for last in dict.fromkeys((0, -1)):  # the first change, or all of them as one
            bounds = olds[0][0], olds[last][1]
            text = new[news[0][0] : news[last][1]]
            if max(bounds[1] - bounds[0], len(text)) <= _LONGEST_REPLACED:
                yield from _spelled(old, *bounds, text)


def _spelled(text: str, start: int, end: int, new: str) -> Iterator[Repair]:
    old = text[start:end]
    lead = _WORD_BEFORE.findall(text[max(start - 40, 0) : start])[0]
    tail = _WORD_AFTER.findall(text[end : end + 40])[0]
    contexts = [("", "")] if old else [("", text[end : end + 1]), (text[:start][-1:], "")]
    if (old + new).isalnum():  # “said” for “says” is a word for a word, not “id” for “ys”
        contexts.insert(0, (lead, tail))
    if not old and start in (0, len(text)):
        yield Repair(r"\Z" if start else r"\A", new.replace("\\", r"\\"), regex=True)
    for at_fault in (True, False):
        for head, rest in contexts:
            if head + old + rest:
                yield Repair(head + old + rest, head + new + rest, at_fault=at_fault)
