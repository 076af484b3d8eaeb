"""A rule sheet, whose `const cases = [...]` is read as JSON and never run."""

import re
from collections.abc import Iterator

from reviewer.model.record import Record
from reviewer.readers import delimited
from reviewer.readers.content import Content
from reviewer.readers.json_parser import CutOffError, Scanner
from reviewer.readers.table import known_columns

_CASES = re.compile(rb"(?<![^\r\n])[ \t]*(?:export )?const[ \t]+cases\s*=\s*(?=\[\s*[{\]])")


def recognises(content: Content) -> bool:
    if content.suffix in delimited.SUFFIXES or not _CASES.search(content.head):
        return False
    # A table's cells may quote code, but a rule sheet does not begin with a header.
    first_line = content.head.splitlines()[0].decode("utf-8", "replace").replace('"', "")
    cells = re.split(r"[,;\t|]", first_line)
    return len(cells) < 2 or not known_columns(cells, content.options)


def read(content: Content) -> Iterator[Record]:
    found = _CASES.search(content.head)
    if found is None:
        raise content.error("this file has no “const cases = [...]”, so it is not a rule sheet")
    start = len(content.head[: found.end()].decode("utf-8", "surrogateescape"))
    try:
        yield from Scanner(content, start).elements()
    except CutOffError as error:
        yield error.record
