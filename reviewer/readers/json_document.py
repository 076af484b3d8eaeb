"""JSON: an array, one object, records under a key, or values one after another."""

import json
import re
from collections.abc import Iterator

from reviewer.model.fields import field_path
from reviewer.model.jsonvalue import Json, JsonObject
from reviewer.model.limits import RECORD_BYTES
from reviewer.model.record import Fact, Record
from reviewer.model.words import listed
from reviewer.readers import jsonl, pandas_json
from reviewer.readers.content import Content
from reviewer.readers.json_comments import without_comments
from reviewer.readers.json_parser import CutOffError, Scanner, decode_at, ends_early
from reviewer.readers.logs.chat import is_chat
from reviewer.readers.table import CASE_FIELDS, COMMON_COLUMNS, mapped_names

LIST_KEYS = (
    *("cases", "test_cases", "testCases", "tests", "records", "items", "examples", "samples"),
    *("rows", "results", "outputs", "responses", "answers", "lines", "data"),
)
SUFFIXES = (".json", ".jsonc")
_FIRST_PEEK_BYTES = 1 << 20
_OPENING = re.compile(r'\s*(\{\s*"|\[\s*(\{\s*["}]|"|\]\s*$))')
_KEY = re.compile(r'\s*[{,]\s*("(?:[^"\\]|\\.)*+")\s*:\s*')
_FIRST_ELEMENT = re.compile(r'\[\s*([{"])')


def recognises(content: Content) -> bool:
    if content.suffix in (*SUFFIXES, *jsonl.SUFFIXES):
        return True
    if not content.head.lstrip().startswith((b"{", b"[", b"/")):
        return False
    text = without_comments(content.head.decode("utf-8", "replace")).strip()
    if not _OPENING.match(text):
        return False
    try:
        rest = text[decode_at(text)[1] :].lstrip()
    except json.JSONDecodeError as error:
        # A file that is named as something else must be valid JSON to count.
        return ends_early(error) or not content.suffix
    except (ValueError, RecursionError):
        return True
    return rest[:1] in ("", "{", "[", ",")


def read(content: Content) -> Iterator[Record]:
    document = _opening_object(content)
    if document and pandas_json.recognises(document, content):
        yield from pandas_json.read(content)
        return
    path = find_records(document, content) if document else ()
    scanner = Scanner(content)
    try:
        if path:
            yield from _records_under(path, scanner, content)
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


def _records_under(path: tuple[str, ...], scanner: Scanner, content: Content) -> Iterator[Record]:
    is_read = False
    for key in scanner.keys():  # noqa: SIM118
        first = scanner.peek()
        if key == path[0] and first == ("{" if path[1:] else "["):
            yield from (
                _records_under(path[1:], scanner, content) if path[1:] else scanner.elements()
            )
            is_read = True
            continue
        line = scanner.line
        passed = scanner.record()
        if passed.fault and passed.fault.code == "broken-json":
            content.notices.append(f"“{key}” at line {line} is broken JSON, and was not read.")
        elif content.log == "inspect":
            content.header[key] = passed.value
        elif is_read and not content.log and key not in content.sheets:
            is_list = _FIRST_ELEMENT.match(passed.raw[:256].decode("utf-8", "replace"))
            if is_list:
                content.notices.append(f"The list “{key}” at line {line} was not read.")


def _opening_object(content: Content) -> JsonObject | None:
    """The object that is the whole file, or the outline of one that is large or broken."""
    if not content.head.lstrip().startswith((b"{", b"/")):
        return None
    document: JsonObject
    for size in (_FIRST_PEEK_BYTES, RECORD_BYTES):
        text = without_comments(content.peek(size).decode("utf-8", "replace")).lstrip()
        if not text.startswith("{"):
            return None
        try:
            document, end = decode_at(text)
        except (ValueError, RecursionError):
            document = _outline(text, 0, levels=2)
            if _shows_records(document) or pandas_json.recognises(document, content):
                break
        else:
            if text[end:].strip():
                return None
            break
    return document


def _shows_records(outline: JsonObject) -> bool:
    results = outline.get("results")
    inner = results if isinstance(results, dict) else outline
    return any(isinstance(inner.get(key), list) for key in LIST_KEYS)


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


def find_records(document: JsonObject, content: Content) -> tuple[str, ...]:
    """The keys that lead to the list of records; none where the document is itself the record."""
    if isinstance(document.get("eval"), dict) and "task" in document["eval"]:
        content.log = "inspect"
        content.header = {key: value for key, value in document.items() if key != "samples"}
        return ("samples",)
    results = document.get("results")
    if isinstance(results, dict) and isinstance(results.get("results"), list):
        content.log = "promptfoo" if "version" in results else None
        return ("results", "results")
    if (each := content.options.each) and (
        each in ("@", *document) or field_path(each).roots & document.keys()
    ):
        return ()
    lists = [key for key, value in document.items() if _holds_records(key, value)]
    if not lists and (path := _one_level_down(document, content)):
        content.notices.append(f"The records are those under “{'.'.join(path)}”.")
        return path
    if content.options.sheet in lists:
        chosen = content.options.sheet
    elif not lists or ("cases" not in lists and _is_record(document, lists, content)):
        return ()
    else:
        chosen = next((key for key in LIST_KEYS if key in lists), lists[0])
    if chosen == "tests" and Fact.DEFAULT_TEST in document:
        content.header[Fact.DEFAULT_TEST] = document[Fact.DEFAULT_TEST]
    notice = f"The records are those under “{chosen}”."
    if len(lists) > 1:
        content.sheet, content.sheets = chosen, lists
        others = listed(f"“{key}”" for key in lists if key != chosen)
        notice += f" To read {others} instead, choose it as the sheet."
    content.notices.append(notice)
    return (chosen,)


def _one_level_down(document: JsonObject, content: Content) -> tuple[str, ...]:
    """As in {"suite": {"cases": [...]}}, so long as there is just one such list."""
    found = [
        (outer, key)
        for outer, inner in document.items()
        if isinstance(inner, dict)
        for key, value in inner.items()
        if _holds_records(key, value)
    ]
    if len(found) != 1 or found[0][1] not in LIST_KEYS:
        return ()
    names = (COMMON_COLUMNS - {"data"}) | mapped_names(content.options)
    return () if names & document.keys() or content.suffix in jsonl.SUFFIXES else found[0]


def _holds_records(key: str, value: Json) -> bool:
    if not isinstance(value, list):
        return False
    return isinstance(value[0], dict | str) if value else key in LIST_KEYS


def _is_record(document: JsonObject, lists: list[str], content: Content) -> bool:
    own = document.keys() & (CASE_FIELDS - {"data", "evaluator"} | mapped_names(content.options))
    usual = set(lists).intersection(LIST_KEYS)
    if own == {"status"}:  # a service's reply has one beside its list, a status case beside `data`
        return not usual - {"data"}
    if own:
        return True
    if not usual and not content.options.paths and is_chat(document):
        return True
    # A list of tags or of chat messages does not make a wrapper of an object with an answer.
    has_answer = bool(COMMON_COLUMNS & (document.keys() - lists))
    return not usual and (has_answer or content.suffix in jsonl.SUFFIXES)
