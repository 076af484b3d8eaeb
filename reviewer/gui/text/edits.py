"""The steps that an editor can undo. They are kept as stored text, never as Qt drew it."""

from typing import NamedTuple


class Edit(NamedTuple):
    start: int
    removed: str
    inserted: str

    @property
    def end(self) -> int:
        """Where the caret is afterwards."""
        return self.start + len(self.inserted)

    def applied(self, text: str) -> str:
        return "".join((text[: self.start], self.inserted, text[self.start + len(self.removed) :]))

    def inverse(self) -> "Edit":
        return Edit(self.start, self.inserted, self.removed)

    def moved(self, offset: int) -> int:
        """Where an offset of the text before the edit is after it."""
        if offset <= self.start:
            return offset
        return max(self.end, offset + len(self.inserted) - len(self.removed))


class Edits:
    def __init__(self) -> None:
        self.done: list[Edit] = []
        self.undone: list[Edit] = []
        self._open = False

    def record(self, edit: Edit, *, by_key: bool) -> None:
        """A word typed, or a run of deletions, is one step."""
        joined = _joined(self.done[-1], edit) if by_key and self._open else None
        if joined:
            self.done.pop()
        self.done.append(joined or edit)
        self.undone.clear()
        self._open = by_key

    def undo(self) -> Edit | None:
        """The edit that takes the latest step back."""
        return self._turn(self.done, self.undone)

    def redo(self) -> Edit | None:
        return self._turn(self.undone, self.done)

    def _turn(self, source: list[Edit], target: list[Edit]) -> Edit | None:
        self._open = False
        if not source:
            return None
        target.append(source.pop().inverse())
        return target[-1]


def _joined(last: Edit, edit: Edit) -> Edit | None:
    if last.inserted and not edit.removed and edit.start == last.end:
        starts_word = last.inserted[-1].isspace() and not edit.inserted.isspace()
        return None if starts_word else last._replace(inserted=last.inserted + edit.inserted)
    if last.inserted or edit.inserted:
        return None
    if edit.start == last.start:
        return last._replace(removed=last.removed + edit.removed)
    if edit.start + len(edit.removed) == last.start:
        return edit._replace(removed=edit.removed + last.removed)
    return None
