"""The commands as Qt actions: what each does, when it can, and where its key works."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QMenuBar, QPushButton, QWidget

from reviewer.gui.commands import ALSO, MENUS, Do
from reviewer.gui.key_repeat import KeyRepeatFilter
from reviewer.gui.widgets.controls import button
from reviewer.gui.widgets.menu import Menu
from reviewer.model.errors import ReviewerError
from reviewer.services.user_data import settings

_Modifier = Qt.KeyboardModifier
_COMMANDING = _Modifier.ControlModifier | _Modifier.AltModifier | _Modifier.MetaModifier
_MENU_ROLES = {Do.QUIT: QAction.MenuRole.QuitRole, Do.ABOUT: QAction.MenuRole.AboutRole}
# These act on cases, and so must not fire in a text box whatever key they are given.
_ON_CASES = {
    *(command for group in MENUS["&Review"] for command in group),
    *(Do.UNDO, Do.REDO, Do.COPY, Do.COPY_JSON, Do.SELECT_ALL),
}


class Actions(QObject):
    keys_changed = Signal()
    refused = Signal(object)  # a ReviewerError

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._conditions: dict[Do, Callable[[], object]] = {}
        self._enabled: dict[Do, bool] = {}
        self._actions = {do: QAction(do.title, self, autoRepeat=do.repeats) for do in Do}
        for do, action in self._actions.items():  # or macOS would go by their titles
            action.setMenuRole(_MENU_ROLES.get(do, QAction.MenuRole.NoRole))
        self._submenus: dict[str, QMenu] = {}
        for title, groups in MENUS.items():
            menu = Menu(title, window)
            window.menuBar().addMenu(menu)
            for group in groups:
                menu.addSeparator()
                for entry in group:
                    if isinstance(entry, Do):
                        menu.addAction(self[entry])
                    else:
                        submenu = self._submenus[entry.replace("&", "")] = Menu(entry, menu)
                        menu.addMenu(submenu)
        self._assign_keys()
        KeyRepeatFilter(self)

    def __getitem__(self, do: Do) -> QAction:
        return self._actions[do]

    def bind(
        self, do: Do, act: Callable[[], object], when: Callable[[], object] | None = None
    ) -> None:
        def triggered() -> None:
            # Until the desktop gives a new dialog the keyboard, Qt fires the shortcuts behind it.
            if not (QApplication.activeModalWidget() or (do in _ON_CASES and _is_in_menu())):
                self.attempt(act)

        self[do].triggered.connect(triggered)
        if when:
            self._conditions[do] = when

    def attempt(self, act: Callable[[], object]) -> None:
        try:
            act()
        except ReviewerError as error:
            self.refused.emit(error)

    def fill(self, submenu: str, fill: Callable[[QMenu], object]) -> None:
        """The menu is filled anew each time that it opens."""
        menu = self._submenus[submenu]

        def refill() -> None:
            menu.clear()
            fill(menu)

        menu.aboutToShow.connect(refill)

    def update(self) -> None:
        for do, condition in self._conditions.items():
            if (is_enabled := bool(condition())) != self._enabled.get(do):
                self._enabled[do] = is_enabled
                self[do].setEnabled(is_enabled)

    def work_in(self, *widgets: QWidget) -> None:
        """Single keys work only in these, where nobody is typing."""
        for widget in widgets:
            widget.addActions(list(self._actions.values()))

    def button(self, parent: QWidget, do: Do, text: str, icon: str | None = None) -> QPushButton:
        """A click on it leaves the focus where the review keys work."""
        made, action = button(parent, text, self[do].trigger, icon=icon), self[do]
        made.installEventFilter(self)
        made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        made.setAccessibleName(text.removesuffix("…") or do.words)
        made.setToolTip(do.words)
        action.enabledChanged.connect(made.setEnabled)
        self.work_in(made)
        return made

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The second half of a double click would decide the next case unseen."""
        return event.type() is QEvent.Type.MouseButtonDblClick

    def key(self, do: Do) -> str:
        """As this system writes it."""
        return self[do].shortcut().toString(QKeySequence.SequenceFormat.NativeText)

    def with_key(self, text: str, do: Do) -> str:
        return f"{text}   {self.key(do)}".strip()

    def holder_of(self, key: QKeySequence) -> Do | None:
        return next((do for do in Do if not key.isEmpty() and self[do].shortcut() == key), None)

    def change_key(self, do: Do, key: QKeySequence) -> None:
        """The command that had the key is left with none."""
        changed = settings.get("keys", dict[str, str], {})
        if holder := self.holder_of(key):
            changed[holder.name] = ""
        settings.put(keys=changed | {do.name: key.toString()})
        self._assign_keys()

    def reset_keys(self) -> None:
        settings.put(keys={})
        self._assign_keys()

    def _assign_keys(self) -> None:
        changed = settings.get("keys", dict[str, str], {})
        taken: set[str] = set()
        keys: dict[Do, list[QKeySequence]] = {do: [] for do in Do}
        # The user's own come first, since a key that two commands have works for neither.
        own = [(do, changed[do.name]) for do in Do if do.name in changed]
        usual = [(do, do.key) for do in Do if do.name not in changed]
        also = [(do, key) for do, key in ALSO.items() if do.name not in changed]
        for do, key in (*own, *usual, *also):
            if key and key not in taken:
                taken.add(key)
                keys[do].append(QKeySequence(key))
        for do, action in self._actions.items():
            action.setShortcuts(keys[do])
            is_scoped = do in _ON_CASES or (do not in ALSO and any(map(_is_typing, keys[do])))
            contexts = Qt.ShortcutContext
            everywhere = not is_scoped or do is Do.TABLE
            action.setShortcutContext(
                contexts.WindowShortcut if everywhere else contexts.WidgetWithChildrenShortcut
            )
        self.keys_changed.emit()


def _is_in_menu() -> bool:
    """A menu closes before its own entry acts, so what acts meanwhile is a stray letter."""
    is_on_bar = isinstance(QApplication.focusWidget(), QMenuBar)
    return is_on_bar or QApplication.activePopupWidget() is not None


def _is_typing(key: QKeySequence) -> bool:
    first = key[0]  # type: ignore[index]
    return not first.keyboardModifiers() & _COMMANDING and first.key() < Qt.Key.Key_F1
