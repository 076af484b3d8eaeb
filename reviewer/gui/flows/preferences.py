"""Theme, text size, keys and the reviewer's name."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from reviewer.gui.actions import Actions
from reviewer.gui.commands import Do
from reviewer.gui.desk import Desk
from reviewer.gui.dialogs.about import AboutDialog
from reviewer.gui.dialogs.keys import KeysDialog
from reviewer.gui.dialogs.name import NameDialog
from reviewer.gui.style import Style
from reviewer.gui.widgets import questions
from reviewer.workspace.home import settings

_THEMES = {"system": "As the &system", "light": "&Light", "dark": "&Dark"}


class Preferences(QObject):
    def __init__(self, desk: Desk, actions: Actions) -> None:
        super().__init__(desk)
        self._desk, self._style = desk, Style.of_application()
        for do, step in {Do.LARGER: 1, Do.SMALLER: -1, Do.USUAL_SIZE: 0}.items():
            actions.bind(do, partial(self._style.step_text, step))
        actions.bind(Do.NAME, self._ask_name)
        actions.bind(Do.KEYS, lambda: questions.show(KeysDialog(desk.window, actions)))
        actions.bind(Do.ABOUT, lambda: questions.show(AboutDialog(desk)))
        actions.fill("Theme", self._fill_themes)

    def _fill_themes(self, menu: QMenu) -> None:
        for theme, title in _THEMES.items():
            action = menu.addAction(title)
            action.setCheckable(True)
            action.setChecked(theme == self._style.theme)
            action.triggered.connect(lambda _=False, theme=theme: self._style.set_theme(theme))

    def _ask_name(self) -> None:
        dialog = NameDialog(self._desk.window, self._desk.reviewer)

        def rename() -> None:
            settings.put(reviewer=dialog.name)
            self._desk.reviewer = settings.reviewer_name()
            self._desk.say(f"Decisions are now signed {self._desk.reviewer}")

        questions.show(dialog, rename)
