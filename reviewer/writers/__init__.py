"""One file for each format that cases are written in. Tables go through `tables.py`."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import BinaryIO

from reviewer.model.item import Item
from reviewer.writers.fixtures import write_fixtures
from reviewer.writers.json_export import Heading, write_json, write_lines
from reviewer.writers.outputs import write_outputs

__all__ = ["WRITERS", "Heading"]

WRITERS: dict[str, Callable[[BinaryIO, Heading, Iterable[Item]], Counter[str] | None]] = {
    "json": write_json,
    "jsonl": write_lines,
    "cases": write_fixtures,
    "outputs": write_outputs,
}
"""A writer that has no place for some cases returns how many it left out, by reason."""
