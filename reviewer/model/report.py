"""What long jobs say while they run and when they are done."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from msgspec import Struct

from reviewer.model.words import count


class Progress(NamedTuple):
    doing: str
    done: int
    fraction: float | None = None
    run: int | None = None  # the unfinished run whose rows the job's owner may already show


Watch: TypeAlias = Callable[[Progress], None]
"""Called between steps of a long job. It stops the job by raising CancelledError."""


def unwatched(progress: Progress) -> None:
    """The Watch of a job that nobody follows."""


class Reload(Struct, frozen=True):
    """How a file's queue compares with its last reading."""

    carried: int  # still decided
    new: int
    changed: int  # queued before under the same id or key, with another input or result
    gone: int

    def __str__(self) -> str:
        return (
            f"{count(self.carried, 'decision')} carried, {self.new:,} new, "
            f"{self.changed:,} changed, {self.gone:,} gone"
        )


class Report(Struct, frozen=True):
    """What reading one file found. A workspace keeps it with the file."""

    file: str
    format: str
    encoding: str | None = None
    sheet: str | None = None
    records: int = 0
    invalid: int = 0
    blank: int = 0
    warnings: list[str] = []
    reload: Reload | None = None

    def __str__(self) -> str:
        read = f"{count(self.records, 'record')} read, {self.invalid:,} invalid"
        reload = f"; {self.reload}" if self.reload else ""
        return f"{self.file}: {read}, {self.blank:,} skipped as blank{reload}"
