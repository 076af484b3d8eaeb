"""A rule sheet as it stands. Its `const cases = [...]` is read as JSON and never run."""

import re
from collections.abc import Iterator

from reviewer.model.record import Record
from reviewer.readers.content import Content
from reviewer.readers.json_scanner import CutOffError, Scanner

_CASES = re.compile(rb"^[ \t]*(?:export )?const[ \t]+cases\s*=\s*(?=\[\s*[{\]])", re.MULTILINE)


def recognises(content: Content) -> bool:
    may_quote_code = content.suffix in (".csv", ".tsv", ".yaml", ".yml")
    return not may_quote_code and _CASES.search(content.head) is not None


def read(content: Content) -> Iterator[Record]:
    found = _CASES.search(content.head)
    if found is None:
        raise content.error("it has no “const cases = [...]”, so it is not a rule sheet")
    start = len(content.head[: found.end()].decode("utf-8", "surrogateescape"))
    try:
        yield from Scanner(content, start).elements()
    except CutOffError as error:
        yield error.record
