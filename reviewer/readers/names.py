"""Names: those that tell a header from a title or a record from its wrapper, and their order."""

import re

from reviewer.model.read_options import ReadOptions

MAIN_FIELDS = frozenset({"line", "draft", "text"})
CASE_FIELDS = MAIN_FIELDS | {"term", "status", "data", "input", "expected", "evaluator"}
USUAL_COLUMNS = CASE_FIELDS | {"id", "prompt", "output", "response", "answer", "completion"}


def asked_for(reading: ReadOptions) -> set[str]:
    """The keys or columns at which the user's paths begin."""
    paths = reading.paths.values()
    return {*paths, *(re.split(r"[.\[]", path)[0].strip('"') for path in paths)}


def natural_order(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts “day 2” before “day 10”."""
    parts = re.split(r"([0-9]{1,30})", name.casefold())
    return [int(part) if odd % 2 else part for odd, part in enumerate(parts)], name
