"""The names that tell a header from a title, and a record from a wrapper around records."""

import re

from reviewer.model.reading import Reading

MAIN_FIELDS = frozenset({"line", "draft", "text"})
CASE_FIELDS = MAIN_FIELDS | {"term", "status", "data", "input", "expected", "evaluator"}
USUAL_COLUMNS = CASE_FIELDS | {"id", "prompt", "output", "response", "answer", "completion"}


def asked_for(reading: Reading) -> set[str]:
    """The keys or columns at which the user's paths begin."""
    paths = reading.paths.values()
    return {*paths, *(re.split(r"[.\[]", path)[0].strip('"') for path in paths)}
