"""One check as a sentence with blanks. Its other options are built from what its kind declares."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from reviewer.evaluators.rules.options import Option, Type
from reviewer.gui.rules.condition_row import ConditionRow
from reviewer.gui.rules.controls import Control, FormComboBox, LinkControl, make_control
from reviewer.gui.widgets.controls import column, row
from reviewer.gui.widgets.labels import label_for, plain_label
from reviewer.model.jsonvalue import Json
from reviewer.services.check_drafts import COMMON, CheckDraft, result_of
from reviewer.services.rule_drafts import Columns
from reviewer.services.rule_sentences import GENERAL, SENTENCES, Sentence, options_of


class CheckForm(QWidget):
    edited = Signal()
    sentence_chosen = Signal(object)

    def __init__(self, parent: QWidget, columns: Columns) -> None:
        super().__init__(parent)
        self._paths = list(columns)
        self._check: CheckDraft
        self._earlier: Sequence[CheckDraft] = ()

        self._subject, self._sentence = FormComboBox(self), FormComboBox(self)
        self._subject.setAccessibleName("What is checked")
        self._subject.activated.connect(self._change_subject)
        self._sentence.setAccessibleName("What it must do")
        self._sentence.activated.connect(lambda: self.sentence_chosen.emit(self._sentence.value))
        self._blanks = {each: self._make_blanks(each) for each in SENTENCES}
        self._condition = ConditionRow(self, columns)
        self._condition.edited.connect(partial(self._set, self._condition, "when"))
        self._more = QCheckBox("&More options", self)
        self._more.toggled.connect(lambda: self._show_values())

        self._form = QFormLayout()
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        opening = row((self._subject, 2), (self._sentence, 3), spacing=-1)
        panels = (panel for panel, _ in self._blanks.values())
        parts = opening, *panels, self._condition, self._more, self._form, None
        self.setLayout(column(*parts, spacing=-1, margins=(0, 0, 6, 0)))
        self._rows: dict[Control, list[QWidget]] = {}
        self._options = {
            kind: [self._add_row(o) for o in options_of(kind).values() if o.type is not Type.FILES]
            for kind in GENERAL
        }
        self._common = [self._add_row(option) for option in COMMON.values()]

    def show_check(self, check: CheckDraft, earlier: Sequence[CheckDraft]) -> None:
        self._check, self._earlier = check, earlier
        if check.says_less_than_it_does():
            self._more.setChecked(True)
        self._show_values()

    def focus_blank(self) -> None:
        _, controls = self._blanks[self._check.sentence]
        (controls[0] if controls else self._subject).setFocus()

    def _make_control(self, parent: QWidget, option: Option) -> Control:
        control = make_control(parent, option, self._paths)
        control.edited.connect(partial(self._set, control, option.key))
        return control

    def _make_blanks(self, sentence: Sentence) -> tuple[QWidget, list[Control]]:
        """All that follows the sentence's first words, which are in its drop-down list."""
        panel, line, controls = QWidget(self), row(spacing=-1), []
        layout = column(line, spacing=4)
        for part in list(sentence.parts())[1:]:
            if isinstance(part, Option):
                controls.append(self._make_control(panel, part))
                line.addWidget(controls[-1], 1)
                if part.hint and part.type is not Type.PATH:
                    layout.addWidget(plain_label(panel, part.hint, "dim"))
            elif part.strip():
                line.addWidget(plain_label(panel, part.strip(), wraps=False))
        for key in sentence.switches:
            controls.append(self._make_control(panel, sentence.option(key)))
            layout.addWidget(controls[-1])
        panel.setLayout(layout)
        return panel, controls

    def _add_row(self, option: Option) -> Control:
        control = self._make_control(self, option)
        if option.type is Type.SWITCH:
            self._form.addRow("", control)
        else:
            self._form.addRow(label_for(control, option.label), control)
        self._rows[control] = [control]
        if option.hint:
            hint = plain_label(self, option.hint, "dim")
            self._form.addRow("", hint)
            self._rows[control].append(hint)
        return control

    def _show_values(self, edited: QWidget | None = None) -> None:
        """All but the control that is being `edited`, which would lose its caret."""
        check = self._check
        self._show_opening()
        keys = check.more_options() if self._more.isChecked() else []
        shown = [c for c in (*self._options[check.kind], *self._common) if c.option.key in keys]
        for control, rows in self._rows.items():
            for widget in rows:
                self._form.setRowVisible(widget, control in shown)
        for sentence, (panel, controls) in self._blanks.items():
            panel.setVisible(sentence is check.sentence)
            shown += controls if sentence is check.sentence else []
        for control in shown:
            if isinstance(control, LinkControl):
                control.offer(self._earlier)
            if control is not edited:
                control.show_value(check.values.get(control.option.key))
        if edited is not self._condition:
            self._condition.show_value(check.values.get("when"))

    def _show_opening(self) -> None:
        check = self._check
        field = check.values.get("field") or ""
        paths = dict.fromkeys(filter(None, [*self._paths, field]))
        results = ((result_of(each), each) for each in self._earlier)
        subjects = [("The text", ""), *((path, path) for path in paths), *results]
        self._subject.set_options(subjects, check.after or field)
        sentences = dict.fromkeys([*SENTENCES, check.sentence])
        self._sentence.set_options([(each.title, each) for each in sentences], check.sentence)

    def _set(self, control: QWidget, key: str, value: Json) -> None:
        self._check.set(key, value)
        self._show_values(control)
        self.edited.emit()

    def _change_subject(self) -> None:
        chosen = self._subject.value
        self._check.set("after", chosen if isinstance(chosen, CheckDraft) else None)
        self._set(self._subject, "field", chosen if isinstance(chosen, str) else None)
