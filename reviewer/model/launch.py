"""What the command line asks the window to open."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from reviewer.model.reading import Reading


class Launch(NamedTuple):
    files: Sequence[str] = ()
    workspace: Path | None = None
    reading: Reading = Reading()
    examples: bool = False
    reviewer: str | None = None
