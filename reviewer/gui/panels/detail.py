"""The current case: its cause, hints, input and output panes, and decision bar."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from reviewer.gui import case_text
from reviewer.gui.actions import Actions
from reviewer.gui.browse_state import BrowseState
from reviewer.gui.commands import Command
from reviewer.gui.dialogs.bulk import VERDICT_COMMANDS
from reviewer.gui.panels.context import ContextPanel, needs_a_pane
from reviewer.gui.panels.decision_bar import DecisionBar
from reviewer.gui.panels.find_bar import FindBar
from reviewer.gui.panels.panes import CONFLICT, HISTORY, RECORD, InputPanel, OutputPanel
from reviewer.gui.panels.repair_hint import RepairHint
from reviewer.gui.text import TextPane
from reviewer.gui.text.line_numbers import Numbering
from reviewer.gui.theme import set_icon
from reviewer.gui.widgets.controls import Banner, column, row
from reviewer.gui.widgets.labels import LineLabel, sentence
from reviewer.gui.widgets.splitter import Splitter
from reviewer.model.display import one_line
from reviewer.model.history import Comment, State, Verdict
from reviewer.model.item import Item
from reviewer.model.jsonvalue import as_text
from reviewer.model.words import count
from reviewer.services.browse import CaseDetails, RelatedCases
from reviewer.services.case_context import CaseContext
from reviewer.services.case_sizes import LONG_LINES, CaseSize
from reviewer.services.user_data import settings

_MOST_HINTS, _MOST_COMMENTS = 7, 3
_LINES_AROUND_PANES, _LEAST_PANE_LINES = 11, 3
_SPARE_LINES = 2  # so that a second hint or a legend leaves a short input whole
_HANDLE = 10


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
        self.repair_hint = RepairHint(self, actions)
        # The prompt lies in the first of these below the table, and in the last beside it.
        self._before_panes = Splitter(self, _HANDLE)
        self._panes = Splitter(self._before_panes, _HANDLE)
        self.input = InputPanel(self._panes, state)
        self._under_output = Splitter(self._panes, _HANDLE)
        self._under_output.setOrientation(Qt.Orientation.Vertical)
        self.output = OutputPanel(self._under_output, actions)
        self.context = ContextPanel(self._under_output)
        self.find_bar = FindBar(self, self.input.pane)
        self._layout_name, self._input_share, self._has_conflict = "", 0.5, False
        self._has_context, self._wants_context = False, settings.get("prompt_pane", bool, True)
        self.bar = DecisionBar(self, state, actions)
        top = column(self.banner, self.repair_hint, *self._hints, self.find_bar, spacing=4)
        self.setLayout(column(top, (self._before_panes, 1), self.bar, spacing=6))
        self.restyle()
        actions.add_shortcuts_to(self.context, self.input, self.output)
        actions.add_paging_to(*self.panes, self.output.checklist)
        actions.bind(Command.RECORD, lambda: self.input.toggle(RECORD), lambda: state.current)
        actions.bind(Command.HISTORY, lambda: self.output.toggle(HISTORY), lambda: state.current)
        actions.bind(Command.CONTEXT, self._toggle_context, lambda: self._has_context)
        for signal in (state.current_changed, self.input.switched, self.output.switched):
            signal.connect(self._show)
        state.query_changed.connect(self._show)
        self.output.checklist.chosen.connect(self.input.show_check)
        self.context.close_button.clicked.connect(self._toggle_context)
        self._show()

    @property
    def hints(self) -> list[str]:
        return [hint.label.text() for hint in self._hints if not hint.isHidden()]

    @property
    def panes(self) -> list[TextPane]:
        return [self.input.pane, self.output.pane, self.context.pane]

    def restyle(self) -> None:
        """A fixed least size, so that a long cause or another tab never shrinks the table."""
        metrics = self.fontMetrics()
        self.setMinimumSize(56 * metrics.horizontalAdvance("0"), 13 * metrics.height())

    def height_for(self, size: CaseSize) -> int:
        lines = min(max(size.input + _SPARE_LINES, size.beside, _LEAST_PANE_LINES), LONG_LINES)
        line = self.input.pane.fontMetrics().lineSpacing()
        return _LINES_AROUND_PANES * self.fontMetrics().height() + lines * line

    def arrange(self, name: str, size: CaseSize, *, is_beside: bool) -> None:
        """Dividers that the user drags are remembered under this name."""
        self._layout_name, self._input_share = name, 0.66 if size.is_long else 0.5
        self.setContentsMargins(*((4, 6, 12, 8) if is_beside else (16, 2, 16, 8)))
        self.input.pane.set_numbering(
            Numbering.ALWAYS if size.is_long else Numbering.OF_SEVERAL_LINES
        )
        if is_beside:
            self._under_output.addWidget(self.context)
            self._under_output.arrange(f"{name}, prompt", lambda room: room * 0.5)
        else:
            self._before_panes.insertWidget(0, self.context)
            share = 0.24 if size.is_long else 0.3
            self._before_panes.arrange(f"{name}, prompt", lambda room: room * share)
        self.context.setVisible(self._has_context and self._wants_context)
        self._divide_panes()

    def _divide_panes(self) -> None:
        """A conflict has two decisions or more to show beside the input."""
        name, share = ("conflict", 0.3) if self._has_conflict else ("input", self._input_share)
        self._panes.arrange(f"{self._layout_name}, {name}", lambda room: room * share)

    def _toggle_context(self) -> None:
        self._wants_context = not self._wants_context
        settings.put(prompt_pane=self._wants_context)
        self._show()

    def _show_context(self, context: CaseContext | None) -> bool:
        """Returns whether its pane is shown."""
        self._has_context = context is not None and needs_a_pane(context)
        is_shown = self._has_context and self._wants_context
        if self.context.isAncestorOf(self.focusWidget() or self) and not is_shown:
            self.input.pane.setFocus()
        self.context.setVisible(is_shown)
        if context and is_shown:
            self.context.show_context(context)
        return is_shown

    def _show(self) -> None:
        current, hints = self._state.current, []
        self.related, context = self._state.related_cases(), self._state.context()
        has_pane = self._show_context(context)
        self.output.show_case(current.item if current else None, self.related.audited)
        if current is None:
            self.banner.set_message("plain", "", "No case is selected.")
        else:
            self.banner.set_message(*case_text.item_banner(current.item, current.evaluator))
            hints = self._hints_for(current)
            if context and (line := self._context_line(context, has_pane)):
                hints[_MOST_HINTS - 1 :] = [("note", line)]
        for number, hint in enumerate(self._hints):
            hint.setVisible(number < len(hints))
            if number < len(hints):
                hint.set_hint(*hints[number])
        self.input.show_case(current, self.related.earlier_version, context)
        self.repair_hint.show_case(current)
        if self._has_conflict != (self.output.tab == CONFLICT):
            self._has_conflict = not self._has_conflict
            self._divide_panes()
        self._actions.update()

    def _remarks(self, current: CaseDetails) -> list[str]:
        """A colleague's note on an open case, and the latest comments."""
        item, lines = current.item, []
        if item.note and not item.decision and item.note != current.own_note(self._state.reviewer):
            noted = next(event for event in reversed(item.history) if event.note == item.note)
            note = Comment(noted.note, noted.reviewer, noted.at)
            lines += [] if note in item.comments else [case_text.describe_comment(note)]
        lines += map(case_text.describe_comment, item.comments[-_MOST_COMMENTS:])
        if len(item.comments) > _MOST_COMMENTS:
            lines[-_MOST_COMMENTS] = (
                f"{len(item.comments) - _MOST_COMMENTS + 1} earlier comments are in the history."
            )
        return lines

    def _hints_for(self, current: CaseDetails) -> list[tuple[str, str]]:
        """Pairs of icon name and text, most important first."""
        item, (version, precedent, copies, audit, _) = current.item, self.related
        hints = [
            ("conflict", f"Conflict: {case_text.describe_decision(each)}")
            for each in (item.conflict if self.output.tab != CONFLICT else ())
        ]
        if item.decision:
            hints.append((item.decision.verdict.value, case_text.describe_decision(item.decision)))
        if audit:
            hints.append(("info", self._audit_hint(item)))
        hints += [("note", text) for text in self._remarks(current)]
        if item.earlier:
            was = case_text.describe_decision(item.earlier)
            hints.append(("info", f"It has changed since it was decided. {was}"))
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
        is_escalated = item.decision and item.decision.verdict is Verdict.ESCALATE
        if is_escalated and current.own_note(self._state.reviewer) is None:
            hints.append(("info", "To answer, type a comment and give a new verdict."))
        if item.gone:
            hints.append(
                ("file", f"This case has since been changed or removed in {item.source.file}.")
            )
        if item.flagged and not audit:
            hints.append(("flag", "Flagged for review."))
        if copies:
            shared = "input" if item.id is None else "id and input"
            same = f"{count(copies, 'other case')} with the same {shared}"
            hints.append(("info", f"Shares its decision with {same}."))
        return hints

    def _audit_hint(self, item: Item) -> str:
        audit, audited = self.related.audit, self.related.audited
        if audited is None:
            return f"Drawn for audit {audit}: Accept if it is right. Any other verdict means wrong."
        command = {v: c for c, v in VERDICT_COMMANDS.items()}.get(
            audited.verdict, Command.PRECEDENT
        )
        key = self._actions.key(command) or f"“{command.words}”"
        how = f"{key} confirms it, and any other verdict overturns it. " * (
            item.state is State.OPEN
        )
        return f"Audit {audit} tests this decision. {how}{case_text.describe_decision(audited)}"

    def _context_line(self, context: CaseContext, has_pane: bool) -> str:
        """The prompt last, since it is the one to be cut off."""
        named = {"Model": context.model, "Target": context.target}
        if self._has_context and not has_pane:
            key = self._actions.key(Command.CONTEXT)
            prompt = context.prompt or count(len(context.turns), "turn")
            named[f"Prompt ({key} shows it)" if key else "Prompt"] = prompt
        return "  ·  ".join(
            f"{name}: {one_line(text, 300)}" for name, text in named.items() if text
        )
