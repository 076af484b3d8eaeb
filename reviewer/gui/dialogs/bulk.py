"""The last look before many cases get one verdict."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QLineEdit, QTreeWidgetItem, QWidget

from reviewer.gui.actions import Actions
from reviewer.gui.commands import Do
from reviewer.gui.theme import mono_font
from reviewer.gui.widgets.controls import button, listing, row
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import as_html, label_for, plain_label, sentence
from reviewer.model.display import one_line, preview
from reviewer.model.errors import ReviewerError
from reviewer.model.history import Verdict
from reviewer.services.selection import BulkSelection

_VERDICTS = Verdict.ACCEPT, Verdict.REJECT, Verdict.ESCALATE


class BulkDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        actions: Actions,
        what: str,
        remark: str,
        found: BulkSelection,
        verdict: Verdict | None,
        store: Callable[[Verdict, str], None],
    ) -> None:
        """With a verdict, Enter gives it. Each verdict's own key gives that one."""
        super().__init__(parent, "Decide in bulk")
        self._store = store
        heading = plain_label(self, sentence(what), "heading")
        heading.setObjectName("what")
        said = plain_label(self, sentence(remark, 400))
        said.setObjectName("remark")
        said.setVisible(bool(remark))
        self._examples = examples = listing(self, "Examples", {"Case": 16, "Input": 40})
        for each in found.examples:
            text = preview(each.input, each.cause, each.raw, 72)
            line = QTreeWidgetItem(examples, [one_line(each.label, 60), text])
            line.setFont(1, mono_font())
            line.setToolTip(1, as_html(each.cause.message if each.cause else each.reason_title))
        self._note = QLineEdit(self, placeholderText=actions.with_key("For each of them", Do.NOTE))
        self._note.returnPressed.connect(examples.setFocus)
        self._on_key(actions, Do.NOTE, self._note.setFocus)
        buttons = [self.cancel_button()]
        for each_verdict in _VERDICTS:
            do, give = Do[each_verdict.name], partial(self._give, each_verdict)
            title = actions.with_key(f"{each_verdict.capitalize()} {len(found.cases):,}", do)
            buttons.append(button(self, title, give, primary=each_verdict is verdict))
            buttons[-1].setDefault(each_verdict is verdict)
            buttons[-1].setAccessibleName(f"{each_verdict.capitalize()} all")
            self._on_key(actions, do, give)
        shown = (
            "All of them" if len(found.examples) == len(found.cases) else "A few varied examples"
        )
        self.arrange(
            *(heading, said, plain_label(self, f"{shown}. One undo takes all back.", "dim")),
            *((examples, 1), row(label_for(self._note, "Note"), self._note)),
            buttons=buttons,
            size=(96, 21),
        )
        examples.setFocus()

    def _on_key(self, actions: Actions, do: Do, act: Callable[[], None]) -> None:
        QShortcut(actions[do].shortcut(), self, autoRepeat=False).activated.connect(act)

    def _give(self, verdict: Verdict) -> None:
        self.complain()
        try:
            self._store(verdict, self._note.text())
        except ReviewerError as error:
            self.complain(error)
        else:
            self.accept()
