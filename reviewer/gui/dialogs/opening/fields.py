"""Where each field of a case comes from."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from reviewer.gui.widgets.controls import ComboBox, clear_layout, row
from reviewer.gui.widgets.labels import as_html, plain_label
from reviewer.model.display import one_line
from reviewer.services.opening import OWN_ANSWER
from reviewer.services.plan_drafts import FieldSource, PlanDraft

_ITSELF, _PATH, _CONSTANT = range(3)  # the other choices are texts: the grid's paths
_MEANINGS = {
    "prompt": "Shown beside the answer",
    "model": "Shown beside the answer",
    "target": "The answer that was wanted. It is shown, and not compared",
    "id": "Names the case",
    "expected": "The output that the check should give, as JSON",
}


class FieldChoice(QWidget):
    changed = Signal()

    def __init__(
        self, parent: QWidget, draft: PlanDraft, name: str, titles: Mapping[str, str]
    ) -> None:
        super().__init__(parent)
        self._draft, self._name = draft, name
        is_main = name == draft.evaluator.main_field
        self._titles = {p: title for p, title in titles.items() if is_main or p != OWN_ANSWER}
        own = "As the file gives it" if draft.is_found(name) else "Not chosen"
        columns = [(one_line(title, 70), path) for path, title in self._titles.items()]
        typed = [("The same text for every case…", _CONSTANT), ("A typed path…", _PATH)]
        self._where = ComboBox(self, [(own, _ITSELF), *columns, *typed])
        self._where.setAccessibleName("Answer" if is_main else f"Source of {name}")
        self._text = QLineEdit(self)
        self._text.setAccessibleName(f"Path or text for {name}")
        self.setLayout(row((self._where, 1), (self._text, 1)))
        self.tab_stops: list[QWidget] = [self._where, self._text]
        self._where.activated.connect(self._choose)
        self._text.textEdited.connect(self._choose)
        self.show_source()

    def show_source(self) -> None:
        path, constant = self._draft.source_of(self._name)
        if constant is not None or (path and path not in self._titles):
            self._where.choose(_PATH if constant is None else _CONSTANT)
            self._text.setText(constant or path or "")
        else:
            self._where.choose(_ITSELF if path is None else path)
        self._arrange()

    def _choose(self) -> None:
        where, text = self._where.value, self._text.text()
        typed = {
            _ITSELF: FieldSource(),
            _PATH: FieldSource(text),
            _CONSTANT: FieldSource(None, text),
        }
        self._draft.choose(self._name, typed.get(where, FieldSource(where)))
        self._arrange()
        self.changed.emit()

    def _arrange(self) -> None:
        self._text.setVisible(self._where.value in (_PATH, _CONSTANT))
        self._text.setPlaceholderText("choices[0].text" if self._where.value == _PATH else "")


class FieldForm(QWidget):
    changed = Signal()

    def __init__(self, parent: QWidget, across: int) -> None:
        super().__init__(parent)
        self._across, self._layout = across, QGridLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        for place in range(across):
            self._layout.setColumnStretch(2 * place + 1, 1)
        self.choices: dict[str, FieldChoice] = {}

    def show_fields(
        self, draft: PlanDraft, names: Sequence[str], titles: Mapping[str, str], after: QWidget
    ) -> None:
        """Tab reaches the first of them from `after`."""
        clear_layout(self._layout)
        meanings = _MEANINGS | {field.name: field.meaning for field in draft.evaluator.fields}
        self.choices = {name: FieldChoice(self, draft, name, titles) for name in names}
        for at, (name, choice) in enumerate(self.choices.items()):
            label = plain_label(self, role_of(draft, name), wraps=False)
            label.setMargin(2)
            line, place = divmod(at, self._across)
            for column, widget in enumerate((label, choice), 2 * place):
                widget.setToolTip(as_html(meanings[name]))
                self._layout.addWidget(widget, line, column)
                widget.show()
            choice.changed.connect(self.changed)
            for stop in choice.tab_stops:
                self.setTabOrder(after, after := stop)


def role_of(draft: PlanDraft, name: str) -> str:
    return "Answer" if name == draft.evaluator.main_field else one_line(name, 30)
