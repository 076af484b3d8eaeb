"""Reading files into the workspace, asking about their fields, and reading them again."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QObject, QTimer

from reviewer.gui.actions import Actions
from reviewer.gui.commands import Do
from reviewer.gui.dialogs.mapping import MappingDialog, Sampler
from reviewer.gui.dialogs.report import ReportDialog
from reviewer.gui.panels.picker import Picker
from reviewer.gui.session import Notice, Session
from reviewer.gui.table.listing import Listing
from reviewer.gui.widgets import questions
from reviewer.gui.work.jobs import Job
from reviewer.model.errors import ReviewerError, UnclearFieldsError, UnusableFileError
from reviewer.model.query import Query, View
from reviewer.model.read_options import Plan, ReadOptions, Source
from reviewer.model.report import Report
from reviewer.model.run import Run
from reviewer.model.words import count
from reviewer.pipeline import sources
from reviewer.services import imports, previews

_LOOK_MS = 1500


class Loading(QObject):
    def __init__(
        self, session: Session, actions: Actions, listing: Listing, picker: Picker
    ) -> None:
        super().__init__(session)
        self._session, self._listing, self._picker = session, listing, picker
        self._unclear: list[tuple[Source, ReadOptions, ReviewerError]] = []
        self._is_asking = False
        self._told_of: dict[int, str | None] = {}  # by run, its file's stamp at the time
        self._own_query: Query | None = None  # while the user has not chosen one
        actions.bind(Do.REPORT, self._report, lambda: session.file)
        actions.bind(Do.MAP, self.choose_fields, self.has_records)
        actions.bind(Do.RELOAD, self._reload_current, lambda: session.file and session.file.path)
        actions.bind(Do.REMOVE, self._remove, lambda: session.file and not session.jobs.is_busy)
        session.refreshed.connect(self._open_on_queue)
        session.jobs.finished.connect(self._finish)
        session.closing.connect(self._unclear.clear)
        looking = QTimer(self, interval=_LOOK_MS)
        looking.timeout.connect(self._look_at_disk)
        looking.start()

    def has_records(self) -> bool:
        run = self._session.file
        return bool(run and not run.merged and run.id != self._session.ws.loading_run)

    def load(self, source: Source, reading: ReadOptions, plan: Plan | None = None) -> None:
        session = self._session
        if not session.has_cases:
            self._own_query = session.query
        session.start(
            f"Reading {sources.short_name(source)}",
            partial(imports.open_file, source=source, reading=reading, plan=plan),
            self._loaded,
            partial(self._refused, source, reading),
        )

    def evaluate(self, run: Run, plan: Plan) -> None:
        work = partial(imports.evaluate_again, file=run.file, plan=plan)
        self._session.start(
            f"Evaluating {run.name}",
            work,
            partial(self._evaluated, run, plan, self._session.whole.decided),
        )

    def choose_fields(self, file: int | None = None) -> None:
        session = self._session
        run = next((run for run in session.runs if run.file == file), session.file)
        if run is None:
            return
        plan = previews.stored_plan(session.ws, run.file)
        is_on_disk = run.path and sources.stamp_of(run.path) == run.stamp
        source = Source(run.name, run.path) if is_on_disk else None
        stored = session.reading(lambda ws, _: previews.stored_sample(ws, run.file))
        dialog = self._mapping(run.name, source or stored, plan.reading, plan)

        def apply() -> None:
            if source and dialog.is_read_differently:
                self.load(source, ReadOptions(), dialog.plan)
            else:
                self.evaluate(run, dialog.plan)

        questions.show(dialog, apply)

    def _mapping(
        self, name: str, source: Source | Sampler, reading: ReadOptions, plan: Plan | None = None
    ) -> MappingDialog:
        evaluators = self._picker.evaluators()
        return MappingDialog(self._session.window, name, source, reading, plan, evaluators)

    def _loaded(self, loaded: imports.OpenedFile) -> None:
        session, report = self._session, loaded.report
        recalled = ["Its fields were taken as for an earlier file of this shape."]
        self._tell(report, loaded.file, recalled * loaded.is_recalled, str(report))
        if loaded.file and session.query.value("file") not in (None, loaded.file):
            session.ask(file=loaded.file, stay=False)

    def _evaluated(self, run: Run, plan: Plan, decided: int, report: Report) -> None:
        by = "their own evaluators" if plan.per_record else plan.evaluator["name"]
        said = f"Evaluated {count(report.records, 'case')} of {run.name} with {by}"
        self._tell(replace(report, reload=None), run.file, [], said)
        aside = decided - self._session.whole.decided
        text = (
            f"{count(aside, 'decision')} judged other results, and cannot stand for these. "
            "None is lost: each holds again under the evaluator or rule that it was made with."
        )
        self._session.notify(Notice("set aside", text if aside > 0 else ""))

    def _tell(self, report: Report, file: int | None, remarks: Sequence[str], said: str) -> None:
        self._session.say(said)
        self._session.notify(Notice(f"changed {file}", ""))
        remarks = [*remarks, *report.warnings]
        text = " ".join([f"{report}.", *remarks]) if remarks or report.reload else ""
        offers = [("Fields and format…", partial(self.choose_fields, file))] if remarks else []
        self._session.notify(Notice(f"read {report.file}", text, "plain", offers))

    def _refused(self, source: Source, reading: ReadOptions, error: ReviewerError) -> None:
        if isinstance(error, UnclearFieldsError):
            self._unclear.append((source, reading, error))
        else:
            self._offer_again(source, reading, error)

    def _offer_again(self, source: Source, reading: ReadOptions, error: ReviewerError) -> None:
        is_there = source.data is not None or sources.lasting_path(source)
        can_help = is_there and isinstance(error, UnusableFileError)
        offers = [("Read it as…", partial(self._ask, source, reading))] if can_help else []
        self._session.say("")
        self._session.notify(
            Notice(f"read {sources.short_name(source)}", str(error), "bad", offers)
        )

    def _finish(self) -> None:
        self._open_on_queue()
        self._own_query = None
        self._picker.show_file()
        self._session.refresh()
        self._session.written.emit(0)
        if self._unclear and not self._is_asking:
            self._ask(*self._unclear.pop(0))
        elif self._session.is_open:
            self._session.jobs.add(self._session.ref, Job("", imports.tidy, _ignore, _ignore, True))

    def _ask(
        self, source: Source, reading: ReadOptions, error: ReviewerError | None = None
    ) -> None:
        """One answer may settle the other unclear files too, so those are tried again."""
        dialog = self._mapping(sources.short_name(source), source, reading)

        def answered(is_accepted: int) -> None:
            others, self._unclear[:], self._is_asking = list(self._unclear), [], False
            if is_accepted:
                self.load(source, ReadOptions(), dialog.plan)
                for other, how, _ in others:
                    self.load(other, how)
            else:
                for each in [*([(source, reading, error)] if error else []), *others]:
                    self._offer_again(*each)

        self._is_asking = True
        dialog.finished.connect(answered)
        questions.show(dialog)

    def _open_on_queue(self) -> None:
        """Or on all cases while nothing is queued, until the user chooses for themselves."""
        session = self._session
        if session.query == self._own_query and session.whole.cases and not self._listing.has_moved:
            view = session.usual_view
            if view is not session.query.view:
                self._own_query = Query(view)
                session.set_query(self._own_query, stay=False)

    def _reload_current(self) -> None:
        self._reload([self._session.file] if self._session.file else [])

    def _reload(self, runs: Sequence[Run]) -> None:
        for run in runs:
            self._session.notify(Notice(f"changed {run.file}", ""))
            self._told_of.pop(run.id, None)  # so it is offered again if this is cancelled
            self.load(Source(str(run.path), run.path), ReadOptions())

    def _look_at_disk(self) -> None:
        session = self._session
        if not session.is_open or session.jobs.is_busy:
            return
        with suppress(ReviewerError):
            for run in imports.changed_on_disk(session.ws):
                if (stamp := sources.stamp_of(run.path)) != self._told_of.get(run.id):
                    self._told_of[run.id] = stamp
                    text = f"{run.name} has changed on disk. Reloading keeps every decision that "
                    offer = "Reload", partial(self._reload, [run])
                    session.notify(
                        Notice(f"changed {run.file}", f"{text}still holds.", "warn", [offer])
                    )

    def _report(self) -> None:
        if run := self._session.file:
            questions.show(ReportDialog(self._session, run))

    def _remove(self) -> None:
        session, run = self._session, self._session.file
        if run is None:
            return

        def removed(kept: int) -> None:
            session.say(f"Removed {run.name}; kept {count(kept, 'reviewed case')} as gone")
            if kept and not session.runs:
                session.set_query(Query(View.GONE), stay=False)

        work = partial(imports.remove_file, file=run.file)
        questions.confirm(
            session.window,
            "Remove file?",
            f"Remove the {count(run.total, 'case')} of {run.name} from this workspace? Reviewed "
            "cases are kept, under “Gone or replaced”. The file itself is not touched.",
            "&Remove",
            partial(session.start, f"Removing {run.name}", work, removed),
        )


def _ignore(outcome: object) -> None:
    """Tidying that fails is done by a later try."""
