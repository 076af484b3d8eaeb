"""JUnit XML, which CI systems show as a list of tests."""

import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from tempfile import SpooledTemporaryFile
from time import monotonic
from typing import IO, BinaryIO

from reviewer.model.errors import UnusableFileError
from reviewer.model.item import Item
from reviewer.model.jsonvalue import dumps_text
from reviewer.model.markers import marker
from reviewer.model.result import Cause, Outcome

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
    names = _Names()
    started = lap = monotonic()
    with SpooledTemporaryFile(8 << 20) as suites:
        total: Counter[str] = Counter()
        for name, of_file in groupby(items, lambda item: item.source.file):
            total += _suite(suites, name, (_case(each, fails, names) for each in of_file), lap)
            lap = monotonic()
        if errors := [_unusable(error, names) for error in unusable]:
            total += _suite(suites, "unusable files", errors, lap)
        file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
        file.write(_opening("testsuites", "reviewer check", total, monotonic() - started))
        suites.seek(0)
        shutil.copyfileobj(suites, file)
        file.write(b"</testsuites>\n")


class _Names:
    """GitLab shows only the first test of each name, so a repeated one gains its place."""

    def __init__(self) -> None:
        self._taken: set[int] = set()  # hashes; a clash only adds a place that was not needed

    def unique(self, label: str, place: object) -> str:
        name, tries = _escape(label), 0
        while hash(name) in self._taken:
            tries += 1
            name = f"{_escape(label)} ({_escape(str(place))}{f', {tries}' * (tries > 1)})"
        self._taken.add(hash(name))
        return name


def _suite(
    file: IO[bytes], name: str, cases: Iterable[tuple[str | None, str]], started: float
) -> Counter[str]:
    """Cases are evaluated by batch, so each is given an equal share of the time."""
    counts: Counter[str] = Counter()
    with SpooledTemporaryFile(8 << 20) as lines:
        for tag, element in cases:
            counts.update(["tests", f"{tag}s"])
            lines.write(element.encode())
        seconds = monotonic() - started
        file.write(_opening("testsuite", name, counts, seconds))
        timed = f'<testcase time="{seconds / counts["tests"]:.6f}"'.encode()
        lines.seek(0)
        for line in lines:
            file.write(line.replace(b"<testcase", timed, 1))
    file.write(b"</testsuite>\n")
    return counts


def _opening(tag: str, name: str, counts: Counter[str], seconds: float) -> bytes:
    numbers = " ".join(f'{kind}="{counts[kind]}"' for kind in ("tests", "failures", "errors"))
    return f'<{tag} name="{_escape(name)}" {numbers} time="{seconds:.3f}">\n'.encode()


def _case(item: Item, fails: Callable[[Item], bool], names: _Names) -> tuple[str | None, str]:
    """The tag of its problem, if it has one, and its element."""
    tag = "error" if item.outcome is Outcome.INVALID else "failure" if fails(item) else None
    name = names.unique(item.label, f"{item.source.file}, record {item.source.record}")
    opening = f'  <testcase name="{name}" classname="{_escape(item.evaluator)}"'
    if item.reason is None:
        return None, f"{opening}/>\n"
    differs = ["The output differs from the expected value."] * (item.agrees is False)
    causes: Sequence[Cause | None] = [*item.findings] or [item.cause]
    faults = [f"{each.title}. {each.message}" for each in causes if each]
    if tag is None:
        held = "\n".join(map(_escape, differs + faults))
        return None, f"{opening}><system-out>Held. {held}</system-out></testcase>\n"
    facts = {"input": item.input or item.raw, "output": item.output, "expected": item.expected}
    lines = [f"{name}: {dumps_text(value)}" for name, value in facts.items() if value is not None]
    body = "\n".join(map(_escape, [*differs, *faults, "", str(item.source), *lines]))
    message = " ".join(differs + ([item.cause.message] if item.cause else []))
    about = f'type="{_escape(item.reason)}" message="{_escape(message)}"'
    return tag, f"{opening}><{tag} {about}>{body}</{tag}></testcase>\n"


def _unusable(error: UnusableFileError, names: _Names) -> tuple[str, str]:
    place = f"{error.file}, line {error.line}" if error.line else error.file
    opening = f'  <testcase name="{names.unique(place, "unusable")}" classname="reading">'
    message = _escape(str(error))
    problem = f'<error type="unusable-file" message="{message}">{message}</error>'
    return "error", f"{opening}{problem}</testcase>\n"


def _escape(text: str) -> str:
    """XML cannot hold most control characters even as references, so those are named."""
    text = text if len(text) <= _MAX_TEXT else f"{text[:_MAX_TEXT]}…"
    return _NOT_XML.sub(lambda found: marker(found[0]), text).translate(_ENTITIES)
