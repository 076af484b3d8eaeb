"""The JSON export, which resources/export.schema.json describes, and its items as JSON Lines."""

from collections.abc import Iterable
from typing import BinaryIO

from reviewer.model.item import Item
from reviewer.model.jsonvalue import dumps
from reviewer.model.version import __version__
from reviewer.writers.heading import Heading

FORMAT = "reviewer-export"
VERSION = 1


def write_json(file: BinaryIO, heading: Heading, items: Iterable[Item]) -> None:
    """A key or an item to a line, so that people and line tools can read it too."""
    about = {"format": FORMAT, "version": VERSION, "application": f"Reviewer {__version__}"}
    about |= {name: value for name, value in heading._asdict().items() if name != "fields"}
    file.write(b"{\n")
    for name, value in about.items():
        file.write(b"  %s: %s,\n" % (dumps(name), dumps(value)))
    file.write(b'  "items": [')
    separator = b"\n    "
    for item in items:
        file.write(separator + dumps(item.to_json()))
        separator = b",\n    "
    file.write(b"\n  ]\n}\n")


def write_lines(file: BinaryIO, heading: Heading, items: Iterable[Item]) -> None:
    """With no heading to hold it, a rule's definition goes with the first item that used it."""
    described = set()
    definitions = {each["name"]: each for each in heading.evaluators}
    for item in items:
        line = item.to_json()
        if item.evaluator not in described:
            described.add(item.evaluator)
            line.setdefault("definition", definitions[item.evaluator])
        file.write(dumps(line) + b"\n")
