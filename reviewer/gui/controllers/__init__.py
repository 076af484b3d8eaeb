"""What the commands do, grouped by the user's task."""

from typing import NamedTuple

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from reviewer.gui.actions import Actions
from reviewer.gui.browse_state import BrowseState
from reviewer.gui.messages import Messages
from reviewer.gui.session import Session


class Context(NamedTuple):
    """What every controller works with. Panels and dialogs never get this."""

    window: QWidget  # the parent of dialogs
    actions: Actions
    session: Session
    state: BrowseState
    messages: Messages


class Controller(QObject):
    def __init__(self, context: Context) -> None:
        super().__init__(context.window)
        self._window, self._actions, self._session, self._state, self._messages = context
