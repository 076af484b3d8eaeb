"""Merging exports: the union of their events, and the cases that the workspace lacks."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from reviewer.evaluators import rebuild
from reviewer.model.agreement import Agreement, agreements
from reviewer.model.errors import ReviewerError
from reviewer.model.history import (
    EARLIER_HASH,
    Action,
    Decision,
    DecisionHistory,
    Event,
    State,
)
from reviewer.model.jsonvalue import JsonObject, dumps, loads_own
from reviewer.model.progress import ProgressCallback, in_parts, no_progress, stages
from reviewer.model.share import ShareProgress
from reviewer.model.words import count, listed
from reviewer.services import shares
from reviewer.services.export_edits import ContradictionError, fuller
from reviewer.services.export_reader import ExportedItem, edited, parse_items, read_export
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import events, files, merge_log, review_queue
from reviewer.store.database import Database
from reviewer.store.merge_log import CaseVersion, MergedCase
from reviewer.store.merge_spool import Copies, Spool, SpooledItem, spooling


class MergeResult(NamedTuple):
    name: str  # of what was merged
    cases: int  # that the workspace did not have
    events: int  # likewise, and the next two are among these
    decisions: int
    comments: int
    conflicts: int  # among the merged cases, afterwards
    agreements: list[Agreement]
    shares: Sequence[ShareProgress] = ()  # those that it brought something for

    @property
    def lines(self) -> list[str]:
        changes = self.events - self.decisions - self.comments
        others = {"comment": self.comments, "other change": changes, "new case": self.cases}
        added = [count(self.decisions, "decision"), *(count(n, w) for w, n in others.items() if n)]
        merged = f"Merged {listed(added)} from {self.name}; {count(self.conflicts, 'conflict')}."
        return [merged, *(f"{each}." for each in (*self.shares, *self.agreements))]

    def __str__(self) -> str:
        return "\n".join(self.lines)


class _Source(NamedTuple):
    items: Iterable[ExportedItem]
    path: Path | None = None  # of an export. The workspace's own copies are never refused
    is_log: bool = False  # a key that comes again is the same case later, and not a copy of it


def merge(
    ws: OpenWorkspace, paths: Sequence[Path], on_progress: ProgressCallback = no_progress
) -> MergeResult:
    """All of the exports or none. Raises UnusableFileError for one that was edited."""
    *reading, merging = stages(on_progress, *[1] * len(paths), 2 * len(paths) or 1)
    sources = [_Source(read_export(p, stage), p) for p, stage in zip(paths, reading, strict=True)]
    name = listed((path.name for path in paths), most=3)
    merged = _merge(ws, sources, name, f"Merged {name}", merging)
    ws.after_step(merged.events, on_progress)
    return merged._replace(shares=shares.just_back(ws)) if merged.events else merged


def merge_backup(
    ws: OpenWorkspace,
    items: Iterable[ExportedItem],
    rules: Iterable[JsonObject],
    on_progress: ProgressCallback,
) -> MergeResult:
    """Merge the lines of a backup: the last item of each key, with the events of them all.

    Its earlier events may have been made under any of the `rules`.
    """
    sources = [_Source(items, is_log=True)]
    merged = _merge(ws, sources, "a backup", "Restored from a backup", on_progress)
    with ws.db.writing():
        for rule in rules:
            _store_evaluator(ws.db, rule, ())
    ws.after_step(merged.events, on_progress)
    return merged


def _merge(
    ws: OpenWorkspace,
    sources: Sequence[_Source],
    name: str,
    summary: str,
    on_progress: ProgressCallback,
) -> MergeResult:
    db = ws.db
    storing, counting = stages(on_progress, 9, 1, doing="Merging")
    step = cache(lambda: events.begin_step(db, ws.reviewer, summary, is_merge=True))
    with spooling(db) as spool:
        job = _Merge(db, spool, sources, step)
        with db.writing():
            job.store(storing)
            conflicts, agreed = _count_disputes(db, spool, counting)
    actions = job.actions
    new_events = actions.total(), actions[Action.DECIDE], actions[Action.COMMENT]
    return MergeResult(name, job.cases, *new_events, conflicts, agreed)


class _Merge:
    """Reads its sources when it is made. `store` then needs the write lock."""

    def __init__(
        self, db: Database, spool: Spool, sources: Sequence[_Source], step: Callable[[], int]
    ) -> None:
        """`step` is called only once there is something to undo."""
        self._db, self._spool, self._sources, self._step = db, spool, sources, step
        self._starts: list[int] = []  # how many items come before each source
        self._input_fields: dict[str, JsonObject] = defaultdict(dict)
        self._evaluators: dict[bytes, int] = {}
        self.cases = 0
        self.actions: Counter[Action] = Counter()
        for number, source in enumerate(sources):
            self._starts.append(spool.size)
            spool.add(number, map(self._spooled, source.items))
        spool.finish()

    def _spooled(self, item: ExportedItem) -> tuple[CaseVersion, bool, bytes]:
        case = item.case
        self._input_fields[case.evaluator].update(dict.fromkeys(case.input))
        version = CaseVersion.of(item.key, case.result.output, case.expected, item.gone)
        own = {"history": [*map(Event.to_json, item.history)], "definition": item.definition}
        return version, bool(item.history), dumps(item.json | own)

    def store(self, on_progress: ProgressCallback) -> None:
        db, spool = self._db, self._spool
        comparing, adding, refreshing = stages(on_progress, 1, 6, 2)
        for keys, stage in spool.keys(comparing):
            present = merge_log.count_versions(db, set(keys))
            for some in in_parts(keys, stage):
                spool.mark_new(self._missing(spool.copies(some), *present))
        adder = merge_log.CaseAdder(db)
        for batch in spool.batches(adding):
            self._store_batch(batch, adder)
        adder.finish()
        for keys, stage in spool.changed_keys(refreshing):
            review_queue.refresh(db, keys, stage)

    def _missing(
        self,
        offered: Iterable[list[Copies]],
        read_by_key: Counter[bytes],
        read: Counter[CaseVersion],
        merged: Counter[CaseVersion],
    ) -> Iterator[Copies]:
        """The copies that need a row, which are then counted into `merged`.

        A file may hold a case twice, so the workspace keeps as many copies as any one export has.
        A row that was read from a file counts for its key under any result. A merged row counts
        only for its own result, or else the order of merging would matter.
        """
        for versions in offered:
            versions.sort(key=lambda copies: copies.last)
            if self._sources[versions[0].source].is_log:
                versions[:] = [versions[-1]._replace(items=1)]
            matched = sum(min(each.items, read[each.version]) for each in versions)
            stand_ins = read_by_key[versions[0].version.key] - matched
            for copies in versions:
                lacking = copies.items - read[copies.version] - merged[copies.version]
                needed = lacking - stand_ins
                stand_ins = max(0, stand_ins - max(0, lacking))
                if needed > 0:
                    merged[copies.version] += needed
                    yield copies._replace(items=needed)

    def _store_batch(self, batch: Sequence[SpooledItem], adder: merge_log.CaseAdder) -> None:
        db = self._db
        items = list(parse_items(db.path.name, (loads_own(each.json) for each in batch)))
        stored = events.histories(db, (item.key for item in items if item.history))
        known = {(event.key, event.id): event for some in stored.values() for event in some}
        fresh: list[tuple[bytes, str]] = []
        completed: set[tuple[bytes, str]] = set()
        brought = []
        for spooled, item in zip(batch, items, strict=True):
            before = len(fresh)
            for event in item.history:
                if (name := (event.key, event.id)) not in known:
                    known[name] = event
                    fresh.append(name)
                elif whole := self._fuller(known[name], event, spooled, item):
                    known[name] = whole
                    completed.add(name)
            if spooled.needs_row or len(fresh) > before:
                brought.append((spooled, item))
        events.rewrite(db, [known[name] for name in completed.difference(fresh)])
        self._spool.mark_changed(key for key, _ in completed)
        if not brought:
            return
        step = self._step()
        for _, item in brought:  # a decision can be carried only from a rule that is known
            if item.definition.get("options"):
                self._evaluator_id(item.definition)
        events.insert(db, step, [known[name] for name in fresh])
        self.actions.update(known[name].action for name in fresh)
        added = adder.add([self._new_case(item) for each, item in brought if each.needs_row])
        self.cases += len(added)
        rows = iter(added)
        saved = [(i.key, next(rows) if each.needs_row else None, each.json) for each, i in brought]
        merge_log.save_items(db, step, saved)
        self._spool.mark_changed(merge_log.with_events(db, {item.key for _, item in brought}))

    def _fuller(
        self, known: Event, event: Event, spooled: SpooledItem, item: ExportedItem
    ) -> Event | None:
        try:
            return fuller(known, event)
        except ContradictionError as error:
            if (path := self._sources[spooled.source].path) is None:
                return None
            number = spooled.number - self._starts[spooled.source]
            problem = (
                f"the change that {known.reviewer} made at {known.at} is already known, from this "
                f"workspace or another export, and the two differ: {error}"
            )
            advice = " If the edited one was merged earlier, undo that merge first."
            raise edited(str(path), number, item.json, problem, advice) from error

    def _new_case(self, item: ExportedItem) -> MergedCase:
        evaluator = self._evaluator_id(item.definition)
        return MergedCase(item.case, item.number, item.file, item.gone, evaluator)

    def _evaluator_id(self, definition: JsonObject) -> int:
        if (encoded := dumps(definition)) not in self._evaluators:
            seen = self._input_fields[definition["name"]]
            self._evaluators[encoded] = _store_evaluator(self._db, definition, seen)
        return self._evaluators[encoded]


def _store_evaluator(db: Database, definition: JsonObject, seen_fields: Iterable[str]) -> int:
    try:
        fields = [field.name for field in rebuild(definition).fields]
    except ReviewerError:  # a plug-in that is not installed here
        fields = list(seen_fields)
    return files.evaluator_id(db, definition, fields)


def _count_disputes(
    db: Database, spool: Spool, on_progress: ProgressCallback
) -> tuple[int, list[Agreement]]:
    """The conflicts among the merged cases, and how far their reviewers agree."""
    conflicts = 0

    def independent_decisions() -> Iterator[list[Decision]]:
        nonlocal conflicts
        for keys, stage in spool.keys(on_progress):
            for some in in_parts(keys, stage):
                for history in merge_log.histories_with_several(db, some):
                    for result_hash in _judged_results(history):
                        decided = DecisionHistory(history, result_hash)
                        conflicts += decided.state is State.CONFLICT
                        yield decided.independent_decisions

    agreed = agreements(independent_decisions())
    return conflicts, agreed


def _judged_results(history: Iterable[Event]) -> list[bytes]:
    """A hash that is the start of a longer one stands for the same result."""
    hashes = {event.result_hash for event in history if event.verdict} - {EARLIER_HASH}
    return [one for one in hashes if not any(h != one and h.startswith(one) for h in hashes)]


def undo(db: Database, step: int, on_progress: ProgressCallback) -> tuple[list[bytes], int]:
    """Undo a merge. Returns the keys taken back, and how many were kept for later decisions."""
    comparing, reverting = stages(on_progress, 1, 5, doing="Undoing the merge")
    keys, kept = merge_log.keys_to_revert(db, step, comparing)
    merge_log.revert(db, step, keys, reverting)
    return keys, kept


def redo(db: Database, step: int, on_progress: ProgressCallback) -> list[bytes]:
    first, second, storing = stages(on_progress, 1, 1, 5, doing="Merging")
    with_cases = parse_items(db.path.name, merge_log.saved_items(db, step, first, added=True))
    events_only = parse_items(db.path.name, merge_log.saved_items(db, step, second, added=False))
    # The first merge found the latter's cases here. If one has gone since, a single row is enough.
    sources = [_Source(with_cases), _Source(events_only, is_log=True)]
    with spooling(db) as spool:
        job = _Merge(db, spool, sources, lambda: step)
        merge_log.forget_items(db, step)
        job.store(storing)
    merge_log.unshelve(db, step)
    return merge_log.keys_of(db, step)
