"""A file's own records with the review beside each, for whoever sent the file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, takewhile

from reviewer.model.fields import ABSENT, JOINED, PARENT, VALUE
from reviewer.model.history import State
from reviewer.model.item import Item
from reviewer.model.jsonvalue import JsonObject, as_text, differing_keys
from reviewer.model.read_options import ReadOptions
from reviewer.model.record import Record, Shape, raw_text
from reviewer.writers import sheet_numbers
from reviewer.writers.spreadsheet import decided, note_of
from reviewer.writers.tables import Cell

ADDED_COLUMNS = ("Outcome", "Cause", "Verdict", "Corrected", "Note", "Reviewer")
UNREAD = "Unread record"


def own_cells(record: Record, reading: ReadOptions) -> JsonObject | None:
    """By column, without what was joined to it. None where it could not be read as a record."""
    value = record.value
    if value is None:
        return None
    if not isinstance(value, dict):
        return {"text" if record.shape is Shape.TEXT else VALUE: value}
    if reading.join and JOINED in value and not _is_unmatched(record):
        value = dict(takewhile(lambda cell: cell[0] != JOINED, value.items()))
    if reading.each and isinstance(parent := value.get(PARENT), dict):
        outer = {f"{PARENT}.{name}": cell for name, cell in parent.items()}
        if outer.keys().isdisjoint(value):
            return outer | {name: cell for name, cell in value.items() if name != PARENT}
    return dict(value)


def _is_unmatched(record: Record) -> bool:
    return record.fault is not None and record.fault.code in ("no-partner", "several-partners")


class SourceColumns:
    """The records' columns in the order of their first use, and then ours."""

    def __init__(self, records: Iterable[Record], reading: ReadOptions) -> None:
        self._reading = reading
        self._own: dict[str, None] = {}
        self._has_unread = False
        for record in records:
            if (cells := own_cells(record, reading)) is None:
                self._has_unread = True
            elif not cells.keys() <= self._own.keys():
                self._own |= dict.fromkeys(cells)
        wanted = [UNREAD] * self._has_unread + list(ADDED_COLUMNS)
        self._added = {name: self._free_name(name) for name in wanted}
        self.names = [*self._own, *self._added.values()]
        self._unread = 0

    def _free_name(self, name: str) -> str:
        numbered = (f"{name} ({number})" if number > 1 else name for number in count(1))
        return next(each for each in numbered if each not in self._own)

    def rows(
        self,
        cases: Iterable[tuple[Record, Item]],
        main_field: Callable[[str], str | None],
        *,
        for_workbook: bool,
    ) -> Iterator[Sequence[Cell]]:
        for record, item in cases:
            cells = own_cells(record, self._reading)
            self._unread += cells is None
            own: dict[str, Cell] = dict(cells or {})
            for name, stored in record.stored.items() if for_workbook and record.stored else ():
                if isinstance(text := own.get(name), str):
                    own[name] = sheet_numbers.of_cell(stored, text)
            row = [own.get(name, ABSENT) for name in self._own]
            row += [raw_text(record.raw) if cells is None else ABSENT] * self._has_unread
            verdict = str(item.state) if item.state is State.CONFLICT else decided(item, "verdict")
            corrected = _corrected(item, main_field(item.evaluator))
            review = verdict, corrected, note_of(item), decided(item, "reviewer")
            yield [*row, str(item.outcome), item.reason_title, *review]

    def notices(self) -> list[str]:
        """Once the rows have been written."""
        found = [
            f"Your file has a column “{name}”, so the export calls the added one “{given}”."
            for name, given in self._added.items()
            if name != given
        ]
        if self._unread:
            found.append(
                f"“{self._added[UNREAD]}” has the text of {self._unread:,} that could not be read."
            )
        return found


def _corrected(item: Item, main_field: str | None) -> str:
    """The corrected text. Where a fix changed another field, such as a term, that is named."""
    fix = item.decision and item.decision.fix
    if not fix:
        return ""
    differing = differing_keys(fix["input"], item.input)
    changed = {name: as_text(value) for name, value in fix["input"].items() if name in differing}
    if main_field in changed:
        return changed[main_field or ""]
    if main_field is None and len(changed) == 1:
        return changed.popitem()[1]
    return "\n".join(f"{name}: {value}" for name, value in changed.items())
