"""Compare: its dialog, its scratch workspace, and the process that works on that."""

from contextlib import ExitStack
from functools import partial

from PySide6.QtCore import QCoreApplication, QObject

from reviewer.gui.commands import Command
from reviewer.gui.controllers import Context, Controller
from reviewer.gui.dialogs.compare import CompareDialog
from reviewer.gui.widgets import questions
from reviewer.gui.work.jobs import Job, Jobs
from reviewer.model.comparison import Comparison
from reviewer.model.errors import CancelledError, ReviewerError, UnclearFieldsError
from reviewer.model.progress import Progress
from reviewer.model.query import Query, View
from reviewer.services import comparisons, fields
from reviewer.services.comparisons import ComparedCase, OpenComparison


class ComparisonController(Controller):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._context = context
        context.actions.bind(Command.COMPARE, self._open)

    def _open(self) -> None:
        dialog = CompareDialog(self._window)
        _Comparing(dialog, self._context)
        questions.show(dialog)


class _Comparing(QObject):
    """Lives as long as its dialog."""

    def __init__(self, dialog: CompareDialog, context: Context) -> None:
        super().__init__(dialog)
        self._dialog, self._session, self._state = dialog, context.session, context.state
        self._resources = ExitStack()
        self._scratch = self._resources.enter_context(comparisons.scratch_workspace())
        # Jobs of its own, so that it neither waits for an import nor cancels one.
        self._jobs = Jobs(self)
        self._resources.callback(self._jobs.stop)
        self._runs: list[int] | None = None
        self._wanted: object = None
        self._is_closed = False
        self._jobs.progressed.connect(self._show_progress)
        dialog.choices.changed.connect(self._compare)
        dialog.cancel_wanted.connect(self._cancel)
        dialog.case_wanted.connect(self._review)
        dialog.finished.connect(self._close)
        self._session.closing.connect(dialog.reject)
        self._state.refreshed.connect(self._follow_workspace)
        if application := QCoreApplication.instance():
            application.aboutToQuit.connect(self._close)
        self._follow_workspace()

    def _follow_workspace(self) -> None:
        """Compares again once a file has been added, reloaded or removed."""
        session, runs = self._session, self._state.runs
        loading = session.ws.loading_run if session.is_open else None
        runs = [run for run in runs if run.id != loading]
        if self._is_closed or [run.id for run in runs] == self._runs:
            return
        self._runs = [run.id for run in runs]
        labels = fields.file_labels(session.ws) if runs else {}
        known = fields.list_fields(session.ws) if runs else []
        self._dialog.choices.offer({run.file: labels[run.file] for run in runs}, known)

    def _compare(self) -> None:
        self._jobs.cancel()
        request, wanted = self._dialog.choices.request, object()
        self._wanted = wanted if request else None
        self._dialog.show_message("Choose two different sides. A file on disk is only read.")
        if request is None:
            return
        workspace = self._session.ref._replace(loading_run=None) if self._session.is_open else None
        work = partial(comparisons.compare_in_job, workspace=workspace, request=request)
        self._show_progress(Progress("Comparing", 0))
        job = Job("Comparing", work, partial(self._show, wanted), partial(self._fail, wanted))
        self._jobs.add(self._scratch.ref, job)

    def _show_progress(self, progress: Progress | None) -> None:
        if progress and self._wanted:
            self._dialog.show_progress(progress)

    def _show(self, wanted: object, answer: tuple[Comparison, list[str]]) -> None:
        if wanted is self._wanted:
            ws = self._session.ws if self._session.is_open else None
            self._dialog.show_comparison(OpenComparison(self._scratch, ws, answer[0]), answer[1])

    def _fail(self, wanted: object, error: ReviewerError) -> None:
        if wanted is self._wanted and not isinstance(error, CancelledError):
            advice = " Open it first, to choose how it is read."
            is_unclear = isinstance(error, UnclearFieldsError)
            self._dialog.show_message(str(error) + advice * is_unclear, "bad")

    def _cancel(self) -> None:
        self._wanted = None
        self._jobs.cancel()
        self._dialog.show_message("Cancelled. Choose a side to compare again.")

    def _review(self, case: ComparedCase) -> None:
        state, item = self._state, case.details.item
        self._dialog.accept()
        state.set_current(case.details.row)
        state.set_query(Query(View.QUEUE if item.state else View.ALL).where(file=case.ref.file))

    def _close(self) -> None:
        self._is_closed, self._wanted = True, None
        self._dialog.show_message("")
        self._resources.close()
