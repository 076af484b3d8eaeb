"""What a person needs beside a case's input to judge it."""

from typing import NamedTuple

from reviewer.model.answers import own_answer
from reviewer.model.context import conversation_of
from reviewer.model.fields import unquoted
from reviewer.model.item import Item
from reviewer.model.read_options import ReadOptions
from reviewer.model.record import Record
from reviewer.model.turns import Turn
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import files, items, records
from reviewer.store.row_ids import run_of


class CaseContext(NamedTuple):
    prompt: str | None
    model: str | None
    target: str | None
    turns: list[Turn]
    answer: str | None  # None where the input shows it already, or the record has none
    answer_field: str | None  # where it was found, unless a log's reader found it
    field_titles: dict[str, str]  # for the input's fields that the file names otherwise


def context_at(ws: OpenWorkspace, row: int, item: Item | None = None) -> CaseContext | None:
    """None if the case has been replaced or removed. Pass its `item`, if that has been read."""
    with ws.db.reading():
        item, record = item or items.item(ws.db, row), records.of_case(ws.db, row)
        plan = files.plan_of(ws.db, run_of(row))
    if item is None or record is None:
        return None
    known = item.context or {}
    reading = plan.reading if plan else ReadOptions()
    turns = conversation_of(record, reading)
    named = known.get("prompt"), known.get("model"), known.get("target")
    return CaseContext(*named, turns, *_answer_beside(item, record), _field_titles(item, reading))


def _field_titles(item: Item, reading: ReadOptions) -> dict[str, str]:
    """The evaluator's name stays beside the file's, since its messages use it."""
    own = {n: unquoted(path) for n, path in reading.paths.items() if n in item.input and path}
    return {n: f"{title} ({n})" for n, title in own.items() if title.casefold() != n.casefold()}


def _answer_beside(item: Item, record: Record) -> tuple[str | None, str | None]:
    target = (item.context or {}).get("target")
    exported = (record.context or {}).get("answer")
    for text, name in ((record.answer, None), own_answer(record), (exported, "answer")):
        # Many data sets call their reference `answer`.
        if isinstance(text, str) and not (name == "answer" and text == target):
            return (None, None) if text in item.input.values() else (text, name)
    return None, None
