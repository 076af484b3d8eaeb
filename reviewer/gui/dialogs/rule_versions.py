"""Choosing a stored version of a rule to bring back."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from reviewer.evaluators import rebuild
from reviewer.gui.text import TextPane
from reviewer.gui.widgets.controls import ComboBox
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import label_for, plain_label
from reviewer.model.errors import ReviewerError
from reviewer.model.words import shortened
from reviewer.services.rule_versions import RuleVersion


def _title(version: RuleVersion) -> str:
    return f"Version {version.number} of {shortened(version.name, 30)}{version.remarks}"


class RuleVersionDialog(Dialog):
    def __init__(self, parent: QWidget, versions: Sequence[RuleVersion]) -> None:
        super().__init__(parent, "Bring back an earlier rule")
        self._versions = ComboBox(self)
        self._versions.set_options([(_title(each), each) for each in versions])
        self._versions.currentIndexChanged.connect(self._show_rule)
        self._rule = TextPane(self, "What this version checks")
        remark = "The file is evaluated again, and its decisions return. No rule file is changed."
        self.arrange(
            label_for(self._versions, "&Version"),
            self._versions,
            (self._rule, 1),
            plain_label(self, remark, "dim"),
            buttons=self.ok_cancel("&Bring back"),
            size=(76, 18),
        )
        self._show_rule()

    @property
    def version(self) -> RuleVersion:
        chosen: RuleVersion = self._versions.value
        return chosen

    def _show_rule(self) -> None:
        try:
            self._rule.show_text(rebuild(self.version.definition).rule)
        except ReviewerError as error:
            self._rule.show_message(str(error))
