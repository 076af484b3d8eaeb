"""The rows of the mapping dialog: where one field is, and how the file is to be read."""

from collections.abc import Mapping

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from reviewer.gui.widgets.controls import Choice, row
from reviewer.gui.widgets.labels import LineLabel, label_for
from reviewer.model.display import one_line
from reviewer.model.read_options import ReadOptions
from reviewer.pipeline.sources import Sample
from reviewer.readers import FORMATS
from reviewer.readers.registry import CONTAINERS

_ITSELF, _PATH, _CONSTANT = range(3)  # the other choices are texts: columns and keys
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


class FieldRow(QWidget):
    changed = Signal()

    def __init__(
        self,
        parent: QWidget,
        name: str,
        meaning: str,
        examples: Mapping[str, str],
        was: ReadOptions,
    ) -> None:
        super().__init__(parent)
        self._name = name
        columns = [
            (f"{path}    “{one_line(text, 40)}”" if text else path, path)
            for path, text in examples.items()
        ]
        typed = [("A nested path…", _PATH), ("The same text for every case…", _CONSTANT)]
        self._where = Choice(self, [("", _ITSELF), *columns, *typed])
        self._where.setAccessibleName(f"Source of {name}")
        self._text = QLineEdit(self)
        self._text.setAccessibleName(f"Path or text for {name}")
        self._meaning = LineLabel(self, one_line(meaning), "dim")
        self.tab_stops: list[QWidget] = [self._where, self._text]
        if name in was.constants:
            self._where.choose(_CONSTANT)
            self._text.setText(was.constants[name])
        elif path := was.paths.get(name):
            self._where.choose(path if path in examples else _PATH)
            self._text.setText("" if path in examples else path)
        self.setLayout(row((self._where, 1), (self._text, 1), (self._meaning, 1)))
        self._where.activated.connect(self._chosen)
        self._text.textEdited.connect(self.changed)
        self._arrange()

    @property
    def path(self) -> str | None:
        where = self._where.value
        return self._text.text() if where == _PATH else where if isinstance(where, str) else None

    @property
    def constant(self) -> str | None:
        return self._text.text() if self._where.value == _CONSTANT else None

    def show_found(self, is_found: bool) -> None:
        self._where.setItemText(
            0, f"As the file gives “{one_line(self._name, 30)}”" if is_found else "Not chosen"
        )

    def _chosen(self) -> None:
        self._arrange()
        self.changed.emit()

    def _arrange(self) -> None:
        is_typed = self._where.value in (_PATH, _CONSTANT)
        self._text.setVisible(is_typed)
        self._meaning.setHidden(is_typed)
        self._text.setPlaceholderText("choices[0].text" if self._where.value == _PATH else "")


class ContainerRow(QWidget):
    changed = Signal()

    def __init__(self, parent: QWidget, reading: ReadOptions) -> None:
        super().__init__(parent)
        encodings = dict(_ENCODINGS)
        if reading.encoding and reading.encoding not in encodings.values():
            encodings[reading.encoding] = reading.encoding
        self._format = Choice(self, [("As found", None), *((FORMATS[n], n) for n in CONTAINERS)])
        self._encoding = Choice(self, [("As found", None), *encodings.items()])
        self._sheet = Choice(self, [(reading.sheet or "", reading.sheet)])
        self._format.choose(reading.format)
        self._encoding.choose(reading.encoding)
        self._sheet_label = label_for(self._sheet, "&Sheet")
        self.setLayout(
            row(
                *(label_for(self._format, "&Format"), (self._format, 1)),
                *(label_for(self._encoding, "En&coding"), (self._encoding, 1)),
                *(self._sheet_label, (self._sheet, 1)),
            )
        )
        for choice in (self._format, self._encoding, self._sheet):
            choice.activated.connect(self.changed)
        self._show_sheets(False)

    def applied_to(self, reading: ReadOptions) -> ReadOptions:
        chosen = self._format.value, self._encoding.value, self._sheet.value
        return replace(reading, format=chosen[0], encoding=chosen[1], sheet=chosen[2])

    def show_found(self, sample: Sample) -> None:
        if self._format.value is None:
            self._format.setItemText(0, f"As found: {FORMATS.get(sample.format, sample.format)}")
        if self._encoding.value is None and sample.encoding:
            self._encoding.setItemText(0, f"As found: {sample.encoding}")
        self._encoding.setEnabled(sample.encoding is not None)
        if self._sheet.count() == 1 and len(sample.sheets) > 1:
            chosen = self._sheet.value
            sheets = [(name, chosen if name == sample.sheet else name) for name in sample.sheets]
            self._sheet.offer(sheets, chosen)
            self._show_sheets(True)

    def _show_sheets(self, shown: bool) -> None:
        self._sheet.setVisible(shown)
        self._sheet_label.setVisible(shown)
