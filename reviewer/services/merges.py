"""Merging exports: the union of their events, and the cases that the workspace lacks."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from reviewer.evaluators import rebuild
from reviewer.model.agreement import Agreement, agreements
from reviewer.model.errors import ReviewerError
from reviewer.model.history import DecisionHistory, State
from reviewer.model.jsonvalue import JsonObject, dumps
from reviewer.model.progress import ProgressCallback, in_parts, no_progress, stages
from reviewer.model.words import count, listed
from reviewer.services.export_reader import ExportedItem, one_for_each_key, parse_items, read_export
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import events, files, merge_log, review_queue
from reviewer.store.database import Database
from reviewer.store.merge_log import CaseVersion, MergedCase


class MergeResult(NamedTuple):
    cases: int  # that the workspace did not have
    events: int
    conflicts: int  # among the merged cases, afterwards
    agreements: list[Agreement]

    @property
    def lines(self) -> list[str]:
        added = f"{count(self.cases, 'new case')}, {count(self.events, 'new event')}"
        lines = [f"Merged {added}; {count(self.conflicts, 'conflict')}."]
        return lines + [f"{agreement}." for agreement in self.agreements]

    def __str__(self) -> str:
        return "\n".join(self.lines)


def merge(
    ws: OpenWorkspace, paths: Sequence[Path], on_progress: ProgressCallback = no_progress
) -> MergeResult:
    *reading, merging = stages(on_progress, *[1] * len(paths), 3 * len(paths) or 1)
    exports = list(map(read_export, paths, reading))
    merged = _merge(ws, exports, [path.name for path in paths], merging)
    ws.after_step(merged.events, on_progress)
    return merged


def merge_items(
    ws: OpenWorkspace, items: Iterable[ExportedItem], name: str, on_progress: ProgressCallback
) -> MergeResult:
    merged = _merge(ws, [list(items)], [name], on_progress)
    ws.after_step(merged.events, on_progress)
    return merged


def _merge(
    ws: OpenWorkspace,
    exports: Sequence[Sequence[ExportedItem]],
    names: Sequence[str],
    on_progress: ProgressCallback,
) -> MergeResult:
    db, reviewer = ws.db, ws.reviewer
    keys = {item.key for export in exports for item in export}
    comparing, storing, counting = stages(on_progress, 1, 6, 1, doing="Merging")
    with db.writing():
        new_items = _new_items(db, exports, comparing)
        if new_items:
            summary = f"Merged {listed(names, most=3)}"
            _store(db, events.begin_step(db, reviewer, summary, is_merge=True), new_items, storing)
        histories = [
            DecisionHistory(of_key, result_hash)
            for some in in_parts(sorted(keys), counting)
            for of_key in events.histories(db, some).values()
            for result_hash in {event.result_hash for event in of_key}
        ]
    return MergeResult(
        sum(is_new for _, is_new in new_items),
        sum(len(item.history) for item, _ in new_items),
        sum(each.state is State.CONFLICT for each in histories),
        agreements(each.independent_decisions for each in histories),
    )


def _new_items(
    db: Database, exports: Sequence[Sequence[ExportedItem]], on_progress: ProgressCallback
) -> list[tuple[ExportedItem, bool]]:
    """The items that add something, with only their new events, and whether the case is new."""
    keys = {item.key for export in exports for item in export}
    read, merged = merge_log.count_versions(db, keys)
    known = {
        (event.key, event.id)
        for some in in_parts(sorted(keys), on_progress)
        for history in events.histories(db, some).values()
        for event in history
    }
    new_items = []
    for export in exports:
        for item, is_new in zip(export, _needs_row(export, read, merged), strict=True):
            fresh = {e.id: e for e in item.history if (e.key, e.id) not in known}
            known.update((item.key, id) for id in fresh)
            if is_new or fresh:
                new_items.append((item._replace(history=list(fresh.values())), is_new))
    return new_items


def _needs_row(
    export: Sequence[ExportedItem], read: Counter[CaseVersion], merged: Counter[CaseVersion]
) -> Iterator[bool]:
    """Whether each item needs a row, which is then counted into `merged`.

    A file may hold a case twice, so the workspace keeps as many copies as any one export has. A
    row that was read from a file counts for its key under any result. A merged row counts only
    for its own result, or else the order of merging would matter.
    """
    wanted = [CaseVersion.of(i.key, i.case.result.output, i.case.expected, i.gone) for i in export]
    stand_ins = Counter(version.key for version in (read - Counter(wanted)).elements())
    copies: Counter[CaseVersion] = Counter()
    for version in wanted:
        copies[version] += 1
        is_needed = copies[version] > read[version] + merged[version]
        if is_needed and stand_ins[version.key]:
            stand_ins[version.key] -= 1
            copies[version] -= 1
            is_needed = False
        merged[version] += is_needed
        yield is_needed


def _store(
    db: Database,
    step: int,
    new_items: Sequence[tuple[ExportedItem, bool]],
    on_progress: ProgressCallback,
) -> None:
    appending, adding, saving = stages(on_progress, 2, 5, 1)
    review_queue.append(db, step, [e for item, _ in new_items for e in item.history], appending)
    with_new_cases = [item for item, is_new in new_items if is_new]
    evaluators: dict[bytes, int] = {}
    new_cases = []
    for item in with_new_cases:
        definition = item.definition
        if (encoded := dumps(definition)) not in evaluators:
            evaluators[encoded] = files.evaluator_id(
                db, definition, _fields(definition, with_new_cases)
            )
        place = item.number, item.file, item.gone
        new_cases.append(MergedCase(item.case, *place, evaluators[encoded]))
    added = iter(merge_log.add_cases(db, new_cases, adding))
    saved = [
        (i.key, next(added) if is_new else None, _with_definition(i)) for i, is_new in new_items
    ]
    merge_log.save_items(db, step, saved, saving)


def _fields(definition: JsonObject, with_new_cases: Sequence[ExportedItem]) -> list[str]:
    try:
        return [field.name for field in rebuild(definition).fields]
    except ReviewerError:  # a plug-in that is not installed here
        inputs = (each.case.input for each in with_new_cases if each.definition == definition)
        return list(dict.fromkeys(name for input in inputs for name in input))


def _with_definition(item: ExportedItem) -> JsonObject:
    return {**item.json, "definition": item.definition}


def undo(db: Database, step: int, on_progress: ProgressCallback) -> tuple[list[bytes], int]:
    """Undo a merge. Returns the keys taken back, and how many were kept for later decisions."""
    kept = merge_log.keys_changed_since(db, step)
    keys = merge_log.keys_of(db, step) - kept
    merge_log.revert(db, step, keys, on_progress)
    return sorted(keys), len(kept)


def redo(db: Database, step: int, on_progress: ProgressCallback) -> list[bytes]:
    first, second, comparing, storing = stages(on_progress, 1, 1, 1, 4)
    with_cases = parse_items(db.path.name, merge_log.saved_items(db, step, first, added=True))
    events_only = parse_items(db.path.name, merge_log.saved_items(db, step, second, added=False))
    # The first merge found these cases here. If one has gone since, a single row is enough.
    new_items = _new_items(db, [with_cases, one_for_each_key(events_only)], comparing)
    _store(db, step, new_items, storing)
    merge_log.unshelve(db, step)
    return [item.key for item, _ in new_items]
