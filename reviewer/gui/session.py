"""What the window has open: the workspace, the query on it, and the case in hand."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import replace
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from reviewer.gui.work.blocking_call import wait_for
from reviewer.gui.work.jobs import Job, Jobs
from reviewer.model.errors import CancelledError, RefusedError, ReviewerError
from reviewer.model.progress import Progress, ProgressCallback
from reviewer.model.query import FILTER_NAMES, Counts, Query, View
from reviewer.model.run import Run
from reviewer.services import browse, imports
from reviewer.services.browse import CaseDetails
from reviewer.services.workspaces import OpenWorkspace, WorkspaceRef

T = TypeVar("T")

_LOOK_MS = 400  # between looks at what other programs have changed
_SAVING_SECONDS, _DRAWING_SECONDS = 0.08, 0.04  # for which an import gives way to a decision


class Notice(NamedTuple):
    """Stays until it is closed, or replaced by one on the same subject."""

    subject: str
    text: str  # empty takes the notice away
    tone: str = "plain"
    offers: Sequence[tuple[str, Callable[[], object]]] = ()


class Session(QObject):
    switched = Signal()  # to another workspace, or to none
    closing = Signal()
    query_changed = Signal(bool)  # whether to stay on the current case
    runs_changed = Signal()  # cases have come or gone
    refreshed = Signal()  # counts and decisions may differ
    current_changed = Signal()
    written = Signal(int)  # how many cases a change of ours touched
    said = Signal(object)
    noticed = Signal(object)

    def __init__(self, window: QWidget, reviewer: str) -> None:
        super().__init__(window)
        self.window, self.reviewer = window, reviewer
        self.jobs = Jobs(self)
        self.jobs.progressed.connect(self._show_loading)
        self.jobs.saved.connect(self.written)
        self.is_waiting = False
        self._reader: OpenWorkspace | None = None
        self._writer: OpenWorkspace | None = None
        self._looking = QTimer(self, interval=_LOOK_MS)
        self._looking.timeout.connect(self._look)
        self._forget()

    def _forget(self) -> None:
        self.query = Query(View.QUEUE)
        self.runs: list[Run] = []
        self.whole = self.counts = Counts()  # of the workspace, and of the query's file
        self.current: CaseDetails | None = None
        self._version: int | None = None

    @property
    def is_open(self) -> bool:
        return self._reader is not None

    @property
    def has_cases(self) -> bool:
        return bool(self.runs or self.whole.gone)

    @property
    def usual_view(self) -> View:
        """The queue, unless there are cases and none of them is in it."""
        return View.ALL if self.whole.cases and not self.whole.queued else View.QUEUE

    @property
    def ws(self) -> OpenWorkspace:
        """For quick reads on the window's thread."""
        if self._reader is None:
            raise RefusedError("No workspace is open.")
        return self._reader

    @property
    def ref(self) -> WorkspaceRef:
        return self.ws.ref._replace(reviewer=self.reviewer)

    @property
    def file(self) -> Run | None:
        """The file that commands act on: the filter's, else the current case's, else the first."""
        run = self.current and self.current.run
        chosen = (
            each for each in self.runs if each.file == self.query.value("file") or each.id == run
        )
        return next(chosen, self.runs[0] if self.runs else None)

    def open(self, path: Path, *, create: bool = False) -> None:
        """If it cannot be opened, what was open stays."""
        if self._reader and self._reader.path == path.resolve():
            if path.exists():
                return
            self.close()  # it was deleted, and a new one must not meet its log
        is_new = not path.exists()
        reader = OpenWorkspace(path, self.reviewer, create=create)
        writer = reader.ref.open()
        self.close()
        self._reader, self._writer, self._is_new = reader, writer, is_new
        self._read()
        self._looking.start()
        self.switched.emit()
        self.refreshed.emit()
        if reader.is_read_only:
            text = f"{path.name} is read-only. You can browse and export it, but not decide."
            self.notify(Notice("read-only", text, "warn"))

    def close(self) -> None:
        if self._reader and self._writer:
            if self.jobs.is_busy:
                self.say(f"Stopped before it was done: {self.jobs.doing}")
            self.jobs.stop()
            self.closing.emit()
            self._looking.stop()
            self._writer.close()
            self._reader.close(remove_if_unused=self._is_new)
            self._reader = self._writer = None
            self._forget()
            for signal in (self.switched, self.current_changed, self.refreshed):
                signal.emit()

    def ask(self, *, stay: bool = True, **changes: Any) -> None:
        filters = {name: changes.pop(name) for name in FILTER_NAMES if name in changes}
        self.set_query(replace(self.query, **changes).where(**filters), stay=stay)

    def set_query(self, query: Query, *, stay: bool = True) -> None:
        self.query = query
        self._count()
        self.query_changed.emit(stay)

    def take(self, id: int | None) -> None:
        """Make this row the case in hand."""
        current = None
        with self.complaining():
            if id and self._reader:
                current = browse.case_at(self.ws, id)
        if current != self.current:
            self.current = current
            self.current_changed.emit()

    def refresh(self, *, keep_current: bool = False) -> None:
        if self._reader is None:
            return
        before, query = self.runs, self.query
        with self.complaining():
            self._read()
        if self.query != query:
            self.query_changed.emit(True)
        elif self.runs != before or self.query.view is View.GONE:
            self.runs_changed.emit()
        if self.current and not keep_current:
            self.take(self.current.row)
        self.refreshed.emit()

    def write(self, doing: str, change: Callable[[OpenWorkspace, ProgressCallback], T]) -> T:
        """Returns once the change is on the disk. The caller then calls `refresh`."""
        if self._writer is None:
            raise RefusedError("No workspace is open.")
        self._writer.loading_run, self._writer.reviewer = self.ws.loading_run, self.reviewer
        self.jobs.hold_back(_SAVING_SECONDS)
        done = self._wait(doing, partial(change, self._writer))
        self.jobs.hold_back(_DRAWING_SECONDS)
        if due := self._writer.take_backup_due():
            self.written.emit(due)
        return done

    def find(self, doing: str, read: Callable[[OpenWorkspace, ProgressCallback], T]) -> T:
        """Something that the command in hand needs first, and that may take a while to read."""
        return self._wait(doing, self.reading(read))

    def _wait(self, doing: str, work: Callable[[ProgressCallback], T]) -> T:
        if self.is_waiting:
            raise RefusedError("The last change is still being saved. Nothing was changed.")
        self.is_waiting = True
        try:
            return wait_for(self.window, doing, work)
        finally:
            self.is_waiting = False

    def reading(
        self, read: Callable[[OpenWorkspace, ProgressCallback], T]
    ) -> Callable[[ProgressCallback], T]:
        """Work for a thread, on a connection of its own that stops when it is unwanted."""
        ref = self.ref

        def work(on_progress: ProgressCallback) -> T:
            latest = Progress("", 0)

            def is_unwanted() -> bool:
                with suppress(CancelledError):
                    on_progress(latest)
                    return False
                return True

            def noting(progress: Progress) -> None:
                nonlocal latest
                on_progress(latest := progress)

            with ref.open() as ws, ws.interruptible(is_unwanted):
                found = read(ws, noting)
            on_progress(latest)  # or Cancel would be lost on work that was nearly done
            return found

        return work

    def start(
        self,
        doing: str,
        work: Callable[..., T],
        done: Callable[[T], object],
        failed: Callable[[ReviewerError], object] | None = None,
    ) -> None:
        """Give the worker a job. The session is refreshed before either outcome is told."""

        def after(tell: Callable[[Any], object], outcome: object) -> None:
            self.ws.loading_run = None
            self.refresh()
            tell(outcome)

        def failing(error: ReviewerError) -> None:
            is_cancelled = isinstance(error, CancelledError)
            after(self.complain if is_cancelled else failed or self.complain, error)

        self.jobs.add(self.ref, Job(doing, work, lambda value: after(done, value), failing))

    def say(self, text: str) -> None:
        self.said.emit(text)

    def notify(self, notice: Notice) -> None:
        self.noticed.emit(notice)

    def complain(self, error: object) -> None:
        if isinstance(error, CancelledError):
            self.say(str(error))
        else:
            self.say("")
            self.notify(Notice("problem", str(error), "bad"))

    @contextmanager
    def complaining(self) -> Iterator[None]:
        try:
            yield
        except ReviewerError as error:
            self.complain(error)

    def _read(self) -> None:
        self._version = self.ws.data_version()
        with self.ws.snapshot():
            self.runs, self.whole = browse.overview(self.ws)
            if self.query.value("file") not in {run.file for run in self.runs}:
                self.query = self.query.where(file=None)
            self._count()

    def _count(self) -> None:
        file = self.query.value("file")
        self.counts = self.whole if file is None else browse.count_cases(self.ws, file)

    def _look(self) -> None:
        with suppress(ReviewerError):  # it would be told again at every look
            is_followed = self.is_waiting or self.ws.loading_run  # either ends in a refresh
            if not is_followed and self.ws.data_version() != self._version:
                decided = self.whole.decided
                self.refresh()
                if self.whole.decided != decided and not self.jobs.is_busy:
                    self.say("Another program has changed decisions in this workspace.")

    def _show_loading(self, progress: Progress | None) -> None:
        """A new file's rows show as they arrive. A reloaded one keeps its old rows to the end."""
        if progress is None or progress.run is None or self.is_waiting:
            return
        if self.ws.loading_run != progress.run:
            if not imports.is_first_reading(self.ws, progress.run):
                return
            self.ws.loading_run = progress.run
        self.refresh(keep_current=True)
