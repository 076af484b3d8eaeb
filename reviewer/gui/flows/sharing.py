"""Work that leaves or joins the workspace: exports, merges, comparisons and backups."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from reviewer.gui.actions import Actions
from reviewer.gui.commands import Do
from reviewer.gui.desk import Desk, Notice
from reviewer.gui.dialogs.compare import CompareDialog
from reviewer.gui.dialogs.export import ExportDialog
from reviewer.gui.dialogs.restore import RestoreDialog
from reviewer.gui.widgets import questions
from reviewer.model.errors import DamagedError, ReviewerError, StorageError
from reviewer.model.history import State
from reviewer.model.query import Query, View
from reviewer.workspace import jobs, opening
from reviewer.workspace.home import recent
from reviewer.workspace.sharing import exporting
from reviewer.workspace.sharing.backups import Backup
from reviewer.workspace.sharing.merging import Merge

_EXPORTS = "Exports (*.json *.jsonl);;All files (*)"


class Sharing(QObject):
    files_wanted = Signal()

    def __init__(self, desk: Desk, actions: Actions) -> None:
        super().__init__(desk)
        self._desk, self._actions = desk, actions
        actions.bind(Do.EXPORT, self._export, lambda: desk.has_cases)
        actions.bind(Do.MERGE, self._choose_exports)
        actions.bind(Do.COMPARE, self._compare)
        actions.bind(Do.RESTORE, self.choose_backup)

    def merge(self, paths: Sequence[Path]) -> None:
        desk = self._desk
        if not desk.is_open:
            desk.open(opening.default_for([], paths[0].stem), create=True)
        desk.start(
            "Merging", partial(jobs.merge, paths=paths, reviewer=desk.reviewer), self._merged
        )

    def choose_backup(self, workspace: Path | None = None) -> None:
        desk = self._desk
        dialog = RestoreDialog(desk.window, workspace or (desk.db.path if desk.is_open else None))
        questions.show(dialog, lambda: self._actions.attempt(partial(self._restore, dialog.backup)))

    def complain(self, error: ReviewerError) -> None:
        """With the way out, where the workspace has been lost."""
        desk = self._desk
        desk.complain(error)
        if desk.is_open and (isinstance(error, DamagedError) or not desk.db.path.exists()):
            desk.notify(Notice("problem", str(error), "bad", [("Restore…", self.choose_backup)]))

    def _export(self) -> None:
        desk, dialog = self._desk, ExportDialog(self._desk)

        def exported(export: exporting.Export) -> None:
            desk.notify(Notice("problem", ""))
            desk.say(f"{export} Folder: {export.paths[0].parent}")

        def start() -> None:
            query, format, target, parts = dialog.choices()
            recent.note_folder(target.parent)
            work = partial(exporting.export, query=query, format=format, target=target, parts=parts)
            desk.start("Exporting", work, exported)

        questions.show(dialog, start)

    def _choose_exports(self) -> None:
        def chosen(paths: list[Path]) -> None:
            self._actions.attempt(partial(self.merge, paths))

        questions.choose_files(
            self._desk.window, "Merge exports", recent.folder(), _EXPORTS, chosen
        )

    def _merged(self, merge: Merge) -> None:
        desk, conflicts = self._desk, Query(View.OPEN, state=State.CONFLICT)
        offer = "Show conflicts", partial(desk.set_query, conflicts, stay=False)
        gone = merge.conflicts - desk.whole.conflicts
        text = f"{merge}" + f"\n{gone:,} of the conflicts are on gone cases." * (gone > 0)
        desk.notify(Notice("merge", text, "plain", [offer] if desk.whole.conflicts else []))
        desk.say(f"Merged  ·  saved  ·  {self._actions.key(Do.UNDO)} to undo" * bool(merge.events))
        desk.set_query(desk.query)
        desk.written.emit(merge.events)

    def _compare(self) -> None:
        dialog = CompareDialog(self._desk)
        dialog.files_wanted.connect(self.files_wanted)
        questions.show(dialog)

    def _restore(self, backup: Backup) -> None:
        desk = self._desk
        try:
            desk.open(backup.workspace, create=True)
        except StorageError:  # a damaged one is never written over
            desk.open(opening.default_for([], f"{backup.workspace.stem} restored"), create=True)

        def restored(said: str) -> None:
            desk.notify(Notice("restore", f"{said} The workspace is {desk.db.path}"))
            desk.set_query(Query(View.QUEUE if desk.runs else View.GONE), stay=False)

        work = partial(jobs.restore, backup=backup.file, reviewer=desk.reviewer)
        desk.start("Restoring", work, restored)
