"""The JSON export, which resources/export.schema.json describes, and its items as JSON Lines."""

from collections.abc import Iterable
from typing import BinaryIO, NamedTuple

from reviewer.model.history import Action
from reviewer.model.item import Item
from reviewer.model.jsonvalue import JsonObject, dumps
from reviewer.model.version import __version__

FORMAT = "reviewer-export"
VERSION = 2  # the newest. Only comments need it, so an export without any says 1


class Heading(NamedTuple):
    """What an export says about itself."""

    version: int
    exported: str
    workspace: str
    scope: str
    filter: JsonObject | None
    part: JsonObject | None
    counts: JsonObject
    evaluators: list[JsonObject]
    fields: list[str]  # every input field that these evaluators read
    standing: list[JsonObject]  # the workspace's standing decisions, which a merge passes over


def write_json(file: BinaryIO, heading: Heading, items: Iterable[Item]) -> None:
    """Each key and each item has its own line, so that people and line tools can read it too."""
    about = {"format": FORMAT, "version": heading.version, "application": f"Reviewer {__version__}"}
    about |= {name: value for name, value in heading._asdict().items() if name != "fields"}
    if not heading.standing:
        del about["standing"]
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
    """With no heading to hold them, what it would say goes with the items."""
    described: set[str] = set()
    definitions = {each["name"]: each for each in heading.evaluators}
    for item in items:
        line = item.to_json()
        if heading.standing and not described:
            line["standing"] = heading.standing
        if item.evaluator not in described:
            described.add(item.evaluator)
            line.setdefault("definition", definitions[item.evaluator])
        if any(event.action is Action.COMMENT for event in item.history):
            line["version"] = VERSION
        file.write(dumps(line) + b"\n")
