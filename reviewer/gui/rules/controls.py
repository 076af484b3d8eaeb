"""The control for each type of option."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QSizePolicy, QWidget

from reviewer.evaluators.rules.options import Option, Type
from reviewer.gui.text import ExactEditor
from reviewer.gui.widgets.controls import ComboBox, button, row
from reviewer.gui.widgets.questions import choose_file
from reviewer.model.jsonvalue import Json, as_text
from reviewer.services.check_drafts import LINKS, CheckDraft

_LIST_LINES = 3


class FormComboBox(ComboBox):
    """Scrolling the form does not change it."""

    def __init__(self, parent: QWidget, options: Sequence[tuple[str, Any]] = ()) -> None:
        super().__init__(parent, options)
        self.setMinimumContentsLength(8)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Control(QWidget):
    edited = Signal(object)  # by the user, never by `show_value`

    def __init__(self, parent: QWidget, option: Option) -> None:
        super().__init__(parent)
        self.option = option
        self._row = row(spacing=-1)
        self.setLayout(self._row)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def show_value(self, value: Json) -> None:
        """None where the option is not set."""
        self.blockSignals(True)
        self._show(value)
        self.blockSignals(False)

    def _show(self, value: Json) -> None:
        raise NotImplementedError

    def _emit_edited(self, value: Json) -> None:
        self.edited.emit(value)

    def _add_widget(self, widget: QWidget) -> None:
        widget.setAccessibleName(self.option.label)
        widget.setAccessibleDescription(self.option.hint)
        self._row.addWidget(widget, 1)
        self.setFocusProxy(widget)


class _SwitchControl(Control):
    def __init__(self, parent: QWidget, option: Option) -> None:
        super().__init__(parent, option)
        self._box = QCheckBox(option.label, self)
        self._box.toggled.connect(self._emit_edited)
        self._add_widget(self._box)

    def _show(self, value: Json) -> None:
        self._box.setChecked(bool(value))


class _ChoiceControl(Control):
    def __init__(self, parent: QWidget, option: Option) -> None:
        super().__init__(parent, option)
        self._box = FormComboBox(self)
        self._box.addItems(option.choices)
        self._box.currentTextChanged.connect(self._emit_edited)
        self._add_widget(self._box)

    def _show(self, value: Json) -> None:
        self._box.setCurrentText(value or self.option.choices[0])


class LinkControl(Control):
    """One of the earlier checks."""

    def __init__(self, parent: QWidget, option: Option) -> None:
        super().__init__(parent, option)
        self._box = FormComboBox(self)
        self._box.activated.connect(lambda: self._emit_edited(self._box.value))
        self._add_widget(self._box)

    def offer(self, checks: Sequence[CheckDraft]) -> None:
        options = [("", None), *((check.name, check) for check in checks)]
        self._box.set_options(options, self._box.value)

    def _show(self, value: Json) -> None:
        self._box.choose(value)


class SuggestingControl(Control):
    """A column or a value: any text, with those of the open file to choose from."""

    def __init__(self, parent: QWidget, option: Option, texts: Sequence[str]) -> None:
        super().__init__(parent, option)
        self._box = FormComboBox(self)
        self._box.setEditable(True)
        self._box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        if completer := self._box.completer():
            # Inline completion would turn “text” into “text_id”, and “id” into “ID”.
            completer.setCompletionMode(completer.CompletionMode.PopupCompletion)
            completer.setCaseSensitivity(Qt.CaseSensitivity.CaseSensitive)
        self._box.editTextChanged.connect(self._emit_edited)
        self._add_widget(self._box)
        self.suggest(texts)

    @property
    def text(self) -> str:
        return self._box.currentText()

    def suggest(self, texts: Sequence[str]) -> None:
        typed = self.text
        with QSignalBlocker(self):
            self._box.clear()
            self._box.addItems(texts)
            self._show(typed)

    def _show(self, value: Json) -> None:
        self._box.setCurrentIndex(self._box.findText(value or ""))
        self._box.setEditText(value or "")


class _TextControl(Control):
    def __init__(self, parent: QWidget, option: Option) -> None:
        super().__init__(parent, option)
        self._is_list = option.type is Type.TEXTS
        self._editor = ExactEditor(self, option.label)
        if self._is_list:
            self._editor.setFixedHeight((_LIST_LINES + 1) * self.fontMetrics().lineSpacing())
        else:
            self._editor.set_single_line(True)
        self._editor.edited.connect(self._report)
        self._add_widget(self._editor)

    def _show(self, value: Json) -> None:
        text = "" if value is None else as_text(value)
        self._editor.set_exact(to_lines(value or []) if self._is_list else text)

    def _report(self) -> None:
        text = self._editor.exact()
        if self.option.type is Type.COUNT and re.fullmatch(r" *[0-9]{1,18} *", text):
            self.edited.emit(int(text))
        else:
            self.edited.emit(from_lines(text) if self._is_list else text)


class _FileControl(Control):
    def __init__(self, parent: QWidget, option: Option) -> None:
        super().__init__(parent, option)
        self._line = QLineEdit(self)
        self._line.textChanged.connect(self._emit_edited)
        self._add_widget(self._line)
        browse = button(self, "Browse…", self._browse)
        browse.setAccessibleName(f"Browse for the {option.key} file")

        self._row.addWidget(browse)

    def _show(self, value: Json) -> None:
        self._line.setText(value or "")

    def _browse(self) -> None:
        start = Path(self._line.text()).parent
        kinds = "JSON (*.json);;All files (*)"
        title = f"Choose the {self.option.key} file"
        choose_file(self, title, start, kinds, lambda to: self._line.setText(str(to)))


def make_control(parent: QWidget, option: Option, paths: Sequence[str]) -> Control:
    if option.type is Type.PATH:
        return SuggestingControl(parent, option, paths)
    if option.key in LINKS:
        return LinkControl(parent, option)
    classes = {Type.SWITCH: _SwitchControl, Type.CHOICE: _ChoiceControl, Type.FILE: _FileControl}
    return classes.get(option.type, _TextControl)(parent, option)


def to_lines(entries: list[str]) -> str:
    """One entry on each line, JSON-quoted only where a plain line cannot hold it."""
    spelled = (
        json.dumps(each, ensure_ascii=False) if _needs_quotes(each) else each for each in entries
    )
    return "\n".join(spelled)


def from_lines(text: str) -> list[str]:
    return [_parse_line(line) for line in text.split("\n") if line]


def _needs_quotes(entry: str) -> bool:
    return not entry or "\n" in entry or _parse_line(entry) != entry


def _parse_line(line: str) -> str:
    if not (line.startswith('"') and line.endswith('"')):
        return line
    try:
        inner: str = json.loads(line)
    except ValueError:
        return line
    return inner if _needs_quotes(inner) else line
