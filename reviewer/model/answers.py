"""The field of a plain record that is shown as its answer."""

import re
from functools import lru_cache

from reviewer.model.fields import key_for
from reviewer.model.jsonvalue import loads_own
from reviewer.model.record import Record, Shape

ANSWER_FIELDS = ("response", "output", "completion", "reply", "answer")
_NAMES = frozenset(ANSWER_FIELDS)
_MAY_HAVE_ANSWER = re.compile(b'"(?:%b)"' % "|".join(ANSWER_FIELDS).encode())
_JSON, _ROW = Shape.JSON, Shape.ROW  # Python 3.11 is slow to look up a member


def own_answer(record: Record) -> tuple[str, str] | tuple[None, None]:
    """Its text and the name of its field. A stored record is parsed only if it may have one."""
    value, shape = record.value, record.shape
    if value is None and shape is _JSON and not record.fault:
        value = loads_own(record.raw) if _MAY_HAVE_ANSWER.search(record.raw) else None
    if not isinstance(value, dict) or (shape is not _ROW and _NAMES.isdisjoint(value)):
        return None, None
    for name, key in _keys(tuple(value) if shape is _ROW else None):
        if isinstance(text := value.get(key), str):
            return text, name
    return None, None


@lru_cache(maxsize=256)
def _keys(headers: tuple[str, ...] | None) -> list[tuple[str, str]]:
    keys = [(name, key_for(name, headers)) for name in ANSWER_FIELDS]
    return [(name, key) for name, key in keys if headers is None or key in headers]
