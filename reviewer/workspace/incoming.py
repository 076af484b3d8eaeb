"""Reading exports and backups, which come from elsewhere and so are checked throughout."""

import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct

from reviewer.evaluators import BUILT_IN, rebuild
from reviewer.model.case import Case
from reviewer.model.errors import ReviewerError, StorageError, UnusableFileError
from reviewer.model.history import Action, Event, Verdict
from reviewer.model.jsonvalue import Json, JsonObject, loads_own
from reviewer.model.limits import DOCUMENT_BYTES
from reviewer.model.record import Record, Shape
from reviewer.model.result import Cause, Outcome, Result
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


class _Event(Struct):
    event: str
    supersedes: list[str]
    restores: list[str]
    action: Action
    verdict: Verdict | None
    fix: _Fix | None
    note: str
    reviewer: str
    at: str
    track: Annotated[str, Meta(pattern=r"^([0-9a-f]{16})?\Z")]
    judged: Any

    def __post_init__(self) -> None:
        if (self.action is Action.DECIDE) != (self.verdict is not None):
            raise ValueError("only a decision has a verdict, and it must")
        if (self.verdict is Verdict.FIX) != (self.fix is not None):
            raise ValueError("only a fix has a correction, and it must")


class _Definition(Struct):
    name: _Name
    version: Any
    options: dict[str, Any]


class _Item(Struct):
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
    history: list[_Event]
    gone: bool = False
    definition: _Definition | None = None


class Incoming(NamedTuple):
    case: Case
    key: bytes
    number: int
    file: str
    gone: bool
    definition: JsonObject
    history: list[Event]
    item: JsonObject  # as it was read


def read_export(path: Path) -> list[Incoming]:
    """A JSON or JSON Lines export."""
    data = read_bytes(path)
    try:
        try:
            whole = loads_own(data) if data.strip() else None
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
            whole = None
        if not isinstance(whole, dict) or "key" in whole:
            return parse_items(str(path), _lines(path, data))
    except (ValueError, RecursionError) as error:
        raise UnusableFileError(f"{path}: this is not a whole JSON export ({error}).") from error
    if whole.get("format") != FORMAT:
        raise UnusableFileError(f"{path}: this is not a Reviewer export.")
    _check_version(str(path), whole.get("version"))
    if not isinstance(whole.get("items"), list):
        raise UnusableFileError(f"{path}: this export has no list of items.")
    return parse_items(str(path), whole["items"], whole.get("evaluators"))


def _check_version(name: str, version: Json) -> None:
    if type(version) is not int or version < 1:
        raise UnusableFileError(f"{name}: this export has no valid format version.")
    if version > VERSION:
        raise StorageError(
            f"{name}: a newer Reviewer wrote this export (format {version}; this one reads up to "
            f"{VERSION}). Update Reviewer."
        )


def read_bytes(path: Path) -> bytes:
    if path.suffix == ".review":
        raise UnusableFileError(f"{path}: this is a workspace. Export it, and merge the export.")
    try:
        if path.stat().st_size > DOCUMENT_BYTES:
            raise UnusableFileError(f"{path}: it is past the limit of 1 GiB. Export it in parts.")
        return path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    except OSError as error:
        raise UnusableFileError(f"{path}: {error.strerror}.") from error


def _lines(path: Path, data: bytes) -> Iterable[Json]:
    for number, line in enumerate(data.split(b"\n"), 1):
        try:
            if line.strip():
                yield loads_own(line)
        except ValueError as error:
            raise UnusableFileError(
                f"{path}, line {number}: this is not JSON ({error})."
            ) from error


def parse_items(name: str, items: Iterable[Json], evaluators: Json = None) -> list[Incoming]:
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


def one_for_each_key(some: Iterable[Incoming]) -> list[Incoming]:
    """The last item of each key, with the events of them all."""
    latest: dict[bytes, Incoming] = {}
    events: dict[bytes, dict[str, Event]] = defaultdict(dict)
    for incoming in some:
        latest[incoming.key] = incoming
        events[incoming.key].update((event.id, event) for event in incoming.history)
    histories = ((incoming, list(events[key].values())) for key, incoming in latest.items())
    return [
        each._replace(
            history=history, item={**each.item, "history": [*map(Event.to_json, history)]}
        )
        for each, history in histories
    ]


def _parse(item: JsonObject, definitions: dict[str, JsonObject]) -> Incoming:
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
    history = [Event.from_json(key, event) for event in item["history"]]
    return Incoming(case, key, known.case, known.source.file, known.gone, definition, history, item)


def _is_editable(definition: JsonObject) -> bool:
    if definition["name"] in BUILT_IN:
        return False
    try:  # only a rule has options
        return bool(definition["options"]) or rebuild(definition).is_editable
    except ReviewerError:  # a plug-in that is not installed here
        return False
