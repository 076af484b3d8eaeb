"""The folders of backups, and which workspace each belongs to after moves and copies."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct
from xxhash import xxh3_64_hexdigest

from reviewer.model.errors import StorageError
from reviewer.model.jsonvalue import dumps, loads_own
from reviewer.services.user_data import folders
from reviewer.store import location, locks
from reviewer.store.database import Database
from reviewer.store.events import Watermark
from reviewer.writers.atomic import replacing


class FolderState(Struct):
    """The file `state.json`. Backups of a format 1 workspace have only the first two keys."""

    workspace: str  # where it was last seen
    reached: Watermark
    identity: str = ""
    withdrawals: int = 0
    latest: str = ""  # the generation that was written last, and its size then
    size: int = 0
    may_have_more: bool = True  # than the workspace, even if that has come as far as `reached`
    standing: str = ""  # a hash of the standing decisions that were written last


class Folder(NamedTuple):
    path: Path
    state: FolderState

    @property
    def workspace(self) -> Path:
        return Path(self.state.workspace)

    @property
    def is_format_1(self) -> bool:
        """Such a folder is only read. Its generations do not say what was undone."""
        return not self.state.latest

    def is_related_to(self, identity: str) -> bool:
        """Whether it backs up this workspace, or its original, or a copy of either."""
        uuid = location.uuid_in(identity)
        if self.state.identity:
            return location.uuid_in(self.state.identity) == uuid
        return self.path.name.endswith(xxh3_64_hexdigest(dumps([uuid, self.state.workspace])))


class Backup(NamedTuple):
    file: Path
    workspace: Path
    at: datetime


def _root() -> Path:
    return folders.data_folder() / "backups"


def path_for(db: Database) -> Path:
    """The folder that a workspace writes to. It keeps the name that the workspace had at first."""
    ending = "-" + xxh3_64_hexdigest(location.identity(db).encode())
    with suppress(OSError):
        for name in os.listdir(_root()):  # noqa: PTH208
            if name.endswith(ending):
                return _root() / name
    return _root() / (db.path.stem[:40] + ending)


def generations(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.jsonl"))


def read_state(folder: Path) -> FolderState | None:
    try:
        return msgspec.convert(loads_own((folder / "state.json").read_bytes()), FolderState)
    except (OSError, ValueError):
        return None


def write_state(folder: Path, state: FolderState) -> None:
    with replacing(folder / "state.json", durable=False) as new:
        new.write(dumps(msgspec.to_builtins(state)))


@contextmanager
def changing_state(folder: Folder) -> Iterator[FolderState]:
    with locks.exclusive(folder.path / "lock"):
        state = read_state(folder.path) or folder.state
        yield state
        write_state(folder.path, state)


def _all() -> list[Folder]:
    """Those of format 1 first, then by the time of their latest generation."""
    try:
        found = [Folder(path, state) for path in _root().iterdir() if (state := read_state(path))]
    except OSError:
        return []
    return sorted(found, key=lambda folder: (folder.state.latest, folder.path))


def is_elsewhere(identity: str, other: Path, path: Path) -> bool:
    """Whether another file has this identity, which makes the one at `path` a copy."""
    if other == path or location.identity_at(other) != identity:
        return False
    with suppress(OSError):
        return not other.samefile(path)
    return True


def _belongs(folder: Folder, identity: str, path: Path) -> bool:
    if not folder.is_related_to(identity):
        return False
    if not folder.state.identity and folder.workspace == path:
        return True
    owner = folder.state.identity or location.uuid_in(identity)
    return owner == identity and not is_elsewhere(identity, folder.workspace, path)


def own(db: Database) -> list[Folder]:
    """The backups of this very workspace, wherever it was when they were made."""
    identity = location.identity(db)
    return [folder for folder in _all() if _belongs(folder, identity, db.path)]


def of_path(path: Path, identity: str | None = None) -> list[Folder]:
    """Of the workspaces that were last seen at a path, and then of the one that is there."""
    path = path.resolve()
    identity, every = identity or location.identity_at(path), _all()
    present = [folder for folder in every if identity and _belongs(folder, identity, path)]
    return [each for each in every if each.workspace == path and each not in present] + present


def available(workspace: Path | None = None) -> list[Backup]:
    """The newest first."""
    found = []
    for folder in of_path(workspace) if workspace else _all():
        for file in generations(folder.path):
            with suppress(OSError):
                at = datetime.fromtimestamp(file.stat().st_mtime).astimezone()
                found.append(Backup(file, folder.workspace, at))
    return sorted(found, key=lambda backup: (backup.at, backup.file), reverse=True)


def follow_workspace(db: Database) -> None:
    """Notice that a workspace was moved or copied, and let its backups and sources follow."""
    path, home, identity = db.path, location.home(db), location.identity(db)
    state = read_state(path_for(db))
    if db.is_read_only or (home == path and (state is None or state.workspace == str(path))):
        return
    related = [folder for folder in _all() if folder.is_related_to(identity)]
    places = [f.workspace for f in related if f.state.identity in ("", identity)]
    places.append(location.earlier_place(db) or path)
    replaced = [f.state.identity for f in related if f.workspace == path and f.state.identity]
    if replaced:  # a copy that was put back carries on for the file that was here
        identity = replaced[-1]
    elif any(is_elsewhere(identity, other, path) for other in places):
        identity = location.identity_for_copy(identity)
    location.move_in(db, identity)
    for folder in related:
        if _belongs(folder, identity, path):
            with suppress(StorageError), changing_state(folder) as state:
                state.workspace, state.identity = str(path), identity
