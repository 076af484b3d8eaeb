"""An evaluator's rule, fields and limits."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from reviewer.evaluators import Evaluator
from reviewer.gui.widgets.controls import Choice, row
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.facts import Facts
from reviewer.gui.widgets.labels import label_for


class ExplanationDialog(Dialog):
    def __init__(self, parent: QWidget, evaluators: Sequence[Evaluator], first: Evaluator) -> None:
        super().__init__(parent, "Rule and limits")
        by_name = {each.name: each for each in (*evaluators, first)}
        self._evaluator = Choice(self, [(each.title, each) for each in by_name.values()])
        self._evaluator.choose(first)
        self._evaluator.activated.connect(self._show)
        self._facts = Facts(self, "Rule and limits")
        head = row(label_for(self._evaluator, "&About"), (self._evaluator, 1))
        self.arrange(head, (self._facts, 1), buttons=[self.main_button("Close")], size=(76, 28))
        self._show()

    def _show(self) -> None:
        evaluator = self._evaluator.value
        self._facts.tell(
            {
                "The rule": evaluator.rule,
                "Fields": "\n".join(f"{field.name}: {field.meaning}" for field in evaluator.fields),
                "When a case is held": evaluator.when_held,
                "What a result does not mean": evaluator.caveat,
            }
        )
