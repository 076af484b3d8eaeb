"""The list of what a file can be checked with."""

import re
from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from reviewer.evaluators import BUILT_IN, Evaluator, installed
from reviewer.evaluators.no_checks import NoChecks
from reviewer.evaluators.registry import bundled_names
from reviewer.gui.widgets.labels import as_html, readable, sentence
from reviewer.services.user_data import rule_library

_WRITE = "Write a rule"
_WRITING = "The file opens with nothing checked, and the rule editor opens on its cases."


class CheckList(QListWidget):
    picked = Signal()  # by the person

    def __init__(self, parent: QWidget, evaluators: Sequence[Evaluator], can_write: bool) -> None:
        super().__init__(parent)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._can_write = can_write
        self._bundled = {n: each for n, each in installed()[0].items() if n in bundled_names()}
        self._rows: list[Evaluator | None] = []  # None for a heading
        self.browsing = NoChecks()
        # At the start of the program, the window may not have looked for these yet.
        self.offered = rule_library.installed()[0] | {each.name: each for each in evaluators}
        self.currentRowChanged.connect(self.picked)
        self.select(self.browsing)

    @property
    def evaluator(self) -> Evaluator:
        return self._rows[self.currentRow()] or self.browsing

    @property
    def wants_rule(self) -> bool:
        return self._can_write and self.currentRow() == 1

    @property
    def description(self) -> str:
        return _WRITING if self.wants_rule else re.split(r"(?<=\.)\s", self.evaluator.rule)[0]

    def select(self, chosen: Evaluator) -> None:
        self.offered[chosen.name] = chosen
        bundled = {name: each.definition() for name, each in self._bundled.items()}
        sections: dict[str, list[Evaluator]] = {"Your rules": [], "Built in": [], "Bundled": []}
        for name, each in self.offered.items():
            is_bundled = bundled.get(name) == each.definition()
            section = "Bundled" if is_bundled else "Your rules"
            if each.is_checking:
                sections["Built in" if each is BUILT_IN.get(name) else section].append(each)
        self.blockSignals(True)
        self.clear()
        self._rows = []
        for title in [self.browsing.title, *[_WRITE] * self._can_write]:
            self._add(title, self.browsing)
        for heading, members in sections.items():
            if members:
                self._add(heading.upper(), None)
            for each in sorted(members, key=lambda each: each.title.casefold()):
                self._add(each.title, each)
        self.setCurrentRow(self._rows.index(chosen) if chosen.is_checking else 0)
        self.blockSignals(False)

    def _add(self, title: str, evaluator: Evaluator | None) -> None:
        item = QListWidgetItem(sentence(title, 60), self)
        self._rows.append(evaluator)
        if evaluator is None:
            font = self.font()
            font.setPointSizeF(font.pointSizeF() - 1.5)
            font.setBold(True)
            item.setFont(font)
            item.setFlags(Qt.ItemFlag.NoItemFlags)
        elif evaluator.is_checking:
            item.setToolTip(as_html(readable(evaluator.rule)))
