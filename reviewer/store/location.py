"""Which workspace a file is, where it was last opened, and where its sources have moved to."""

import os
import secrets
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from reviewer.store.connections import peek, size_of
from reviewer.store.database import Database

_UUID_LENGTH = 32
_BLOCK_BYTES = 1 << 20


def identity(db: Database) -> str:
    """The UUID that a workspace shares with its copies, followed by a mark if it is a copy."""
    return str(db.value("SELECT uuid || copy FROM workspace"))


def identity_at(path: Path) -> str | None:
    """Of a workspace of any format, without opening it for use."""
    if not os.path.isfile(path):  # noqa: PTH113
        return None
    found = peek(path, "SELECT uuid || copy FROM workspace")
    return next(map(str, found or peek(path, "SELECT uuid FROM workspace") or ()), None)


def uuid_in(identity: str) -> str:
    return identity[:_UUID_LENGTH]


def identity_for_copy(original: str) -> str:
    return uuid_in(original) + secrets.token_hex(8)


def home(db: Database) -> Path | None:
    """Where it was last opened. A workspace of format 1 does not say."""
    stored = db.value("SELECT home FROM workspace")
    return Path(os.fsdecode(stored)) if isinstance(stored, bytes) else None


def earlier_place(db: Database) -> Path | None:
    """Its home. Failing that, the original that lies above its sources, if a folder was copied."""
    if known := home(db):
        return known
    uuid = uuid_in(identity(db))
    above = {folder / db.path.name for source in sources(db).values() for folder in source.parents}
    found = [path for path in sorted(above) if uuid_in(identity_at(path) or "") == uuid]
    return db.path if db.path in found else next(iter(found), None)


def move_in(db: Database, identity: str) -> None:
    """Record that this is the workspace's place, and follow the sources that came with it."""
    moved = [(os.fsencode(path), id) for id, path in moved_sources(db).items()]
    with db.writing(durable=False):
        mark = identity[_UUID_LENGTH:]
        db.run("UPDATE workspace SET home = ?, copy = ?", os.fsencode(db.path), mark)
        db.run_each("UPDATE OR IGNORE files SET path = ? WHERE id = ?", moved)
    db.flush()  # other programs read these from the file alone


def sources(db: Database) -> dict[int, Path]:
    rows = db.rows("SELECT id, path FROM files WHERE path NOTNULL")
    return {id: Path(os.fsdecode(path)) for id, path in rows}


def moved_sources(db: Database) -> dict[int, Path]:
    """The new path of each file that was moved or copied together with the workspace."""
    earlier, moved = earlier_place(db), {}
    if earlier and earlier.parent == db.path.parent:
        return {}
    for id, old in sources(db).items():
        with suppress(OSError, ValueError):  # ValueError: on another drive
            new = next(filter(Path.is_file, _places(old, earlier, db.path.parent)), None)
            # While the old one is still there, a file of the same name may be another file.
            if new and (not old.exists() or (earlier and _is_copy(old, new))):
                moved[id] = new.resolve()
    return moved


def _places(source: Path, earlier: Path | None, folder: Path) -> Iterator[Path]:
    if earlier:
        yield Path(os.path.normpath(folder / os.path.relpath(source, earlier.parent)))
        return
    for start in range(1, len(source.parts)):  # the longest ending of its path first
        yield folder.joinpath(*source.parts[start:])
        if start < len(source.parts) - 1:  # a folder beside the workspace's
            yield folder.parent.joinpath(*source.parts[start:])


def _is_copy(one: Path, other: Path) -> bool:
    """Either may have grown since."""
    return begins_with(*sorted((one, other), key=size_of, reverse=True))


def begins_with(whole: Path, start: Path) -> bool:
    """Whether a file has all the bytes of another. Raises OSError."""
    with whole.open("rb") as longer, start.open("rb") as shorter:
        while block := shorter.read(_BLOCK_BYTES):
            if longer.read(len(block)) != block:
                return False
    return True
