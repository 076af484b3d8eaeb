"""The current case: its cause, hints, input and output panes, and decision bar."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel, QWidget

from reviewer.evaluators import BUILT_IN
from reviewer.gui import case_text
from reviewer.gui.actions import Actions
from reviewer.gui.browse_state import BrowseState
from reviewer.gui.commands import Command
from reviewer.gui.dialogs.bulk import VERDICT_COMMANDS
from reviewer.gui.panels.checklist import Checklist
from reviewer.gui.panels.conflict import ConflictPanel
from reviewer.gui.panels.context import ContextPanel, needs_a_pane
from reviewer.gui.panels.decision_bar import DecisionBar
from reviewer.gui.panels.repair_hint import RepairHint
from reviewer.gui.text import TextPane
from reviewer.gui.theme import set_icon
from reviewer.gui.widgets.controls import Banner, button, column, row
from reviewer.gui.widgets.labels import LineLabel, sentence
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.checklist import ChecklistLine, checklist
from reviewer.model.display import one_line
from reviewer.model.history import Comment, Decision, State, Verdict
from reviewer.model.item import Item
from reviewer.model.jsonvalue import JsonObject, as_text
from reviewer.model.result import Outcome, Span
from reviewer.model.words import count
from reviewer.services import highlights
from reviewer.services.browse import CaseDetails, RelatedCases
from reviewer.services.case_context import CaseContext
from reviewer.services.user_data import settings

INPUT, RECORD, EARLIER = "Input", "Record", "Earlier"
CHECKS, JSON, OUTPUT, FIX, HISTORY = "Checks", "JSON", "Output", "Fix", "History"
CONFLICT, AUDITED = "Conflict", "Audited fix"
_AGREEMENT = {None: "", True: "  ·  agrees with expected", False: "  ·  differs from expected"}


class _TabbedPane(QWidget):
    """A pane with tabs. The chosen one stays chosen, for the cases that have it."""

    switched = Signal()

    def __init__(self, parent: QWidget, name: str, tabs: tuple[str, ...]) -> None:
        super().__init__(parent)
        self._first = self._wanted = self.tab = tabs[0]
        self.heading = LineLabel(self, role="section")
        self._tabs = {tab: button(self, tab, partial(self.choose, tab), role="tab") for tab in tabs}
        self.pane = TextPane(self, name)
        for tab in self._tabs.values():
            tab.setCheckable(True)
            tab.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        top = row((self.heading, 1), *self._tabs.values(), spacing=0)
        self._body = column(top, (self.pane, 1), spacing=3)
        self.setLayout(self._body)
        self.setMinimumWidth(160)

    def choose(self, tab: str) -> None:
        self._wanted = tab
        self.switched.emit()

    def toggle(self, tab: str) -> None:
        self.choose(self._first if self.tab == tab else tab)

    def _show_tabs(self, hidden: dict[str, bool]) -> None:
        self.tab = next(tab for tab in (self._wanted, *self._tabs) if not hidden.get(tab))
        for name, tab in self._tabs.items():
            tab.setHidden(hidden.get(name, False))
            tab.setChecked(name == self.tab)

    def _title(self, text: str) -> None:
        self.heading.setText(sentence(text))


class InputPanel(_TabbedPane):
    def __init__(self, parent: QWidget, state: BrowseState) -> None:
        super().__init__(parent, "Raw input", (INPUT, RECORD, EARLIER))
        self._state = state
        self._unread: JsonObject = {}
        self.evidence = LatestRequest(self, self._show_input)
        self._place = LatestRequest(self, self._show_place)

    def show_case(
        self, current: CaseDetails | None, earlier: Item | None, context: CaseContext | None
    ) -> None:
        self.evidence.cancel()
        self._place.cancel()
        self._show_tabs({EARLIER: earlier is None})
        self._unread = {}
        if context and context.answer is not None:
            self._unread[f"{context.answer_field or 'answer'}  ·  not checked"] = context.answer
        if current is None:
            self._title("RAW INPUT")
            self.pane.show_message("")
            return
        item, evaluator = current.item, current.evaluator
        if self.tab == EARLIER and earlier:
            self._title(f"EARLIER INPUT  ·  {earlier.source}")
            changed = highlights.changed_spans(earlier.input, item.input)[0]
            self.pane.show_fields(earlier.input, changed)
        elif self.tab == RECORD or _is_unreadable(item):
            self._title(f"RAW RECORD  ·  {item.source}")
            self.pane.show_text(item.raw)
        else:
            self._title(f"RAW INPUT  ·  {item.source}")
            result = case_text.result_of(item)
            if evaluator and evaluator.name in BUILT_IN:
                self._show_input(highlights.evidence_spans(evaluator, item.input, result))
                return
            self._show_input([])
            if evaluator:  # a user's pattern may take a second
                find = partial(highlights.evidence_spans, evaluator, item.input, result)
                self.evidence.request(lambda _: find())

    def show_check(self, line: ChecklistLine) -> None:
        """Mark this check's place alone, and bring it into view. With none, mark all again."""
        self.choose(INPUT)
        if current := self._state.current:
            find = partial(highlights.line_spans, current.evaluator, current.item.input, line)
            self._place.request(lambda _: find())
            self._place.wait_briefly()

    def _show_place(self, spans: list[Span]) -> None:
        if spans and (current := self._state.current):
            self.evidence.cancel()
            self._show_fields(current, spans)

    def _show_fields(self, current: CaseDetails, spans: list[Span]) -> None:
        """The answer comes first, whatever else the rule reads."""
        input, evaluator = current.item.input, current.evaluator
        absent = highlights.absent_fields(evaluator, input) if evaluator else []
        main = evaluator.main_field if evaluator and evaluator.name not in BUILT_IN else None
        first = {main: input[main]} if main in input else {}
        self.pane.show_fields(first | input | self._unread, spans, absent)

    def _show_input(self, evidence: list[Span]) -> None:
        if current := self._state.current:
            item = current.item
            found = highlights.found_spans(item.input, self._state.query.search)
            spans = highlights.fault_spans(case_text.result_of(item)) + evidence + found
            self._show_fields(current, spans)


def _is_unreadable(item: Item) -> bool:
    """With no input to show, the record is what there is to judge."""
    return not item.input and item.output is None


class OutputPanel(_TabbedPane):
    def __init__(self, parent: QWidget, actions: Actions) -> None:
        tabs = CONFLICT, AUDITED, CHECKS, JSON, OUTPUT, FIX, HISTORY
        super().__init__(parent, "Interpreted output", tabs)
        self.checklist, self.conflict = Checklist(self), ConflictPanel(self, actions)
        self._body.addWidget(self.checklist, 1)
        self._body.addWidget(self.conflict, 1)

    def show_case(self, item: Item | None, audited: Decision | None) -> None:
        fixes = {
            FIX: item and item.decision and item.decision.fix,
            AUDITED: audited and audited.fix,
        }
        # Where the output differs from the expected one, the two are what there is to compare.
        lines = checklist(item) if item and item.agrees is not False else []
        hidden = {CHECKS: not lines, JSON: not lines, OUTPUT: bool(lines)}
        hidden[CONFLICT] = not (item and item.conflict)
        self._show_tabs(hidden | {tab: not fix for tab, fix in fixes.items()})
        self._show_only({CHECKS: self.checklist, CONFLICT: self.conflict}.get(self.tab, self.pane))
        if item is None:
            self._title("INTERPRETED OUTPUT")
            self.pane.show_message("")
        elif self.tab == CONFLICT:
            has_fixes = any(decision.fix for decision in item.conflict)
            self._title("CONFLICT" + "  ·  differences are marked" * has_fixes)
            self.conflict.show_conflict(item)
        elif self.tab == CHECKS:
            self._title(f"INTERPRETED OUTPUT{_AGREEMENT[item.agrees]}")
            self.checklist.show_lines(lines)
        elif self.tab == HISTORY:
            self._title("HISTORY  ·  newest first")
            self.pane.show_message(
                case_text.describe_history(item) or "Nobody has reviewed this case yet."
            )
        elif fix := fixes.get(self.tab):
            self._title(f"FIX  ·  {fix['outcome']}; the original stands beside it")
            results = {"output of the fix": fix["output"], "new expected value": fix["expected"]}
            fields = fix["input"] | {name: v for name, v in results.items() if v is not None}
            self.pane.show_fields(fields, highlights.changed_spans(item.input, fix["input"])[1])
        else:
            self._title(f"INTERPRETED OUTPUT{_AGREEMENT[item.agrees]}")
            if item.output is None and item.expected is None:
                is_invalid = item.outcome is Outcome.INVALID
                why = "this case could not be evaluated" if is_invalid else "nothing was checked"
                self.pane.show_message(f"No output: {why}.")
            else:
                self.pane.show_output(item.output, item.expected)

    def _show_only(self, wanted: QWidget) -> None:
        """The focus goes along, or it would fall to the note, where keys are typed text."""
        for other in (self.pane, self.checklist, self.conflict):
            if other is not wanted and not other.isHidden():
                wanted.show()
                if other.isAncestorOf(self.window().focusWidget() or self):
                    wanted.setFocus()
                other.hide()


_MOST_HINTS, _MOST_COMMENTS = 7, 3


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
        self.context = ContextPanel(self)
        self._has_context, self._wants_context = False, settings.get("prompt_pane", bool, True)
        self.input, self.output = InputPanel(self, state), OutputPanel(self, actions)
        self.bar = DecisionBar(self, state, actions)
        top = column(self.banner, self.repair_hint, *self._hints, spacing=4)
        both = self._panes = row((self.context, 3), (self.input, 4), (self.output, 4), spacing=12)
        self.setLayout(column(top, (both, 1), self.bar, margins=(16, 4, 16, 12)))
        self.restyle()
        actions.add_shortcuts_to(self.context, self.input, self.output)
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

    def restyle(self) -> None:
        """A fixed minimum height, so that a long cause never shrinks the table."""
        self.setMinimumHeight(13 * self.fontMetrics().height())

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
        sides = len(current.item.conflict) if current and self.output.tab == CONFLICT else 1
        self._panes.setStretchFactor(self.output, 4 * sides)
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
            hints.append(("file", f"{item.source.file} no longer has this case as it is here."))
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
