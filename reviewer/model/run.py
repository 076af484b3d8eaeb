"""A run: one reading and evaluation of one file of a workspace."""

import os
from enum import StrEnum
from pathlib import Path

from msgspec import Struct


class RunState(StrEnum):
    LOADING = "loading"  # seen only by its owner
    CURRENT = "current"
    GONE = "gone"  # holds the queued cases that a later run no longer has
    DISCARDED = "discarded"  # waits to be swept away


class Run(Struct, frozen=True):
    """One evaluation of one file."""

    id: int
    file: int
    name: str
    stored_path: bytes | None
    merged: bool  # its cases came from exports, so there are no records to evaluate again
    state: RunState
    evaluators: list[int]
    records: int
    base: int
    total: int
    span: int
    stamp: str | None  # the size and time of the file when it was read

    @property
    def path(self) -> Path | None:
        return None if self.stored_path is None else Path(os.fsdecode(self.stored_path))
