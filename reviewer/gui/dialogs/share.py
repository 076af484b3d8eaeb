"""The dialogs that share cases out among colleagues, and that show how far each share is."""

import os
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QFormLayout, QHeaderView, QLineEdit, QTreeWidgetItem, QWidget

from reviewer.gui import case_text
from reviewer.gui.widgets import questions
from reviewer.gui.widgets.controls import ComboBox, button, row, short_table
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import as_html, label_for, plain_label, sentence
from reviewer.model.errors import RefusedError
from reviewer.model.query import Query
from reviewer.model.share import ShareProgress
from reviewer.model.words import count, listed
from reviewer.services import shares
from reviewer.services.user_data import recent

_HOW = (
    "Send each colleague their file. They open it, decide, and send back File › Export. "
    "You take those in with Team › Merge."
)
_LISTED = "A share is back once its colleague’s work is merged. Everyone’s verdicts count here."
_NONE = "Nothing has been shared out yet. Team › Share out gives each colleague a part."


def _back(share: ShareProgress) -> str:
    if share.stand_ins:
        return f"From {listed(share.stand_ins)}"
    return "Yes" if share.is_back else "Not yet"


class ShareDialog(Dialog):
    def __init__(
        self, parent: QWidget, scopes: Sequence[tuple[str, Query, int]], names: Sequence[str]
    ) -> None:
        """Each scope is a title, a query and its number of cases."""
        super().__init__(parent, "Share out")
        self._names = QLineEdit(", ".join(names), self, placeholderText="Names, between commas")
        self._names.selectAll()
        self._scope = ComboBox(self, [(f"{t} ({n:,})", (query, n)) for t, query, n in scopes])
        self._folder = QLineEdit(str(recent.folder()), self)
        self._outlook = plain_label(self, name="outlook")
        form = QFormLayout()
        form.addRow(label_for(self._names, "&Among"), self._names)
        form.addRow(label_for(self._scope, "&Cases"), self._scope)
        browse = button(self, "&Browse…", self._browse)
        form.addRow(label_for(self._folder, "&Folder"), row(self._folder, browse))
        self._names.textChanged.connect(self._show_outlook)
        self._scope.currentIndexChanged.connect(self._show_outlook)
        parts = form, self._outlook, plain_label(self, _HOW, "dim")
        self.arrange(*parts, None, buttons=self.ok_cancel("Share out"), size=(78, 19))
        self._show_outlook()
        self._names.setFocus()

    @property
    def names(self) -> list[str]:
        return [name.strip() for name in self._names.text().split(",") if name.strip()]

    @property
    def query(self) -> Query:
        query: Query = self._scope.value[0]
        return query

    @property
    def folder(self) -> Path:
        return recent.folder() / os.path.expanduser(self._folder.text())  # noqa: PTH111

    def accept(self) -> None:
        try:
            shares.refuse_too_few(self._scope.value[1], shares.checked_names(self.names))
            shares.check_folder(self.folder)
        except RefusedError as error:
            self.show_error(error)
        else:
            super().accept()

    def _show_outlook(self) -> None:
        self.show_error()
        cases, people = self._scope.value[1], len(self.names)
        each = count(round(cases / people), "case") if people else ""
        about = "about " * bool(people and cases % people)
        text = f"{count(people, 'file')}, with {about}{each}{' each' * (people > 1)}."
        self._outlook.setText(text if people else "Each name gets a file with an equal part.")

    def _browse(self) -> None:
        questions.choose_files(
            self, "Share out into", None, lambda paths: self._folder.setText(str(paths[0]))
        )


class SharesDialog(Dialog):
    """It is accepted to show the cases of the `current` share."""

    def __init__(self, parent: QWidget, found: Sequence[ShareProgress]) -> None:
        super().__init__(parent, "Shares")
        self._shown = sorted(found, key=lambda each: each.share.at, reverse=True)
        columns = {"For": 10, "Shared out": 19, "Back": 16, "Cases": 8, "Settled": 14}
        columns |= {"Escalated": 11, "In conflict": 12, "Open": 8, "Gone": 7}
        self._list = short_table(self, "Shares", columns)
        self._list.setColumnHidden(len(columns) - 1, not any(each.gone for each in found))
        self._list.header().setStretchLastSection(False)
        self._list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self._list.itemDoubleClicked.connect(self.accept)
        for each in self._shown:
            texts = [sentence(each.name, 60), case_text.format_time(each.share.at)]
            texts += [sentence(_back(each), 60), f"{each.cases:,}"]
            texts.append(f"{each.settled:,}  ({100 * each.settled // each.cases}%)")
            texts += (f"{n:,}" for n in (each.escalated, each.conflicts, each.open, each.gone))
            QTreeWidgetItem(self._list, texts).setToolTip(0, as_html(sentence(each.share.file)))
        if first := self._list.topLevelItem(0):
            self._list.setCurrentItem(first)
        show = self.main_button("&Show its cases")
        show.setEnabled(bool(found))
        how = plain_label(self, _LISTED if found else _NONE, name="how")
        buttons = [self.cancel_button("Close"), show]
        self.arrange(how, (self._list, 1), buttons=buttons, size=(108, 18))

    @property
    def current(self) -> ShareProgress:
        return self._shown[self._list.currentIndex().row()]
