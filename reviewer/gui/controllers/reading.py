"""Reading a long case: paging, finding, and stepping through its findings and search hits."""

from collections.abc import Sequence
from functools import partial

from reviewer.gui.commands import Command
from reviewer.gui.controllers import Context, Controller
from reviewer.gui.panels.detail import DetailPanel
from reviewer.model.result import Cause
from reviewer.services import highlights


class ReadingController(Controller):
    def __init__(self, context: Context, detail: DetailPanel) -> None:
        super().__init__(context)
        actions, state = context.actions, context.state
        self._detail = detail
        self._stop: int | None = None  # the finding or hit that was last stepped to
        for command, act in (
            (Command.PAGE_DOWN, partial(self._page, 1)),
            (Command.PAGE_UP, partial(self._page, -1)),
            (Command.NEXT_FINDING, partial(self._step, 1)),
            (Command.PREVIOUS_FINDING, partial(self._step, -1)),
            (Command.FIND, detail.find_bar.begin),
        ):
            actions.bind(command, act, lambda: state.current and not actions.are_cases_hidden)
        state.current_changed.connect(self._start_again)
        state.query_changed.connect(self._start_again)

    def _start_again(self) -> None:
        if self._stop is not None:
            self._stop = None
            self._messages.show_status("")

    def _page(self, step: int) -> None:
        focused = (pane for pane in self._detail.panes if pane.hasFocus())
        next(focused, self._detail.input.pane).page(step)

    def _step(self, step: int) -> None:
        if not (current := self._state.current):
            return
        detail, item = self._detail, current.item
        faults: Sequence[Cause] = item.findings or ([item.cause] if item.cause else [])
        hits = detail.input.hits
        if not (faults or hits):
            self._messages.show_status("This case has no finding and no search hit.")
            return
        at = min(0, step) if self._stop is None else self._stop + step
        at = self._stop = at % (len(faults) + len(hits))
        if at >= len(faults):
            detail.input.show_span(hits[at - len(faults)])
            self._messages.show_status(f"Search hit {at - len(faults) + 1:,} of {len(hits):,}")
            return
        finding = faults[at]
        detail.input.show_span(next(iter(highlights.spans_of(finding)), None))
        detail.output.checklist.select(finding)
        self._messages.show_status(
            f"Finding {at + 1:,} of {len(faults):,}  ·  {finding.title}. {finding.message}"
        )
