"""Search as SQL: a quick pattern finds candidates in stored JSON, and Python confirms them."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from reviewer.model.jsonvalue import Json, as_text, dumps, loads_own
from reviewer.model.query import letter_cases, pattern_for
from reviewer.store import events
from reviewer.store.database import Database
from reviewer.store.encoding import KEYS, blob, key_list, text

_LONGEST_PATTERN = 200
# JSON's own marks, and the character that SQLite reads in place of U+FFFE and U+FFFF.
_NEEDS_PROOF = re.compile(r'["\\{}\[\],:\ufffd]')


def condition(db: Database, wanted: str) -> tuple[str, list[object]]:
    """For results `r` joined with queue `q`: the id, input, a note or a comment has it."""
    db.connection.create_scalar_function("in_text", _in_text, 2)
    db.connection.create_scalar_function("in_input", _in_input, 2)
    start, whole = wanted[:_LONGEST_PATTERN], blob(wanted)
    # The pattern alone is proof unless it could have matched a field's name or JSON's own marks.
    names = b"".join(db.column("SELECT fields FROM evaluators"))
    is_proof = start == wanted and not _NEEDS_PROOF.search(wanted) and not _in_text(whole, names)
    unescaped = "instr(input, x'5c') = 0 OR " if is_proof and wanted.isprintable() else ""
    like_input, input_pattern = _like("input", dumps(start).decode()[1:-1])
    like_id, id_pattern = _like("r.case_id", start if start.isprintable() else "")
    like_body = _like("body", dumps(start).decode()[1:-1])
    remarked = events.keys_with_remark(db, *like_body, _pattern(whole).search)
    by_key, keys = (f" OR r.key IN {KEYS}", [key_list(remarked)]) if remarked else ("", [])
    return (
        f"({like_input} AND ({unescaped}in_input(?, input))"
        f" OR ({like_id} OR instr(r.case_id, x'00')) AND in_text(?, r.case_id)"  # LIKE ends at NUL
        f" OR note NOTNULL AND in_text(?, note){by_key})"
    ), [input_pattern, whole, id_pattern, whole, whole, *keys]


@lru_cache(maxsize=8)
def _pattern(wanted: bytes) -> re.Pattern[str]:
    return pattern_for(text(wanted))


def _in_text(*values: Any) -> bool:
    wanted, stored = values
    return bool(_pattern(wanted).search(text(stored or b"")))


def _in_input(*values: Any) -> bool:
    wanted, stored = values
    return any(map(_pattern(wanted).search, _texts(loads_own(stored).values())))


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
