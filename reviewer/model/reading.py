"""Where cases come from, and the user's choices about how to read them."""

from pathlib import Path

from msgspec import Struct


class Source(Struct, frozen=True):
    """A file, or text that has no lasting path: standard input or the clipboard."""

    name: str
    path: Path | None = None  # None with no `data` means standard input
    data: bytes | None = None


class Reading(Struct, frozen=True):
    """Whatever is left unset is worked out from the file."""

    evaluator: str | None = None
    paths: dict[str, str] = {}  # --map
    constants: dict[str, str] = {}  # --set
    encoding: str | None = None
    sheet: str | None = None
    format: str | None = None
