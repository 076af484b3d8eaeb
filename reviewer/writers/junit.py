"""JUnit XML, which CI systems show as a list of tests."""

import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterable
from io import BytesIO
from itertools import groupby
from tempfile import SpooledTemporaryFile
from typing import IO, BinaryIO

from reviewer.model.errors import UnusableFileError
from reviewer.model.item import Item
from reviewer.model.jsonvalue import dumps_text
from reviewer.model.markers import marker
from reviewer.model.result import Outcome

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ENTITIES = str.maketrans({char: f"&#{ord(char)};" for char in '<>&"\r\n\t'})
_MAX_TEXT = 10_000  # parsers refuse very large nodes


def write_junit(
    file: BinaryIO,
    items: Iterable[Item],
    fails: Callable[[Item], bool],
    unusable: Iterable[UnusableFileError] = (),
) -> None:
    """A suite for each file, and then one for those that turned out to be `unusable`.

    Counts come first in XML, so the cases are first written to a temporary file.
    """
    with SpooledTemporaryFile(8 << 20) as suites:
        total: Counter[str] = Counter()
        for name, of_file in groupby(items, lambda item: item.source.file):
            total += _suite(suites, name, of_file, fails)
        if errors := [_unusable(error) for error in unusable]:
            counts = Counter(tests=len(errors), errors=len(errors))
            _wrap(suites, "testsuite", "unusable files", counts, BytesIO("".join(errors).encode()))
            total += counts
        file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
        _wrap(file, "testsuites", "reviewer check", total, suites)


def _suite(
    file: IO[bytes], name: str, items: Iterable[Item], fails: Callable[[Item], bool]
) -> Counter[str]:
    counts: Counter[str] = Counter()
    with SpooledTemporaryFile(8 << 20) as cases:
        for item in items:
            tag = "error" if item.outcome is Outcome.INVALID else "failure" if fails(item) else None
            counts.update(["tests", f"{tag}s"])
            cases.write(_case(item, tag).encode())
        _wrap(file, "testsuite", name, counts, cases)
    return counts


def _wrap(file: IO[bytes], tag: str, name: str, counts: Counter[str], inner: IO[bytes]) -> None:
    numbers = " ".join(f'{kind}="{counts[kind]}"' for kind in ("tests", "failures", "errors"))
    file.write(f'<{tag} name="{_escape(name)}" {numbers}>\n'.encode())
    inner.seek(0)
    shutil.copyfileobj(inner, file)
    file.write(f"</{tag}>\n".encode())


def _case(item: Item, tag: str | None) -> str:
    opening = f'  <testcase name="{_escape(item.label)}" classname="{_escape(item.evaluator)}"'
    if item.reason is None:
        return f"{opening}/>\n"
    messages = ["The output differs from the expected value."] * (item.agrees is False)
    message = " ".join(messages + ([item.cause.message] if item.cause else []))
    if tag is None:
        return f"{opening}><system-out>Held. {_escape(message)}</system-out></testcase>\n"
    facts = {"input": item.input or item.raw, "output": item.output, "expected": item.expected}
    lines = [f"{name}: {dumps_text(value)}" for name, value in facts.items() if value is not None]
    body = "\n".join(map(_escape, [str(item.source), *lines]))
    about = f'type="{_escape(item.reason)}" message="{_escape(message)}"'
    return f"{opening}><{tag} {about}>{body}</{tag}></testcase>\n"


def _unusable(error: UnusableFileError) -> str:
    place = f"{error.file}, line {error.line}" if error.line else error.file
    opening = f'  <testcase name="{_escape(place)}" classname="reading">'
    return f'{opening}<error type="unusable-file" message="{_escape(str(error))}"/></testcase>\n'


def _escape(text: str) -> str:
    """XML cannot hold most control characters even as references, so those are named."""
    text = text if len(text) <= _MAX_TEXT else f"{text[:_MAX_TEXT]}…"
    return _NOT_XML.sub(lambda found: marker(found[0]), text).translate(_ENTITIES)
