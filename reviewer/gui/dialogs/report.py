"""What to save of the summary."""

from PySide6.QtWidgets import QCheckBox, QWidget

from reviewer.gui.widgets.controls import ComboBox, row
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import label_for, plain_label

_TITLES = {
    "html": "A report to send or print (HTML)",
    "xlsx": "The tables, as a workbook",
    "csv": "The main table, as CSV",
}
_WITH_EXAMPLES = "It quotes up to three cases of each cause, with the fault marked."
_WITHOUT_EXAMPLES = "It quotes no case. It has the counts, the rule, and the names of files."
_TABLES = "It has a row for every combination of values, with counts, rate and interval."


class ReportDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Save as a report")
        self._format = ComboBox(self, [(title, name) for name, title in _TITLES.items()])
        self._examples = QCheckBox("Include &examples", self)
        self._examples.setChecked(True)
        self._remark = plain_label(self, role="dim")
        self._format.currentIndexChanged.connect(self._explain)
        self._examples.toggled.connect(self._explain)
        format = row(label_for(self._format, "For&mat"), (self._format, 1))
        parts = format, self._examples, self._remark, None
        self.arrange(*parts, buttons=self.ok_cancel("&Save…"), size=(62, 11))
        self._explain()

    @property
    def format(self) -> str:
        return str(self._format.value)

    @property
    def has_examples(self) -> bool:
        return self._examples.isChecked() or self.format != "html"

    def _explain(self) -> None:
        is_report = self.format == "html"
        self._examples.setVisible(is_report)
        about_report = _WITH_EXAMPLES if self.has_examples else _WITHOUT_EXAMPLES
        self._remark.setText(about_report if is_report else _TABLES)
