"""Sharing cases out among colleagues, and the name that shared work is signed with."""

from collections.abc import Callable
from functools import partial

from reviewer.gui.commands import Command
from reviewer.gui.controllers import Context, Controller
from reviewer.gui.dialogs.preferences import NameDialog
from reviewer.gui.dialogs.share import ShareDialog, SharesDialog
from reviewer.gui.messages import ERROR_TOPIC
from reviewer.gui.widgets import questions
from reviewer.model.query import Query, View
from reviewer.services import browse, shares
from reviewer.services.user_data import recent, settings


class SharingController(Controller):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._actions.bind(Command.SHARE, partial(self.signed, self._ask), lambda: self._state.runs)
        self._actions.bind(Command.SHARES, self.show_shares, lambda: self._state.is_open)

    def signed(self, then: Callable[[], object]) -> None:
        """First asks for the name to sign with, unless the user has ever given one."""
        session = self._session
        if settings.is_chosen_name(session.reviewer):
            then()
            return
        dialog = NameDialog(self._window, session.reviewer, is_first=True)

        def sign() -> None:
            session.sign_as(dialog.name)
            then()

        questions.show(dialog, self._actions.guarded(sign))

    def show_shares(self) -> None:
        found = self._session.read("Counting", lambda ws, *_: shares.progress(ws), None)
        dialog = SharesDialog(self._window, found)

        def show() -> None:
            query = Query(View.QUEUE).where(share=dialog.current.share.number)
            self._state.set_query(query, stay=False)

        questions.show(dialog, show)

    def _ask(self) -> None:
        session, state = self._session, self._state
        scopes = [
            (title, Query(view), state.totals.of(view))
            for title, view in (("Still open", View.OPEN), ("The whole queue", View.QUEUE))
        ]
        if state.filter_labels() or state.query.view in (View.ESCALATED, View.DIFFERS):
            query = shares.queued_part(state.query)
            rows = session.read("Counting", lambda ws, q, _: browse.select_rows(ws, q), query)
            scopes.append(("The queued cases of the current list", query, len(rows)))
        last = [each.name for each in state.shares if each.at == state.shares[-1].at]
        dialog = ShareDialog(self._window, scopes, last)

        def shared(done: shares.SharedOut) -> None:
            self._messages.dismiss(ERROR_TOPIC)
            self._messages.notify("share", f"{done}\nFolder: {done.paths[0].parent}")

        def start() -> None:
            query, names, folder = dialog.query, dialog.names, dialog.folder
            recent.note_folder(folder)
            work = partial(shares.share_out, query=query, names=names, folder=folder)
            session.start_job("Sharing out", work, shared)

        questions.show(dialog, start)
