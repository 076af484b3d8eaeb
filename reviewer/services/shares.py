"""Sharing cases out among named colleagues, and how far each share is."""

import itertools
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.model.changes import utc_now
from reviewer.model.errors import RefusedError
from reviewer.model.progress import ProgressCallback, no_progress, stages
from reviewer.model.query import Query, View
from reviewer.model.share import Share, ShareProgress, senders
from reviewer.model.words import count, listed
from reviewer.services import exports, selection
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import events, queries
from reviewer.store import shares as stored
from reviewer.writers.atomic import drafting

SCOPES = ("open", "queue")
_NOT_IN_A_FILE_NAME = re.compile(r"[^\w-]+")
_LONGEST_NAME = 40


class SharedOut(NamedTuple):
    cases: dict[str, int]  # by name
    paths: list[Path]

    def __str__(self) -> str:
        pairs = zip(self.cases.items(), self.paths, strict=True)
        each = listed(f"{cases:,} for {name} in {path.name}" for (name, cases), path in pairs)
        return f"Shared out {count(sum(self.cases.values()), 'case')}: {each}."


def checked_names(typed: Sequence[str]) -> list[str]:
    names = [name for name in map(str.strip, typed) if name]
    if not names:
        raise RefusedError("Name at least one colleague.")
    folded = [name.casefold() for name in names]
    if twice := next((name for name in names if folded.count(name.casefold()) > 1), None):
        raise RefusedError(f"“{twice}” is named twice.")
    return names


def refuse_too_few(cases: int, names: Sequence[str]) -> None:
    if not cases:
        raise RefusedError("There is no such case to share out.")
    if cases < len(names):
        raise RefusedError(f"{count(cases, 'case')} cannot be shared among {len(names):,} people.")


def queued_part(query: Query) -> Query:
    """A colleague can decide only what is in the queue."""
    return replace(query, view=View.QUEUE) if query.view in (View.ALL, View.GONE) else query


def check_folder(folder: Path) -> None:
    if not os.path.isdir(folder):  # noqa: PTH112
        raise RefusedError(f"There is no folder {folder}.")


def share_out(
    ws: OpenWorkspace,
    query: Query,
    names: Sequence[str],
    folder: Path,
    on_progress: ProgressCallback = no_progress,
) -> SharedOut:
    """An export for each name, under a file name that is still free."""
    db, names = ws.db, checked_names(names)
    check_folder(folder)
    query = replace(query, sort=None, descending=False)
    paths: list[Path] = []
    for name in names:
        paths.append(_free_path(folder, ws.path.stem, name, paths))
    queries.index_fields(db, query, on_progress=on_progress)
    keys, writing = [], stages(on_progress, *[1] * len(names), doing="Sharing out")
    with drafting() as drafts:
        with db.reading():
            parts = exports.split(db, queries.select(db, query), len(names))
            refuse_too_few(sum(map(bool, parts)), names)
            for at, rows in enumerate(parts):
                part = {"number": at + 1, "of": len(parts), "name": names[at]}
                with drafts.of(paths[at]) as file:
                    exports.write_part(db, query, rows, part, file, writing[at])
                keys.append([case.key for case in selection.keys_of(ws, rows)])
        with db.writing():
            now = utc_now()
            for name, path, own in zip(names, paths, keys, strict=True):
                stored.add(db, Share(0, name, path.name, now), own)
    ws.after_step(len(names), on_progress)
    return SharedOut(dict(zip(names, map(len, keys), strict=True)), paths)


def _free_path(folder: Path, stem: str, name: str, chosen: Sequence[Path]) -> Path:
    """A file that is there may be a share that has come back, so none is replaced."""
    own = _NOT_IN_A_FILE_NAME.sub("-", name).strip("-")[:_LONGEST_NAME] or "share"
    taken = {path.name.casefold() for path in chosen}
    endings = ("" if number == 1 else f"-{number}" for number in itertools.count(1))
    paths = (folder / f"{stem}-for-{own}{ending}.json" for ending in endings)
    return next(p for p in paths if p.name.casefold() not in taken and not os.path.lexists(p))


def listing(ws: OpenWorkspace) -> list[Share]:
    return stored.listed(ws.db)


def progress(ws: OpenWorkspace) -> list[ShareProgress]:
    with ws.db.reading():
        return _progress(ws, listing(ws))


def _progress(ws: OpenWorkspace, wanted: Sequence[Share]) -> list[ShareProgress]:
    rounds: dict[str, dict[Share, set[str]]] = {share.at: {} for share in wanted}
    for share in listing(ws):
        if share.at in rounds:
            rounds[share.at][share] = stored.signers(ws.db, share)
    return [stored.progress(ws.db, share, senders(share, rounds[share.at])) for share in wanted]


def just_back(ws: OpenWorkspace) -> list[ShareProgress]:
    """The shares on whose cases this reviewer's latest step, a merge, brought something."""
    db = ws.db
    with db.reading():
        step = events.next_step(db, ws.reviewer, events.StepState.DONE)
        back = [each for each in listing(ws) if step and stored.last_merged(db, each) == step.id]
        return _progress(ws, back)


def restore(ws: OpenWorkspace, backed_up: Iterable[tuple[Share, Sequence[bytes]]]) -> int:
    """Add those that the workspace lacks. Returns how many."""
    known = {share.identity for share in listing(ws)}
    if missing := [each for each in backed_up if each[0].identity not in known]:
        with ws.db.writing():
            for share, keys in missing:
                stored.add(ws.db, share, keys, is_restored=True)
        ws.after_step(len(missing), no_progress)
    return len(missing)
