"""Merging exports: the union of their events, and the cases that the workspace lacks."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from reviewer.model.agreement import Agreement, agreements
from reviewer.model.history import State, Track
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.report import Progress, Watch, unwatched
from reviewer.model.words import count, listed
from reviewer.store import events, files, merges
from reviewer.store.database import Database
from reviewer.store.merges import Newcomer
from reviewer.workspace.incoming import Incoming, parse_items, read_export


class Merge(NamedTuple):
    cases: int  # that the workspace did not have
    events: int
    conflicts: int  # among the merged cases, afterwards
    agreements: list[Agreement]

    def __str__(self) -> str:
        added = f"{count(self.cases, 'new case')}, {count(self.events, 'new event')}"
        lines = [f"Merged {added}; {count(self.conflicts, 'conflict')}."]
        return "\n".join(lines + [f"{agreement}." for agreement in self.agreements])


def read_exports(paths: Sequence[Path], watch: Watch = unwatched) -> list[list[Incoming]]:
    exports = []
    for done, path in enumerate(paths):
        watch(Progress(f"Reading {path.name}", done, done / len(paths)))
        exports.append(read_export(path))
    return exports


def merge(
    db: Database,
    exports: Sequence[Sequence[Incoming]],
    names: Sequence[str],
    reviewer: str,
    watch: Watch = unwatched,
) -> Merge:
    keys = {incoming.key for export in exports for incoming in export}
    watch(Progress("Merging", len(keys)))
    with db.writing():
        news = _news(db, exports)
        if news:
            summary = f"Merged {listed(names, most=3)}"
            _bring(db, events.begin_step(db, reviewer, summary, is_merge=True), news)
        watch(Progress("Merging", len(keys), 1.0))
        tracks = [
            Track(history, track)
            for history in events.histories(db, keys).values()
            for track in {event.track for event in history}
        ]
    return Merge(
        sum(is_new for _, is_new in news),
        sum(len(incoming.history) for incoming, _ in news),
        sum(track.state is State.CONFLICT for track in tracks),
        agreements(track.decisions for track in tracks),
    )


def _news(db: Database, exports: Sequence[Sequence[Incoming]]) -> list[tuple[Incoming, bool]]:
    """The items that bring something, with only their new events, and whether the case is new."""
    keys = {incoming.key for export in exports for incoming in export}
    rows = merges.rows_per_key(db, keys)
    known = {(e.key, e.id) for history in events.histories(db, keys).values() for e in history}
    news = []
    for export in exports:
        # A file may hold the same case twice. It is here as often as any one export has it.
        copies: Counter[bytes] = Counter()
        for incoming in export:
            copies[incoming.key] += 1
            is_new = copies[incoming.key] > rows[incoming.key]
            rows[incoming.key] += is_new
            fresh = {e.id: e for e in incoming.history if (e.key, e.id) not in known}
            known.update((incoming.key, id) for id in fresh)
            if is_new or fresh:
                news.append((incoming._replace(history=list(fresh.values())), is_new))
    return news


def _bring(db: Database, step: int, news: Sequence[tuple[Incoming, bool]]) -> None:
    events.append(db, step, [event for incoming, _ in news for event in incoming.history])
    evaluators: dict[int, int] = {}
    newcomers = []
    for incoming in (incoming for incoming, is_new in news if is_new):
        case, definition = incoming.case, incoming.definition
        if id(definition) not in evaluators:
            fields = {name for i, _ in news if i.definition is definition for name in i.case.input}
            evaluators[id(definition)] = files.evaluator_id(db, definition, fields)
        place = incoming.number, incoming.file, incoming.gone
        newcomers.append(Newcomer(case, *place, evaluators[id(definition)]))
    added = iter(merges.add_cases(db, newcomers))
    brought = [(i.key, next(added) if is_new else None, _whole(i)) for i, is_new in news]
    merges.remember(db, step, brought)


def _whole(incoming: Incoming) -> JsonObject:
    return {**incoming.item, "definition": incoming.definition}


def take_back(db: Database, step: int) -> tuple[list[bytes], int]:
    """Undo a merge. Returns the keys taken back, and how many were kept for later decisions."""
    kept = merges.later_steps(db, step)
    keys = merges.keys_of(db, step) - kept
    merges.take_back(db, step, keys)
    return sorted(keys), len(kept)


def bring_again(db: Database, step: int) -> list[bytes]:
    with_cases = parse_items(db.path.name, merges.remembered(db, step, added=True))
    events_only = parse_items(db.path.name, merges.remembered(db, step, added=False))
    news = _news(db, [with_cases, *([incoming] for incoming in events_only)])
    _bring(db, step, news)
    return [incoming.key for incoming, _ in news]
