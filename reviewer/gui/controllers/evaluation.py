"""Running another evaluator on the current file, and writing a rule for it."""

from pathlib import Path

from reviewer.evaluators import BUILT_IN, Evaluator, find, rebuild
from reviewer.gui.commands import Command
from reviewer.gui.controllers import Context, Controller
from reviewer.gui.controllers.file_import import ImportController
from reviewer.gui.dialogs.fix import ScratchPad
from reviewer.gui.dialogs.info import ExplanationDialog
from reviewer.gui.dialogs.rule_versions import RuleVersionDialog
from reviewer.gui.panels.toolbar import EvaluatorPicker
from reviewer.gui.widgets import questions
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.progress import ProgressCallback
from reviewer.model.run import Run
from reviewer.pipeline.mapping import Mapper
from reviewer.services import previews, rule_versions
from reviewer.services.previews import RuleImpact
from reviewer.services.user_data import rule_library

_AFTER_START_MS = 300


class EvaluationController(Controller):
    def __init__(
        self, context: Context, picker: EvaluatorPicker, importer: ImportController
    ) -> None:
        super().__init__(context)
        actions, state = context.actions, context.state
        self._picker, self._importer = picker, importer
        actions.bind(Command.PICK, picker.showPopup, importer.has_records)
        actions.bind(Command.RUN, self._run_again, importer.has_records)
        actions.bind(Command.EXPLAIN, self._explain)
        actions.bind(Command.SCRATCH, self._open_scratch_pad)
        actions.bind(Command.EDIT_RULE, self._edit_rule)
        actions.bind(Command.OPEN_RULE, self._choose_rule_file, importer.has_records)
        actions.bind(Command.EARLIER_RULE, self._choose_version, self._has_stored_rule)
        picker.picked.connect(actions.guarded(lambda evaluator: self._run(state.file, evaluator)))
        # Plug-ins may be slow to import, and the first case must not wait for them.
        self.plugin_search = LatestRequest(self, self._add_plugins, pause_ms=_AFTER_START_MS)
        self._find_evaluators()

    def use_rule_file(self, path: Path) -> None:
        if self._importer.has_records():
            rule = find(str(path))
            self._run(self._state.file, rule, path)
            self._keep_or_offer(rule)
        else:
            self._edit_rule(path)

    def _find_evaluators(self) -> None:
        self.plugin_search.request(lambda _: rule_library.installed())

    def _keep(self, rule: Evaluator) -> str:
        name = rule_library.keep(rule)
        self._find_evaluators()
        return name

    def _keep_or_offer(self, rule: Evaluator) -> None:
        """A file never replaces one of the user's rules unasked."""
        if not rule_library.would_replace(rule):
            self._keep(rule)
            return

        def replace_rule() -> None:
            self._messages.dismiss("same name")
            self._messages.show_status(f"Replaced your rule {self._keep(rule)}")

        text = (
            f"You already have another rule named “{rule.name}”. The file's rule is used in this "
            "workspace, and yours stays as it is for the others."
        )
        offer = "Replace my rule", self._actions.guarded(replace_rule)
        self._messages.notify("same name", text, "plain", [offer])

    def _add_plugins(self, found: tuple[dict[str, Evaluator], list[str]]) -> None:
        evaluators, failures = found
        if evaluators != BUILT_IN:
            self._picker.installed = list(evaluators.values())
            self._picker.show_file()
        self._messages.notify("plug-ins", "\n".join(failures), "warn")

    def _current_evaluator(self) -> Evaluator:
        current = self._state.current
        return (current and current.evaluator) or self._picker.value or self._picker.installed[0]

    def _run(self, run: Run | None, evaluator: Evaluator | None, path: Path | None = None) -> None:
        if run:
            plan = previews.stored_plan(self._session.ws, run.file)
            self._importer.evaluate(run, previews.plan_with(plan, evaluator), path)

    def _run_again(self) -> None:
        if run := self._state.file:
            plan = previews.stored_plan(self._session.ws, run.file)
            # A plug-in that has been updated has a new version to record.
            evaluator = None if plan.per_record else rebuild(plan.evaluator)
            self._run(run, evaluator)

    def _has_stored_rule(self) -> bool:
        rule = self._picker.value
        return bool(rule and rule.is_editable and self._importer.has_records())

    def _choose_version(self) -> None:
        run, ws = self._state.file, self._session.ws
        if run is None:
            return
        in_use = previews.stored_plan(ws, run.file).evaluator
        known = rule_versions.versions(ws, in_use["name"])
        if not (others := [each for each in reversed(known) if each.definition != in_use]):
            self._messages.show_status(f"This workspace has no other version of {in_use['name']}.")
            return
        dialog = RuleVersionDialog(self._window, others)
        run_it = self._actions.guarded(lambda: self._run(run, rebuild(dialog.version.definition)))
        questions.show(dialog, run_it)

    def _explain(self) -> None:
        window, evaluators = self._window, self._picker.evaluators()
        questions.show(ExplanationDialog(window, evaluators, self._current_evaluator()))

    def _open_scratch_pad(self) -> None:
        input = self._state.current.item.input if self._state.current else {}
        window, evaluators = self._window, self._picker.evaluators()
        questions.show(ScratchPad(window, evaluators, self._current_evaluator(), input))

    def _choose_rule_file(self) -> None:
        questions.choose_rule_file(self._window, self._actions.guarded(self.use_rule_file))

    def _edit_rule(self, path: Path | None = None) -> None:
        from reviewer.gui.rules import RuleEditor  # a top-level import would slow every start

        session, state = self._session, self._state
        run = state.file if self._importer.has_records() else None
        if run is None:
            editor = RuleEditor(self._window, None, lambda _: None, {}, None)
        else:
            file, plan = run.file, previews.stored_plan(session.ws, run.file)
            sample = previews.stored_sample(session.ws, file).records
            current = state.current and previews.stored_record(session.ws, state.current.row)
            record = current or sample[0]
            ref = session.ref

            def impact(rule: Evaluator, on_progress: ProgressCallback) -> RuleImpact:
                with ref.open() as ws:
                    return previews.rule_impact(ws, file, rule, on_progress)

            def input_for(rule: Evaluator) -> JsonObject:
                return Mapper(previews.plan_with(plan, rule)).map([record]).inputs[0]

            columns = previews.column_values(sample)
            editor = RuleEditor(self._window, self._current_evaluator(), input_for, columns, impact)
        if path:
            editor.open_file(path)

        def apply() -> None:
            if run and editor.evaluator:
                self._run(run, editor.evaluator, editor.path)
                self._keep(editor.evaluator)
            elif editor.evaluator:
                name = self._keep(editor.evaluator)
                self._messages.show_status(f"Open a file, and choose {name} as its evaluator.")

        editor.rejected.connect(self._find_evaluators)  # it may have removed a rule
        questions.show(editor, self._actions.guarded(apply))
