"""What an export says about itself."""

from typing import NamedTuple

from reviewer.model.jsonvalue import JsonObject


class Heading(NamedTuple):
    exported: str
    workspace: str
    scope: str
    filter: JsonObject | None
    part: JsonObject | None
    counts: JsonObject
    evaluators: list[JsonObject]
    fields: list[str]  # every input field that these evaluators read
