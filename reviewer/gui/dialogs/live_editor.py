"""An input to edit, beside what an evaluator makes of it as one types."""

from itertools import pairwise

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from reviewer.evaluators import Evaluator, Field
from reviewer.gui import case_text
from reviewer.gui.text import ExactEditor, TextPane
from reviewer.gui.widgets.controls import Banner, ComboBox, clear_layout, column, row
from reviewer.gui.widgets.labels import LineLabel
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.display import one_line
from reviewer.model.errors import RefusedError
from reviewer.model.jsonvalue import Json, JsonObject, as_text, loads
from reviewer.model.result import Role
from reviewer.pipeline.evaluation import agreement
from reviewer.services.highlights import Trial, trial

_TEXT, _JSON, _ABSENT = "as text", "as JSON", "absent"


class _FieldEditor(QWidget):
    edited = Signal()

    def __init__(self, parent: QWidget, field: Field, input: JsonObject) -> None:
        super().__init__(parent)
        self.name = field.name
        value = input.get(field.name, "")
        self._form = ComboBox(self, [(form, form) for form in (_TEXT, _JSON, _ABSENT)])
        self._form.setMinimumContentsLength(7)
        self._form.setAccessibleName(f"Form of {field.name}")
        self._form.setHidden(field.is_text)
        if not field.is_text:
            self._form.choose(_JSON if not isinstance(value, str) else _TEXT)
            self._form.choose(_ABSENT if field.name not in input else None)
        self.editor = ExactEditor(self, field.name)
        self.editor.set_exact(as_text(value))
        self.editor.edited.connect(self._typed)
        self.tab_stops: list[QWidget] = [self._form, self.editor]
        self._form.activated.connect(self.edited)
        label = LineLabel(self, one_line(f"{field.name}  ·  {field.meaning}"), "section")
        self.setLayout(column(row((label, 1), self._form), (self.editor, 1), spacing=3))

    @property
    def is_text(self) -> bool:
        return bool(self._form.value == _TEXT)

    def entry(self) -> JsonObject:
        if self._form.value == _ABSENT:
            return {}
        try:
            return {self.name: self.editor.exact() if self.is_text else loads(self.editor.exact())}
        except ValueError as error:
            raise RefusedError(f"“{self.name}” is not JSON: {error}.") from error

    def _typed(self) -> None:
        self._form.choose(_TEXT if self._form.value == _ABSENT else None)
        self.edited.emit()


class LiveEditor(QWidget):
    def __init__(self, parent: QWidget, expected: Json = None) -> None:
        super().__init__(parent)
        self._expected = expected
        self._editors: list[_FieldEditor] = []
        self._is_fresh = False
        self.work = LatestRequest(self, self._show_trial)
        self.banner = Banner(self)
        self._fields = column()
        self._output = TextPane(self, "Output")
        results = column(LineLabel(self, "OUTPUT", "section"), (self._output, 1), spacing=3)
        self.setLayout(column((row((self._fields, 3), (results, 2), spacing=12), 1), self.banner))

    def start(self, evaluator: Evaluator, input: JsonObject) -> None:
        self.evaluator, self._is_fresh = evaluator, True
        clear_layout(self._fields)
        self._editors = [_FieldEditor(self, field, input) for field in evaluator.fields]
        stops = [self._output, *(stop for each in self._editors for stop in each.tab_stops)]
        for stop, following in pairwise([*stops, self._output]):
            self.setTabOrder(stop, following)
        for each in self._editors:
            self._fields.addWidget(each, 3 if each.name == evaluator.main_field else 2)
            each.edited.connect(self._evaluate)
        main = (each for each in self._editors if each.name == evaluator.main_field)
        self.setFocusProxy(next(main, self._editors[0]).editor)
        self._evaluate()

    def input(self) -> JsonObject:
        return {name: value for each in self._editors for name, value in each.entry().items()}

    def _evaluate(self) -> None:
        try:
            evaluator, input = self.evaluator, self.input()
        except RefusedError as error:
            self.work.cancel()
            self.banner.set_message("bad", "", str(error))
            self._output.show_message("")
            return
        self.work.request(lambda _: trial(evaluator, input))
        self.work.wait_briefly(0.01)

    def _show_trial(self, tried: Trial) -> None:
        result, expected = tried.result, self._expected
        agrees = agreement(result, expected)
        self.banner.set_message(*case_text.banner_text(result, expected, agrees, self.evaluator))
        self._output.show_output(result.output, expected)
        for each in self._editors:
            spans = [span for span in tried.spans if span.field == each.name and each.is_text]
            each.editor.mark(spans)
            if self._is_fresh and spans and spans[0].role is Role.FAULT:
                each.editor.go_to(spans[0].start)
                self.setFocusProxy(each.editor)
        self._is_fresh = False
