"""Running another evaluator on the current file, and writing a rule for it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from reviewer.evaluators import BUILT_IN, Evaluator, find, installed, rebuild
from reviewer.gui.actions import Actions
from reviewer.gui.commands import Do
from reviewer.gui.controllers.file_import import Loading
from reviewer.gui.dialogs.explanation import ExplanationDialog
from reviewer.gui.dialogs.fix import ScratchPad
from reviewer.gui.panels.picker import Picker
from reviewer.gui.session import Notice, Session
from reviewer.gui.widgets import questions
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.progress import ProgressCallback
from reviewer.model.rule_impact import RuleImpact
from reviewer.model.run import Run
from reviewer.pipeline import plans
from reviewer.pipeline.mapping import Mapper
from reviewer.services import previews
from reviewer.services.user_data import recent

_AFTER_START_MS = 300


class Evaluating(QObject):
    def __init__(
        self, session: Session, actions: Actions, picker: Picker, loading: Loading
    ) -> None:
        super().__init__(session)
        self._session, self._actions, self._picker, self._loading = (
            session,
            actions,
            picker,
            loading,
        )
        actions.bind(Do.PICK, picker.showPopup, loading.has_records)
        actions.bind(Do.RUN, self._run_again, loading.has_records)
        actions.bind(Do.EXPLAIN, self._explain)
        actions.bind(Do.SCRATCH, self._scratch)
        actions.bind(Do.EDIT_RULE, self._edit_rule)
        actions.bind(Do.OPEN_RULE, self._choose_rule_file, loading.has_records)
        picker.picked.connect(lambda by: actions.attempt(partial(self._run, session.file, by)))
        # Plug-ins may be slow to import, and the first case must not wait for them.
        self.plug_ins = LatestRequest(self, _AFTER_START_MS)
        self.plug_ins.done.connect(self._take_plug_ins)
        self.plug_ins.request(lambda _: installed())

    def use_rule_file(self, path: Path) -> None:
        if self._loading.has_records():
            self._run(self._session.file, find(str(path)))
        else:
            self._edit_rule(path)

    def _take_plug_ins(self, found: tuple[dict[str, Evaluator], list[str]]) -> None:
        evaluators, failures = found
        if evaluators != BUILT_IN:
            self._picker.installed = list(evaluators.values())
            self._picker.show_file()
        self._session.notify(Notice("plug-ins", "\n".join(failures), "warn"))

    def _in_hand(self) -> Evaluator:
        current = self._session.current
        return (current and current.evaluator) or self._picker.value or self._picker.installed[0]

    def _run(self, run: Run | None, evaluator: Evaluator | None) -> None:
        if run:
            plan = previews.stored_plan(self._session.ws, run.file)
            self._loading.evaluate(run, previews.plan_with(plan, evaluator))

    def _run_again(self) -> None:
        if run := self._session.file:
            plan = previews.stored_plan(self._session.ws, run.file)
            # A plug-in that has been updated has a new version to record.
            evaluator = None if plan.per_record else rebuild(plan.evaluator)
            self._run(run, evaluator)

    def _explain(self) -> None:
        window, evaluators = self._session.window, self._picker.evaluators()
        questions.show(ExplanationDialog(window, evaluators, self._in_hand()))

    def _scratch(self) -> None:
        input = self._session.current.item.input if self._session.current else {}
        window, evaluators = self._session.window, self._picker.evaluators()
        questions.show(ScratchPad(window, evaluators, self._in_hand(), input))

    def _choose_rule_file(self) -> None:
        def chosen(path: Path) -> None:
            self._actions.attempt(partial(self.use_rule_file, path))

        window, kinds = self._session.window, questions.RULE_FILES
        questions.choose_file(window, "Use a rule file", recent.folder(), kinds, chosen)

    def _edit_rule(self, path: Path | None = None) -> None:
        from reviewer.gui.rules import RuleEditor  # its libraries would slow every start

        session = self._session
        run = session.file if self._loading.has_records() else None
        if run is None:
            editor = RuleEditor(session.window, None, lambda _: None, [], None)
        else:
            file, plan = run.file, previews.stored_plan(session.ws, run.file)
            sample = previews.stored_sample(session.ws, file).records
            record = (
                session.current and previews.stored_record(session.ws, session.current.row)
            ) or sample[0]
            workspace = session.ref

            def effect(rule: Evaluator, on_progress: ProgressCallback) -> RuleImpact:
                with workspace.open() as ws:
                    return previews.rule_impact(ws, file, rule, on_progress)

            def input_for(rule: Evaluator) -> JsonObject:
                return Mapper(previews.plan_with(plan, rule)).map([record]).inputs[0]

            paths = plans.field_paths(sample)
            editor = RuleEditor(session.window, self._in_hand(), input_for, paths, effect)
        if path:
            editor.open_file(path)

        def apply() -> None:
            if run and editor.evaluator:
                self._run(run, editor.evaluator)
            elif editor.evaluator:
                self._picker.installed.append(editor.evaluator)
                session.say(f"Open a file, and choose {editor.evaluator.name} as its evaluator.")

        questions.show(editor, partial(self._actions.attempt, apply))
