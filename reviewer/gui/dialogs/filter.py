"""Filters that combine: choices for what is known of a case, and conditions on any field."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QCompleter, QFormLayout, QWidget

from reviewer.evaluators import Evaluator
from reviewer.gui.widgets.controls import ComboBox, button, column, row
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import label_for, plain_label
from reviewer.model.display import one_line
from reviewer.model.errors import ReviewerError
from reviewer.model.filter_text import OPERATOR_WORDS
from reviewer.model.filters import OUTPUT_PREFIX, UNDER_A_CAUSE, Filter, field_of
from reviewer.model.history import State, Verdict
from reviewer.model.query import CauseCount, Query, View
from reviewer.model.result import Outcome
from reviewer.services.outline import Deciders


class FilterOptions(NamedTuple):
    causes: Sequence[CauseCount]
    files: Mapping[int, str]
    evaluators: Sequence[Evaluator]
    checks: Mapping[str, str]
    deciders: Deciders
    names: Sequence[str]  # of fields and outputs, as a query spells them
    values_of: Callable[[str], Sequence[str]]  # some to offer
    resolve: Callable[[Filter], Filter]  # from what was typed; it may refuse


class _TypedChoice(QComboBox):
    """Offers texts, and takes any other. One that is chosen is kept exact, whatever it holds."""

    def __init__(self, parent: QWidget, name: str, hint: str, case: Qt.CaseSensitivity) -> None:
        super().__init__(parent, editable=True, maxVisibleItems=20, minimumContentsLength=10)
        self._exact: dict[str, str] = {}
        self.setAccessibleName(name)
        self.setInsertPolicy(self.InsertPolicy.NoInsert)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        line, completer = self.lineEdit(), self.completer()
        assert line
        assert completer
        line.setPlaceholderText(hint)
        completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.setCaseSensitivity(case)

    def offer(self, options: Iterable[tuple[str, str]], chosen: str | None) -> None:
        """Pairs of title and value."""
        self._exact = {one_line(title, 400): value for title, value in options}
        self.clear()
        self.addItems(list(self._exact))
        self.setCurrentIndex(-1)
        if chosen is not None:
            known = (title for title, value in self._exact.items() if value == chosen)
            self._exact[title := next(known, one_line(chosen, 400))] = chosen
            self.setEditText(title)

    @property
    def value(self) -> str:
        return self._exact.get(self.currentText(), self.currentText())


class _Condition(QWidget):
    def __init__(self, parent: QWidget, options: FilterOptions, given: Filter | None) -> None:
        super().__init__(parent)
        self._options, self._given = options, given
        self.field = _TypedChoice(
            self, "Field", "Field or path", Qt.CaseSensitivity.CaseInsensitive
        )
        names = dict.fromkeys([*options.names, *([given.name] if given else [])])
        self.field.offer(
            ((field_of(name) or name, name) for name in names), given.name if given else None
        )
        self._operator = ComboBox(self, [(words, op) for op, words in OPERATOR_WORDS.items()])
        self._operator.setAccessibleName("Comparison")
        self._operator.choose(given and given.operator)
        # Otherwise Qt would turn a typed value into an offered one in another letter case.
        self._value = _TypedChoice(self, "Value", "empty", Qt.CaseSensitivity.CaseSensitive)
        self._offer_values(str(given.value) if given else None)
        self.field.currentTextChanged.connect(lambda: self._offer_values(self._value.value))
        self.remove = button(self, "", icon="close", role="flat")
        self.remove.setAccessibleName("Remove this condition")
        self.setLayout(row((self.field, 1), self._operator, (self._value, 1), self.remove))

    def filter(self) -> Filter | None:
        typed = Filter(self.field.value, self._operator.value, self._value.value)
        if typed == self._given:
            return typed
        return self._options.resolve(typed) if typed.name.strip() else None

    def _offer_values(self, chosen: str | None) -> None:
        name = self.field.value
        values = self._options.values_of(name) if name in self._options.names else ()
        self._value.offer(zip(values, values, strict=True), chosen)


class FilterDialog(Dialog):
    def __init__(self, parent: QWidget, query: Query, options: FilterOptions) -> None:
        super().__init__(parent, "Filter")
        self.query, self._options, self._form = query, options, QFormLayout()
        self._choices: dict[str, ComboBox] = {}
        causes = [(f"{title}  ({cases:,})", code) for code, title, cases in options.causes]
        self._add_choice("outcome", "&Outcome", _words(Outcome))
        self._add_choice("cause", "&Cause", causes)
        if options.checks:
            self._add_choice("check", "Failed chec&k", _by_title(options.checks))
        self._add_choice("state", "&State", _words(State))
        self._add_choice("verdict", "&Verdict", _words(Verdict))
        deciders = options.deciders
        if "reviewer" in deciders.telling_names:
            self._add_choice("reviewer", "&Reviewer", [(each, each) for each in deciders.reviewers])
        if "origin" in deciders.telling_names:
            self._add_choice("origin", "Ori&gin", _words(deciders.origins))
        self._add_choice("file", "&File", _by_title(options.files))
        evaluators = {each.title: each.name for each in options.evaluators}
        self._add_choice("evaluator", "&Evaluator", evaluators.items())
        self._conditions: list[_Condition] = []
        self._rows = column(spacing=6)
        self._more = button(self, "&Add a condition", self._add_empty, role="link")
        heading = plain_label(self, "FIELDS", "section")
        parts = self._form, heading, self._rows, row(self._more, None), None
        self.arrange(*parts, buttons=self.ok_cancel("Apply"), size=(76, 10))
        for each in filter(_is_condition, query.filters):
            self._add_condition(each)
        if not self._conditions:
            self._add_condition(None)

    def accept(self) -> None:
        try:
            conditions = [*filter(None, (each.filter() for each in self._conditions))]
        except ReviewerError as error:
            self.show_error(error)
            return
        old = self.query
        query = replace(old, filters=tuple(f for f in old.filters if not _is_condition(f)))
        for name, choice in self._choices.items():
            if choice.value != old.value(name):
                query = query.where(**{name: choice.value})
        if query.value("cause") != old.value("cause"):
            query = query.where(**dict.fromkeys(UNDER_A_CAUSE))
        query = query.narrowed(*conditions)
        # Clear cases are seldom in the queue, and they are the ones with output fields.
        wants_clear = _outputs(query) - _outputs(old) or (
            query.value("outcome") == Outcome.CLEAR != old.value("outcome")
        )
        is_in_queue = query.view in (View.QUEUE, View.OPEN)
        self.query = replace(query, view=View.ALL) if wants_clear and is_in_queue else query
        super().accept()

    def _add_choice(self, name: str, title: str, options: Iterable[tuple[str, Any]]) -> None:
        listed, chosen = [("Any", None), *options], self.query.value(name)
        if chosen not in [value for _, value in listed]:
            listed.append((str(chosen) or "None", chosen))
        choice = self._choices[name] = ComboBox(self, listed)
        choice.choose(chosen)
        self._form.addRow(label_for(choice, title), choice)

    def _add_condition(self, given: Filter | None) -> None:
        condition = _Condition(self, self._options, given)
        condition.remove.clicked.connect(partial(self._remove, condition))
        self._conditions.append(condition)
        self._rows.addWidget(condition)
        condition.show()
        before = self._more.previousInFocusChain() or self._more
        for each in (*condition.findChildren(QComboBox), condition.remove):
            self.setTabOrder(before, before := each)

    def _add_empty(self) -> None:
        self._add_condition(None)
        self._conditions[-1].field.setFocus()

    def _remove(self, condition: _Condition, *_: object) -> None:
        self._conditions.remove(condition)
        condition.hide()
        condition.deleteLater()


def _is_condition(filter: Filter) -> bool:
    return filter.field is not None or filter.name.startswith(OUTPUT_PREFIX)


def _outputs(query: Query) -> set[str]:
    return {each.name for each in query.filters if each.name.startswith(OUTPUT_PREFIX)}


def _words(values: Iterable[str]) -> list[tuple[str, str]]:
    return [(value.capitalize(), value) for value in values]


def _by_title(titles: Mapping[Any, str]) -> list[tuple[str, Any]]:
    return [(title, value) for value, title in titles.items()]
