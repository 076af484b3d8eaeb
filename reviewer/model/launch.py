"""What the command line asks the window to open."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from reviewer.model.read_options import ReadOptions


class Launch(NamedTuple):
    files: Sequence[str] = ()
    workspace: Path | None = None
    reading: ReadOptions = ReadOptions()
    examples: bool = False
    reviewer: str | None = None
