"""Work that leaves or joins the workspace: exports, merges, comparisons and backups."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from reviewer.gui.actions import Actions
from reviewer.gui.commands import Do
from reviewer.gui.dialogs.compare import CompareDialog
from reviewer.gui.dialogs.export import ExportDialog
from reviewer.gui.dialogs.restore import RestoreDialog
from reviewer.gui.session import Notice, Session
from reviewer.gui.widgets import questions
from reviewer.model.errors import DamagedError, ReviewerError, StorageError
from reviewer.model.history import State
from reviewer.model.query import Query, View
from reviewer.services import exports, merges, workspaces
from reviewer.services.backups import Backup
from reviewer.services.merges import MergeResult
from reviewer.services.user_data import recent

_EXPORTS = "Exports (*.json *.jsonl);;All files (*)"


class Sharing(QObject):
    files_wanted = Signal()

    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__(session)
        self._session, self._actions = session, actions
        actions.bind(Do.EXPORT, self._export, lambda: session.has_cases)
        actions.bind(Do.MERGE, self._choose_exports)
        actions.bind(Do.COMPARE, self._compare)
        actions.bind(Do.RESTORE, self.choose_backup)

    def merge(self, paths: Sequence[Path]) -> None:
        session = self._session
        if not session.is_open:
            session.open(workspaces.default_for([], paths[0].stem), create=True)
        session.start("Merging", partial(merges.merge, paths=paths), self._merged)

    def choose_backup(self, workspace: Path | None = None) -> None:
        session = self._session
        dialog = RestoreDialog(
            session.window, workspace or (session.ws.path if session.is_open else None)
        )
        questions.show(dialog, lambda: self._actions.attempt(partial(self._restore, dialog.backup)))

    def complain(self, error: ReviewerError) -> None:
        """With the way out, where the workspace has been lost."""
        session = self._session
        session.complain(error)
        if session.is_open and (isinstance(error, DamagedError) or not session.ws.path.exists()):
            session.notify(Notice("problem", str(error), "bad", [("Restore…", self.choose_backup)]))

    def _export(self) -> None:
        session, dialog = self._session, ExportDialog(self._session)

        def exported(export: exports.ExportResult) -> None:
            session.notify(Notice("problem", ""))
            session.say(f"{export} Folder: {export.paths[0].parent}")

        def start() -> None:
            query, format, target, parts = dialog.choices()
            recent.note_folder(target.parent)
            work = partial(exports.export, query=query, format=format, target=target, parts=parts)
            session.start("Exporting", work, exported)

        questions.show(dialog, start)

    def _choose_exports(self) -> None:
        def chosen(paths: list[Path]) -> None:
            self._actions.attempt(partial(self.merge, paths))

        questions.choose_files(
            self._session.window, "Merge exports", recent.folder(), _EXPORTS, chosen
        )

    def _merged(self, merge: MergeResult) -> None:
        session, conflicts = self._session, Query(View.OPEN).where(state=State.CONFLICT)
        offer = "Show conflicts", partial(session.set_query, conflicts, stay=False)
        gone = merge.conflicts - session.whole.conflicts
        text = f"{merge}" + f"\n{gone:,} of the conflicts are on gone cases." * (gone > 0)
        session.notify(Notice("merge", text, "plain", [offer] if session.whole.conflicts else []))
        session.say(
            f"Merged  ·  saved  ·  {self._actions.key(Do.UNDO)} to undo" * bool(merge.events)
        )
        session.set_query(session.query)

    def _compare(self) -> None:
        dialog = CompareDialog(self._session)
        dialog.files_wanted.connect(self.files_wanted)
        questions.show(dialog)

    def _restore(self, backup: Backup) -> None:
        session = self._session
        try:
            session.open(backup.workspace, create=True)
        except StorageError:  # a damaged one is never written over
            session.open(
                workspaces.default_for([], f"{backup.workspace.stem} restored"), create=True
            )

        def restored(said: str) -> None:
            session.notify(Notice("restore", f"{said} The workspace is {session.ws.path}"))
            session.set_query(Query(View.QUEUE if session.runs else View.GONE), stay=False)

        work = partial(merges.restore, origin=backup.file)
        session.start("Restoring", work, restored)
