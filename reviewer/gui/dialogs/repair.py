"""Choosing one edit for many cases, and seeing what it does before it is saved."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QHeaderView,
    QProgressBar,
    QRadioButton,
    QTreeWidgetItem,
    QWidget,
)

from reviewer.gui.dialogs.standing import StandingBox
from reviewer.gui.text import ExactEditor, TextPane
from reviewer.gui.theme import colours, icon_pixmap
from reviewer.gui.widgets.controls import column, row, short_table
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import LineLabel, as_html, label_for, plain_label, sentence
from reviewer.gui.widgets.marked_text import MarkedTextDelegate
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.change_line import change_line, fault_line
from reviewer.model.display import one_line
from reviewer.model.errors import ReviewerError
from reviewer.model.progress import Progress, ProgressCallback
from reviewer.model.repair import SUGGESTED, Repair
from reviewer.model.words import count, listed
from reviewer.services import highlights
from reviewer.services.repairs import RepairPreview

PreviewWork = Callable[[Repair], Callable[[ProgressCallback], RepairPreview]]

_TYPING_PAUSE_MS = 120
_SUGGESTED = "Make the &suggested edits"
_STEPS = 1000


class RepairDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        heading: str,
        remarks: list[str],
        start: Repair | None,
        marked: str,
        preview: PreviewWork,
        save: Callable[[RepairPreview, bool], None],
        why_not_standing: str | None = "",
    ) -> None:
        """With no repair to `start` on, it asks what should replace the `marked` text."""
        super().__init__(parent, "Repair")
        self._preview, self._save = preview, save
        self.found: RepairPreview | None = None  # of the repair that the fields spell now
        self.work = LatestRequest(self, self._show_preview, self._fail, pause_ms=_TYPING_PAUSE_MS)
        self.work.progressed.connect(self._show_progress)
        title = plain_label(self, sentence(heading), "heading", name="what")
        message = plain_label(self, sentence(" ".join(remarks)), name="remark")
        message.setVisible(bool(remarks))
        choices = self._add_choices(start, marked)
        self._table = short_table(self, "Changes", {"Case": 12, "Change": 60, "Afterwards": 28})
        self._table.header().setStretchLastSection(False)
        self._table.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self._table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._table.currentItemChanged.connect(self._show_whole)
        self._changes = MarkedTextDelegate(self._table, 1)
        self._before, self._after = TextPane(self, "Before"), TextPane(self, "After")
        panes = (("BEFORE", self._before), ("AFTER", self._after))
        whole = [column(LineLabel(self, t, "section"), (p, 1), spacing=3) for t, p in panes]
        self._outcome = plain_label(self, name="outcome")
        self._bar = QProgressBar(self, textVisible=False, maximum=_STEPS)
        self._bar.hide()
        self._bar.setAccessibleName("Trying the repair")
        self._fix = self.main_button("Fix")
        self._fix.setAccessibleName("Fix the clear ones")
        standing = StandingBox(self, why_not_standing)
        self._stands = standing.box
        self.arrange(
            *(title, message, choices, (self._table, 3)),
            (row((whole[0], 1), (whole[1], 1), spacing=12), 2),
            *(self._outcome, self._bar, standing),
            plain_label(self, "The originals are kept, and one undo takes all back.", "dim"),
            buttons=[self.cancel_button(), self._fix],
            size=(136, 42),
        )
        first = self._new if self._old.exact() else self._old
        (self._suggested if start == SUGGESTED else first).setFocus()
        self._request(at_once=True)

    def _add_choices(self, start: Repair | None, marked: str) -> QWidget:
        box = QWidget(self)
        self._suggested, self._replace = (
            QRadioButton(_SUGGESTED, box),
            QRadioButton("&Replace", box),
        )
        self._edits = LineLabel(box, role="dim")
        self._old, self._new = ExactEditor(box, "Text to replace"), ExactEditor(box, "With")
        self._at_fault = QCheckBox("Only at the &fault", box)
        self._regex = QCheckBox("Regular e&xpression", box)
        typed = start if start and start != SUGGESTED else None
        self._at_fault.setChecked(typed.at_fault if typed else bool(marked))
        self._regex.setChecked(bool(typed and typed.regex))
        (self._suggested if start == SUGGESTED else self._replace).setChecked(True)
        texts = (typed.old or "", typed.new) if typed else (marked, "")
        for editor, text in zip((self._old, self._new), texts, strict=True):
            editor.set_single_line(True)
            editor.set_exact(text)
            editor.go_to(len(text))
            editor.submit_on_enter(self.accept)
            editor.edited.connect(self._choose_replace)
        for switch in (self._at_fault, self._regex):
            switch.toggled.connect(self._choose_replace)
        self._suggested.toggled.connect(partial(self._request, at_once=True))
        self._replace.clicked.connect(self._old.setFocus)
        texts_row = self._replace, (self._old, 1), label_for(self._new, "&with"), (self._new, 1)
        replacement = row(*texts_row, self._at_fault, self._regex)
        box.setLayout(column(row(self._suggested, (self._edits, 1)), replacement))
        return box

    def _choose_replace(self) -> None:
        self._replace.setChecked(True)
        self._request()

    def _request(self, *_: object, at_once: bool = False) -> None:
        self.found = None
        self.show_error()
        self._fix.setEnabled(False)
        if self._suggested.isChecked():
            repair = SUGGESTED
        elif old := self._old.exact():
            how = self._regex.isChecked(), self._at_fault.isChecked()
            repair = Repair(old, self._new.exact(), *how)
        else:
            self.work.cancel()
            self._show_nothing("Type the text to replace, and what belongs in its place.")
            return
        self._outcome.setText("Trying it on each case…")
        self.work.request(self._preview(repair))
        if at_once:
            self.work.wait_briefly()

    def _show_progress(self, progress: Progress) -> None:
        if progress.done:
            self._bar.setValue(int((progress.fraction or 0) * _STEPS))
            self._bar.show()

    def _show_nothing(self, outcome: str) -> None:
        self._bar.hide()
        self._table.clear()
        self._outcome.setText(outcome)
        self._fix.setText("Fix")

    def _fail(self, message: str) -> None:
        self._show_nothing("")
        self.show_error(message)

    def _show_preview(self, found: RepairPreview) -> None:
        self._show_nothing(sentence(_outcome(found)))
        self.found = found
        if found.repair.old and not (found.repair.new or found.clear):
            self._outcome.setText("Removing it makes no case clear. Type what belongs there.")
        if found.repair == SUGGESTED:
            self._edits.setText("; ".join(found.edits))
        for each in found.examples:
            words = sentence(each.obstacle or "Clear")
            line = QTreeWidgetItem(self._table, [one_line(each.label, 60), "", words])
            tone = colours().bad if each.obstacle else colours().good
            line.setForeground(2, QColor(tone))
            line.setIcon(2, icon_pixmap("close" if each.obstacle else "tick", tone))
            line.setToolTip(2, as_html(words))
        self._fit_changes()
        if first := self._table.topLevelItem(0):
            self._table.setCurrentItem(first)
        self._fix.setText(f"Fix {found.clear:,}" if found.clear else "Fix")
        self._fix.setEnabled(bool(found.clear))

    def _fit_changes(self) -> None:
        room = self._changes.characters
        for number, each in enumerate(self.found.examples if self.found else ()):
            if line := self._table.topLevelItem(number):
                if each.before == each.after:
                    pieces = partial(fault_line, each.before, *each.fault)
                else:
                    pieces = partial(change_line, each.before, each.after)
                self._changes.show_in(line, pieces(room))

    def _show_whole(self, line: QTreeWidgetItem | None) -> None:
        if not (line and self.found):
            self._before.show_message("")
            self._after.show_message("")
            return
        example = self.found.examples[self._table.indexOfTopLevelItem(line)]
        texts = {example.field: example.before}, {example.field: example.after}
        spans = highlights.changed_spans(*texts)
        for pane, text, changed in zip((self._before, self._after), texts, spans, strict=True):
            pane.show_fields(text, changed)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_changes()

    def accept(self) -> None:
        """Only what is on screen is saved, so Enter during a preview just hurries that."""
        if self.found is None:
            self.work.wait_briefly()
            return
        try:
            self._save(self.found, self._stands.isChecked())
        except ReviewerError as error:
            self.show_error(error)
        else:
            super().accept()

    def done(self, result: int) -> None:
        self.work.stop()
        super().done(result)


def _outcome(found: RepairPreview) -> str:
    clear, held = found.clear, found.cases - found.clear
    if not found.cases:
        return "None of these cases is open any more."
    words = f"{count(clear, 'case')} {'becomes' if clear == 1 else 'become'} clear."
    words = words if clear else "No case becomes clear."
    reasons = listed((f"{why} ({cases:,})" for why, cases in found.held.items()), most=4)
    stay = "stays" if held == 1 else "stay"
    return f"{words} {held:,} {stay} open: {reasons}." if held else words
