"""Theme, text size, keys and the reviewer's name."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from reviewer.gui.actions import Actions
from reviewer.gui.commands import Do
from reviewer.gui.dialogs.about import AboutDialog
from reviewer.gui.dialogs.keys import KeysDialog
from reviewer.gui.dialogs.name import NameDialog
from reviewer.gui.session import Session
from reviewer.gui.style import Style
from reviewer.gui.widgets import questions
from reviewer.services.user_data import settings

_THEMES = {"system": "As the &system", "light": "&Light", "dark": "&Dark"}


class Preferences(QObject):
    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__(session)
        self._session, self._style = session, Style.of_application()
        for do, step in {Do.LARGER: 1, Do.SMALLER: -1, Do.USUAL_SIZE: 0}.items():
            actions.bind(do, partial(self._style.step_text, step))
        actions.bind(Do.NAME, self._ask_name)
        actions.bind(Do.KEYS, lambda: questions.show(KeysDialog(session.window, actions)))
        actions.bind(Do.ABOUT, lambda: questions.show(AboutDialog(session)))
        actions.fill("Theme", self._fill_themes)

    def _fill_themes(self, menu: QMenu) -> None:
        for theme, title in _THEMES.items():
            action = menu.addAction(title)
            action.setCheckable(True)
            action.setChecked(theme == self._style.theme)
            action.triggered.connect(lambda _=False, theme=theme: self._style.set_theme(theme))

    def _ask_name(self) -> None:
        dialog = NameDialog(self._session.window, self._session.reviewer)

        def rename() -> None:
            settings.put(reviewer=dialog.name)
            self._session.reviewer = settings.reviewer_name()
            self._session.say(f"Decisions are now signed {self._session.reviewer}")

        questions.show(dialog, rename)
