"""What a bulk decision would cover: an example of every group, and the faults beside the cause."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from reviewer.model.display import preview
from reviewer.model.item import TableRow
from reviewer.model.progress import ProgressCallback, in_parts
from reviewer.model.result import CheckStatus
from reviewer.services import browse
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import after_repair, items, open_inputs, patterns
from reviewer.store.database import Database

_LEAST_EXAMPLES, _MOST_EXAMPLES = 5, 200
_CANDIDATES = 40
_MOST_LOOKED_BEHIND = 5000


class BulkExample(NamedTuple):
    row: TableRow
    alike: int  # the cases with its cause and group


class BulkExamples(NamedTuple):
    shown: list[BulkExample]
    groups: int
    with_other_faults: int
    beyond_repair: Counter[str]  # by fault, those of them that the suggested edit would not clear
    may_be_more: bool  # not every case was searched for faults that its cause hides

    @property
    def covers_every_group(self) -> bool:
        return self.groups <= _MOST_EXAMPLES


def of_rows(ws: OpenWorkspace, ids: Sequence[int], on_progress: ProgressCallback) -> BulkExamples:
    db, evaluators = ws.db, browse.stored_evaluators(ws)
    stopping = {each.name for each in evaluators.values() if each.stops_at_first_fault}
    kinds = defaultdict[object, list[Sequence[int]]](list)
    others, unread, unchecked = set[int](), list[int](), list[int]()
    for pattern, rows in patterns.split(db, ids):
        kind = (pattern.findings[0].code, pattern.group) if pattern.findings else None
        kinds[kind].append(rows)
        if pattern.has_other_faults:
            others.update(rows)
        elif any(each.check in stopping for each in pattern.findings):
            unread += rows
        if pattern.findings and pattern.checks_that(CheckStatus.SKIPPED):
            unchecked += rows
    for some in in_parts(unread[:_MOST_LOOKED_BEHIND], on_progress):
        for case in open_inputs.read(db, some, only_open=False):
            evaluator = evaluators.get(case.evaluator)
            if evaluator and evaluator.has_further_fault(case.input, case.findings):
                others.add(case.row)
    # Text before a fence keeps the JSON in it from being checked, until a repair removes it.
    left = after_repair.faults_left(db, unchecked[:_MOST_LOOKED_BEHIND], on_progress)
    may_be_more = max(len(unread), len(unchecked)) > _MOST_LOOKED_BEHIND
    groups = sorted((sorted(chain(*each)) for each in kinds.values()), key=len, reverse=True)
    return BulkExamples(
        _examples(db, groups),
        len(groups),
        len(others | set(left)),
        Counter(left.values()),
        may_be_more,
    )


def _examples(db: Database, groups: list[list[int]]) -> list[BulkExample]:
    """Where there are few groups, the larger ones give several examples."""
    wanted = Counter(range(min(len(groups), _MOST_EXAMPLES)))
    for _ in range(min(_LEAST_EXAMPLES, sum(map(len, groups))) - len(wanted)):
        wanted[max(wanted, key=lambda at: len(groups[at]) / wanted[at])] += 1
    examples = []
    for at, number in wanted.items():
        ids = groups[at]
        some = ids[:: -(-len(ids) // _CANDIDATES)] if number > 1 else ids[:1]
        rows = list(items.table_rows(db, some).values())
        texts = [row.reason_title + preview(row.input, row.cause, row.raw, 120) for row in rows]
        examples += [BulkExample(rows[index], len(ids)) for index in _most_varied(texts, number)]
    return examples


def _most_varied(texts: Sequence[str], most: int) -> list[int]:
    """The indexes of the first text, and of those that share the fewest trigrams."""
    trigrams = [{text[at : at + 3] for at in range(len(text))} for text in texts]
    likeness = dict.fromkeys(range(len(texts)), 0.0)
    chosen: list[int] = []
    while likeness and len(chosen) < most:
        chosen.append(last := min(likeness, key=likeness.__getitem__))
        del likeness[last]
        for other in likeness:
            one, two = trigrams[last], trigrams[other]
            likeness[other] = max(likeness[other], len(one & two) / (len(one | two) or 1))
    return sorted(chosen)
