"""What was asked: the prompt or conversation that stands beside a case's input."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from reviewer.gui.text import TextPane
from reviewer.gui.widgets.controls import button, column, row
from reviewer.gui.widgets.labels import LineLabel
from reviewer.model.turns import USER
from reviewer.model.words import count
from reviewer.services.case_context import CaseContext

_MOST_TURNS = 40
_SHORT = 60  # characters of a target, which the line under the banner has room for


def needs_a_pane(context: CaseContext) -> bool:
    return bool(context.prompt or context.turns) or len(context.target or "") > _SHORT


class ContextPanel(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.heading = LineLabel(self, role="section")
        self.close_button = button(self, "Hide", role="tab")
        self.close_button.setAccessibleName("Hide the prompt")
        self.close_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.pane = TextPane(self, "Prompt")
        top = row((self.heading, 1), self.close_button, spacing=0)
        self.setLayout(column(top, (self.pane, 1), spacing=3))
        self.setMinimumWidth(120)

    def show_context(self, context: CaseContext) -> None:
        """A conversation opens at the last thing that the user said."""
        turns = context.turns[-_MOST_TURNS:]
        texts = [(turn.role, turn.to_json()["content"]) for turn in turns]
        asked = max((at for at, turn in enumerate(turns) if turn.role == USER), default=0)
        if turns:
            size = count(len(context.turns), "turn")
            part = f"the last {len(turns)} of " * (len(turns) < len(context.turns))
            self.heading.setText(f"CONVERSATION  ·  {part}{size}")
        else:
            self.heading.setText("PROMPT" if context.prompt else "TARGET")
        if context.prompt and not turns:
            texts.append(("prompt", context.prompt))
        if context.target and len(context.target) > _SHORT:
            texts.append(("target", context.target))
        self.pane.show_labelled([(label, text.strip()) for label, text in texts], asked)
