"""Finding the decisions that backups have and a workspace lacks, and bringing them back."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from reviewer.model.errors import RefusedError, StorageError
from reviewer.model.progress import ProgressCallback, no_progress, stages
from reviewer.model.words import count, listed
from reviewer.services import (
    audits,
    backup_folders,
    backup_reader,
    backups,
    merges,
    shares,
    standing,
)
from reviewer.services.backup_folders import Folder
from reviewer.services.backup_reader import BackupReader
from reviewer.services.export_reader import parse_items
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import backup_index, events, location


def count_missing(ws: OpenWorkspace, on_progress: ProgressCallback = no_progress) -> int:
    """The cases for which the workspace's own backups have more. Quick where nothing happened."""
    db = ws.db
    own = backup_folders.own(db)
    if not any(f.state.may_have_more or not backups.follows_on(db, f.state) for f in own):
        return 0
    with _reading(ws, _files(own, location.identity(db)), on_progress) as reader:
        missing, _ = reader.index.find_missing(db, with_withdrawn=False)
    if not missing:
        with suppress(StorageError):
            _mark_compared(ws, own)
    return missing


def describe_missing(ws: OpenWorkspace, cases: int) -> str:
    return f"{ws.path.name} lacks decisions on {count(cases, 'case')} that its backups have."


def dismiss(ws: OpenWorkspace, on_progress: ProgressCallback = no_progress) -> str:
    """Stop offering what is missing. The backups keep it, and `restore` still brings it back."""
    ws.back_up(on_progress)
    _mark_compared(ws, backup_folders.own(ws.db))
    return f"What {ws.path.name} lacks stays in its backups, and is not offered again."


def _mark_compared(ws: OpenWorkspace, own: Sequence[Folder]) -> None:
    for folder in own:
        with backup_folders.changing_state(folder) as state:
            state.may_have_more = False
            if folder.is_format_1 and not ws.is_read_only:
                state.reached = events.watermark(ws.db)


def restore(
    ws: OpenWorkspace,
    origin: Path | None = None,
    on_progress: ProgressCallback = no_progress,
    *,
    undone: bool = False,
) -> str:
    """Bring back what is missing, from one backup file or from all backups of a workspace.

    With `undone`, that includes what a merge or a restore brought and an undo took away.
    """
    is_own = origin is None or origin.resolve() == ws.path
    if origin and origin.suffix == ".jsonl" and not is_own:
        paths = [origin]
    else:
        origin = (origin or ws.path).resolve()
        identity = ws.identity if is_own else location.identity_at(origin)
        folders = backup_folders.of_path(origin, identity)
        paths = _files(folders, identity if is_own else None, undone=undone)
        if not paths:
            raise RefusedError(f"There is no backup of {origin}.")
    indexing, reading, merging = stages(on_progress, 1, 2, 5, doing="Restoring")
    with _reading(ws, paths, indexing, is_own=is_own) as reader:
        if not (reader.index.count_cases() or reader.standing or reader.audits or reader.shares):
            raise RefusedError(f"{paths[-1]}: this backup holds no cases.")
        missing, left_out = reader.index.find_missing(ws.db, with_withdrawn=undone)
        but = f" An undone merge or restore of {count(left_out, 'case')} stays undone."
        but *= bool(left_out)
        restored, advice = [], ""
        if missing:
            found = parse_items(str(paths[-1]), reader.missing_items(missing, reading))
            merged = merges.merge_backup(ws, found, reader.rules(), merging)
            restored.append(f"the history of {count(missing, 'reviewed case')}")
            advice = " Open their files again to see the other cases." * bool(merged.cases)
        if decisions := standing.restore(ws, reader.standing.values()):
            restored.append(count(decisions, "standing decision"))
        if drawn := audits.restore(ws, reader.audits.values()):
            restored.append(count(drawn, "audit"))
        if shared := shares.restore(ws, reader.shares.values()):
            restored.append(count(shared, "share"))
    if not restored:
        rest = " else" * bool(left_out)
        return f"{ws.path.name} already has everything{rest} in this backup.{but}"
    return f"Restored {listed(restored)}.{advice}{but}"


def _files(folders: Sequence[Folder], identity: str | None, *, undone: bool = False) -> list[Path]:
    """The backup files to read for a workspace that still has this `identity`, or is lost.

    Format 1 began a generation afresh after an undone merge. Its older ones are therefore read
    only where the workspace, or a later backup of it, can say what was undone.
    """
    knowing = [folder.state.identity for folder in folders if not folder.is_format_1]
    knowing += [identity] if identity else []
    paths = []
    for folder in folders:
        is_known = undone or any(map(folder.is_related_to, knowing))
        paths += backup_reader.files_in(folder.path)[0 if is_known else -1 :]
    return paths


@contextmanager
def _reading(
    ws: OpenWorkspace, paths: Sequence[Path], on_progress: ProgressCallback, *, is_own: bool = True
) -> Iterator[BackupReader]:
    with backup_reader.reading(paths, on_progress) as reader:
        for withdrawal in backup_index.withdrawals(ws.db) if is_own else ():
            reader.index.withdraw(withdrawal)  # the backup may not have heard of it yet
        yield reader
