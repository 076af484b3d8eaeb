"""The current case: its cause, hints, input, output and decision bar."""

from PySide6.QtWidgets import QLabel, QWidget

from reviewer.gui import case_text
from reviewer.gui.actions import Actions
from reviewer.gui.browse_state import BrowseState
from reviewer.gui.commands import Command
from reviewer.gui.icons import set_icon
from reviewer.gui.panels import case_panes
from reviewer.gui.panels.decision_bar import DecisionBar
from reviewer.gui.widgets.controls import Banner, column, row
from reviewer.gui.widgets.labels import LineLabel, sentence
from reviewer.model.display import one_line
from reviewer.model.jsonvalue import Json, JsonObject, as_text
from reviewer.model.words import count
from reviewer.services.browse import CaseDetails, RelatedCases

_MOST_HINTS = 4


class _Hint(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._icon, self.label = QLabel(self), LineLabel(self)
        self.setLayout(row(self._icon, (self.label, 1), spacing=6, margins=(4, 0, 0, 0)))

    def set_hint(self, icon: str, text: str) -> None:
        set_icon(self._icon, icon)
        self.label.setText(sentence(text, 600))


class DetailPanel(QWidget):
    def __init__(self, parent: QWidget, state: BrowseState, actions: Actions) -> None:
        super().__init__(parent)
        self._state, self._actions = state, actions
        self.related = RelatedCases()
        self.banner = Banner(self)
        self._hints = [_Hint(self) for _ in range(_MOST_HINTS)]
        self.input, self.output = case_panes.InputPanel(self, state), case_panes.OutputPanel(self)
        self.bar = DecisionBar(self, state, actions)
        top = column(self.banner, *self._hints, spacing=4)
        both = row((self.input, 1), (self.output, 1), spacing=12)
        self.setLayout(column(top, (both, 1), self.bar, margins=(16, 4, 16, 12)))
        self.restyle()
        actions.add_shortcuts_to(self.input, self.output)
        actions.bind(
            Command.RECORD, lambda: self.input.toggle(case_panes.RECORD), lambda: state.current
        )
        actions.bind(
            Command.HISTORY, lambda: self.output.toggle(case_panes.HISTORY), lambda: state.current
        )
        actions.bind(
            Command.CONTEXT,
            lambda: self.input.toggle(case_panes.PROMPT),
            lambda: state.current and state.current.item.context,
        )
        for signal in (state.current_changed, self.input.switched, self.output.switched):
            signal.connect(self._show)
        state.query_changed.connect(self._show)
        self._show()

    @property
    def hints(self) -> list[str]:
        return [hint.label.text() for hint in self._hints if not hint.isHidden()]

    def restyle(self) -> None:
        """A minimum of its own, so that a long cause never pushes the table's rows away."""
        self.setMinimumHeight(13 * self.fontMetrics().height())

    def _show(self) -> None:
        current, hints = self._state.current, []
        self.related = self._state.related_cases()
        if current is None:
            self.banner.set_message("plain", "", "No case is selected.")
        else:
            item, result = current.item, case_text.result_of(current.item)
            self.banner.set_message(
                *case_text.banner_text(result, item.expected, item.agrees, current.evaluator)
            )
            hints = self._hints_for(current)
        for number, hint in enumerate(self._hints):
            hint.setVisible(number < len(hints))
            if number < len(hints):
                hint.set_hint(*hints[number])
        self.input.show_case(current, self.related.earlier_version)
        self.output.show_case(current.item if current else None)
        self._actions.update()

    def _hints_for(self, current: CaseDetails) -> list[tuple[str, str]]:
        """Each with the name of its icon, the most pressing first."""
        item, (version, precedent, copies) = current.item, self.related
        hints = [
            ("conflict", f"Conflict: {case_text.describe_decision(each)}") for each in item.conflict
        ]
        if item.decision:
            hints.append((item.decision.verdict.value, case_text.describe_decision(item.decision)))
        if item.earlier:
            was = case_text.describe_decision(item.earlier)
            hints.append(("info", f"Its result has changed since it was decided. {was}"))
        elif version and version.decision:
            text = one_line(" · ".join(map(as_text, version.input.values())), 70)
            hints.append(
                ("info", f"Changed from “{text}”. {case_text.describe_decision(version.decision)}")
            )
        if precedent and precedent.decision:
            apply = f"{key} applies it. " if (key := self._actions.key(Command.PRECEDENT)) else ""
            same = f"{precedent.label} has the same input"
            hints.append(
                (
                    "info",
                    f"Precedent: {same}. {apply}{case_text.describe_decision(precedent.decision)}",
                )
            )
        if item.gone:
            hints.append(("file", f"{item.source.file} no longer has this case as it is here."))
        if item.flagged:
            hints.append(("flag", "Flagged for review."))
        if copies:
            same = f"{count(copies, 'other case')} with the same id and input"
            hints.append(("info", f"Shares its decision with {same}."))
        if item.context:
            said = (
                f"{n.capitalize()}: {one_line(as_text(v), 300)}" for n, v in _brief(item.context)
            )
            hints.append(("note", "  ·  ".join(said)))
        return hints


def _brief(context: JsonObject) -> list[tuple[str, Json]]:
    """The prompt last, since it is the one to be cut off."""
    return sorted(context.items(), key=lambda each: each[0] == "prompt")
