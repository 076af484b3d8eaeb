"""The spans of keys and values in a JSON text, which must be valid as far as it is walked."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[\[\]{}]|[^\s,:\[\]{}"]++')
_CLOSERS = {"[": "]", "{": "}"}

JsonPath = tuple[str | int, ...]


class JsonNode(NamedTuple):
    path: JsonPath
    span: tuple[int, int]
    is_key: bool = False


def json_nodes(text: str) -> Iterator[JsonNode]:
    """Every key and value, each as soon as it ends."""
    path: list[str | int] = []
    openers: list[re.Match[str]] = []
    wants_key = False
    for token in _TOKEN.finditer(text):
        start, end = token.span()
        if text[start] in _CLOSERS:
            openers.append(token)
            path.append(0)
            wants_key = text[start] == "{"
            continue
        if text[start] in _CLOSERS.values():
            path.pop()
            start = openers.pop().start()
        elif wants_key:
            path[-1], wants_key = json.loads(token[0]), False
            yield JsonNode(tuple(path), (start, end), is_key=True)
            continue
        yield JsonNode(tuple(path), (start, end))
        wants_key = bool(openers) and openers[-1][0] == "{"
        if path and isinstance(path[-1], int):
            path[-1] += 1


def span_of(text: str, path: Sequence[str | int], *, key: bool = False) -> tuple[int, int]:
    wanted = (tuple(path), key)
    return next(node.span for node in json_nodes(text) if (node.path, node.is_key) == wanted)
