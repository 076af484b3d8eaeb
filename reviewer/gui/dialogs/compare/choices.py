"""The row in which a person says what is compared with what."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from reviewer.gui.widgets import questions
from reviewer.gui.widgets.controls import ComboBox, button, row
from reviewer.gui.widgets.labels import label_for
from reviewer.model.comparison import BY_CAUSE, BY_ID, ComparisonRequest, Side
from reviewer.model.filters import FIELD_PREFIX
from reviewer.model.read_options import Source
from reviewer.readers import SUFFIXES
from reviewer.services.fields import FieldInfo
from reviewer.services.user_data import recent

_PATTERNS = " ".join(f"*{suffix}" for suffix in (*SUFFIXES, ".gz"))
_KINDS = f"Cases ({_PATTERNS});;All files (*)"
_BROWSE = "browse"


class ComparisonChoices(QWidget):
    changed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._what, self._old, self._new, self._pair_by = (ComboBox(self) for _ in range(4))
        self._files: dict[int, str] = {}
        self._on_disk: dict[Path, None] = {}
        self._values: dict[str, Sequence[str]] = {}
        self._chosen: list[Side | None] = [None, None]
        self._pairing: str | None = None  # until a person chooses, the proposal
        swap = button(self, "&Swap", self._swap, role="link")
        self.setTabOrder(self._old, swap)
        self.setLayout(
            row(
                *(label_for(self._what, "&Compare"), (self._what, 3)),
                *(label_for(self._old, "O&ld"), (self._old, 4)),
                swap,
                *(label_for(self._new, "&New"), (self._new, 4)),
                *(label_for(self._pair_by, "&Pair by"), (self._pair_by, 4)),
            )
        )
        self._what.activated.connect(self._start_over)
        self._old.activated.connect(lambda: self._choose(0, self._old.value))
        self._new.activated.connect(lambda: self._choose(1, self._new.value))
        self._pair_by.activated.connect(self._choose_pairing)
        self.show_pairing(BY_ID, (), ())

    @property
    def request(self) -> ComparisonRequest | None:
        old, new = self._chosen
        if old is None or new is None or old == new:
            return None
        return ComparisonRequest(old, new, self._pairing, recalls=True)

    def offer(self, files: dict[int, str], fields: Sequence[FieldInfo]) -> None:
        """The workspace's files by id, and its fields. What is chosen stays, if it still exists."""
        self._files = files
        self._values = {each.path: each.common for each in fields if each.suits_a_facet}
        values = [(f"Two values of {path}", path) for path in self._values]
        self._what.set_options([("Two files", None), *values], self._what.value)
        known = [side for _, side in self._options()]
        if any(self._chosen) and all(side is None or side in known for side in self._chosen):
            self._show()
        else:
            self._start_over()

    def show_pairing(self, used: str, proposed: Sequence[str], fields: Sequence[str]) -> None:
        names = dict.fromkeys([BY_ID, *proposed, *filter(None, [used]), *fields])
        options = [(name + "  (proposed)" * (name in proposed), name) for name in names]
        self._pair_by.set_options([("Nothing: compare by cause", BY_CAUSE), *options], used)

    def _options(self) -> list[tuple[str, Side]]:
        if path := self._what.value:
            return [(text, Side(None, FIELD_PREFIX + path, text)) for text in self._values[path]]
        own = [(label, Side(file)) for file, label in self._files.items()]
        return own + [(f"{p.name}  (on disk)", Side(Source(str(p), p))) for p in self._on_disk]

    def _start_over(self) -> None:
        sides: list[Side | None] = [side for _, side in self._options()]
        # The latest file is the new one.
        self._chosen = [*sides, None, None][:2] if self._what.value else [None, None, *sides][-2:]
        self._pairing = None
        self._show()

    def _show(self) -> None:
        browse = [] if self._what.value else [("A file on disk…", _BROWSE)]
        for box, side in zip((self._old, self._new), self._chosen, strict=True):
            box.set_options([*[("", None)] * (side is None), *self._options(), *browse], side)
        self.changed.emit()

    def _choose(self, at: int, side: Side | str | None) -> None:
        if isinstance(side, str):
            (self._old, self._new)[at].choose(self._chosen[at])
            title, start = "Compare a file on disk", recent.folder()
            questions.choose_file(self, title, start, _KINDS, lambda path: self._add(at, path))
            return
        displaced, other = self._chosen[at], self._chosen[1 - at]
        if other in (None, side) and displaced != side:
            self._chosen[1 - at] = displaced
        self._chosen[at], self._pairing = side, None
        self._show()

    def _swap(self) -> None:
        self._chosen.reverse()
        self._show()

    def _add(self, at: int, path: Path) -> None:
        self._on_disk[path] = None
        self._choose(at, Side(Source(str(path), path)))

    def _choose_pairing(self) -> None:
        self._pairing = self._pair_by.value
        self.changed.emit()
