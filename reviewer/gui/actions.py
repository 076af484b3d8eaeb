"""The commands as Qt actions: what each does, when it can, and where its key works."""

from collections.abc import Callable, Iterable
from itertools import groupby
from typing import ParamSpec

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QMenuBar, QPushButton, QWidget

from reviewer.gui.commands import (
    ALTERNATE_KEYS,
    CASE_COMMANDS,
    CASE_MENU,
    MENUS,
    PAGING_COMMANDS,
    Command,
)
from reviewer.gui.widgets.controls import Menu, button
from reviewer.model.errors import RefusedError, ReviewerError
from reviewer.services.user_data import settings

P = ParamSpec("P")
Handler = Callable[[], object]

_CONFIRMING_KEYS = Qt.Key.Key_Return, Qt.Key.Key_Enter
_Modifier = Qt.KeyboardModifier
_COMMAND_MODIFIERS = _Modifier.ControlModifier | _Modifier.AltModifier | _Modifier.MetaModifier
_MENU_ROLES = {Command.QUIT: QAction.MenuRole.QuitRole, Command.ABOUT: QAction.MenuRole.AboutRole}


class Actions(QObject):
    keys_changed = Signal()
    refused = Signal(object)  # a ReviewerError

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._window = window

        self._conditions: dict[Command, Handler] = {}
        self._enabled: dict[Command, bool] = {}
        self._actions = {c: QAction(c.title, self, autoRepeat=c.repeats) for c in Command}
        for command, action in self._actions.items():  # or macOS would go by their titles
            action.setMenuRole(_MENU_ROLES.get(command, QAction.MenuRole.NoRole))
        self.are_cases_hidden = False  # nobody may decide a case that they cannot see
        self.submenus: set[Command] = set()
        for title, commands in MENUS.items():
            window.menuBar().addMenu(self.add_entries(Menu(title, window), commands))
        self._assign_keys()
        KeyRepeatFilter(self)

    def __getitem__(self, command: Command) -> QAction:
        return self._actions[command]

    def bind(self, command: Command, handler: Handler, when: Handler | None = None) -> None:
        def triggered() -> None:
            # Until the desktop gives a new dialog the keyboard, Qt fires the shortcuts behind it.
            is_stray = command in CASE_COMMANDS and _is_in_menu()
            if not (is_stray or QApplication.activeModalWidget()):
                self.guarded(handler)()

        self[command].triggered.connect(triggered)
        if when:
            self._conditions[command] = when

    def guarded(self, handler: Callable[P, object]) -> Callable[P, None]:
        """The handler as a slot. An error in a slot reaches no caller, so it goes to `refused`."""

        def slot(*args: P.args, **kwargs: P.kwargs) -> None:
            try:
                handler(*args, **kwargs)
            except ReviewerError as error:
                self.refused.emit(error)

        return slot

    def add_entries(self, menu: Menu, commands: Iterable[Command]) -> Menu:
        for _, group in groupby(commands, lambda command: (command.menu, command.group)):
            menu.addSeparator()
            menu.addActions([self[command] for command in group])
        return menu

    def fill(self, command: Command, fill: Callable[[QMenu], object]) -> None:
        """Make the command a submenu, which is filled each time it opens."""
        menu = Menu(self._window)
        self[command].setMenu(menu)
        self.submenus.add(command)

        def refill() -> None:
            menu.clear()
            fill(menu)

        menu.aboutToShow.connect(refill)

    def update(self) -> None:
        for command, condition in self._conditions.items():
            is_enabled = bool(condition()) and not (self.are_cases_hidden and command in CASE_MENU)
            if is_enabled != self._enabled.get(command):
                self._enabled[command] = is_enabled
                self[command].setEnabled(is_enabled)

    def add_shortcuts_to(self, *widgets: QWidget) -> None:
        """Single keys work only in these, where nobody is typing."""
        for widget in widgets:
            widget.addActions([a for c, a in self._actions.items() if c not in PAGING_COMMANDS])

    def add_paging_to(self, *widgets: QWidget) -> None:
        for widget in widgets:
            widget.addActions([self[command] for command in PAGING_COMMANDS])

    def button(
        self, parent: QWidget, command: Command, text: str, icon: str | None = None
    ) -> QPushButton:
        """A click on it leaves the focus where the review keys work."""
        widget, action = button(parent, text, self[command].trigger, icon=icon), self[command]
        widget.installEventFilter(self)
        widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        widget.setAccessibleName(text.removesuffix("…") or command.words)
        widget.setToolTip(command.words)
        action.enabledChanged.connect(widget.setEnabled)
        self.add_shortcuts_to(widget)
        return widget

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The second half of a double click would decide the next case unseen."""
        return event.type() is QEvent.Type.MouseButtonDblClick

    def key(self, command: Command) -> str:
        """The shortcut in this platform's notation."""
        return self._key_names[command]

    def with_key(self, text: str, command: Command) -> str:
        return f"{text}   {self.key(command)}".strip()

    def command_for(self, key: QKeySequence) -> Command | None:
        return next((c for c in Command if not key.isEmpty() and self[c].shortcut() == key), None)

    def change_key(self, command: Command, key: QKeySequence) -> None:
        """The command that had the key is left with none."""
        for title in MENUS:
            if not key.isEmpty() and key == QKeySequence.mnemonic(title):
                raise RefusedError(f"That key opens the {title.replace('&', '')} menu.")
        changed = settings.get("keys", dict[str, str], {})
        if holder := self.command_for(key):
            changed[holder.name] = ""
        settings.put(keys=changed | {command.name: key.toString()})
        self._assign_keys()

    def reset_keys(self) -> None:
        settings.put(keys={})
        self._assign_keys()

    def _assign_keys(self) -> None:
        changed = settings.get("keys", dict[str, str], {})
        taken: set[str] = set()
        keys: dict[Command, list[QKeySequence]] = {command: [] for command in Command}
        # The user's own come first, since a key that two commands have works for neither.
        custom = [(c, changed[c.name]) for c in Command if c.name in changed]
        default = [(c, c.key) for c in Command if c.name not in changed]
        alternate = [(c, key) for c, key in ALTERNATE_KEYS.items() if c.name not in changed]
        for command, key in (*custom, *default, *alternate):
            if key and key not in taken:
                taken.add(key)
                keys[command].append(QKeySequence(key))
        for command, action in self._actions.items():
            action.setShortcuts(keys[command])
            is_typed = command not in ALTERNATE_KEYS and any(map(_is_typing, keys[command]))
            is_scoped = (command in CASE_COMMANDS or is_typed) and command is not Command.TABLE
            scope = Qt.ShortcutContext.WidgetWithChildrenShortcut
            action.setShortcutContext(scope if is_scoped else Qt.ShortcutContext.WindowShortcut)
        native = QKeySequence.SequenceFormat.NativeText
        self._key_names = {c: a.shortcut().toString(native) for c, a in self._actions.items()}
        self.keys_changed.emit()


def _is_in_menu() -> bool:
    """A menu closes before its own entry fires, so anything that fires earlier is a stray key."""
    is_on_bar = isinstance(QApplication.focusWidget(), QMenuBar)
    return is_on_bar or QApplication.activePopupWidget() is not None


def _is_typing(key: QKeySequence) -> bool:
    first = key[0]  # type: ignore[index]
    return not first.keyboardModifiers() & _COMMAND_MODIFIERS and first.key() < Qt.Key.Key_F1


class KeyRepeatFilter(QObject):
    """Catches repeats of a held key that Qt takes for new presses, as it does on a busy X11.

    X11 sends a repeat as a release and a press with the same timestamp.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._released = (0, 0)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        # Filtering the whole application would send every repaint through Python.
        application.focusChanged.connect(self._watch_focus)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or not event.nativeScanCode():
            return False
        stroke = event.nativeScanCode(), event.timestamp()
        if event.type() is QEvent.Type.KeyRelease:
            self._released = stroke
        elif stroke == self._released and not event.isAutoRepeat():
            event.accept()  # as an override, this keeps it from being a shortcut
            return event.type() is QEvent.Type.ShortcutOverride or event.key() in _CONFIRMING_KEYS
        return False

    def _watch_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        if old:
            old.removeEventFilter(self)
        if new:
            new.installEventFilter(self)
