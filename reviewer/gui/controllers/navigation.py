"""Moving between cases, views and causes, and copying what is there."""

from collections.abc import Callable
from functools import partial

from reviewer.gui.commands import Command
from reviewer.gui.controllers import Context, Controller
from reviewer.gui.panels.sidebar import Sidebar
from reviewer.gui.table.row_loader import RowLoader
from reviewer.gui.table.view import CaseTable
from reviewer.gui.text import copy_text
from reviewer.model.errors import RefusedError
from reviewer.model.item import Item
from reviewer.model.jsonvalue import as_text, dumps_text
from reviewer.model.markers import escape_unseen
from reviewer.model.query import View
from reviewer.model.words import count
from reviewer.services import browse

_VIEWS = {
    Command.QUEUE: View.QUEUE,
    Command.STILL_OPEN: View.OPEN,
    Command.DECIDED: View.DECIDED,
    Command.DIFFERS: View.DIFFERS,
    Command.ALL: View.ALL,
}
_MOST_COPIED = 10_000


class NavigationController(Controller):
    def __init__(
        self, context: Context, table: CaseTable, row_loader: RowLoader, sidebar: Sidebar
    ) -> None:
        super().__init__(context)
        actions, state = context.actions, context.state
        self._table = table
        acts: dict[Command, Callable[[], object]] = {
            **{command: partial(sidebar.show_view, view) for command, view in _VIEWS.items()},
            Command.NEXT: lambda: table.go_to(table.row + 1),
            Command.PREVIOUS: lambda: table.go_to(table.row - 1),
            Command.NEXT_OPEN: self._go_to_open,
            Command.NEXT_CAUSE: partial(sidebar.step_cause, 1),
            Command.PREVIOUS_CAUSE: partial(sidebar.step_cause, -1),
            Command.REFRESH: row_loader.start,
            Command.SELECT_ALL: table.selectAll,
        }
        for command, act in acts.items():
            actions.bind(command, act, lambda: state.has_cases)
        actions.bind(Command.COPY, partial(self._copy, _exact), lambda: state.current)
        actions.bind(Command.COPY_JSON, partial(self._copy, _as_json), lambda: state.current)

    def _go_to_open(self) -> None:
        ids, row = self._table.cases.ids, self._table.row
        found = self._session.read("Looking", lambda ws, at, _: browse.next_open(ws, ids, at), row)
        if found is None:
            self._messages.show_status("No other case in this list is open.")
        else:
            self._table.go_to(found)

    def _copy(self, as_copy: Callable[[Item], str]) -> None:
        ids = self._table.selected_ids() or [*filter(None, [self._table.current_id])]
        if len(ids) > _MOST_COPIED:
            raise RefusedError(f"Up to {_MOST_COPIED:,} cases can be copied. Export these instead.")

        texts = self._session.read(
            "Copying", lambda *args: [*map(as_copy, browse.items_at(*args))], ids
        )
        copy_text("\n".join(texts))
        self._messages.show_status(f"Copied the input of {count(len(texts), 'case')}.")


def _exact(item: Item) -> str:
    return "\t".join(map(as_text, item.input.values())) if item.input else item.raw


def _as_json(item: Item) -> str:
    return escape_unseen(dumps_text(item.input or item.raw))
