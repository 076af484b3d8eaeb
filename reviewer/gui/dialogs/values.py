"""All values of a facet, for when the sidebar has room only for the largest."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from reviewer.gui.widgets.controls import FindBox
from reviewer.gui.widgets.count_list import CountEntry, CountList
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import plain_label, sentence
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.filter_text import ValueTitles, name_title, value_title
from reviewer.model.filters import Filter
from reviewer.model.progress import ProgressCallback
from reviewer.model.words import count
from reviewer.services.counts import Facet

_TYPING_MS = 120


class ValuesDialog(Dialog):
    filter: Filter  # once it is accepted

    def __init__(
        self,
        parent: QWidget,
        name: str,
        titles: ValueTitles,
        containing: Callable[[str], Callable[[ProgressCallback], Facet]],
    ) -> None:
        super().__init__(parent, sentence(name_title(name), 60))
        self._titles = titles
        self._work = LatestRequest(self, self._show, self.show_error, pause_ms=_TYPING_MS)
        self.values = CountList(self, "Values", 0)
        self.values.chosen.connect(self._choose)
        self._rest = plain_label(self, "Counting…", "dim", name="rest")
        find = FindBox(self, "Find a value", self.values)
        find.textChanged.connect(lambda text: self._work.request(containing(text)))
        find.returnPressed.connect(self._choose_first)
        self.finished.connect(self._work.stop)
        self.arrange(
            find, (self.values, 1), self._rest, buttons=[self.cancel_button()], size=(56, 30)
        )
        find.setFocus()
        self._work.request(containing(""))

    def _show(self, facet: Facet) -> None:
        self.values.show_entries(
            CountEntry(filter, sentence(value_title(filter, self._titles), 200), cases)
            for _, cases, filter in facet.values
        )
        self.values.setCurrentIndex(self.values.model().index(0, 0))
        rest = f"{count(facet.other_values, 'rarer value')} not listed. Type to find one."
        self._rest.setText(rest if facet.other_values else count(len(facet.values), "value"))

    def _choose_first(self) -> None:
        self._work.wait_briefly(0.5)
        if self.values.entries and not self._work.is_busy:
            self._choose(self.values.entries[0])

    def _choose(self, entry: CountEntry) -> None:
        self.filter = entry.value
        self.accept()
