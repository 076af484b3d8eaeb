"""The Python API. Its names and arguments stay as they are in every later release."""

import os
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, Self, TypeAlias, TypeVar

from reviewer.evaluators import find, installed
from reviewer.model.errors import RefusedError, StorageError
from reviewer.model.history import State, Verdict
from reviewer.model.item import Item
from reviewer.model.progress import ProgressCallback, ignore_progress
from reviewer.model.query import Query, View
from reviewer.model.read_options import ReadOptions
from reviewer.model.report import Report
from reviewer.model.result import Result
from reviewer.model.words import listed
from reviewer.pipeline import sources
from reviewer.services import (
    backups,
    exports,
    fixes,
    imports,
    merges,
    review,
    undo_stack,
    workspaces,
)
from reviewer.services.file_check import FileCheck
from reviewer.services.selection import choose
from reviewer.services.user_data import settings
from reviewer.store import items, queries
from reviewer.store.database import Database

AnyPath: TypeAlias = str | os.PathLike[str]
Choice = TypeVar("Choice", State, Verdict, View)


def list_evaluators() -> list[str]:
    """The names of the built-in evaluators and of the installed plug-ins."""
    return list(installed()[0])


def evaluate(evaluator: AnyPath, input: Mapping[str, Any]) -> Result:
    """One input's `output`, `outcome` and `cause`, under a named evaluator or a rule file."""
    return find(os.fspath(evaluator)).evaluate(dict(input))


def check(
    path: AnyPath,
    evaluator: AnyPath | None = None,
    *,
    map: Mapping[str, str] | None = None,
    set: Mapping[str, str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Iterator[Item]:
    """Evaluate a file or folder as it is read, with no workspace."""
    run = FileCheck(_reading(evaluator, map, set, encoding, sheet))
    found, _ = sources.sources_of([path])
    for source, name in zip(found, sources.short_names(found), strict=True):
        yield from run.items(source, name)


class Workspace:
    """A `.review` file. Every change is on the disk when its method returns."""

    def __init__(self, path: AnyPath, *, reviewer: str | None = None, create: bool = True) -> None:
        self._db = workspaces.opened(Path(path), create=create)
        self._reviewer = reviewer or settings.reviewer_name()
        self._watch: ProgressCallback = ignore_progress

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    def load(
        self,
        path: AnyPath,
        evaluator: AnyPath | None = None,
        *,
        map: Mapping[str, str] | None = None,
        set: Mapping[str, str] | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
    ) -> list[Report]:
        """Import a file or folder, with a report for each file. A known path is reloaded."""
        reading = _reading(evaluator, map, set, encoding, sheet)
        try:
            return [imports.load(self._db, each, reading) for each in sources.sources_of([path])[0]]
        finally:
            imports.tidy(self._db)

    def items(
        self,
        scope: str = "all",
        *,
        state: str | None = None,
        cause: str | None = None,
        search: str = "",
    ) -> Iterator[Item]:
        """In file order. `scope` is queue, open, all or gone."""
        wanted = None if state is None else _choice(State, state)
        query = Query(_choice(View, scope), cause=cause, state=wanted, search=search)
        return self._each(queries.select(self._db, query))

    def _each(self, ids: Sequence[int]) -> Iterator[Item]:
        # No transaction is held, so that the caller can decide as it goes.
        missing = len(ids)
        for _, item in items.items(self._db, ids):
            missing -= 1
            yield item
        if missing:
            raise StorageError(f"{self._db.path}: a file was reloaded or removed meanwhile.")

    def decide(
        self,
        verdict: str,
        *,
        id: str | None = None,
        case: int | None = None,
        cause: str | None = None,
        note: str | None = None,
        input: Mapping[str, Any] | None = None,
        expected: Any = None,
        confirm: bool = False,
    ) -> str:
        """Decide by id, by case number, or all open cases of a cause. Says what it did.

        A fix takes corrected fields as `input`, a corrected `expected` value, or both, and needs
        `confirm` if it is still held.
        """
        chosen, is_bulk = _choice(Verdict, verdict), cause is not None
        is_corrected = input is not None or expected is not None
        if chosen is Verdict.FIX and is_bulk:
            raise RefusedError("A fix corrects one case. Name it by id or by case number.")
        if chosen is not Verdict.FIX and is_corrected:
            raise RefusedError("Only a fix has a corrected input or expected value.")

        def act(db: Database, ids: Sequence[int], by: str) -> review.StepResult:
            fix = None
            if is_corrected and (item := items.item(db, ids[0])):
                evaluator, whole = fixes.evaluator_of(db, ids[0]), {**item.input, **(input or {})}
                fix = fixes.correction(item, evaluator, whole, expected, confirmed=confirm)
            return review.decide(
                db, ids, chosen, by, note=note, fix=fix, only_open=is_bulk, on_progress=self._watch
            )

        return self._on_cases(act, id, case, cause)

    def flag(self, *, id: str | None = None, case: int | None = None, flagged: bool = True) -> str:
        """Bring a clear case into the queue, or take the flag away."""
        return self._on_cases(partial(review.flag, flagged=flagged), id, case)

    def reopen(self, *, id: str | None = None, case: int | None = None) -> str:
        """Make a decided case open again."""
        return self._on_cases(review.reopen, id, case)

    def undo(self) -> str:
        """Take back this reviewer's latest step."""
        return self._done(undo_stack.undo(self._db, self._reviewer, self._watch))

    def redo(self) -> str:
        """Bring back the step that this reviewer undid last."""
        return self._done(undo_stack.redo(self._db, self._reviewer, self._watch))

    def export(
        self,
        target: AnyPath | BinaryIO,
        *,
        scope: str = "queue",
        format: str | None = None,
        parts: int = 1,
    ) -> str:
        """Write json, jsonl, csv or cases. Without `format`, the file's ending decides."""
        where = Path(target) if isinstance(target, str | os.PathLike) else target
        format = format or exports.format_of(where if isinstance(where, Path) else None)
        return str(exports.export(self._db, Query(_choice(View, scope)), format, where, parts))

    def merge(self, *exports: AnyPath) -> str:
        """Take in colleagues' exports as one step. Says what came of it."""
        paths = [Path(export) for export in exports]
        names = [path.name for path in paths]
        merged = merges.merge(self._db, merges.read_exports(paths), names, self._reviewer)
        self._back_up()
        return str(merged)

    def _on_cases(
        self,
        act: Callable[[Database, Sequence[int], str], review.StepResult],
        id: str | None,
        case: int | None,
        cause: str | None = None,
    ) -> str:
        with self._db.writing():  # or another program's reload could replace the chosen rows
            change = act(self._db, choose(self._db, id, case, cause), self._reviewer)
        return self._done(change)

    def _done(self, change: review.StepResult) -> str:
        self._back_up()
        return f"{change.summary}."

    def _back_up(self) -> None:
        try:
            backups.update(self._db, self._watch)
        except StorageError as error:  # the change itself is saved
            warnings.warn(str(error), RuntimeWarning, stacklevel=1)


class WatchedWorkspace(Workspace):
    """For the command line, which shows how far a long step is."""

    def __init__(self, path: Path, reviewer: str | None, on_progress: ProgressCallback) -> None:
        super().__init__(path, reviewer=reviewer, create=False)
        self._watch = on_progress


def _reading(
    evaluator: AnyPath | None,
    paths: Mapping[str, str] | None,
    constants: Mapping[str, str] | None,
    encoding: str | None,
    sheet: str | None,
) -> ReadOptions:
    name = None if evaluator is None else os.fspath(evaluator)
    return ReadOptions(name, dict(paths or {}), dict(constants or {}), encoding, sheet)


def _choice(kind: type[Choice], word: str) -> Choice:
    try:
        return kind(word)
    except ValueError:
        raise RefusedError(f"Expected {listed(kind, 'or')}; found “{word}”.") from None
