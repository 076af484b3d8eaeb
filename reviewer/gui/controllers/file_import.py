"""Reading files into the workspace, asking about their fields, and reading them again."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QTimer

from reviewer.gui.commands import Command
from reviewer.gui.controllers import Context, Controller
from reviewer.gui.dialogs.info import ReportDialog
from reviewer.gui.dialogs.mapping import MappingDialog, Sampler
from reviewer.gui.panels.toolbar import EvaluatorPicker
from reviewer.gui.table.row_loader import RowLoader
from reviewer.gui.widgets import questions
from reviewer.gui.work.jobs import Job
from reviewer.model.errors import ReviewerError, UnclearFieldsError, UnusableFileError
from reviewer.model.query import Query, View
from reviewer.model.read_options import Plan, ReadOptions, Source
from reviewer.model.report import Report
from reviewer.model.run import Run
from reviewer.model.words import count
from reviewer.pipeline import sources
from reviewer.services import imports, previews, rule_versions

_POLL_MS = 1500
_RELOADING = "Reloading keeps every decision that still holds."


class ImportController(Controller):
    def __init__(self, context: Context, row_loader: RowLoader, picker: EvaluatorPicker) -> None:
        super().__init__(context)
        actions, session, state = context.actions, context.session, context.state
        self._row_loader, self._picker = row_loader, picker
        self._unclear: list[tuple[Source, ReadOptions, ReviewerError]] = []
        self._is_asking = False
        self._notified_stamps: dict[int, str | None] = {}  # by run, its file's stamp at the time
        self._automatic_query: Query | None = None  # while the user has not chosen one
        actions.bind(Command.REPORT, self._report, lambda: state.file)
        actions.bind(Command.MAP, self.choose_fields, self.has_records)
        actions.bind(
            Command.RELOAD, lambda: self._reload(state.file), lambda: state.file and state.file.path
        )
        actions.bind(Command.REMOVE, self._remove, lambda: state.file and not session.jobs.is_busy)
        state.refreshed.connect(self._open_on_queue)
        session.jobs.finished.connect(self._finish)
        session.closing.connect(self._unclear.clear)
        poll = QTimer(self, interval=_POLL_MS)
        poll.timeout.connect(self._check_for_changed_files)
        poll.start()

    def has_records(self) -> bool:
        run = self._state.file
        return bool(run and not run.merged and run.id != self._session.ws.loading_run)

    def load(self, source: Source, reading: ReadOptions, plan: Plan | None = None) -> None:
        session, state = self._session, self._state
        if not state.has_cases:
            self._automatic_query = state.query
        session.start_job(
            f"Reading {sources.short_name(source)}",
            partial(imports.open_file, source=source, reading=reading, plan=plan),
            self._loaded,
            partial(self._refused, source, reading),
        )

    def evaluate(self, run: Run, plan: Plan, rule_file: Path | None = None) -> None:
        work = partial(imports.evaluate_again, file=run.file, plan=plan, rule_file=rule_file)
        self._session.start_job(
            f"Evaluating {run.name}",
            work,
            partial(self._evaluated, run, plan, self._state.totals.decided),
        )

    def choose_fields(self, file: int | None = None) -> None:
        session, state = self._session, self._state
        run = next((run for run in state.runs if run.file == file), state.file)
        if run is None:
            return
        plan = previews.stored_plan(session.ws, run.file)
        is_on_disk = run.path and sources.stamp_of(run.path) == run.stamp
        source = Source(run.name, run.path) if is_on_disk else None
        stored = session.for_thread(lambda ws, _: previews.stored_sample(ws, run.file))
        dialog = self._mapping_dialog(run.name, source or stored, plan.reading, plan)

        def apply() -> None:
            if source and dialog.is_read_differently:
                self.load(source, ReadOptions(), dialog.plan)
            else:
                self.evaluate(run, dialog.plan)

        questions.show(dialog, apply)

    def _mapping_dialog(
        self, name: str, source: Source | Sampler, reading: ReadOptions, plan: Plan | None = None
    ) -> MappingDialog:
        evaluators = self._picker.evaluators()
        return MappingDialog(self._window, name, source, reading, plan, evaluators)

    def _loaded(self, loaded: imports.OpenedFile) -> None:
        state, report = self._state, loaded.report
        recalled = ["Its fields were taken as for an earlier file of this shape."]
        self._show_result(report, loaded.file, recalled * loaded.is_recalled, str(report))
        if loaded.file and state.query.value("file") not in (None, loaded.file):
            state.update_query(file=loaded.file, stay=False)

    def _evaluated(self, run: Run, plan: Plan, decided: int, report: Report) -> None:
        by = "their own evaluators" if plan.per_record else plan.evaluator["name"]
        status = f"Evaluated {count(report.records, 'case')} of {run.name} with {by}"
        self._show_result(replace(report, reload=None), run.file, [], status)
        reopened = decided - self._state.totals.decided
        text = (
            f"Reopened {count(reopened, 'decision')}, because the results changed. "
            "None is lost: each holds again under the evaluator or rule that it was made with."
        )
        back = self._actions[Command.EARLIER_RULE]
        is_edit = len(rule_versions.versions(self._session.ws, plan.evaluator["name"])) > 1
        buttons = [(f"{Command.EARLIER_RULE.words}…", back.trigger)] * is_edit
        self._messages.notify("reopened", text if reopened > 0 else "", "plain", buttons)

    def _show_result(
        self, report: Report, file: int | None, remarks: Sequence[str], status: str
    ) -> None:
        self._messages.show_status(status)
        self._messages.dismiss(f"changed {file}")
        remarks = [*remarks, *report.warnings]
        is_told = remarks or report.reload or report.standing
        text = " ".join([f"{report}.", *remarks]) if is_told else ""
        buttons = [("Fields and format…", partial(self.choose_fields, file))] if remarks else []
        if report.standing:
            buttons.append(("What each decided…", partial(self._report, file)))
        self._messages.notify(f"read {report.file}", text, "plain", buttons)

    def _refused(self, source: Source, reading: ReadOptions, error: ReviewerError) -> None:
        if isinstance(error, UnclearFieldsError):
            self._unclear.append((source, reading, error))
        else:
            self._show_import_error(source, reading, error)

    def _show_import_error(
        self, source: Source, reading: ReadOptions, error: ReviewerError
    ) -> None:
        is_there = source.data is not None or sources.lasting_path(source)
        can_help = is_there and isinstance(error, UnusableFileError)
        buttons = (
            [("Read it as…", partial(self._ask_for_mapping, source, reading))] if can_help else []
        )
        self._messages.show_status("")
        self._messages.notify(f"read {sources.short_name(source)}", str(error), "bad", buttons)

    def _finish(self) -> None:
        self._open_on_queue()
        self._automatic_query = None
        self._picker.show_file()
        self._state.refresh()
        self._session.saved.emit(0)
        if self._unclear and not self._is_asking:
            self._ask_for_mapping(*self._unclear.pop(0))
        elif self._session.is_open:
            self._session.jobs.add(self._session.ref, Job("", imports.tidy, _ignore, _ignore, True))

    def _ask_for_mapping(
        self, source: Source, reading: ReadOptions, error: ReviewerError | None = None
    ) -> None:
        """The chosen mapping may fit the other unclear files, so they are imported again."""
        dialog = self._mapping_dialog(sources.short_name(source), source, reading)

        def answered(is_accepted: int) -> None:
            others, self._unclear[:], self._is_asking = list(self._unclear), [], False
            if is_accepted:
                self.load(source, ReadOptions(), dialog.plan)
                for other, how, _ in others:
                    self.load(other, how)
            else:
                for each in [*([(source, reading, error)] if error else []), *others]:
                    self._show_import_error(*each)

        self._is_asking = True
        dialog.finished.connect(answered)
        questions.show(dialog)

    def _open_on_queue(self) -> None:
        """Show the default view of what has been imported, until the user moves or filters."""
        state = self._state
        is_automatic = state.query == self._automatic_query and not self._row_loader.has_moved
        if is_automatic and state.totals.cases and state.default_view is not state.query.view:
            self._automatic_query = Query(state.default_view)
            state.set_query(self._automatic_query, stay=False)

    def _reload(self, run: Run | None) -> None:
        if run:
            self._messages.dismiss(f"changed {run.file}")
            self._notified_stamps.pop(run.id, None)  # so it is offered again if this is cancelled
            self.load(Source(str(run.path), run.path), ReadOptions())

    def _check_for_changed_files(self) -> None:
        session = self._session
        if not session.is_open or session.jobs.is_busy:
            return
        with suppress(ReviewerError):
            for run in imports.changed_on_disk(session.ws):
                if (stamp := sources.stamp_of(run.path)) != self._notified_stamps.get(run.id):
                    self._notified_stamps[run.id] = stamp
                    text = f"{run.name} has changed on disk. {_RELOADING}"
                    offer = "Reload", partial(self._reload, run)
                    self._messages.notify(f"changed {run.file}", text, "warn", [offer])

    def _report(self, file: int | None = None) -> None:
        if run := next((run for run in self._state.runs if run.file == file), self._state.file):
            details = imports.file_details(self._session.ws, run)
            questions.show(ReportDialog(self._window, run, details))

    def _remove(self) -> None:
        session, state, run = self._session, self._state, self._state.file
        if run is None:
            return

        def removed(kept: int) -> None:
            text = f"Removed {run.name}; kept {count(kept, 'reviewed case')} as gone"
            self._messages.show_status(text)
            if kept and not state.runs:
                state.set_query(Query(View.GONE), stay=False)

        work = partial(imports.remove_file, file=run.file)
        questions.confirm(
            self._window,
            "Remove file?",
            f"Remove the {count(run.total, 'case')} of {run.name} from this workspace? Reviewed "
            "cases are kept, under “Gone or replaced”. The file itself is not touched.",
            "&Remove",
            partial(session.start_job, f"Removing {run.name}", work, removed),
        )


def _ignore(outcome: object) -> None:
    """If tidying fails, the next job's end tries again."""
