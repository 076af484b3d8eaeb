"""What to export, how and where to, with what the file will hold."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePath
from typing import NamedTuple

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from reviewer.gui.case_text import VIEW_TITLES
from reviewer.gui.widgets import questions
from reviewer.gui.widgets.controls import ComboBox, button, row
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import label_for, plain_label, readable
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.errors import RefusedError
from reviewer.model.progress import ProgressCallback
from reviewer.model.query import Query, View
from reviewer.model.words import count
from reviewer.services import exports
from reviewer.services.source_exports import ReturnableFile
from reviewer.services.user_data import recent


class _Format(NamedTuple):
    title: str
    suffix: str
    remark: str


_FORMATS = {
    "json": _Format(
        "Cases and history, for a colleague to merge (JSON)",
        ".json",
        "It has raw text, results and history, and can be merged.",
    ),
    "source": _Format(
        "My file, with verdicts",
        ".jsonl",
        "It has your own columns, and then Outcome, Cause, Verdict, Corrected, Note and Reviewer. "
        "The name may end in .xlsx, .csv or .jsonl.",
    ),
    "xlsx": _Format("A workbook of the cases", ".xlsx", "It has a row for each case."),
    "csv": _Format("CSV of the cases", ".csv", "No cell can become a formula."),
    "outputs": _Format(
        "Clean outputs, for the next job",
        ".jsonl",
        "It has the clear cases that are not queued or were accepted, and the clear corrections.",
    ),
    "cases": _Format(
        "Test cases, with expected values",
        ".jsonl",
        "Of queued cases, only rejected and fixed ones have a known right output and are written.",
    ),
    "jsonl": _Format(
        "JSON Lines", ".jsonl", "It has a case on each line, with its history, and can be merged."
    ),
}


class ExportSource(NamedTuple):
    """The workspace as the export dialog needs it."""

    name: str
    query: Query  # the one on screen
    filter_labels: list[str]
    has_gone_cases: bool
    counter_for: Callable[[Query, int | None], Callable[[ProgressCallback], exports.ExportContents]]
    check_target: Callable[[Path], None]  # raises RefusedError
    files: list[ReturnableFile]


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, source: ExportSource) -> None:
        super().__init__(parent, "Export")
        self._source, query = source, source.query
        self._filter = "; ".join([VIEW_TITLES[query.view], *source.filter_labels])
        is_filtered = source.filter_labels or query.view.value not in exports.SCOPES
        scopes = [
            ("The whole queue, decided or not", Query(View.QUEUE)),
            *([("What the current filter shows", query)] if is_filtered else []),
            ("Cases that are still open", Query(View.OPEN)),
            ("All cases", Query(View.ALL)),
            *([(VIEW_TITLES[View.GONE], Query(View.GONE))] if source.has_gone_cases else []),
        ]
        self._scope = ComboBox(self, scopes)
        self._file = ComboBox(self, [(each.label, each) for each in source.files])
        shown = [each for each in source.files if each.file == query.value("file")]
        self._file.choose(next(iter(shown or source.files[-1:]), None))
        self._format = ComboBox(self, self._format_choices())
        self._path = QLineEdit(self)
        self._proposed_name = ""
        self._is_scope_chosen = False
        self._contents = plain_label(self, name="holds")
        self._contents.setMinimumHeight(4 * self.fontMetrics().lineSpacing())
        form = self._form = QFormLayout()
        form.addRow(label_for(self._format, "For&mat"), self._format)
        form.addRow(label_for(self._file, "&Source"), self._file)
        form.addRow(label_for(self._scope, "&Cases"), self._scope)
        browse = button(self, "&Browse…", self._browse)
        form.addRow(label_for(self._path, "&File"), row(self._path, browse))
        self.setTabOrder(self._format, self._file)
        self.setTabOrder(self._file, self._scope)
        self.setTabOrder(self._scope, self._path)
        self.counting = LatestRequest(self, self._show_contents, self.show_error)
        self._scope.currentIndexChanged.connect(self._count)
        self._scope.activated.connect(self._keep_scope)
        self._format.currentIndexChanged.connect(self._follow_format)
        self._file.currentIndexChanged.connect(self._follow_format)
        self.arrange(form, self._contents, buttons=self.ok_cancel("Export"), size=(78, 10))
        self._follow_format()
        self._format.setFocus()

    def _format_choices(self) -> list[tuple[str, str]]:
        choices = {name: each.title for name, each in _FORMATS.items()}
        if not self._file.value:
            del choices["source"]
        elif self._file.value.table_suffix:
            choices = {"source": ""} | choices | {"source": "My spreadsheet, with verdicts"}
        return [(title, name) for name, title in choices.items()]

    @property
    def _handed_back(self) -> int | None:
        return self._file.value.file if self._format.value == "source" else None

    @property
    def _query(self) -> Query:
        query: Query = self._scope.value
        return query if self._handed_back is None else query.where(file=self._handed_back)

    @property
    def _chosen_format(self) -> str:
        """A name that ends in .xlsx asks for a workbook, in place of the same cases as text."""
        format: str = self._format.value
        is_workbook = self.target.suffix.lower() == ".xlsx" and format in ("json", "jsonl", "csv")
        return "xlsx" if is_workbook else format

    @property
    def target(self) -> Path:
        return recent.folder() / os.path.expanduser(self._path.text())  # noqa: PTH111

    @property
    def is_for_a_colleague(self) -> bool:
        return self._chosen_format in ("json", "jsonl")

    def export_job(self) -> Callable[..., exports.ExportResult]:
        query, format = self._query, self._chosen_format
        return partial(exports.export, query=query, format=format, target=self.target)

    def accept(self) -> None:
        target = self.target
        try:
            if not self._path.text().strip() or os.path.isdir(target):  # noqa: PTH112
                raise RefusedError("Give the export a file name.")
            if not os.path.isdir(target.parent):  # noqa: PTH112
                raise RefusedError(f"There is no folder {target.parent}.")
            exports.format_and_kind(self._chosen_format, target)
            self._source.check_target(target)
        except RefusedError as error:
            self.show_error(error)
            return
        if os.path.lexists(target):
            question = f"Replace {target.name} in {target.parent}?"
            questions.confirm(self, "Replace?", question, "&Replace", super().accept)
        else:
            super().accept()

    def _count(self) -> None:
        self._contents.setText("Counting…")
        self.counting.request(self._source.counter_for(self._query, self._handed_back))
        self.counting.wait_briefly()

    def _show_contents(self, contents: exports.ExportContents) -> None:
        is_filtered = self._scope.value is self._source.query
        message = [f"It will hold {contents}."]
        if self._format.value in ("cases", "outputs"):
            message = [f"It will be made from {contents}."]
        message += [f"Filter, which the export states too: {self._filter}."] * is_filtered
        if left := contents.decisions_left_out:
            message.append(f"It leaves out {count(left, 'decision')} on other cases.")
        self._contents.setText(
            readable(f"{' '.join(message)}\n{_FORMATS[self._format.value].remark}")
        )

    def _keep_scope(self) -> None:
        self._is_scope_chosen = True

    def _follow_format(self) -> None:
        format, file = self._format.value, self._file.value
        self._form.setRowVisible(self._file, format == "source" and self._file.count() > 1)
        if not self._is_scope_chosen:
            self._scope.choose(Query(View(exports.default_scope(format))))
        name = f"{self._source.name}-{'outputs' if format == 'outputs' else 'queue'}"
        suffix = _FORMATS[format].suffix
        if format == "source":
            name, suffix = f"{PurePath(file.label).stem}-reviewed", file.table_suffix or suffix
        proposed = str(recent.folder() / name)
        stem, typed_suffix = os.path.splitext(self._path.text())  # noqa: PTH122
        if stem == self._proposed_name:
            self._path.setText(proposed + suffix)
        elif typed_suffix in {each.suffix for each in _FORMATS.values()}:
            self._path.setText(stem + suffix)
        self._proposed_name = proposed
        self._count()

    def _browse(self) -> None:
        own = f"*{_FORMATS[self._format.value].suffix}"
        kinds = f"{own if self._handed_back is None else '*.xlsx *.csv *.jsonl'};;All files (*)"
        start, then = self.target, lambda path: self._path.setText(str(path))
        questions.choose_destination(self, "Export to", start, kinds, then, confirm=False)
