"""Moving between cases, views and causes, and copying what is there."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject

from reviewer.gui.actions import Actions
from reviewer.gui.commands import Do
from reviewer.gui.dialogs.filter import FilterDialog
from reviewer.gui.panels.sidebar import Sidebar
from reviewer.gui.session import Session
from reviewer.gui.table.listing import Listing
from reviewer.gui.table.view import CaseTable
from reviewer.gui.text import copy_text
from reviewer.gui.widgets import questions
from reviewer.model.errors import RefusedError
from reviewer.model.item import Item
from reviewer.model.jsonvalue import as_text, dumps_text
from reviewer.model.markers import escape_unseen
from reviewer.model.progress import ProgressCallback
from reviewer.model.query import View
from reviewer.model.words import count
from reviewer.services import browse
from reviewer.services.workspaces import OpenWorkspace

_VIEWS = {
    Do.QUEUE: View.QUEUE,
    Do.STILL_OPEN: View.OPEN,
    Do.DECIDED: View.DECIDED,
    Do.DIFFERS: View.DIFFERS,
    Do.ALL: View.ALL,
}
_MOST_COPIED = 10_000


class Moving(QObject):
    def __init__(
        self,
        session: Session,
        actions: Actions,
        table: CaseTable,
        listing: Listing,
        sidebar: Sidebar,
    ) -> None:
        super().__init__(session)
        self._session, self._table = session, table
        acts: dict[Do, Callable[[], object]] = {
            **{do: partial(sidebar.show_view, view) for do, view in _VIEWS.items()},
            Do.NEXT: lambda: table.go_to(table.row + 1),
            Do.PREVIOUS: lambda: table.go_to(table.row - 1),
            Do.NEXT_OPEN: self._go_to_open,
            Do.NEXT_CAUSE: partial(sidebar.step_cause, 1),
            Do.PREVIOUS_CAUSE: partial(sidebar.step_cause, -1),
            Do.REFRESH: listing.start,
            Do.SELECT_ALL: table.selectAll,
            Do.FILTER: self._filter,
        }
        for do, act in acts.items():
            actions.bind(do, act, lambda: session.has_cases)
        actions.bind(Do.COPY, partial(self._copy, _exact), lambda: session.current)
        actions.bind(Do.COPY_JSON, partial(self._copy, _as_json), lambda: session.current)

    def _go_to_open(self) -> None:
        ids, row = self._table.cases.ids, self._table.row
        found = self._session.find("Looking", lambda ws, _: browse.next_open(ws, ids, row))
        if found is None:
            self._session.say("No other case in this list is open.")
        else:
            self._table.go_to(found)

    def _filter(self) -> None:
        dialog = FilterDialog(self._session)
        questions.show(dialog, lambda: self._session.set_query(dialog.query()))

    def _copy(self, spell: Callable[[Item], str]) -> None:
        ids = self._table.selected_ids() or [*filter(None, [self._table.current_id])]
        if len(ids) > _MOST_COPIED:
            raise RefusedError(f"Up to {_MOST_COPIED:,} cases can be copied. Export these instead.")

        def spelled(ws: OpenWorkspace, on_progress: ProgressCallback) -> list[str]:
            return [spell(item) for item in browse.items_at(ws, ids, on_progress)]

        texts = self._session.find("Copying", spelled)
        copy_text("\n".join(texts))
        self._session.say(f"Copied the input of {count(len(texts), 'case')}.")


def _exact(item: Item) -> str:
    return "\t".join(map(as_text, item.input.values())) if item.input else item.raw


def _as_json(item: Item) -> str:
    return escape_unseen(dumps_text(item.input or item.raw))
