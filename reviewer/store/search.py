"""Search as SQL: a quick pattern finds candidates in stored JSON, and Python confirms them."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from reviewer.model.jsonvalue import Json, as_text, dumps, loads_own
from reviewer.model.search import letter_cases, pattern_for
from reviewer.store.database import Database
from reviewer.store.encoding import text

_LONGEST_PATTERN = 200
_JSON_SYNTAX = re.compile(r'["\\{}\[\],:]')


def condition(db: Database, wanted: str) -> tuple[str, list[object]]:
    """For results `r` joined with queue `q`: the id, a value of the input or the note has it."""
    find = pattern_for(wanted).search

    def in_text(*stored: Any) -> bool:
        return bool(find(text(stored[0] or b"")))

    def in_input(*stored: Any) -> bool:
        return any(map(find, _texts(loads_own(stored[0]).values())))

    db.connection.create_scalar_function("in_text", in_text, 1)
    db.connection.create_scalar_function("in_input", in_input, 1)
    start = wanted[:_LONGEST_PATTERN]
    # The pattern alone is proof unless it could have matched a field's name or JSON's own marks.
    names = text(b"".join(db.column("SELECT fields FROM evaluators")))
    is_proof = start == wanted and not _JSON_SYNTAX.search(wanted) and not find(names)
    is_proof = is_proof and wanted.isprintable()
    confirmed = "instr(input, x'5c') = 0 OR in_input(input)" if is_proof else "in_input(input)"
    like_input, input_pattern = _like("input", dumps(start).decode()[1:-1])
    like_id, id_pattern = _like("r.case_id", start if start.isprintable() else "")
    return (
        f"({like_input} AND ({confirmed}) OR {like_id} AND in_text(r.case_id)"
        " OR note NOTNULL AND in_text(note))"
    ), [input_pattern, id_pattern]


def _like(column: str, wanted: str) -> tuple[str, str]:
    """LIKE is quicker than GLOB, but knows the letter cases of ASCII only."""
    if all(char.isascii() or char.lower() == char.upper() for char in wanted):
        escaped = re.sub(r"[%_^]", r"^\g<0>", wanted)
        return f"CAST({column} AS TEXT) LIKE ? ESCAPE '^'", f"%{escaped}%"
    return f"CAST({column} AS TEXT) GLOB ?", f"*{''.join(map(_either_case, wanted))}*"


def _either_case(char: str) -> str:
    forms = letter_cases(char)
    return f"[{forms}]" if len(forms) > 1 or char in "*?[" else char


def _texts(values: Iterable[Json]) -> Iterator[str]:
    for value in values:
        if isinstance(value, dict):
            yield from value
            yield from _texts(value.values())
        elif isinstance(value, list):
            yield from _texts(value)
        else:
            yield as_text(value)
