"""Reading files into the workspace, asking about their fields, and reading them again."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace
from PySide6.QtCore import QTimer

from reviewer.evaluators.no_checks import NoChecks
from reviewer.gui.commands import Command
from reviewer.gui.controllers import Context, Controller
from reviewer.gui.dialogs.info import ReportDialog
from reviewer.gui.dialogs.opening import OpeningDialog
from reviewer.gui.panels.toolbar import EvaluatorPicker
from reviewer.gui.table.row_loader import RowLoader
from reviewer.gui.widgets import questions
from reviewer.gui.work.jobs import Job
from reviewer.model.errors import ReviewerError, UnclearFieldsError, UnusableFileError
from reviewer.model.query import Query, View
from reviewer.model.read_options import Plan, ReadOptions, Source
from reviewer.model.report import Report
from reviewer.model.run import Run
from reviewer.model.words import count, listed
from reviewer.pipeline import sources
from reviewer.services import imports, previews, rule_versions

_POLL_MS = 1500
_RELOADING = "Reloading keeps every decision that still holds."


class _Unclear(NamedTuple):
    """A file that waits for the person to say how it is read."""

    source: Source
    reading: ReadOptions
    error: UnclearFieldsError | None = None

    @property
    def suffix(self) -> str:
        return Path(self.source.name).suffix.lower()

    @property
    def kind(self) -> str:
        """Files of one kind are asked about once."""
        return (self.error and self.error.shape) or self.suffix


class ImportController(Controller):
    def __init__(self, context: Context, row_loader: RowLoader, picker: EvaluatorPicker) -> None:
        super().__init__(context)
        actions, session, state = context.actions, context.session, context.state
        self._row_loader, self._picker = row_loader, picker
        self._unclear: list[_Unclear] = []
        # A folder's, which are no errors if each of its files turns out to be one answer.
        self._held_errors: list[tuple[Source, ReadOptions, ReviewerError]] = []
        self._new_files: list[int] = []  # those read since the window was last idle
        self._place: tuple[Query, int] | None = None  # the query and writes before that
        self._wants_rule = False
        self._is_asking = False
        self._notified_stamps: dict[int, str | None] = {}  # by run, its file's stamp at the time
        self._notified_joins: dict[Path, str | None] = {}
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
        session.closing.connect(self._held_errors.clear)
        session.closing.connect(self._new_files.clear)
        session.closing.connect(self._notified_joins.clear)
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
        if not session.jobs.is_busy:
            self._place = (state.query, session.writes) if state.has_cases else None
        session.start_job(
            f"Reading {sources.short_name(source)}",
            partial(imports.open_file, source=source, reading=reading, plan=plan),
            self._loaded,
            partial(self._refused, source, reading),
        )

    def evaluate(self, run: Run, plan: Plan, rule_file: Path | None = None) -> None:
        work = partial(imports.evaluate_again, file=run.file, plan=plan, rule_file=rule_file)
        before = previews.stored_plan(self._session.ws, run.file).evaluator["name"]
        self._session.start_job(
            f"Evaluating {run.name}",
            work,
            partial(
                self._evaluated, run, plan, self._state.totals.decided, before == NoChecks.name
            ),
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
        alike = 0 if run.merged else len(imports.files_alike(session.ws, run.file))
        evaluators = self._picker.evaluators()
        dialog = OpeningDialog(
            self._window, run.name, source or stored, plan.reading, plan, evaluators, alike
        )

        def apply() -> None:
            if source and dialog.is_read_differently:
                self.load(source, ReadOptions(), dialog.plan)
            else:
                self.evaluate(run, dialog.plan)
            if dialog.covers_alike:
                self._apply_to_alike(run.name)

        questions.show(dialog, apply)

    def _offer_to_alike(self, run: Run) -> None:
        ws, text = self._session.ws, ""
        if others := imports.plans_for_alike(ws, imports.run_with_records(ws.db, run.file)):
            files = count(len(others), "other file")
            text = f"This applies to {run.name} alone, and not to {files} with the same fields."
        offer = "Apply to all", partial(self._apply_to_alike, run.name)
        self._messages.notify("alike", text, "plain", [offer])

    def _apply_to_alike(self, name: str) -> None:
        def applied(reports: list[Report]) -> None:
            self._messages.dismiss("alike")
            self._messages.show_status(f"Read {count(len(reports), 'other file')} like {name}")
            for report in reports:
                text = " ".join([f"{report}.", *report.warnings]) if report.warnings else ""
                self._messages.notify(f"read {report.file}", text)

        self._messages.dismiss("alike")
        work = partial(imports.apply_to_alike, name=name)
        self._session.start_job("Evaluating the other files", work, applied)

    def _loaded(self, loaded: imports.OpenedFile) -> None:
        state, report = self._state, loaded.report
        recalled = ["It was read like an earlier file with the same fields."]
        status = str(replace(report, standing=None))  # which has a notice of its own
        self._show_result(report, loaded.file, recalled * loaded.is_recalled, status)
        if loaded.file and loaded.is_new:
            self._new_files.append(loaded.file)
        if loaded.file and state.query.value("file") not in (None, loaded.file):
            state.update_query(file=loaded.file, stay=False)

    def _evaluated(
        self, run: Run, plan: Plan, decided: int, was_unchecked: bool, report: Report
    ) -> None:
        by = "their own evaluators" if plan.per_record else plan.evaluator["name"]
        status = f"Evaluated {count(report.records, 'case')} of {run.name} with {by}"
        self._show_result(replace(report, reload=None), run.file, [], status)
        if was_unchecked:  # the queue is another one now, and nobody expects to stay on a case
            self._state.accept_current()
        self._offer_to_alike(run)
        reopened = decided - self._state.totals.decided
        text = (
            f"Reopened {count(reopened, 'decision')}, because the results changed. "
            "None is lost: each holds again under the evaluator or rule that it was made with."
        )
        back = self._actions[Command.EARLIER_RULE]
        is_edit = len(rule_versions.versions(self._session.ws, plan.evaluator["name"])) > 1
        buttons = [(f"{Command.EARLIER_RULE.words}…", back.trigger)] * is_edit
        self._messages.inform("reopened", text if reopened > 0 else "", buttons)

    def _show_result(
        self, report: Report, file: int | None, remarks: Sequence[str], status: str
    ) -> None:
        self._messages.show_status(status)
        self._messages.dismiss(f"changed {file}")
        remarks = [*remarks, *report.warnings]
        is_told = remarks or report.reload
        text = " ".join([f"{replace(report, standing=None)}.", *remarks]) if is_told else ""
        buttons = [("Fields and format…", partial(self.choose_fields, file))] if remarks else []
        self._messages.inform(f"read {report.file}", text, buttons)
        text = report.standing.overview(report.file) if report.standing else ""
        details = "Details…", partial(self._report, file)
        self._messages.inform(f"standing in {report.file}", text, [details])

    def _refused(self, source: Source, reading: ReadOptions, error: ReviewerError) -> None:
        if isinstance(error, UnclearFieldsError):
            self._unclear.append(_Unclear(source, reading, error))
        elif source.within and isinstance(error, UnusableFileError):
            self._held_errors.append((source, reading, error))
        else:
            self._show_import_error(source, reading, error)

    def _show_held_errors(self) -> None:
        while self._held_errors:
            self._show_import_error(*self._held_errors.pop(0))

    def _show_import_error(
        self, source: Source, reading: ReadOptions, error: ReviewerError
    ) -> None:
        is_there = source.data is not None or sources.lasting_path(source)
        can_help = is_there and isinstance(error, UnusableFileError)
        ask = partial(self._ask_how_to_read, _Unclear(source, reading))
        buttons = [("Read it as…", ask)] if can_help else []
        self._messages.show_status("")
        self._messages.notify(f"read {sources.short_name(source)}", str(error), "bad", buttons)

    def _finish(self) -> None:
        self._open_on_queue()
        self._automatic_query = None
        self._picker.show_file()
        self._state.refresh()
        self._go_to_new_file()
        self._session.saved.emit(0)
        wants_rule, self._wants_rule = self._wants_rule, False
        if not (self._unclear or self._is_asking):
            self._show_held_errors()
        if self._unclear and not self._is_asking:
            self._wants_rule = wants_rule
            self._ask_how_to_read(self._unclear.pop(0))
        elif wants_rule and self.has_records():
            self._actions[Command.EDIT_RULE].trigger()
        elif self._session.is_open:
            self._session.jobs.add(self._session.ref, Job("", imports.tidy, _ignore, _ignore, True))

    def _ask_how_to_read(self, file: _Unclear) -> None:
        """The answer can serve the other waiting files of its kind."""
        alike = [other for other in self._unclear if other.kind == file.kind]
        name, evaluators = sources.short_name(file.source), self._picker.evaluators()
        folder = sources.folder_of(file.source)
        in_folder = sources.whole_files(folder) if folder else []
        others = len(alike), max(len(in_folder) - 1, 0)
        dialog = OpeningDialog(
            self._window, name, file.source, file.reading, None, evaluators, *others
        )

        def answered(is_accepted: int) -> None:
            self._is_asking = False
            if not is_accepted:
                waiting, self._unclear[:] = [file, *self._unclear], []
                if names := [sources.short_name(each.source) for each in waiting if each.error]:
                    self._messages.show_status(f"Did not open {listed(names, most=3)}.")
                self._show_held_errors()
                return
            plan, self._wants_rule = dialog.plan, dialog.wants_rule
            if dialog.covers_folder:
                self._load_folder(in_folder, plan)
                return
            detected = replace(plan.reading, format=None, encoding=None, sheet=None)
            self.load(file.source, ReadOptions(), plan)
            for other in alike if dialog.covers_alike else ():
                self._unclear.remove(other)
                own = plan if other.suffix == file.suffix else replace(plan, reading=detected)
                self.load(other.source, ReadOptions(), own)

        self._is_asking = True
        dialog.finished.connect(answered)
        questions.show(dialog)

    def _load_folder(self, files: Sequence[Source], plan: Plan) -> None:
        """Each file as one answer, also those that were passed over or could not be read."""
        paths = {each.path for each in files}
        self._unclear[:] = [each for each in self._unclear if each.source.path not in paths]
        self._held_errors[:] = [each for each in self._held_errors if each[0].path not in paths]
        self._messages.dismiss("passed over")
        for each in files:
            self.load(each, ReadOptions(), plan)

    def _go_to_new_file(self) -> None:
        """Unless the workspace holds nothing else, or the user went on working meanwhile."""
        state, files, self._new_files[:] = self._state, list(self._new_files), []
        if files and self._place and self._place[1] == self._session.writes:
            if state.query == self._place[0]:
                state.set_query(Query(View.QUEUE).where(file=files[0]), stay=False)
            if state.query.value("file") in files and not state.counts.queued:
                state.update_query(view=View.ALL, stay=False)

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
            joins = imports.changed_joins(session.ws)
            for path in self._notified_joins.keys() - joins.keys():
                del self._notified_joins[path]
                self._messages.dismiss(f"changed {path}")
            for path, runs in joins.items():
                if (stamp := sources.stamp_of(path)) != self._notified_joins.get(path):
                    self._notified_joins[path] = stamp
                    joined = listed((run.name for run in runs), most=3)
                    text = f"{path.name}, joined to {joined}, has changed on disk. {_RELOADING}"
                    offer = "Reload", partial(self._reload_joined, path, runs)
                    self._messages.notify(f"changed {path}", text, "warn", [offer])

    def _reload_joined(self, path: Path, runs: Sequence[Run]) -> None:
        self._messages.dismiss(f"changed {path}")
        self._notified_joins.pop(path, None)
        for run in runs:
            self._reload(run)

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
