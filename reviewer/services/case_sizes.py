"""How much room a workspace's cases need, from a sample of them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from reviewer.model.checklist import checklist
from reviewer.model.jsonvalue import Json, as_text
from reviewer.model.run import Run
from reviewer.services.case_context import context_at
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import items

LONG_LINES = 9
SAMPLED = 16
_LINE = 70  # characters


class CaseSize(NamedTuple):
    """In wrapped lines, which three quarters of the cases stay within."""

    input: int = 1
    beside: int = 1  # the checks, the expected output, or the prompt in its narrower pane

    @property
    def is_long(self) -> bool:
        return self.input >= LONG_LINES


def usual_size(ws: OpenWorkspace, runs: Sequence[Run]) -> CaseSize:
    inputs, besides = [], []
    with ws.db.reading():
        rows = items.spread_rows(ws.db, runs, SAMPLED)
        for row, item in items.items(ws.db, rows):
            texts, asked = list(item.input.values()) or [item.raw], []
            if context := context_at(ws, row, item):
                texts += filter(None, [context.answer])
                asked = [turn.to_json()["content"] for turn in context.turns] or [context.prompt]
            inputs.append(_lines(texts))
            checks = sum(2 if line.finding else 1 for line in checklist(item))
            compared = 0 if item.expected is None else LONG_LINES
            besides.append(max(checks * 4 // 3, compared, 2 * _lines(filter(None, asked))))
    return CaseSize(_upper_quartile(inputs), _upper_quartile(besides))


def _lines(values: Iterable[Json]) -> int:
    """Where there are several values, each has a label, and gaps lie between them."""
    texts = [as_text(value)[: _LINE * LONG_LINES] for value in values]
    lines = sum(1 + len(line) // _LINE for text in texts for line in text.split("\n"))
    return lines + (len(texts) + 1) * (len(texts) > 1)


def _upper_quartile(sizes: list[int]) -> int:
    return sorted(sizes)[len(sizes) * 3 // 4] if sizes else 1
