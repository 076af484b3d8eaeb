"""Filtering by any field, and choosing where fields show."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from reviewer.gui.commands import Command
from reviewer.gui.controllers import Context, Controller
from reviewer.gui.dialogs.fields import FieldsDialog
from reviewer.gui.dialogs.filter import FilterDialog, FilterOptions
from reviewer.gui.dialogs.values import ValuesDialog
from reviewer.gui.panels.sidebar import Sidebar
from reviewer.gui.widgets import questions
from reviewer.gui.widgets.labels import as_title
from reviewer.model.filter_text import OPERATOR_WORDS, name_title, value_title
from reviewer.model.filters import FIELD_PREFIX, OUTPUT_PREFIX, Filter, field_of
from reviewer.model.progress import ProgressCallback
from reviewer.services import browse, counts, fields, filters, outline
from reviewer.services.user_data.field_choices import FieldUse

_MOST_VALUES = 500
_CASE_FACETS = {
    "check": "Each check that a case fails",
    "outcome": "Clear, held or invalid",
    "verdict": "Accepted, rejected, fixed or escalated",
    "reviewer": "Who decided",
    "origin": "Singly, in bulk, or by a standing decision",
}


class FilterController(Controller):
    def __init__(self, context: Context, sidebar: Sidebar) -> None:
        super().__init__(context)
        actions, state = context.actions, context.state
        actions.bind(Command.FILTER, self._filter, lambda: state.has_cases)
        choose = self._choose_fields
        actions.bind(Command.FIELDS, partial(choose, FieldUse.COLUMN), lambda: state.has_cases)
        sidebar.field_wanted.connect(actions.guarded(partial(choose, FieldUse.FACET)))
        sidebar.values_wanted.connect(actions.guarded(self._list_values))

    def add_cell_filters(self, menu: QMenu, row: int, name: str) -> None:
        """Entries that filter by the value which this row has under this name."""
        state = self._state
        with self._messages.showing_errors():
            for each in filters.by_value_at(self._session.ws, row, name):
                title = as_title(name_title(each.name), 30), OPERATOR_WORDS[each.operator]
                value = as_title(value_title(each, state.value_titles()), 40)
                action = menu.addAction(f"Only where {' '.join(title)} {value}")
                action.triggered.connect(partial(self._narrow, each))
        if field_of(name) and name not in state.fields.names(FieldUse.FACET):
            action = menu.addAction(f"Count by {as_title(name_title(name), 30)} in the sidebar")
            action.triggered.connect(lambda: state.fields.choose(FieldUse.FACET, {name: True}))

    def _narrow(self, filter: Filter, *_: object) -> None:
        self._state.set_query(self._state.query.narrowed(filter))

    def _sampled_fields(self) -> list[fields.FieldInfo]:
        return self._session.read("Finding fields", lambda ws, *_: fields.list_fields(ws), None)

    def _filter(self) -> None:
        state, ws = self._state, self._session.ws
        offered = {FIELD_PREFIX + each.path: each.common for each in self._sampled_fields()}

        def values_of(name: str) -> list[str]:
            if name in offered:
                return offered[name]
            return browse.output_values(ws, name.removeprefix(OUTPUT_PREFIX))

        options = FilterOptions(
            state.totals.causes,
            {run.file: state.fields.file_labels.get(run.file, run.name) for run in state.runs},
            browse.evaluators_in_use(ws),
            state.fields.check_titles,
            self._session.read("Counting", lambda ws, *_: outline.deciders(ws), None),
            [*offered, *(OUTPUT_PREFIX + field for field in state.output_fields())],
            values_of,
            partial(self._session.read, "Looking for the field", filters.resolve_filter),
        )
        dialog = FilterDialog(self._window, state.query, options)
        questions.show(dialog, lambda: state.set_query(dialog.query))

    def _choose_fields(self, wanted: FieldUse) -> None:
        chosen, sampled = self._state.fields, self._sampled_fields()
        if wanted is FieldUse.FACET:
            sampled = sorted(sampled, key=lambda each: not each.suits_a_facet)
        in_use = {use: chosen.names(use) for use in FieldUse}
        examples = {FIELD_PREFIX + each.path: each.example for each in sampled}
        typed = [n for names in in_use.values() for n in names if field_of(n) and n not in examples]
        examples |= dict.fromkeys(typed, "") | _CASE_FACETS
        dialog = FieldsDialog(self._window, examples, in_use, wanted, self._resolve_field)

        def apply() -> None:
            for use, names in dialog.changes().items():
                if names:
                    chosen.choose(use, names)

        questions.show(dialog, apply)

    def _resolve_field(self, typed: str) -> str:
        path = self._session.read("Looking for the field", filters.resolve_field, typed)
        return FIELD_PREFIX + path

    def _list_values(self, name: str) -> None:
        state, query = self._state, self._state.query

        def containing(text: str) -> Callable[[ProgressCallback], counts.Facet]:
            return self._session.for_thread(
                lambda ws, report: counts.facet(ws, query, name, _MOST_VALUES, report, text)
            )

        dialog = ValuesDialog(self._window, name, state.value_titles(), containing)
        questions.show(
            dialog, lambda: state.set_query(state.query.switched_to(dialog.filter), stay=False)
        )
