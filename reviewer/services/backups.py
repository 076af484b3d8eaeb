"""Copies of every reviewed case with its history, kept in the user's data folder.

A generation is a JSON Lines file that only grows. A case is written as an item when it is first
reviewed, and again if its result has changed. Any other line adds one event to it, withdraws
one, or says how a standing decision, an audit or a share stands. A new generation starts as a copy
of the last, so it has all that the older ones have.
"""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from itertools import chain
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from reviewer.model.errors import StorageError
from reviewer.model.jsonvalue import dumps
from reviewer.model.progress import Progress, ProgressCallback, no_progress
from reviewer.services import backup_folders, backup_reader
from reviewer.services.backup_folders import FolderState, generations
from reviewer.store import (
    audits,
    backup_index,
    events,
    files,
    items,
    location,
    locks,
    row_ids,
    shares,
    standing,
)
from reviewer.store.backup_index import BackupIndex, StoredEvent
from reviewer.store.connections import size_of
from reviewer.store.database import Database
from reviewer.store.encoding import chunks, text
from reviewer.writers.atomic import replacing

GENERATIONS = 5
GENERATION_SPAN = timedelta(hours=1)
_STAMP = "%Y%m%d-%H%M%S-%f"


def update(db: Database, on_progress: ProgressCallback = no_progress) -> None:
    """Add what has been decided since the last call. Raises StorageError."""
    folder = backup_folders.path_for(db)
    if (state := backup_folders.read_state(folder)) and state.workspace != str(db.path):
        backup_folders.follow_workspace(db)  # a copy may have been opened beside this one
        folder = backup_folders.path_for(db)
    if not (
        generations(folder)
        or events.latest(db)
        or backup_index.count_withdrawals(db)
        or standing.all_ever(db)
        or audits.all_ever(db)
        or shares.listed(db)
    ):
        return
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with locks.exclusive(folder / "lock"), db.reading():
            _extend(db, folder, on_progress)
    except OSError as error:
        raise StorageError(f"No backup could be made in {folder}: {error.strerror}.") from error


def follows_on(db: Database, state: FolderState) -> bool:
    """Whether a workspace has only gained events since. An older copy of it has not."""
    return events.watermark(db, state.reached.seq) == state.reached


def _extend(db: Database, folder: Path, on_progress: ProgressCallback) -> None:
    state, found = backup_folders.read_state(folder), generations(folder)
    reached, withdrawals = events.watermark(db), backup_index.count_withdrawals(db)
    is_whole = state and found and found[-1].name == state.latest
    is_whole = is_whole and state and size_of(found[-1]) >= state.size
    listed = _standing_lines(db)
    stated = listed + [dumps([audit.id, in_force]) for audit, in_force in audits.all_ever(db)]
    stated += [dumps(share._asdict()) for share in shares.listed(db)]
    hashed = xxh3_64_hexdigest(b"".join(stated)) if stated else ""
    is_known = state and is_whole and state.standing == hashed
    listed = [] if is_known else [*listed, *_audit_lines(db), *_share_lines(db)]
    with ExitStack() as resources:
        if state and is_whole and state.withdrawals == withdrawals and follows_on(db, state):
            if reached == state.reached and not listed:
                return
            lines = _event_lines(db, state.reached.seq, None, on_progress)
            may_have_more = state.may_have_more
        else:  # compare with what the backup has, so that nothing is written twice
            reading = backup_reader.reading(found[-1:], lambda _: on_progress(Progress("", 0, 1.0)))
            index = resources.enter_context(reading).index
            lines = chain(
                _withdrawal_lines(db, index),
                _event_lines(db, 0, index if found else None, on_progress),
            )
            may_have_more = bool(found)
        latest = _write(folder, found, chain(lines, listed))
    where = str(db.path), reached, location.identity(db), withdrawals, latest.name
    backup_folders.write_state(folder, FolderState(*where, size_of(latest), may_have_more, hashed))
    if latest not in found:
        for old in generations(folder)[:-GENERATIONS]:
            if backup_reader.is_covered(old, latest):  # or else it has the last copy of something
                old.unlink(missing_ok=True)


def _write(folder: Path, found: list[Path], lines: Iterable[bytes]) -> Path:
    now = datetime.now(UTC)
    if found and found[-1].stem > (now - GENERATION_SPAN).strftime(_STAMP):
        with found[-1].open("ab") as file:
            file.write(b"\n")  # so that a line torn by a crash stays alone
            file.writelines(lines)
        return found[-1]
    # It must sort last even if the clock was put back, and appear whole or not at all.
    name = max([now.strftime(_STAMP), *(f"{last.stem}0" for last in found[-1:])])
    with replacing(folder / f"{name}.jsonl") as new:
        if found:
            with found[-1].open("rb") as last:
                shutil.copyfileobj(last, new)
            new.write(b"\n")
        new.writelines(lines)
    return folder / f"{name}.jsonl"


def _standing_lines(db: Database) -> list[bytes]:
    return [
        dumps({"standing": each.standing.to_json(), "in_force": each.is_in_force}) + b"\n"
        for each in standing.all_ever(db)
    ]


def _audit_lines(db: Database) -> list[bytes]:
    lines = []
    for audit, in_force in audits.all_ever(db):
        sample = [case.to_json() for case in audits.sample_of(db, audit)] if in_force else None
        lines.append(dumps({"audit": audit.to_json(), "sample": sample}) + b"\n")
    return lines


def _share_lines(db: Database) -> Iterator[bytes]:
    for share in shares.listed(db):
        keys = [key.hex() for key in shares.keys_of(db, share)]
        yield dumps({"share": share._asdict(), "shared": keys}) + b"\n"


def _withdrawal_lines(db: Database, index: BackupIndex) -> Iterator[bytes]:
    for key, id, token in filter(index.withdraw, backup_index.withdrawals(db)):
        yield dumps({"key": key.hex(), "withdrawn": text(id), "token": token}) + b"\n"


def _event_lines(
    db: Database, after: int, index: BackupIndex | None, on_progress: ProgressCallback
) -> Iterator[bytes]:
    """The events after one, without those that the `index` has."""
    described = set()
    for some in backup_index.events_after(db, after):
        new = [event for event in some if not (index and index.has_event(event))]
        keys = {event.key for event in new if event.has_new_result}
        keys.update(event.key for event in some if index and not index.has_case(event.key))
        rows = backup_index.rows_of(db, keys) if keys else {}
        for ids in chunks(sorted(rows.values()), 2000):
            on_progress(Progress("Backing up", 0, 1.0))
            for id, item in items.items(db, ids):
                line = item.to_json()
                if (run := (row_ids.run_of(id), item.evaluator)) not in described:
                    described.add(run)
                    line["definition"] = files.definition_of_row(db, id)
                yield dumps(line) + b"\n"
        yield from (_event_line(db, event) for event in new if event.key not in rows)


def _event_line(db: Database, event: StoredEvent) -> bytes:
    body = backup_index.body_of(db, event)
    return b'{"key":"%s","history":[%s]}\n' % (event.key.hex().encode(), body)
