"""A menu that keeps the keyboard to itself."""

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtWidgets import QMenu


class Menu(QMenu):
    def event(self, event: QEvent) -> bool:
        """The table keeps the focus under a menu, so a mnemonic would be taken for a verdict."""
        if event.type() is QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        return super().event(event)

    def show_once(self, place: QPoint) -> None:
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.popup(place)
