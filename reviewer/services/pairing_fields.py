"""Fields that may name the same task on both sides of a comparison, as a prompt does."""

import re
from collections.abc import Sequence

from reviewer.model.answers import ANSWER_FIELDS
from reviewer.model.comparison import BY_ID
from reviewer.model.filters import number_in
from reviewer.services import browse, fields
from reviewer.services.comparison_sides import SideCases
from reviewer.store import files

_SAMPLED_CASES, _MOST_FIELDS, _MOST_TRIED = 200, 60, 3
_NAMES_A_TASK = re.compile(r"(?i)prompt|question|query|(?<![a-z])(id|key)$|(?-i:Id$)")


def shared_fields(old: SideCases, new: SideCases) -> list[str]:
    before, after = (_paths(side) for side in (old, new))
    return [path for path in before if path in after]


def candidates(old: SideCases, new: SideCases) -> list[str]:
    """The few whose sampled values are mostly distinct on each side, the likeliest first."""
    answers = {BY_ID, *ANSWER_FIELDS, *_checked_texts(old), *_checked_texts(new)}
    paths = [path for path in shared_fields(old, new) if path not in answers]
    paths = sorted(paths, key=lambda path: not _NAMES_A_TASK.search(path))[:_MOST_FIELDS]
    for side in (old, new):
        rows = fields.field_values(side.ws, side.rows[:_SAMPLED_CASES], paths, None).values()
        columns = zip(paths, zip(*rows, strict=True), strict=False)
        paths = [path for path, texts in columns if _tells_cases_apart(path, texts)]
    return paths[:_MOST_TRIED]


def _tells_cases_apart(path: str, texts: Sequence[str]) -> bool:
    """Row numbers and scores also match between files that have nothing in common."""
    distinct = set(filter(None, texts))
    is_measure = not _NAMES_A_TASK.search(path) and None not in map(number_in, distinct)
    return 2 * len(distinct) > len(texts) and not is_measure


def _paths(side: SideCases) -> dict[str, None]:
    file = next(iter(side.runs.values())).file if len(side.runs) == 1 else None
    return {each.path: None for each in fields.list_fields(side.ws, file)}


def _checked_texts(side: SideCases) -> set[str]:
    found = set()
    for run in side.runs.values():
        plan = files.plan_of(side.ws.db, run.id)
        for evaluator in browse.stored_evaluators(side.ws, run.evaluators).values():
            if name := evaluator.main_field:
                found |= {plan.reading.paths.get(name, name) if plan else name, f"input.{name}"}
    return found
