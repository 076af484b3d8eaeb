"""Choosing a backup to restore."""

import os
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QTreeWidgetItem, QWidget

from reviewer.gui import case_text
from reviewer.gui.widgets.controls import short_table
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import plain_label
from reviewer.model.display import one_line
from reviewer.services import backup_folders

_HOW = (
    "A backup has every reviewed case with its history. Restoring adds what its workspace lacks, "
    "and takes nothing away. A deleted workspace is made again; a damaged one is left as it is, "
    "and a new one takes its decisions. A workspace's newest backup brings back all that is "
    "missing."
)
_NONE = "There is no backup yet. One is made by itself a moment after each decision."


class RestoreDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Path | None) -> None:
        super().__init__(parent, "Restore from a backup")
        self._backups = backup_folders.available()
        self._list = short_table(self, "Backups", {"Workspace": 24, "Made": 23, "Where it was": 30})
        self._list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        for backup in self._backups:
            where = "Missing: " * (not os.path.exists(backup.workspace)) + str(backup.workspace)  # noqa: PTH110
            made_at = f"{case_text.format_time(backup.at.isoformat())}:{backup.at:%S}"
            QTreeWidgetItem(self._list, [*map(one_line, (backup.workspace.stem, made_at, where))])
        path = workspace and workspace.resolve()
        own = (index for index, each in enumerate(self._backups) if each.workspace == path)
        if first := self._list.topLevelItem(next(own, 0)):
            self._list.setCurrentItem(first)
        restore = self.main_button("Restore")
        restore.setEnabled(bool(self._backups))
        message = plain_label(self, _HOW if self._backups else _NONE)
        self._undone = QCheckBox("Also bring back merges and restores that were &undone", self)
        buttons = [self.cancel_button(), restore]
        self.arrange(message, (self._list, 1), self._undone, buttons=buttons, size=(124, 24))

    @property
    def with_undone(self) -> bool:
        return self._undone.isChecked()

    @property
    def choice(self) -> tuple[backup_folders.Backup, bool]:
        """The backup, and whether it is its workspace's newest, which stands for them all."""
        chosen = self._backups[self._list.currentIndex().row()]
        return chosen, chosen == next(b for b in self._backups if b.workspace == chosen.workspace)
