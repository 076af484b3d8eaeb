"""Where cases come from, and the user's choices about how to read them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from reviewer.model.jsonvalue import JsonObject


class Source(Struct, frozen=True):
    """A file, or text that has no lasting path: standard input or the clipboard."""

    name: str
    path: Path | None = None  # None with no `data` means standard input
    data: bytes | None = None
    within: str | None = None  # its path within the folder that the user gave


class ReadOptions(Struct, frozen=True):
    """An option that is left unset is detected from the file."""

    evaluator: str | None = None
    paths: dict[str, str] = {}  # --map
    constants: dict[str, str] = {}  # --set
    encoding: str | None = None
    sheet: str | None = None
    format: str | None = None
    # Applied in this order. An empty text drops what is kept with the file.
    each: str | None = None
    join: str | None = None  # a file's path
    on: str | None = None  # KEY or KEY=FILE_KEY
    where: str | None = None

    @property
    def reshaping(self) -> tuple[str | None, ...]:
        """The options that decide which records there are, and not only how they are mapped."""
        return self.each or None, self.join or None, self.on or None, self.where or None


class Plan(Struct, frozen=True):
    """How one file's records become cases, with every option decided."""

    reading: ReadOptions
    evaluator: JsonObject  # its name, version and options, from which it can be rebuilt
    per_record: bool = False  # a record's own `evaluator` key comes first
    # Expected values count only under the evaluator that the file was opened with.
    opened_with: str = ""
    opened_per_record: bool = False
    # With `per_record`: the records that name no evaluator have the fields of this plan's.
    fits_unnamed: bool = False
    shape: str | None = None  # the same for files with the same fields; "" where they have none
    within: str | None = None  # as in its `Source`, to keep the id of a file that is read whole
    # With a join: that file's size and time, and this file's folder, when they were read.
    join_stamp: str | None = None
    folder: str | None = None


class Launch(NamedTuple):
    """What the command line asks the window to open."""

    files: Sequence[str] = ()
    workspace: Path | None = None
    reading: ReadOptions = ReadOptions()
    examples: bool = False
    reviewer: str | None = None
