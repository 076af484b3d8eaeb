"""The rule editor. It arranges its panels, and keeps them in step with the draft."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QLayout, QLineEdit, QMenu, QSplitter, QVBoxLayout, QWidget

from reviewer.evaluators import Evaluator
from reviewer.gui.rules.checks import ChecksPanel
from reviewer.gui.rules.results import ImpactFinder, PreviewPanel, TrialPanel
from reviewer.gui.widgets import questions
from reviewer.gui.widgets.controls import button, row
from reviewer.gui.widgets.labels import as_title, label_for, plain_label, sentence
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.errors import ReviewerError
from reviewer.model.jsonvalue import JsonObject
from reviewer.services import rule_drafts
from reviewer.services.rule_drafts import Columns, RuleDraft, UnfinishedError, save_draft
from reviewer.services.user_data import rule_library

_SIZE = QSize(1200, 660)
_LONGEST_MESSAGE = 400


class RuleEditor(QDialog):
    """Once it is accepted, `evaluator` is the rule to apply."""

    def __init__(
        self,
        parent: QWidget | None,
        start: Evaluator | None,
        input_for: rule_drafts.InputFor,
        columns: Columns,
        preview: ImpactFinder | None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Rule editor")
        self.evaluator: Evaluator | None = None
        self._start, self._input_for, self._columns = start, input_for, columns
        draft = rule_drafts.first_draft(start, input_for, columns)
        # A large pattern or schema takes a while to compile.
        self._building = LatestRequest(self, self._show_built, self._show_error)
        self._own_name = start.name if start and start.is_editable else None

        layout = QVBoxLayout(self)
        layout.addLayout(self._make_head())
        sides = QSplitter(self, childrenCollapsible=False, handleWidth=12)
        self._checks = ChecksPanel(sides, draft, columns)
        self._checks.edited.connect(self._rebuild)
        results = QSplitter(Qt.Orientation.Vertical, sides, childrenCollapsible=False)
        self._trial = TrialPanel(results, input_for, rule_drafts.first_text(draft, input_for))
        self._preview = PreviewPanel(results, preview)
        results.setSizes([300, 240])
        sides.setSizes([500, 680])
        layout.addWidget(sides, 1)
        layout.addLayout(self._make_foot())
        self.resize(_SIZE.boundedTo(self.screen().availableGeometry().size() - QSize(24, 60)))
        self._show_draft(draft)
        self._name.setFocus()
        self._name.selectAll()

    @property
    def is_busy(self) -> bool:
        """Whether a result for the present draft is still to come."""
        return any(work.is_busy for work in self._requests())

    @property
    def path(self) -> Path | None:
        """The rule file that was opened or saved last."""
        return self._draft.path

    def accept(self) -> None:
        if not (rule := self._checked_rule()):
            return
        if rule.name == self._own_name or not rule_library.would_replace(rule):
            self._apply(rule)
        else:
            text = f"You already have another rule named “{rule.name}”."
            questions.confirm(
                self, "Replace your rule?", text, "&Replace", partial(self._apply, rule)
            )

    def reject(self) -> None:
        self._confirm_discard(partial(self.done, QDialog.DialogCode.Rejected))

    def done(self, result: int) -> None:
        for work in self._requests():
            work.cancel()
        super().done(result)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter in a box must not apply a half-written rule, or press any other button."""
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def open_file(self, path: str | Path) -> None:
        try:
            self._show_draft(RuleDraft.read(Path(path)), row=0)
        except ReviewerError as error:
            self._show_message(problem=str(error))

    def _apply(self, rule: Evaluator) -> None:
        self.evaluator = rule
        super().accept()

    def _requests(self) -> list[LatestRequest]:
        return [self._building, self._trial.work, self._trial.place, self._preview.work]

    def _make_head(self) -> QLayout:
        self._name, self._description = QLineEdit(self), QLineEdit(self)
        self._name.textEdited.connect(partial(self._set, "name"))
        self._description.textEdited.connect(partial(self._set, "description"))
        start = button(self, "S&tart from")
        menu = QMenu(start)
        self._add_start(menu, "New rule", self._start_afresh)
        self._mine = menu.addMenu("&My rules")
        for title, tables in (
            ("&Template", rule_drafts.templates),
            ("&Built-in", rule_drafts.built_in),
        ):
            group = menu.addMenu(title)
            for name, table in tables().items():
                self._add_start(group, name, partial(self._start_from, table))
        self._list_my_rules()
        open_file = menu.addAction("&File…")
        open_file.setShortcut(QKeySequence.StandardKey.Open)
        open_file.triggered.connect(lambda: self._confirm_discard(self._choose_file))
        self.addAction(open_file)
        start.setMenu(menu)
        name_box = label_for(self._name, "Rule &name"), (self._name, 1)
        description = label_for(self._description, "&Description"), (self._description, 2)
        return row(*name_box, *description, start, spacing=-1)

    def _add_start(self, menu: QMenu, title: str, start: Callable[[], None]) -> None:
        menu.addAction(as_title(title)).triggered.connect(lambda: self._confirm_discard(start))

    def _list_my_rules(self) -> None:
        self._mine.clear()
        rules = rule_library.rules()
        self._mine.setEnabled(bool(rules))
        for name, rule in rules.items():
            self._add_start(self._mine, name, partial(self._edit_my_rule, rule))
        self._mine.addSeparator()
        removal = self._mine.addMenu("Remove from my rules")
        for name in rules:
            removal.addAction(as_title(name)).triggered.connect(partial(self._ask_to_remove, name))

    def _edit_my_rule(self, rule: Evaluator) -> None:
        self._own_name = rule.name
        self._show_draft(rule_drafts.first_draft(rule, self._input_for, self._columns), row=0)

    def _ask_to_remove(self, name: str) -> None:
        def remove() -> None:
            try:
                rule_library.remove(name)
            except ReviewerError as error:
                self._show_message(problem=str(error))
            self._list_my_rules()

        text = f"“{name}” will no longer be offered. Workspaces that use it keep their copy."
        questions.confirm(self, "Remove this rule?", text, "&Remove", remove)

    def _make_foot(self) -> QLayout:
        self._problem, self._notice = plain_label(self, role="error"), plain_label(self, role="dim")
        self._problem.setObjectName("problem")
        foot = row((self._problem, 1), (self._notice, 1), spacing=-1)
        for text, keys, act in (
            ("&Save…", "Ctrl+S", self._choose_destination),
            ("Cancel", "", self.reject),
            ("&Apply", "Ctrl+Return", self.accept),
        ):
            widget = button(self, text, act, primary=act == self.accept)
            if keys:
                shortcut = QShortcut(QKeySequence(keys), self)
                shortcut.activated.connect(act)
                widget.setToolTip(shortcut.key().toString(QKeySequence.SequenceFormat.NativeText))
            foot.addWidget(widget, 0, Qt.AlignmentFlag.AlignBottom)
        return foot

    def _show_draft(self, draft: RuleDraft, row: int | None = None) -> None:
        self._draft, self._unedited = draft, draft.table()
        self._name.setText(draft.name)
        self._description.setText(draft.description)
        self._description.setCursorPosition(0)
        self._checks.show_draft(draft, row)
        self._rebuild()

    def _set(self, attribute: str, text: str) -> None:
        setattr(self._draft, attribute, text)
        self._rebuild()

    def _rebuild(self) -> None:
        self._notice.clear()
        build = self._draft.builder()

        def rule_or_advice(_: object) -> Evaluator | str:
            try:
                return build()
            except UnfinishedError as error:  # no mistake until the rule is applied or saved
                return str(error)

        self._building.request(rule_or_advice)

    def _show_built(self, built: Evaluator | str) -> None:
        if isinstance(built, str):
            self._notice.setText(built)
        self._show_rule(None if isinstance(built, str) else built)

    def _show_rule(self, rule: Evaluator | None) -> None:
        self._show_message(notice=self._notice.text())
        self._trial.show_rule(rule)
        self._preview.show_rule(rule)

    def _show_error(self, message: str) -> None:
        self._show_rule(None)
        self._show_message(problem=message[:1].upper() + message[1:])

    def _show_message(self, *, problem: str = "", notice: str = "") -> None:
        self._problem.setText(sentence(problem, _LONGEST_MESSAGE))
        self._problem.setVisible(bool(problem))
        self._notice.setText(sentence(notice, _LONGEST_MESSAGE))
        self._notice.setVisible(not problem)

    def _checked_rule(self) -> Evaluator | None:
        """The draft's rule as of now, since the one on show may be a keystroke behind."""
        try:
            return self._draft.builder()()
        except ReviewerError as error:
            self._building.cancel()
            self._show_error(str(error))
            return None

    def _confirm_discard(self, act: Callable[[], None]) -> None:
        if self._draft.table() == self._unedited:
            act()
        else:
            unsaved = "Your changes to this rule are neither saved nor applied."
            questions.confirm(self, "Discard changes?", unsaved, "&Discard", act)

    def _start_afresh(self) -> None:
        self._own_name = None
        self._show_draft(rule_drafts.new_draft(self._start, self._input_for, self._columns), row=0)

    def _start_from(self, table: JsonObject) -> None:
        self._show_draft(rule_drafts.fitted_draft(table, self._start, self._input_for), row=0)

    def _choose_file(self) -> None:
        folder = self._draft.folder
        questions.choose_file(self, "Open rule", folder, questions.RULE_FILES, self.open_file)

    def _choose_destination(self) -> None:
        if self._checked_rule():
            draft = self._draft
            start = draft.path or draft.folder / draft.file_name
            questions.choose_destination(self, "Save rule", start, questions.RULE_FILES, self._save)

    def _save(self, path: Path) -> None:
        try:
            self._show_draft(save_draft(self._draft, path))
        except ReviewerError as error:
            self._show_message(problem=str(error))
        else:
            self._show_message(notice=f"Saved {path}")
