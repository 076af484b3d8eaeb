"""Drawing an audit, and listing the audits."""

from functools import partial

from reviewer.gui.commands import Command
from reviewer.gui.controllers import Context, Controller
from reviewer.gui.dialogs.audit import AuditsDialog, DrawDialog
from reviewer.gui.widgets import questions
from reviewer.model.errors import RefusedError
from reviewer.services import audits


class AuditController(Controller):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._actions.bind(Command.AUDIT, self._ask, lambda: self._state.runs)
        self._actions.bind(Command.AUDITS, self._list, lambda: self._state.is_open)

    def _ask(self) -> None:
        shown = self._state.query
        if not (found := self._session.read("Counting", audits.populations, shown)):
            raise RefusedError("There is nothing to audit: no case is clear, and none is listed.")
        dialog = DrawDialog(self._window, found, shown)
        questions.show(dialog, self._actions.guarded(lambda: self._draw(dialog)))

    def _draw(self, dialog: DrawDialog) -> None:
        query, size = dialog.choice
        drawn = self._session.write(
            "Drawing a sample", lambda ws, report: audits.draw(ws, query, size, None, report)
        )
        self._saved(audits.describe_draw(drawn))
        self._state.set_query(audits.view_of(drawn.number), stay=False)

    def _list(self) -> None:
        session = self._session

        def discard(number: int) -> None:
            self._saved(session.write("Saving", lambda ws, _: audits.discard(ws, number)).summary)

        def show() -> None:
            if dialog.current:
                self._state.set_query(audits.view_of(dialog.current.number), stay=False)

        results = partial(session.read, "Counting", lambda ws, *_: audits.results(ws), None)
        dialog = AuditsDialog(self._window, results, None if session.ws.is_read_only else discard)
        questions.show(dialog, show)

    def _saved(self, summary: str) -> None:
        self._state.refresh()
        key = self._actions.key(Command.UNDO)
        self._messages.show_status(f"{summary}  ·  saved" + f"  ·  {key} to undo" * bool(key))
