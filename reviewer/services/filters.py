"""From the names that a person types to those of a `Query`. What fits nothing is refused."""

import os
import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path

from msgspec.structs import replace

from reviewer.model.errors import RefusedError
from reviewer.model.filters import (
    CASE_NAMES,
    FIELD_PREFIX,
    FURTHER_NAMES,
    OUTPUT_PREFIX,
    SET_NAMES,
    Filter,
    Operator,
    field_of,
    number_in,
    number_text,
)
from reviewer.model.history import Origin, State, Verdict
from reviewer.model.jsonvalue import dumps_text, loads
from reviewer.model.progress import ProgressCallback, no_progress
from reviewer.model.query import Query
from reviewer.model.result import Outcome
from reviewer.model.turns import value_at
from reviewer.model.words import listed
from reviewer.services import browse, fields
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import audits, files, queries, shares
from reviewer.store.field_index import FieldIndex
from reviewer.store.sorting import SORT_NAMES

_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_CHOICES: dict[str, Iterable[str]] = {
    "outcome": Outcome,
    "state": State,
    "verdict": Verdict,
    "origin": Origin,
}


def parse(written: str | Iterable[str]) -> tuple[Filter, ...]:
    return tuple(map(Filter.parse, [written] if isinstance(written, str) else written))


def narrowed(
    ws: OpenWorkspace,
    query: Query,
    typed: Sequence[Filter],
    *,
    sort: str | None = None,
    search_in: Sequence[str] = (),
    on_progress: ProgressCallback = no_progress,
) -> Query:
    """The query with these filters too, and its fields indexed. Call it outside any snapshot."""
    query = query.narrowed(*(resolve_filter(ws, each, on_progress) for each in typed))
    if sort is not None:
        query = replace(query, sort=resolve_name(ws, sort, on_progress, further=SORT_NAMES))
    if search_in:
        paths = (resolve_field(ws, name, on_progress) for name in search_in)
        query = replace(query, search_fields=tuple(paths))
    queries.index_fields(ws.db, query, on_progress=on_progress)
    return query


def resolve_name(
    ws: OpenWorkspace,
    name: str,
    on_progress: ProgressCallback = no_progress,
    *,
    further: Sequence[str] = FURTHER_NAMES,
) -> str:
    """A name as filters, sorts and counts hold it. A field comes before the `further` names."""
    if name in CASE_NAMES:
        return name
    outputs = [OUTPUT_PREFIX + field for field in browse.output_fields(ws)]
    if name in (*further, *outputs) and name not in (each.path for each in fields.list_fields(ws)):
        return name
    return FIELD_PREFIX + resolve_field(ws, name, on_progress, CASE_NAMES)


def resolve_field(
    ws: OpenWorkspace,
    name: str,
    on_progress: ProgressCallback = no_progress,
    other_names: Sequence[str] = (),
) -> str:
    """The path of a field that some record has."""
    db, known = ws.db, [each.path for each in fields.list_fields(ws)]
    # The second choice is for a record that has an object under the key `record`.
    paths = list(dict.fromkeys([field_of(name) or name, name]))
    if found := next((path for path in paths if path in known), None):
        return found
    for path in paths:
        indexes = (FieldIndex(db, run, path) for run in files.live_runs(db))
        if any(block.is_present for index in indexes for block in index.blocks(on_progress)):
            return path
    advice = nearest_advice(paths[0], [*known, *other_names])
    raise RefusedError(f"No record of {ws.path.name} has the field “{paths[0]}”. {advice}".strip())


def resolve_filter(ws: OpenWorkspace, typed: Filter, on_progress: ProgressCallback) -> Filter:
    name = resolve_name(ws, typed.name, on_progress, further=(*FURTHER_NAMES, *SET_NAMES))
    value = _set_numbered(ws, typed) if name in SET_NAMES else typed.value
    if typed.operator in (Operator.EQUALS, Operator.DIFFERS) and isinstance(value, str):
        if name == "file":
            value = _file_named(ws, value)
        elif name.startswith(OUTPUT_PREFIX):
            value = _as_json(value)
        elif path := field_of(name):
            value = _as_counted(ws, path, value, on_progress)
        elif name in _CHOICES and value not in ("", *_CHOICES[name]):
            raise RefusedError(f"Expected {listed(_CHOICES[name], 'or')} in “{typed}”.")
    return Filter(name, typed.operator, value)


def _as_counted(ws: OpenWorkspace, path: str, typed: str, on_progress: ProgressCallback) -> str:
    """A typed 1.0 means the JSON number 1, unless some record has that very text."""
    number = number_in(typed)
    if number is None or number_text(number) == typed:
        return typed
    has_numbers = False
    for run in files.live_runs(ws.db):
        for block in FieldIndex(ws.db, run, path).blocks(on_progress):
            if typed in block.texts:
                return typed
            has_numbers |= block.has_numbers
    return number_text(number) if has_numbers else typed


def _set_numbered(ws: OpenWorkspace, typed: Filter) -> int:
    found = audits.in_force(ws.db) if typed.name == "audit" else shares.listed(ws.db)
    numbers = [str(each.number) for each in found]
    if typed.operator not in (Operator.EQUALS, Operator.DIFFERS):
        raise RefusedError(f"Expected = or != in “{typed}”.")
    if str(typed.value) not in numbers:
        advice = f" Choose {listed(numbers, 'or')}." if numbers else ""
        raise RefusedError(f"{ws.path.name} has no {typed.name} “{typed.value}”.{advice}")
    return int(typed.value)


def by_value_at(ws: OpenWorkspace, row: int, name: str) -> list[Filter]:
    """The filters that compare cases with this row, under a name that they can be sorted by."""
    name = "verdict" if name == "decision" else name
    value = _value_at(ws, row, name)
    if value is None:
        return []
    operators = [Operator.EQUALS, Operator.DIFFERS]
    if field_of(name) and (number_in(str(value)) is not None or _DATE.match(str(value))):
        operators += [Operator.LESS, Operator.GREATER]
    return [Filter(name, operator, value) for operator in operators]


def _value_at(ws: OpenWorkspace, row: int, name: str) -> str | int | None:
    if path := field_of(name):
        return fields.field_values(ws, [row], [path], None).get(row, [None])[0]
    if (case := browse.case_at(ws, row)) is None:
        return None
    item, decision = case.item, case.item.decision
    if name.startswith(OUTPUT_PREFIX):
        value = value_at(item.output, *name.removeprefix(OUTPUT_PREFIX).split("."))
        return None if value is None else dumps_text(value)
    values: dict[str, str | int | None] = {
        "file": next((run.file for run in files.all_runs(ws.db) if run.id == case.run), None),
        "outcome": item.outcome.value,
        "cause": item.reason,
        "evaluator": item.evaluator,
    }
    if decision:
        values |= {"verdict": decision.verdict.value, "reviewer": decision.reviewer}
        values["origin"] = decision.origin and str(decision.origin)
    return values.get(name)


def _as_json(typed: str) -> str:
    try:
        return dumps_text(loads(typed))
    except ValueError:
        return dumps_text(typed)


def _file_named(ws: OpenWorkspace, name: str) -> int:
    runs, labels = files.live_runs(ws.db), files.labels(ws.db)
    path = Path(os.path.realpath(name)) if "\0" not in name else None
    found = {run.file for run in runs if labels[run.file] == name} or {
        run.file
        for run in runs
        if name == run.name or (run.path and (run.path == path or run.path.name == name))
    }
    if len(found) > 1:
        choices = listed(sorted(f"“{labels[file]}”" for file in found), "or")
        raise RefusedError(f"Several files are named “{name}”. Choose {choices}.")
    if not found:
        advice = nearest_advice(name, list(dict.fromkeys(labels[run.file] for run in runs)))
        raise RefusedError(f"{ws.path.name} has no file “{name}”. {advice}".strip())
    return found.pop()


def nearest_advice(name: str, known: Sequence[str]) -> str:
    wanted, folded = name.casefold(), {each.casefold(): each for each in known}
    inner = [
        each for each in folded if get_close_matches(wanted, [each.rpartition(".")[2]], 1, 0.8)
    ]
    nearest = dict.fromkeys([*get_close_matches(wanted, folded), *inner])
    if nearest:
        return f"Did you mean {listed([f'“{folded[each]}”' for each in nearest][:5], 'or')}?"
    return f"Choose from {listed((f'“{each}”' for each in known), 'or', 40)}." if known else ""
