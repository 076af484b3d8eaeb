"""What the suggested repair would leave of a case, for filtering and counting. It is not stored."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from xxhash import xxh3_128_digest

from reviewer.evaluators import Evaluator, groups, rebuild
from reviewer.evaluators.repairs import NO_SUGGESTION, Repairer
from reviewer.model.errors import ReviewerError
from reviewer.model.jsonvalue import dumps, loads_own
from reviewer.model.progress import Progress, ProgressCallback
from reviewer.model.repair import SUGGESTED
from reviewer.store import files
from reviewer.store.database import Database
from reviewer.store.encoding import IDS, chunks, decode_findings, id_list

CLEAR, ALSO = "Clear once repaired", "Also: "
_MOST_REMEMBERED = 250_000
_ROWS_AT_ONCE = 200

# The sidebar counts again after each decision, and each count has a connection of its own.
_remembered: dict[bytes, str] = {}


def column(db: Database) -> str:
    """SQL over `results r`. It gives CLEAR, or ALSO and a fault, or NO_SUGGESTION."""
    definitions, repairer = files.definitions(db), Repairer(SUGGESTED)
    digests = {id: xxh3_128_digest(dumps(each)) for id, each in definitions.items()}

    @cache
    def evaluator(id: int) -> Evaluator | None:
        with suppress(ReviewerError):  # a plug-in that is not installed here
            return rebuild(definitions[id])
        return None

    def after_repair(*values: Any) -> str:
        id, input, cause, outcome = values
        if outcome != "held" or id not in digests or not (rule := evaluator(id)):
            return NO_SUGGESTION
        key = xxh3_128_digest(digests[id] + input + cause)
        if (words := _remembered.get(key)) is None:
            tried = repairer.attempt(rule, loads_own(input), decode_findings(cause)[1])
            words = CLEAR if tried.is_clear else ALSO + groups.of_title(tried.obstacle or "")
            if len(_remembered) >= _MOST_REMEMBERED:
                _remembered.clear()
            words = _remembered[key] = words if tried.steps else NO_SUGGESTION
        return words

    db.connection.create_scalar_function("after_repair", after_repair, 4)
    return "after_repair(r.evaluator, r.input, r.cause, r.outcome)"


def count(db: Database, rows: Sequence[int], on_progress: ProgressCallback) -> Counter[str]:
    return Counter(words for _, words in _tried(db, rows, on_progress))


def faults_left(db: Database, rows: Sequence[int], on_progress: ProgressCallback) -> dict[int, str]:
    """By row, the fault that the suggested edit uncovers."""
    tried = _tried(db, rows, on_progress)
    return {row: words.removeprefix(ALSO) for row, words in tried if words.startswith(ALSO)}


def _tried(
    db: Database, rows: Sequence[int], on_progress: ProgressCallback
) -> Iterator[tuple[int, str]]:
    sql = f"SELECT id, {column(db)} FROM results r WHERE id IN {IDS}"
    for number, some in enumerate(chunks(rows, _ROWS_AT_ONCE)):
        done = number * _ROWS_AT_ONCE
        on_progress(Progress("Trying the repair", done, done / len(rows)))
        yield from db.rows(sql, id_list(some))
