"""Copies of every reviewed case with its history, kept in the user's data folder.

A generation is a JSON Lines file that grows as decisions are made, so a backup costs as much
as the change and not as much as the workspace.
"""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct
from xxhash import xxh3_64_hexdigest

from reviewer.model.errors import RefusedError, StorageError, UnusableFileError
from reviewer.model.jsonvalue import Json, dumps, loads_own
from reviewer.model.progress import ProgressCallback, each, in_parts, no_progress
from reviewer.services.user_data import folders
from reviewer.store import events, files, items, locks, review_queue, row_ids
from reviewer.store.database import Database
from reviewer.store.events import Watermark
from reviewer.writers.atomic import replacing

GENERATIONS = 5
GENERATION_SPAN = timedelta(hours=1)
_STAMP = "%Y%m%d-%H%M%S-%f"


class _State(Struct):
    workspace: str
    reached: Watermark


class Backup(NamedTuple):
    file: Path
    workspace: Path
    at: datetime


def update(db: Database, on_progress: ProgressCallback = no_progress) -> None:
    """Add what has been decided since the last call. Raises StorageError."""
    folder = _folder_of(db)
    if not _generations(folder) and not events.watermark(db).events:
        return
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with locks.exclusive(folder / "lock"), db.reading():
            _extend(db, folder, on_progress)
    except OSError as error:
        raise StorageError(f"No backup could be made in {folder}: {error.strerror}.") from error


def _extend(db: Database, folder: Path, on_progress: ProgressCallback) -> None:
    reached, state, generations = events.watermark(db), _state(folder), _generations(folder)
    since = state.reached if state and generations else Watermark(0, 0)
    if reached == since:
        return
    if events.watermark(db, since.seq) != since:  # an undone merge, or an older copy
        since = Watermark(0, 0)
    latest = generations[-1] if since.seq else None
    now = datetime.now(UTC)
    if latest and latest.stem > (now - GENERATION_SPAN).strftime(_STAMP):
        with latest.open("ab") as file:
            file.write(b"\n")  # so that a line torn by a crash stays alone
            file.writelines(_lines(db, since.seq, on_progress))
    else:
        # It must sort last even if the clock was put back, and appear whole or not at all.
        name = max([now.strftime(_STAMP), *(f"{last.stem}0" for last in generations[-1:])])
        with replacing(folder / f"{name}.jsonl") as new:
            if latest:
                with latest.open("rb") as last:
                    shutil.copyfileobj(last, new)
                new.write(b"\n")
            new.writelines(_lines(db, since.seq, on_progress))
    with replacing(folder / "state.json", durable=False) as new:
        new.write(dumps(msgspec.to_builtins(_State(str(db.path), reached))))
    for old in _generations(folder)[:-GENERATIONS]:
        old.unlink(missing_ok=True)


def _lines(db: Database, seq: int, on_progress: ProgressCallback) -> Iterator[bytes]:
    described = set()
    parts = in_parts(review_queue.rows_changed_since(db, seq), on_progress, "Backing up")
    for id, item in chain.from_iterable(items.items(db, ids) for ids in parts):
        line = item.to_json()
        if (run := (row_ids.run_of(id), item.evaluator)) not in described:
            described.add(run)
            line["definition"] = files.definition_of_row(db, id)
        yield dumps(line) + b"\n"


def _folder_of(db: Database) -> Path:
    # A copy of a workspace has its identity, and a new one may have its path.
    identity = xxh3_64_hexdigest(dumps([files.workspace_uuid(db), str(db.path)]))
    return folders.data_folder() / "backups" / f"{db.path.stem[:40]}-{identity}"


def _generations(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.jsonl"))


def _state(folder: Path) -> _State | None:
    try:
        return msgspec.convert(loads_own((folder / "state.json").read_bytes()), _State)
    except (OSError, ValueError):
        return None


def available(workspace: Path | None = None) -> list[Backup]:
    """The newest first."""
    found = []
    for folder in (folders.data_folder() / "backups").glob("*"):
        state = _state(folder)
        if state and (workspace is None or state.workspace == str(workspace.resolve())):
            for file in _generations(folder):
                with suppress(OSError):
                    at = datetime.fromtimestamp(file.stat().st_mtime).astimezone()
                    found.append(Backup(file, Path(state.workspace), at))
    return sorted(found, key=lambda backup: (backup.at, backup.file), reverse=True)


def newest(workspace: Path, current: Database | None = None) -> Backup:
    """Where a new workspace has taken a lost one's path, the lost one's backup is meant."""
    backups = available(workspace)
    if not backups:
        raise RefusedError(f"There is no backup of {workspace}.")
    own = current and _folder_of(current)
    return next((backup for backup in backups if backup.file.parent != own), backups[0])


def read_lines(path: Path, on_progress: ProgressCallback) -> Iterator[Json]:
    """The items of a backup, without lines that a crash tore."""
    try:
        with path.open("rb") as file:
            for line in each(file.readlines(), on_progress):
                try:
                    item = loads_own(line)
                except (ValueError, RecursionError):  # blank, or torn and then written again
                    continue
                yield item
    except OSError as error:
        raise UnusableFileError(f"{path}: {error.strerror}.") from error
