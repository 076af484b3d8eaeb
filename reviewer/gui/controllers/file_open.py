"""Opens workspaces, case files, exports and rule files, each in its own way."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtWidgets import QMenu

from reviewer.gui.commands import Command
from reviewer.gui.controllers import Context, Controller
from reviewer.gui.controllers.evaluation import EvaluationController
from reviewer.gui.controllers.exchange import ExchangeController
from reviewer.gui.controllers.file_import import ImportController
from reviewer.gui.text import pasted_text
from reviewer.gui.widgets import questions
from reviewer.gui.widgets.labels import as_title
from reviewer.model.errors import DamagedError, RefusedError, StorageError, UnusableFileError
from reviewer.model.query import Query, View
from reviewer.model.read_options import Launch, ReadOptions, Source
from reviewer.model.words import shortened
from reviewer.pipeline import sources
from reviewer.readers import SUFFIXES
from reviewer.services import imports, path_types, workspaces
from reviewer.services.case_units import WHOLE
from reviewer.services.user_data import examples, recent
from reviewer.services.user_data.examples import Example

_WORKSPACES = f"Workspaces (*{workspaces.SUFFIX})"
_PATTERNS = " ".join(f"*{suffix}" for suffix in (*SUFFIXES, ".gz", workspaces.SUFFIX))
_KINDS = f"Cases and workspaces ({_PATTERNS});;{_WORKSPACES};;All files (*)"
_DETECTED = ReadOptions()


class OpenController(Controller):
    def __init__(
        self,
        context: Context,
        importer: ImportController,
        exchange: ExchangeController,
        rules: EvaluationController,
    ) -> None:
        super().__init__(context)
        actions, session = context.actions, context.session
        self._importer, self._exchange, self._rules = importer, exchange, rules
        self._opened_for_files: Path | None = None  # a workspace that the user did not name
        actions.bind(Command.OPEN, partial(self._choose, _KINDS, apart=False))
        actions.bind(Command.OPEN_FOLDER, partial(self._choose, None, apart=False))
        actions.bind(Command.OPEN_APART, partial(self._choose, _KINDS, apart=True))
        actions.bind(Command.PASTE, self._paste)
        actions.bind(Command.NEW_WORKSPACE, self._choose_new)
        actions.bind(Command.CLOSE, self._close, lambda: session.is_open)
        actions.fill(Command.EXAMPLES, self._fill_examples)
        actions.fill(Command.RECENT, self._fill_recent)

    def launch(self, launch: Launch) -> None:
        with self._messages.showing_errors():
            if launch.workspace and not self.open_workspace(launch.workspace, create=True):
                return
            if launch.examples:
                self.open_examples(examples.BUILT_IN, here=bool(launch.workspace))
                if not (launch.workspace or launch.files):
                    self._offer_walkthrough()
            if launch.files:
                self.open_paths(launch.files, launch.reading)
            is_bare = not (launch.workspace or launch.examples or launch.files)
            if is_bare and (last := recent.to_resume()):
                self.open_workspace(last)

    def open_workspace(self, path: Path, *, create: bool = False) -> bool:
        try:
            self._session.open(path, create=create)
        except DamagedError as error:
            offer = "Restore…", partial(self._exchange.choose_backup, path)
            self._messages.show_error(error, [offer])
            return False
        return True

    def open_paths(
        self, names: Sequence[str | Path], reading: ReadOptions = _DETECTED, *, apart: bool = False
    ) -> None:
        """Case files join the workspace that is open, unless they are to be kept `apart`."""
        named = path_types.classify(names)
        if len(named.workspaces) > 1:
            raise RefusedError("One workspace can be open at a time. Choose one of these.")
        if named.workspaces and not self.open_workspace(named.workspaces[0]):
            return
        if named.cases and all(sources.has_only_other_files(Path(each)) for each in named.cases):
            reading = replace(reading, format=WHOLE)
        found, passed_over = sources.sources_of(named.cases, reading)
        if found:
            is_apart = (apart or self._is_on_examples()) and not named.workspaces
            self._add([_readable_by_worker(each) for each in found], reading, apart=is_apart)
        if passed_over:
            self._messages.notify("passed over", " ".join(passed_over))
        if named.exports:
            self._exchange.merge(named.exports)
        for rule in named.rules:
            self._rules.use_rule_file(rule)

    def open_examples(self, chosen: Sequence[Example], *, here: bool = False) -> None:
        state = self._state
        if not here:
            try:
                examples.folder().mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise StorageError(f"{error.filename}: {error.strerror}.") from error
            if not self.open_workspace(chosen[0].workspace, create=True):
                return
        # By name, because Reviewer may since have been installed somewhere else.
        known = {run.name: run.file for run in state.runs}
        found = [(source, each.reading) for each in chosen for source in each.sources]
        if len(found) == 1 and known and chosen[0] in examples.BUILT_IN:
            file = known.get(found[0][0].name, state.runs[0].file)
            state.set_query(Query(View.QUEUE).where(file=file), stay=False)
        for source, reading in found:
            if source.name not in known:
                self._importer.load(source, reading)

    def _offer_walkthrough(self) -> None:
        text = "File › Examples also has these, which show repairs, fields and the summary:"
        offers = [
            (each.title, partial(self.open_examples, [each])) for each in examples.WALKTHROUGH
        ]
        self._messages.inform("examples", text, offers)

    def _copy_examples(self) -> None:
        def chosen(folders: list[Path]) -> None:
            recent.note_folder(copy := examples.copy_walkthrough(folders[0]))
            self._messages.notify("examples", f"The walk-through's files are in {copy}")

        title = "Copy the walk-through's files to"
        questions.choose_files(self._window, title, None, self._actions.guarded(chosen))

    def _is_on_examples(self) -> bool:
        path = self._session.path
        return path is not None and path.parent == examples.folder()

    def _is_on_a_leftover(self) -> bool:
        """A workspace that was made for a file which was then cancelled or refused."""
        session = self._session
        is_for_files = session.is_open and session.path == self._opened_for_files
        return is_for_files and not session.jobs.is_busy and session.ws.is_unused

    def _add(self, found: Sequence[Source], reading: ReadOptions, *, apart: bool) -> None:
        session, state = self._session, self._state
        if self._is_on_a_leftover():
            session.close()
        paths = [path for source in found if (path := sources.lasting_path(source))]
        own = workspaces.default_for(paths, path_types.name_for(found))
        if apart or not session.is_open:
            if not self.open_workspace(own, create=True):
                return
            self._opened_for_files = session.path
        elif own.exists() and own.resolve() != session.ws.path:
            text = f"Added to {session.ws.path.stem}. Your earlier work on it is in {own.stem}."
            offer = "Open that workspace", partial(self.open_workspace, own)
            self._messages.notify("elsewhere", text, "plain", [offer])
        known = {run.path: run for run in state.runs}
        for source in found:
            path = sources.lasting_path(source)
            run = known.get(path) if path else None
            if run and imports.is_up_to_date(session.ws, run, reading):
                self._messages.show_status(f"{run.name} has not changed since it was read")
            else:
                self._importer.load(source, reading)

    def _choose(self, patterns: str | None, *, apart: bool) -> None:
        def chosen(paths: list[Path]) -> None:
            recent.note_folder(paths[0].parent)
            self.open_paths(paths, apart=apart)

        questions.choose_files(self._window, "Open", patterns, self._actions.guarded(chosen))

    def _paste(self) -> None:
        text = pasted_text()
        if not text or text.isspace():
            raise RefusedError("The clipboard holds no text.")
        source = Source("pasted text", data=text.encode("utf-8", "surrogatepass"))
        self._add([source], _DETECTED, apart=self._is_on_examples())

    def _choose_new(self) -> None:
        def chosen(path: Path) -> None:
            with self._messages.showing_errors():
                if self.open_workspace(path, create=True) and not self._state.has_cases:
                    text = f"{path.name} is ready. The files that you open now go into it."
                    self._messages.show_status(text)

        start = recent.folder() / f"cases{workspaces.SUFFIX}"
        window, title = self._window, "New workspace"
        questions.choose_destination(window, title, start, _WORKSPACES, chosen, confirm=False)

    def _close(self) -> None:
        self._messages.show_status("")
        self._session.close()
        recent.do_not_resume()

    def _fill_examples(self, menu: QMenu) -> None:
        for group in (examples.WALKTHROUGH, examples.BUILT_IN):
            for each in group:
                self._add_entry(menu, each.title, partial(self.open_examples, [each]))
            menu.addSeparator()
        self._add_entry(menu, "&Copy the walk-through's files…", self._copy_examples)

    def _fill_recent(self, menu: QMenu) -> None:
        for path in recent.workspaces():
            is_default = workspaces.default_folder().resolve() in path.parents
            title = path.stem if is_default else f"{path.stem}  –  {path.parent}"
            self._add_entry(
                menu, as_title(shortened(title, 80), 80), partial(self.open_workspace, path)
            )
        if menu.isEmpty():
            menu.addAction("None yet").setEnabled(False)

    def _add_entry(self, menu: QMenu, title: str, act: Callable[[], object]) -> None:
        menu.addAction(title).triggered.connect(lambda: self._actions.guarded(act)())


def _readable_by_worker(source: Source) -> Source:
    """The worker process does not have this one's standard input or pipes."""
    if sources.lasting_path(source) or (source.path and not source.path.exists()):
        return source
    if source.path is None and sys.stdin is None:
        raise UnusableFileError("This program was started without a standard input.")
    try:
        data = source.path.read_bytes() if source.path else sys.stdin.buffer.read()
    except OSError as error:
        raise UnusableFileError(f"{source.name}: {error.strerror}.") from error
    return Source(source.name, data=data)
