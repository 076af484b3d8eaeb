"""Exports, merges and restoring from backups."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from reviewer.gui.commands import Command
from reviewer.gui.controllers import Context, Controller
from reviewer.gui.controllers.sharing import SharingController
from reviewer.gui.dialogs.export import ExportDialog, ExportSource
from reviewer.gui.dialogs.restore import RestoreDialog
from reviewer.gui.messages import ERROR_TOPIC
from reviewer.gui.widgets import questions
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.errors import DamagedError, ReviewerError, StorageError
from reviewer.model.history import State
from reviewer.model.query import Query, View
from reviewer.model.words import count
from reviewer.services import exports, merges, restores, workspaces
from reviewer.services.backup_folders import Backup
from reviewer.services.merges import MergeResult
from reviewer.services.source_exports import returnable_files
from reviewer.services.user_data import recent

_EXPORTS = "Exports (*.json *.jsonl);;All files (*)"


class ExchangeController(Controller):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        actions, state = context.actions, context.state
        self._sharing = SharingController(context)
        actions.bind(Command.EXPORT, self._export, lambda: state.has_cases)
        actions.bind(Command.MERGE, self._choose_exports)
        actions.bind(Command.RESTORE, self.choose_backup)
        self._comparing = LatestRequest(self, self._offer_missing)
        state.switched.connect(self._look_for_missing)
        context.session.closing.connect(self._comparing.stop)

    def merge(self, paths: Sequence[Path]) -> None:
        self._sharing.signed(partial(self._start_merge, paths))

    def _start_merge(self, paths: Sequence[Path]) -> None:
        session = self._session
        if not session.is_open:
            session.open(workspaces.default_for([], paths[0].stem), create=True)
        session.start_job("Merging", partial(merges.merge, paths=paths), self._merged)

    def choose_backup(self, workspace: Path | None = None) -> None:
        dialog = RestoreDialog(self._window, workspace or self._session.path)
        restore = self._actions.guarded(lambda: self._restore(*dialog.choice, dialog.with_undone))
        questions.show(dialog, restore)

    def show_error(self, error: ReviewerError) -> None:
        """Offers Restore if the workspace is damaged or was deleted."""
        path = self._session.path
        is_lost = path and (isinstance(error, DamagedError) or not path.exists())
        self._messages.show_error(error, [("Restore…", self.choose_backup)] if is_lost else [])

    def _export(self) -> None:
        session, state = self._session, self._state
        source = ExportSource(
            session.ws.path.stem,
            state.query,
            [label for label, _ in state.filter_labels()],
            bool(state.totals.gone),
            lambda query, file: session.for_thread(lambda ws, _: exports.contents(ws, query, file)),
            lambda path: exports.refuse_to_overwrite(session.ws, path),
            returnable_files(session.ws),
        )
        dialog = ExportDialog(self._window, source)

        def exported(export: exports.ExportResult) -> None:
            self._messages.dismiss(ERROR_TOPIC)
            self._messages.dismiss("export")
            if export.notices:
                self._messages.notify("export", " ".join(export.notices), "warn")
            summary = export._replace(notices=())
            self._messages.show_status(f"{summary} Folder: {export.paths[0].parent}")

        def start() -> None:
            recent.note_folder(dialog.target.parent)
            run = partial(session.start_job, "Exporting", dialog.export_job(), exported)
            if dialog.is_for_a_colleague:
                self._sharing.signed(run)
            else:
                run()

        questions.show(dialog, start)

    def _choose_exports(self) -> None:
        merge = self._actions.guarded(self.merge)
        questions.choose_files(self._window, "Merge exports", _EXPORTS, merge)

    def _merged(self, merge: MergeResult) -> None:
        state, conflicts = self._state, Query(View.OPEN).where(state=State.CONFLICT)
        show, totals = partial(state.set_query, stay=False), state.totals
        offers = [
            *[("Show conflicts", partial(show, conflicts))] * bool(totals.conflicts),
            *[("Show escalations", partial(show, Query(View.ESCALATED)))] * bool(totals.escalated),
        ]
        gone = merge.conflicts - state.totals.conflicts
        text = f"{merge}" + f"\n{gone:,} of the conflicts are on gone cases." * (gone > 0)
        if merge.cases and not merge.events:
            cases = count(merge.cases, "case")
            text = f"Took in {cases} from {merge.name}. Decide them, and send back File › Export."
        self._messages.dismiss("share")
        self._messages.notify("merge", text, "plain", offers)
        self._messages.show_status(
            f"Merged  ·  saved  ·  {self._actions.key(Command.UNDO)} to undo" * bool(merge.events)
        )
        state.set_query(state.query)

    def _look_for_missing(self) -> None:
        self._messages.dismiss("missing")
        if self._session.is_open:
            self._comparing.request(self._session.for_thread(restores.count_missing))

    def _offer_missing(self, cases: int) -> None:
        if not cases:
            return
        ws, guarded = self._session.ws, self._actions.guarded
        offers = [
            ("Bring them back", guarded(partial(self._start_restore, None))),
            ("Do without", guarded(self._dismiss_missing)),
        ]
        text = restores.describe_missing(ws, cases)
        self._messages.notify("missing", text, "warn", [] if ws.is_read_only else offers)

    def _dismiss_missing(self) -> None:
        self._messages.show_status(self._session.write("Saving", restores.dismiss))
        self._messages.dismiss("missing")

    def _restore(self, backup: Backup, is_newest: bool, undone: bool) -> None:
        session = self._session
        try:
            session.open(backup.workspace, create=True)
        except StorageError:  # a damaged workspace is never overwritten
            beside = workspaces.default_for([], f"{backup.workspace.stem} restored")
            session.open(beside, create=True)
        self._start_restore(backup.workspace if is_newest else backup.file, undone)

    def _start_restore(self, origin: Path | None, undone: bool = False) -> None:
        session, state = self._session, self._state
        self._comparing.cancel()

        def restored(summary: str) -> None:
            self._look_for_missing()
            self._messages.notify("restore", f"{summary} The workspace is {session.ws.path}")
            state.set_query(Query(View.QUEUE if state.runs else View.GONE), stay=False)

        work = partial(restores.restore, origin=origin, undone=undone)
        session.start_job("Restoring", work, restored)
