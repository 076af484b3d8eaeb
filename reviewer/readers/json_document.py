"""JSON: an array, one object, records under a key, or values one after another."""

import json
import re
from collections.abc import Iterator

from reviewer.model.jsonvalue import JsonObject
from reviewer.model.limits import RECORD_BYTES
from reviewer.model.record import Record
from reviewer.readers import jsonl
from reviewer.readers.content import Content
from reviewer.readers.json_record import ends_early
from reviewer.readers.json_scanner import CutOffError, Scanner, decode_at
from reviewer.readers.wrapper import USUAL_KEYS, find_records

_FIRST_LOOK = 1 << 20
_OPENING = re.compile(rb'\s*(\{\s*"|\[\s*(\{\s*["}]|"|\]\s*$))')
_KEY = re.compile(r'\s*[{,]\s*("(?:[^"\\]|\\.)*+")\s*:\s*')
_FIRST_ELEMENT = re.compile(r'\[\s*([{"])')


def recognises(content: Content) -> bool:
    if content.suffix in (".json", *jsonl.SUFFIXES):
        return True
    if not _OPENING.match(content.head):
        return False
    text = content.head.decode("utf-8", "replace").strip()
    try:
        rest = text[decode_at(text)[1] :].lstrip()
    except json.JSONDecodeError as error:
        # A file that is named as something else has to prove itself.
        return ends_early(error) or not content.suffix
    except (ValueError, RecursionError):
        return True
    return rest[:1] in ("", "{", "[", ",")


def read(content: Content) -> Iterator[Record]:
    path = _path_to_records(content)
    scanner = Scanner(content)
    try:
        if path:
            yield from _under(path, scanner, content)
            if scanner.peek():
                raise scanner.unexpected("the end of the file")
        while first := scanner.peek():
            if first == "[":
                yield from scanner.elements()
            elif first in '{"':
                yield scanner.record()
            else:
                raise scanner.unexpected("an object or a list")
            scanner.take(",")
    except CutOffError as error:
        yield error.record


def _under(path: tuple[str, ...], scanner: Scanner, content: Content) -> Iterator[Record]:
    is_read = False
    for key in scanner.keys():  # noqa: SIM118
        first = scanner.peek()
        if key == path[0] and first == ("{" if path[1:] else "["):
            yield from _under(path[1:], scanner, content) if path[1:] else scanner.elements()
            is_read = True
            continue
        line = scanner.line
        passed = scanner.record()
        if passed.fault and passed.fault.code == "broken-json":
            content.notices.append(f"“{key}” at line {line} is broken JSON, and was not read.")
        elif is_read and not content.log and key not in content.sheets:
            is_list = _FIRST_ELEMENT.match(passed.raw[:256].decode("utf-8", "replace"))
            if is_list:
                content.notices.append(f"The list “{key}” at line {line} was not read.")


def _path_to_records(content: Content) -> tuple[str, ...]:
    if not content.head.lstrip().startswith(b"{"):
        return ()
    for size in (_FIRST_LOOK, RECORD_BYTES):
        text = content.peek(size).decode("utf-8", "replace").lstrip()
        try:
            document, end = decode_at(text)
        except (ValueError, RecursionError):
            document = _outline(text, 0, levels=2)
            if _shows_records(document):
                break
        else:
            if text[end:].strip():
                return ()
            break
    return find_records(document, content)


def _shows_records(outline: JsonObject) -> bool:
    results = outline.get("results")
    inner = results if isinstance(results, dict) else outline
    return any(isinstance(inner.get(key), list) for key in USUAL_KEYS)


def _outline(text: str, at: int, levels: int) -> JsonObject:
    """The members of an object that is cut or broken, with a stand-in for the last one."""
    members: JsonObject = {}
    while found := _KEY.match(text, at):
        try:
            key = json.loads(found[1])
        except ValueError:
            break
        try:
            members[key], at = decode_at(text, found.end())
        except (ValueError, RecursionError):
            members[key] = None
            if _FIRST_ELEMENT.match(text, found.end()):
                members[key] = [{}]
            elif text.startswith("{", found.end()) and levels > 1:
                members[key] = _outline(text, found.end(), levels - 1)
            break
    return members
