"""Reading exports and backups, which come from elsewhere and so are checked throughout."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import ExitStack
from datetime import UTC, datetime
from operator import attrgetter
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from reviewer.evaluators import BUILT_IN, rebuild
from reviewer.model.case import Case
from reviewer.model.errors import ReviewerError, StorageError, UnusableFileError
from reviewer.model.history import Action, Decision, Event, Verdict
from reviewer.model.jsonvalue import Json, JsonObject, dumps_text, loads_own
from reviewer.model.progress import Progress, ProgressCallback, each, no_progress
from reviewer.model.read_options import ReadOptions, Source
from reviewer.model.record import Record, Shape
from reviewer.model.result import Cause, Outcome, Result
from reviewer.readers.content import Content
from reviewer.writers.json_export import FORMAT, VERSION

_Number = Annotated[int, Meta(ge=1, lt=1 << 39)]
_Name = Annotated[str, Meta(pattern=r"^[^\x00-\x1f\ud800-\udfff]+$")]


class _Source(Struct):
    file: str
    line: Annotated[int, Meta(ge=0, lt=1 << 60)] | None
    record: Annotated[int, Meta(ge=1, lt=1 << 31)]


class _Fix(Struct):
    input: dict[str, Any]
    expected: Any
    output: Any
    outcome: Outcome
    cause: Cause | None


class _Definition(Struct):
    name: _Name
    version: Any
    options: dict[str, Any]


class _Item(Struct):
    """The keys of an `Item` that a merge reads, with the limits that the store sets."""

    case: _Number
    key: str
    id: str | None
    source: _Source
    raw: str
    columns: dict[str, Any] | None
    context: dict[str, str] | None
    evaluator: _Name
    input: dict[str, Any]
    output: Any
    outcome: Outcome
    cause: Cause | None
    expected: Any
    agrees: bool | None
    history: list[dict[str, Any]]  # see `_parse_event`
    decision: Decision | None = None
    gone: bool = False
    definition: _Definition | None = None


class ExportedItem(NamedTuple):
    """An item of an export or a backup, checked and ready to merge."""

    case: Case
    key: bytes
    number: int
    file: str
    gone: bool
    definition: JsonObject
    history: list[Event]
    json: JsonObject  # as it was read


def read_export(path: Path, on_progress: ProgressCallback = no_progress) -> list[ExportedItem]:
    """A JSON or JSON Lines export, or a list of items that a script has picked from one."""
    doing = f"Reading {path.name}"
    on_progress(Progress(doing, 0))
    data = _text_of(path)
    if not data.strip() and path.suffix.lower() != ".jsonl":  # that may be an empty queue
        raise UnusableFileError(f"{path}: this file is empty. Export it again.")
    try:
        try:
            whole = loads_own(data) if data.strip() else []
        except ValueError:
            if not _is_json_lines(data):
                raise
            return parse_items(str(path), _lines(path, each(data.splitlines(), on_progress, doing)))
    except (ValueError, RecursionError) as error:
        raise UnusableFileError(
            f"{path}: this is not a whole JSON or JSON Lines export ({error})."
        ) from error
    if isinstance(whole, list):
        return parse_items(str(path), each(whole, on_progress, doing))
    if isinstance(whole, dict) and "key" in whole:
        return parse_items(str(path), [whole])
    if not isinstance(whole, dict) or whole.get("format") != FORMAT:
        raise UnusableFileError(f"{path}: this is not a Reviewer export.")
    _check_version(str(path), whole.get("version"))
    if not isinstance(whole.get("items"), list):
        raise UnusableFileError(f"{path}: this export has no list of items.")
    return parse_items(str(path), each(whole["items"], on_progress, doing), whole.get("evaluators"))


def _check_version(name: str, version: Json) -> None:
    if type(version) is not int or version < 1:
        found = dumps_text(version)[:40]
        raise UnusableFileError(f"{name}: expected a whole number in “version”; found {found}.")
    if version > VERSION:
        raise StorageError(
            f"{name}: a newer Reviewer wrote this export (format {version}; this one reads up to "
            f"{VERSION}). Update Reviewer."
        )


def _text_of(path: Path) -> bytes:
    """As UTF-8. It may have been gzipped, or turned into UTF-16 by PowerShell's `>`."""
    if path.suffix == ".review":
        raise UnusableFileError(f"{path}: this is a workspace. Export it, and merge the export.")
    with ExitStack() as resources:
        content = Content(Source(str(path), path), ReadOptions(), resources)
        text = content.read_all()
        if content.notices:
            raise content.error(
                "it was saved in an old encoding, which loses text. Export it again"
            )
        return bytes(text)


def _is_json_lines(data: bytes) -> bool:
    """Whether the first line is a whole object."""
    first = re.match(rb"\s*\{[^\r\n]*", data)
    try:
        return bool(first and isinstance(loads_own(first[0]), dict))
    except ValueError:
        return False


def _lines(path: Path, lines: Iterable[bytes]) -> Iterable[Json]:
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                yield loads_own(line)
        except ValueError as error:
            raise UnusableFileError(
                f"{path}, line {number}: this is not JSON ({error})."
            ) from error


def parse_items(name: str, items: Iterable[Json], evaluators: Json = None) -> list[ExportedItem]:
    definitions = {name: evaluator.definition() for name, evaluator in BUILT_IN.items()}
    parsed = []
    place = "evaluators"
    try:
        msgspec.convert(evaluators or [], list[_Definition])
        definitions |= {definition["name"]: definition for definition in evaluators or []}
        for number, item in enumerate(items, 1):
            place = f"item {number:,}"
            if isinstance(item, dict) and "key" in item:  # JSON Lines has no heading to say it
                _check_version(name, item.get("version", 1))
            parsed.append(_parse(item, definitions))
    except (ValueError, RecursionError) as error:
        raise UnusableFileError(
            f"{name}, {place}: this is not as Reviewer exports it ({error})."
        ) from error
    return parsed


def one_for_each_key(items: Iterable[ExportedItem]) -> list[ExportedItem]:
    """The last item of each key, with the events of them all."""
    latest: dict[bytes, ExportedItem] = {}
    events: dict[bytes, dict[str, Event]] = defaultdict(dict)
    for item in items:
        latest[item.key] = item
        events[item.key].update((event.id, event) for event in item.history)
    histories = ((item, list(events[key].values())) for key, item in latest.items())
    return [
        last._replace(
            history=history, json={**last.json, "history": [*map(Event.to_json, history)]}
        )
        for last, history in histories
    ]


def _parse(item: JsonObject, definitions: dict[str, JsonObject]) -> ExportedItem:
    known = msgspec.convert(item, _Item)
    if known.definition:
        definitions[known.evaluator] = item["definition"]
    definition = definitions.get(known.evaluator)
    if definition is None or definition["name"] != known.evaluator:
        raise ValueError(f"the definition of “{known.evaluator}” is missing")
    if (known.cause is None) != (known.outcome is Outcome.CLEAR):
        raise ValueError("a case has a cause exactly when it is not clear")
    if known.id == "":
        raise ValueError("a missing id is null, not empty")
    shape = Shape.OTHER if known.columns is None else Shape.ROW
    raw = known.raw.encode("utf-8", "surrogateescape")
    case = Case(
        Record(known.source.line, raw, known.columns, shape, context=known.context),
        known.source.record,
        known.evaluator,
        known.id,
        known.input,
        known.expected,
        Result(known.output, known.outcome, known.cause),
        known.agrees,
        _is_editable(definition),
    )
    key = case.key
    if key.hex() != known.key:
        raise ValueError("its key does not belong to its id and input, so one of them was edited")
    history = [_parse_event(key, *numbered) for numbered in enumerate(known.history, 1)]
    signed = attrgetter("verdict", "note", "reviewer")
    if known.decision and signed(known.decision) not in map(signed, history):
        raise ValueError("its decision is not in its history, so it was edited and would be lost")
    return ExportedItem(
        case, key, known.case, known.source.file, known.gone, definition, history, item
    )


def _parse_event(key: bytes, number: int, written: JsonObject) -> Event:
    try:
        event = Event.from_json(key, written)
        msgspec.convert(event.fix, _Fix | None)
        if not re.fullmatch("([0-9a-f]{16})?", written["track"]):
            raise ValueError("expected 16 hexadecimal digits, or none, in “track”")
        if (event.action is Action.DECIDE) != (event.verdict is not None):
            raise ValueError("only a decision has a verdict, and it must")
        if (event.verdict is Verdict.FIX) != (event.fix is not None):
            raise ValueError("only a fix has a correction, and it must")
        return replace(event, at=_in_utc(event.at))
    except ValueError as error:
        raise ValueError(f"event {number} of its history: {error}") from error


def _in_utc(time: str) -> str:
    """Events are ordered by this text, and JSON tools may have spelled it another way."""
    try:
        at = datetime.fromisoformat(time)
        if at.tzinfo:
            return at.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
    except (ValueError, OverflowError):
        pass
    raise ValueError(f"expected a time with its zone in “at”; found “{time[:40]}”")


def _is_editable(definition: JsonObject) -> bool:
    if definition["name"] in BUILT_IN:
        return False
    try:  # only a rule has options
        return bool(definition["options"]) or rebuild(definition).is_editable
    except ReviewerError:  # a plug-in that is not installed here
        return False
