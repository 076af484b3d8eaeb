"""What to export, how and where to, with what the file will hold."""

import os
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QFormLayout, QLineEdit, QSpinBox

from reviewer.gui.panels.chips import filters_of
from reviewer.gui.panels.sidebar import VIEW_TITLES
from reviewer.gui.session import Session
from reviewer.gui.widgets import questions
from reviewer.gui.widgets.controls import Choice, button, row
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import label_for, plain_label, readable
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.errors import RefusedError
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


class Choices(NamedTuple):
    query: Query
    format: str
    target: Path
    parts: int


class ExportDialog(Dialog):
    def __init__(self, session: Session) -> None:
        super().__init__(session.window, "Export")
        self._session = session
        self._filter = "; ".join(
            [VIEW_TITLES[session.query.view], *(w for w, _ in filters_of(session))]
        )
        scopes = [
            ("The whole queue, decided or not", Query(View.QUEUE)),
            *([("What the current filter shows", session.query)] if self._is_filtered() else []),
            ("Cases that are still open", Query(View.OPEN)),
            ("All cases", Query(View.ALL)),
            *([(VIEW_TITLES[View.GONE], Query(View.GONE))] if session.whole.gone else []),
        ]
        self._scope = Choice(self, scopes)
        self._format = Choice(self, [(each.title, name) for name, each in _FORMATS.items()])
        self._parts = QSpinBox(self, minimum=1, maximum=99)
        self._path = QLineEdit(str(recent.folder() / f"{session.ws.path.stem}-queue.json"), self)
        self._holds = plain_label(self)
        self._holds.setObjectName("holds")
        self._holds.setMinimumHeight(4 * self.fontMetrics().lineSpacing())
        form = QFormLayout()
        form.addRow(label_for(self._scope, "&Cases"), self._scope)
        form.addRow(label_for(self._format, "For&mat"), self._format)
        share = plain_label(self, "More than one shares the cases out among colleagues.", "dim")
        form.addRow(label_for(self._parts, "&Parts"), row(self._parts, (share, 1)))
        browse = button(self, "&Browse…", self._browse)
        form.addRow(label_for(self._path, "&File"), row(self._path, browse))
        self.counting = LatestRequest(self)
        self.counting.done.connect(self._show_contents)
        self.counting.failed.connect(self.complain)
        self._scope.currentIndexChanged.connect(self._count)
        self._format.currentIndexChanged.connect(self._follow_format)
        buttons = [self.cancel_button(), self.main_button("Export")]
        self.arrange(form, self._holds, buttons=buttons, size=(78, 10))
        self._count()

    def choices(self) -> Choices:
        target = Path(os.path.expanduser(self._path.text()))  # noqa: PTH111
        return Choices(
            self._scope.value, self._format.value, recent.folder() / target, self._parts.value()
        )

    def accept(self) -> None:
        _, _, target, parts = self.choices()
        try:
            if not self._path.text().strip() or os.path.isdir(target):  # noqa: PTH112
                raise RefusedError("Give the export a file name.")
            if not os.path.isdir(target.parent):  # noqa: PTH112
                raise RefusedError(f"There is no folder {target.parent}.")
            paths = exports.part_paths(target, parts)
            for path in paths:
                exports.refuse_to_overwrite(self._session.ws, path)
        except RefusedError as error:
            self.complain(error)
            return
        if there := [path.name for path in paths if os.path.lexists(path)]:
            asked = f"Replace {listed(there, most=3)} in {target.parent}?"
            questions.confirm(self, "Replace?", asked, "&Replace", super().accept)
        else:
            super().accept()

    def _is_filtered(self) -> bool:
        return bool(filters_of(self._session)) or self._session.query.view in (
            View.DECIDED,
            View.DIFFERS,
        )

    def _count(self) -> None:
        query = self._scope.value
        self._holds.setText("Counting…")
        self.counting.request(self._session.reading(lambda ws, _: exports.contents(ws, query)))
        self.counting.hurry()

    def _show_contents(self, contents: exports.ExportContents) -> None:
        is_filtered = self._is_filtered() and self._scope.value is self._session.query
        said = [f"It will hold {contents}."]
        if self._format.value == "cases":
            said = [f"It will be made from {contents}."]
        said += [f"Filter, which the export states too: {self._filter}."] * is_filtered
        if left := contents.decisions_left_out:
            said.append(f"It leaves out {count(left, 'decision')} on other cases.")
        self._holds.setText(readable(f"{' '.join(said)}\n{_FORMATS[self._format.value].remark}"))

    def _follow_format(self) -> None:
        stem, suffix = os.path.splitext(self._path.text())  # noqa: PTH122
        if suffix in {each.suffix for each in _FORMATS.values()}:
            self._path.setText(stem + _FORMATS[self._format.value].suffix)
        self._count()

    def _browse(self) -> None:
        kinds, start = (
            f"*{_FORMATS[self._format.value].suffix};;All files (*)",
            self.choices().target,
        )
        questions.choose_destination(
            self,
            "Export to",
            start,
            kinds,
            lambda path: self._path.setText(str(path)),
            confirm=False,
        )
