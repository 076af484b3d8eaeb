"""Every command with its key, and the way to change one."""

from PySide6.QtCore import QEvent, QKeyCombination, QObject, Qt
from PySide6.QtGui import QFont, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from reviewer.gui.actions import Actions
from reviewer.gui.commands import MENUS, Do
from reviewer.gui.widgets.controls import button, listing
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import plain_label

_Key = Qt.Key
_HOW = "Single keys work in the table, the panes and the sidebar, and never while you type."
_MODIFIERS = _Key.Key_Shift, _Key.Key_Control, _Key.Key_Alt, _Key.Key_Meta, _Key.Key_AltGr
_FOR_MOVING = {
    *(_Key.Key_Up, _Key.Key_Down, _Key.Key_Left, _Key.Key_Right, _Key.Key_Home, _Key.Key_End),
    *(_Key.Key_PageUp, _Key.Key_PageDown, _Key.Key_Tab, _Key.Key_Backtab, _Key.Key_Return),
}
_FIRST_MENUS = "&Review", "&Go"


class KeysDialog(Dialog):
    def __init__(self, parent: QWidget, actions: Actions) -> None:
        super().__init__(parent, "Keys")
        self._actions = actions
        self._changing: Do | None = None
        self._list = listing(self, "Commands and their keys", {"Command": 42, "Key": 10})
        self._lines: dict[Do, QTreeWidgetItem] = {}
        bold = self.font()
        bold.setWeight(QFont.Weight.DemiBold)
        for title in dict.fromkeys([*_FIRST_MENUS, *MENUS]):
            heading = QTreeWidgetItem(self._list, [title.replace("&", "")])
            heading.setFont(0, bold)
            heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
            for do in (each for group in MENUS[title] for each in group if isinstance(each, Do)):
                self._lines[do] = QTreeWidgetItem(heading, [do.words])
        self._list.expandAll()
        self._list.setItemsExpandable(False)
        self._list.setCurrentItem(self._lines[Do.ACCEPT])
        self._list.itemDoubleClicked.connect(self._listen)
        self._list.installEventFilter(self)
        self._said = plain_label(self, _HOW, "dim")
        self._said.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        change = button(self, "&Change key", self._listen)
        change.setDefault(True)
        buttons = [
            change,
            button(self, "&Reset all", actions.reset_keys),
            self.cancel_button("Close"),
        ]
        self.arrange((self._list, 1), self._said, buttons=buttons, size=(66, 38))
        actions.keys_changed.connect(self._show_keys)
        self._show_keys()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if self._changing is None or not isinstance(event, QKeyEvent):
            return False
        event.accept()  # so that it is nobody's shortcut
        if event.type() is QEvent.Type.KeyPress and event.key() not in _MODIFIERS:
            self._take(self._changing, event)
        return True

    def _show_keys(self) -> None:
        for do, line in self._lines.items():
            line.setText(1, self._actions.key(do))

    def _listen(self) -> None:
        current = self._list.currentItem()
        self._changing = next((do for do, line in self._lines.items() if line is current), None)
        if self._changing:
            asked = f"Press the new key for “{self._changing.words}”."
            self._said.setText(f"{asked} Backspace leaves it with none, and Esc keeps the old one.")
            self._list.setFocus()

    def _take(self, do: Do, event: QKeyEvent) -> None:
        key, modifiers = _Key(event.key()), event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if key in _FOR_MOVING and not modifiers & Qt.KeyboardModifier.ControlModifier:
            return
        self._changing, said = None, _HOW
        if key is not _Key.Key_Escape:
            if key < _Key.Key_Escape and not chr(key).isalpha():  # Shift is part of typing a "?"
                modifiers &= ~Qt.KeyboardModifier.ShiftModifier
            keys = QKeySequence(QKeyCombination(modifiers, key))
            keys = QKeySequence() if key is _Key.Key_Backspace else keys
            if (holder := self._actions.holder_of(keys)) not in (None, do):
                said = f"“{holder and holder.words}” had that key, and now has none."
            self._actions.change_key(do, keys)
        self._said.setText(said)
