"""The dialogs for keyboard shortcuts and for the reviewer's name."""

from PySide6.QtCore import QEvent, QKeyCombination, QObject, Qt
from PySide6.QtGui import QFont, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QTreeWidgetItem, QWidget

from reviewer.gui.actions import Actions
from reviewer.gui.commands import GO, MENUS, REVIEW, Command
from reviewer.gui.widgets.controls import LayoutItem, button, row, short_table
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import label_for, plain_label
from reviewer.model.errors import RefusedError
from reviewer.services.user_data import folders

_Key = Qt.Key
_KEYS_HINT = "Single keys work in the table, the panes and the sidebar, and never while you type."
_OTHER_KEYS = "Backspace leaves it with none, and Esc keeps the old one."
_NAME_HINT = "Decisions are signed with it, and undo takes back only the steps made under it."
_FIRST_NAME_HINT = (
    "Which name should colleagues see on your decisions from now on? You can change it under Edit."
)
_MODIFIERS = _Key.Key_Shift, _Key.Key_Control, _Key.Key_Alt, _Key.Key_Meta, _Key.Key_AltGr
_NAVIGATION_KEYS = {
    *(_Key.Key_Up, _Key.Key_Down, _Key.Key_Left, _Key.Key_Right, _Key.Key_Home, _Key.Key_End),
    *(_Key.Key_PageUp, _Key.Key_PageDown, _Key.Key_Tab, _Key.Key_Backtab, _Key.Key_Return),
}


class KeysDialog(Dialog):
    def __init__(self, parent: QWidget, actions: Actions) -> None:
        super().__init__(parent, "Keys")
        self._actions = actions
        self._changing: Command | None = None
        self._list = short_table(self, "Commands and their keys", {"Command": 42, "Key": 10})
        self._lines: dict[Command, QTreeWidgetItem] = {}
        bold = self.font()
        bold.setWeight(QFont.Weight.DemiBold)
        for title in dict.fromkeys([REVIEW, GO, *MENUS]):
            heading = QTreeWidgetItem(self._list, [title.replace("&", "")])
            heading.setFont(0, bold)
            heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
            for command in MENUS[title]:
                if command not in actions.submenus:
                    self._lines[command] = QTreeWidgetItem(heading, [command.words])
        self._list.expandAll()
        self._list.setItemsExpandable(False)
        self._list.setCurrentItem(self._lines[Command.ACCEPT])
        self._list.itemDoubleClicked.connect(self._capture_key)
        self._list.installEventFilter(self)
        self._message = plain_label(self, _KEYS_HINT, "dim")
        self._message.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        change = button(self, "&Change key", self._capture_key)
        change.setDefault(True)
        self._list.currentItemChanged.connect(self._stop_capturing)
        reset = button(self, "&Reset all", self._reset)
        buttons = [change, reset, self.cancel_button("Close")]
        self.arrange((self._list, 1), self._message, buttons=buttons, size=(66, 38))
        actions.keys_changed.connect(self._show_keys)
        self._show_keys()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if self._changing is None or not isinstance(event, QKeyEvent):
            return False
        event.accept()  # so that no shortcut fires
        if event.type() is QEvent.Type.KeyPress and event.key() not in _MODIFIERS:
            self._assign_key(self._changing, event)
        return True

    def _show_keys(self) -> None:
        for command, line in self._lines.items():
            line.setText(1, self._actions.key(command))

    def _reset(self) -> None:
        self._stop_capturing()
        self._actions.reset_keys()

    def _stop_capturing(self) -> None:
        self._changing = None
        self._message.setText(_KEYS_HINT)
        self.show_error()

    def _capture_key(self) -> None:
        self._stop_capturing()
        current = self._list.currentItem()
        self._changing = next((c for c, line in self._lines.items() if line is current), None)
        if self._changing:
            self._message.setText(f"Press the new key for “{self._changing.words}”. {_OTHER_KEYS}")
            self._list.setFocus()

    def _assign_key(self, command: Command, event: QKeyEvent) -> None:
        key, modifiers = _Key(event.key()), event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if key in _NAVIGATION_KEYS and not modifiers & Qt.KeyboardModifier.ControlModifier:
            return
        self._stop_capturing()
        if key is not _Key.Key_Escape:
            if key < _Key.Key_Escape and not chr(key).isalpha():  # Shift is part of typing a "?"
                modifiers &= ~Qt.KeyboardModifier.ShiftModifier
            keys = QKeySequence(QKeyCombination(modifiers, key))
            keys = QKeySequence() if key is _Key.Key_Backspace else keys
            if (holder := self._actions.command_for(keys)) and holder is not command:
                self.show_error(f"“{holder.words}” had that key, and now has none.")
            try:
                self._actions.change_key(command, keys)
            except RefusedError as error:
                self.show_error(error)


class NameDialog(Dialog):
    def __init__(self, parent: QWidget, name: str, *, is_first: bool = False) -> None:
        super().__init__(parent, "Your name")
        self._name = QLineEdit(
            "" if is_first else name, self, placeholderText=folders.account_name()
        )
        self._name.selectAll()
        parts: tuple[LayoutItem, ...] = (
            *([plain_label(self, _FIRST_NAME_HINT, name="why")] if is_first else []),
            row(label_for(self._name, "&Name"), self._name),
            plain_label(self, _NAME_HINT, "dim"),
        )
        self.arrange(
            *parts, buttons=self.ok_cancel("Continue" if is_first else "Save"), size=(56, 8)
        )

    @property
    def name(self) -> str:
        return self._name.text().strip()
