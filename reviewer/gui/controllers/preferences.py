"""Theme, text size, keys, the reviewer's name, and the Help menu."""

from functools import partial

from PySide6.QtWidgets import QMenu

from reviewer.gui.commands import Command
from reviewer.gui.controllers import Context, Controller
from reviewer.gui.dialogs.info import AboutDialog
from reviewer.gui.dialogs.preferences import KeysDialog, NameDialog
from reviewer.gui.manual import ManualWindow
from reviewer.gui.theme import Style
from reviewer.gui.widgets import questions
from reviewer.services import manual

_TEXT_STEPS = {Command.LARGER: 1, Command.SMALLER: -1, Command.USUAL_SIZE: 0}
_THEMES = {"system": "As the &system", "light": "&Light", "dark": "&Dark"}


class PreferencesController(Controller):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        actions, session = context.actions, context.session
        self._style = Style.of_application()
        self._manual: ManualWindow | None = None
        for command, step in _TEXT_STEPS.items():
            actions.bind(command, partial(self._style.step_text_size, step))
        actions.bind(Command.NAME, self._ask_name)
        actions.bind(Command.MANUAL, self._show_manual)
        actions.bind(Command.KEYS, lambda: questions.show(KeysDialog(self._window, actions)))
        actions.bind(Command.ABOUT, lambda: questions.show(AboutDialog(self._window, session.path)))
        actions.fill(Command.THEME, self._fill_themes)

    def _show_manual(self) -> None:
        if self._manual is None:
            self._manual = ManualWindow(manual.pages())
            self._window.destroyed.connect(self._manual.deleteLater)
        self._manual.showNormal()
        self._manual.raise_()
        self._manual.activateWindow()

    def _fill_themes(self, menu: QMenu) -> None:
        for theme, title in _THEMES.items():
            action = menu.addAction(title)
            action.setCheckable(True)
            action.setChecked(theme == self._style.theme)
            action.triggered.connect(lambda _=False, theme=theme: self._style.set_theme(theme))

    def _ask_name(self) -> None:
        dialog = NameDialog(self._window, self._session.reviewer)

        def rename() -> None:
            self._session.sign_as(dialog.name)
            self._messages.show_status(f"Decisions are now signed {self._session.reviewer}")

        questions.show(dialog, rename)
