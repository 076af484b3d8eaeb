"""The case in hand: why it is queued, its input beside its output, and what is known of it."""

from PySide6.QtWidgets import QLabel, QWidget

from reviewer.gui import case_text
from reviewer.gui.actions import Actions
from reviewer.gui.commands import Do
from reviewer.gui.icons import set_icon
from reviewer.gui.panels import sides
from reviewer.gui.panels.decision_bar import DecisionBar
from reviewer.gui.session import Session
from reviewer.gui.widgets.banner import Banner
from reviewer.gui.widgets.controls import column, row
from reviewer.gui.widgets.labels import LineLabel, sentence
from reviewer.model.display import one_line
from reviewer.model.jsonvalue import Json, JsonObject, as_text
from reviewer.model.words import count
from reviewer.services import browse
from reviewer.services.browse import CaseDetails, RelatedCases

_MOST_HINTS = 4


class _Hint(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._icon, self.label = QLabel(self), LineLabel(self)
        self.setLayout(row(self._icon, (self.label, 1), spacing=6, margins=(4, 0, 0, 0)))

    def tell(self, icon: str, text: str) -> None:
        set_icon(self._icon, icon)
        self.label.setText(sentence(text, 600))


class Detail(QWidget):
    def __init__(self, parent: QWidget, session: Session, actions: Actions) -> None:
        super().__init__(parent)
        self._session, self._actions = session, actions
        self.related = RelatedCases()
        self.banner = Banner(self)
        self._hints = [_Hint(self) for _ in range(_MOST_HINTS)]
        self.input, self.output = sides.InputSide(self, session), sides.OutputSide(self)
        self.bar = DecisionBar(self, session, actions)
        top = column(self.banner, *self._hints, spacing=4)
        both = row((self.input, 1), (self.output, 1), spacing=12)
        self.setLayout(column(top, (both, 1), self.bar, margins=(16, 4, 16, 12)))
        self.restyle()
        actions.work_in(self.input, self.output)
        actions.bind(Do.RECORD, lambda: self.input.toggle(sides.RECORD), lambda: session.current)
        actions.bind(Do.HISTORY, lambda: self.output.toggle(sides.HISTORY), lambda: session.current)
        actions.bind(
            Do.CONTEXT,
            lambda: self.input.toggle(sides.PROMPT),
            lambda: session.current and session.current.item.context,
        )
        for signal in (session.current_changed, self.input.switched, self.output.switched):
            signal.connect(self._show)
        session.query_changed.connect(self._show)
        self._show()

    @property
    def hints(self) -> list[str]:
        return [hint.label.text() for hint in self._hints if not hint.isHidden()]

    def restyle(self) -> None:
        """A minimum of its own, so that a long cause never pushes the table's rows away."""
        self.setMinimumHeight(13 * self.fontMetrics().height())

    def _show(self) -> None:
        current, hints = self._session.current, []
        self.related = RelatedCases()
        if current is None:
            self.banner.tell("plain", "", "No case is selected.")
        else:
            item, result = current.item, case_text.result_of(current.item)
            self.banner.tell(
                *case_text.finding(result, item.expected, item.agrees, current.evaluator)
            )
            with self._session.complaining():
                self.related = browse.related_cases(self._session.ws, current)
                hints = self._hints_on(current)
        for number, hint in enumerate(self._hints):
            hint.setVisible(number < len(hints))
            if number < len(hints):
                hint.tell(*hints[number])
        self.input.show_case(current, self.related.earlier_version)
        self.output.show_case(current.item if current else None)
        self._actions.update()

    def _hints_on(self, current: CaseDetails) -> list[tuple[str, str]]:
        """Each with the name of its icon, the most pressing first."""
        item, (version, precedent, copies) = current.item, self.related
        hints = [("conflict", f"Conflict: {case_text.decided(each)}") for each in item.conflict]
        if item.decision:
            hints.append((item.decision.verdict.value, case_text.decided(item.decision)))
        if item.earlier:
            was = case_text.decided(item.earlier)
            hints.append(("info", f"Its result has changed since it was decided. {was}"))
        elif version and version.decision:
            text = one_line(" · ".join(map(as_text, version.input.values())), 70)
            hints.append(("info", f"Changed from “{text}”. {case_text.decided(version.decision)}"))
        if precedent and precedent.decision:
            apply = f"{key} applies it. " if (key := self._actions.key(Do.PRECEDENT)) else ""
            same = f"{precedent.label} has the same input"
            hints.append(
                ("info", f"Precedent: {same}. {apply}{case_text.decided(precedent.decision)}")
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
