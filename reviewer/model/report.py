"""What reading a file found."""

from msgspec import Struct

from reviewer.model.standing import StandingReport
from reviewer.model.words import count


class Reload(Struct, frozen=True):
    """How a file's queue compares with its previous import."""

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
    left_out: int = 0  # by --where; they are not among the `records`
    is_unfinished: bool = False  # it is the log of a run that crashed or was cancelled
    standing: StandingReport | None = None  # where the workspace has standing decisions

    def __str__(self) -> str:
        read = f"{count(self.records, 'record')} read, {self.invalid:,} invalid"
        reload = f"; {self.reload}" if self.reload else ""
        left_out = f", {self.left_out:,} left out" if self.left_out else ""
        standing = f"; {self.standing}" if self.standing else ""
        return f"{self.file}: {read}, {self.blank:,} skipped as blank{left_out}{reload}{standing}"
