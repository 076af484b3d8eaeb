"""A file's format, encoding and sheet."""

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from reviewer.gui.widgets.controls import ComboBox, row
from reviewer.gui.widgets.labels import label_for
from reviewer.model.read_options import ReadOptions
from reviewer.pipeline.sources import Sample
from reviewer.readers import FORMATS
from reviewer.readers.registry import CONTAINERS
from reviewer.services.case_units import WHOLE

_ENCODINGS = {
    "UTF-8": "utf-8",
    "UTF-16": "utf-16",
    "Western (Windows-1252)": "cp1252",
    "Central European (Windows-1250)": "cp1250",
    "Cyrillic (Windows-1251)": "cp1251",
    "Western (Mac)": "mac-roman",
    "Japanese (Shift JIS)": "cp932",
    "Chinese (GB 18030)": "gb18030",
    "Chinese (Big5)": "big5",
    "Korean (EUC-KR)": "cp949",
}


class ContainerRow(QWidget):
    changed = Signal()

    def __init__(self, parent: QWidget, reading: ReadOptions) -> None:
        super().__init__(parent)
        encodings = dict(_ENCODINGS)
        if reading.encoding and reading.encoding not in encodings.values():
            encodings[reading.encoding] = reading.encoding
        formats = [(FORMATS[name], name) for name in CONTAINERS if name != WHOLE]
        self._format = ComboBox(self, [("As found", None), *formats])
        self._encoding = ComboBox(self, [("As found", None), *encodings.items()])
        # The dialog places these two, since a workbook's sheets are no advanced matter.
        self.sheet = ComboBox(parent, [(reading.sheet or "", reading.sheet)])
        self._format.choose(reading.format)
        self._encoding.choose(reading.encoding)
        self.sheet_label = label_for(self.sheet, "&Sheet")
        self.setLayout(
            row(
                *(label_for(self._format, "&Format"), (self._format, 1)),
                *(label_for(self._encoding, "Enco&ding"), (self._encoding, 1)),
            )
        )
        for choice in (self._format, self._encoding, self.sheet):
            choice.activated.connect(self.changed)
        self._show_sheets(False)

    def applied_to(self, reading: ReadOptions) -> ReadOptions:
        chosen = self._format.value, self._encoding.value, self.sheet.value
        return replace(reading, format=chosen[0], encoding=chosen[1], sheet=chosen[2])

    def show_found(self, sample: Sample) -> None:
        if self._format.value is None:
            self._format.setItemText(0, f"As found: {FORMATS.get(sample.format, sample.format)}")
        if self._encoding.value is None and sample.encoding:
            self._encoding.setItemText(0, f"As found: {sample.encoding}")
        self._encoding.setEnabled(sample.encoding is not None)
        if self.sheet.count() == 1 and len(sample.sheets) > 1:
            chosen = self.sheet.value
            sheets = [(name, chosen if name == sample.sheet else name) for name in sample.sheets]
            self.sheet.set_options(sheets, chosen)
            self._show_sheets(True)

    def _show_sheets(self, shown: bool) -> None:
        self.sheet.setVisible(shown)
        self.sheet_label.setVisible(shown)
