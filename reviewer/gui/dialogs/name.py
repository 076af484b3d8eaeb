"""The name that decisions are signed with."""

from PySide6.QtWidgets import QLineEdit, QWidget

from reviewer.gui.widgets.controls import row
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import label_for, plain_label
from reviewer.services.user_data import folders

_WHY = "Decisions are signed with it, and undo takes back only the steps made under it."


class NameDialog(Dialog):
    def __init__(self, parent: QWidget, name: str) -> None:
        super().__init__(parent, "Your name")
        self._name = QLineEdit(name, self, placeholderText=folders.account_name())
        self._name.selectAll()
        parts = row(label_for(self._name, "&Name"), self._name), plain_label(self, _WHY, "dim")
        self.arrange(*parts, buttons=[self.cancel_button(), self.main_button("Save")], size=(56, 8))

    @property
    def name(self) -> str:
        return self._name.text().strip()
