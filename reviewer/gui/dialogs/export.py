"""What to export, how and where to, with what the file will hold."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QFormLayout, QLineEdit, QSpinBox, QWidget

from reviewer.gui.case_text import VIEW_TITLES
from reviewer.gui.widgets import questions
from reviewer.gui.widgets.controls import ComboBox, button, row
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import label_for, plain_label, readable
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.errors import RefusedError
from reviewer.model.progress import ProgressCallback
from reviewer.model.query import Query, View
from reviewer.model.words import count, listed
from reviewer.services import exports
from reviewer.services.user_data import recent


class _Format(NamedTuple):
    title: str
    suffix: str
    remark: str


_FORMATS = {
    "json": _Format("JSON", ".json", "It has raw text, results and history, and can be merged."),
    "jsonl": _Format("JSON Lines", ".jsonl", "It has the same items as JSON, one on each line."),
    "csv": _Format("CSV, for spreadsheets", ".csv", "No cell can become a formula."),
    "cases": _Format(
        "Fixtures, with expected values",
        ".jsonl",
        "Of queued cases, only rejected and fixed ones have a known right output and are written.",
    ),
}


class ExportSource(NamedTuple):
    """The workspace as the export dialog needs it."""

    name: str
    query: Query  # the one on screen
    filter_labels: list[str]
    has_gone_cases: bool
    counter_for: Callable[[Query], Callable[[ProgressCallback], exports.ExportContents]]
    check_target: Callable[[Path], None]  # raises RefusedError


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, source: ExportSource) -> None:
        super().__init__(parent, "Export")
        self._source, query = source, source.query
        self._filter = "; ".join([VIEW_TITLES[query.view], *source.filter_labels])
        is_filtered = source.filter_labels or query.view in (View.DECIDED, View.DIFFERS)
        scopes = [
            ("The whole queue, decided or not", Query(View.QUEUE)),
            *([("What the current filter shows", query)] if is_filtered else []),
            ("Cases that are still open", Query(View.OPEN)),
            ("All cases", Query(View.ALL)),
            *([(VIEW_TITLES[View.GONE], Query(View.GONE))] if source.has_gone_cases else []),
        ]
        self._scope = ComboBox(self, scopes)
        self._format = ComboBox(self, [(each.title, name) for name, each in _FORMATS.items()])
        self._parts = QSpinBox(self, minimum=1, maximum=99)
        self._path = QLineEdit(str(recent.folder() / f"{source.name}-queue.json"), self)
        self._contents = plain_label(self, name="holds")
        self._contents.setMinimumHeight(4 * self.fontMetrics().lineSpacing())
        form = QFormLayout()
        form.addRow(label_for(self._scope, "&Cases"), self._scope)
        form.addRow(label_for(self._format, "For&mat"), self._format)
        share = plain_label(self, "More than one shares the cases out among colleagues.", "dim")
        form.addRow(label_for(self._parts, "&Parts"), row(self._parts, (share, 1)))
        browse = button(self, "&Browse…", self._browse)
        form.addRow(label_for(self._path, "&File"), row(self._path, browse))
        self.counting = LatestRequest(self, self._show_contents, self.show_error)
        self._scope.currentIndexChanged.connect(self._count)
        self._format.currentIndexChanged.connect(self._follow_format)
        self.arrange(form, self._contents, buttons=self.ok_cancel("Export"), size=(78, 10))
        self._count()

    @property
    def target(self) -> Path:
        return recent.folder() / os.path.expanduser(self._path.text())  # noqa: PTH111

    def export_job(self) -> Callable[..., exports.ExportResult]:
        query, format, parts = self._scope.value, self._format.value, self._parts.value()
        return partial(exports.export, query=query, format=format, target=self.target, parts=parts)

    def accept(self) -> None:
        target, parts = self.target, self._parts.value()
        try:
            if not self._path.text().strip() or os.path.isdir(target):  # noqa: PTH112
                raise RefusedError("Give the export a file name.")
            if not os.path.isdir(target.parent):  # noqa: PTH112
                raise RefusedError(f"There is no folder {target.parent}.")
            paths = exports.part_paths(target, parts)
            for path in paths:
                self._source.check_target(path)
        except RefusedError as error:
            self.show_error(error)
            return
        if there := [path.name for path in paths if os.path.lexists(path)]:
            question = f"Replace {listed(there, most=3)} in {target.parent}?"
            questions.confirm(self, "Replace?", question, "&Replace", super().accept)
        else:
            super().accept()

    def _count(self) -> None:
        self._contents.setText("Counting…")
        self.counting.request(self._source.counter_for(self._scope.value))
        self.counting.wait_briefly()

    def _show_contents(self, contents: exports.ExportContents) -> None:
        is_filtered = self._scope.value is self._source.query
        message = [f"It will hold {contents}."]
        if self._format.value == "cases":
            message = [f"It will be made from {contents}."]
        message += [f"Filter, which the export states too: {self._filter}."] * is_filtered
        if left := contents.decisions_left_out:
            message.append(f"It leaves out {count(left, 'decision')} on other cases.")
        self._contents.setText(
            readable(f"{' '.join(message)}\n{_FORMATS[self._format.value].remark}")
        )

    def _follow_format(self) -> None:
        stem, suffix = os.path.splitext(self._path.text())  # noqa: PTH122
        if suffix in {each.suffix for each in _FORMATS.values()}:
            self._path.setText(stem + _FORMATS[self._format.value].suffix)
        self._count()

    def _browse(self) -> None:
        kinds = f"*{_FORMATS[self._format.value].suffix};;All files (*)"
        start, then = self.target, lambda path: self._path.setText(str(path))
        questions.choose_destination(self, "Export to", start, kinds, then, confirm=False)
