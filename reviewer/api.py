"""The Python API. Its names and arguments stay as they are in every later release."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, BinaryIO, Self, TypeAlias, TypeVar

from reviewer.model.audit import AuditResult
from reviewer.model.changes import AddComment, Flag, Reopen
from reviewer.model.comparison import BY_CAUSE, BY_ID, ComparisonRequest
from reviewer.model.errors import RefusedError
from reviewer.model.history import State, Verdict
from reviewer.model.item import Item
from reviewer.model.query import Query, View
from reviewer.model.read_options import ReadOptions
from reviewer.model.repair import Repair
from reviewer.model.report import Report
from reviewer.model.result import Result
from reviewer.model.share import ShareProgress
from reviewer.model.summary import SummaryRow
from reviewer.model.words import listed
from reviewer.pipeline import sources
from reviewer.readers import FORMATS
from reviewer.services import (
    audits,
    browse,
    comparisons,
    counts,
    exports,
    filters,
    imports,
    merges,
    repairs,
    restores,
    review,
    rule_edits,
    rule_versions,
    shares,
    summary_exports,
    undo_stack,
)
from reviewer.services.baseline import open_baseline
from reviewer.services.comparison_sides import sides_named
from reviewer.services.comparisons import OpenComparison
from reviewer.services.fields import list_fields
from reviewer.services.file_check import FileCheck
from reviewer.services.previews import RuleImpact
from reviewer.services.repairs import RepairPreview
from reviewer.services.rule_versions import RuleVersion
from reviewer.services.selection import Selector
from reviewer.services.standing import ListedStanding, listing, make_named, withdraw
from reviewer.services.summary import count_rows, of_files
from reviewer.services.user_data.rule_library import find, installed
from reviewer.services.workspaces import OpenWorkspace

AnyPath: TypeAlias = str | os.PathLike[str]
Choice = TypeVar("Choice", State, Verdict, View)


def list_evaluators() -> list[str]:
    """The names of the built-in and bundled evaluators, the plug-ins and the user's rules."""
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
    read_as: str | None = None,
    each: str | None = None,
    join: AnyPath | None = None,
    on: str | None = None,
    where: str | None = None,
    baseline: AnyPath | None = None,
) -> Iterator[Item]:
    """Evaluate a file or folder as it is read, with no workspace.

    With `baseline`, a workspace or an export, an item has the `decision` that it would get there.
    """
    reading = _read_options(evaluator, map, set, encoding, sheet, read_as, each, join, on, where)
    with open_baseline(None if baseline is None else Path(baseline)) as known:
        run = FileCheck(reading, baseline=known)
        found, _ = sources.sources_of([path], reading)
        for source, name in zip(found, sources.short_names(found), strict=True):
            yield from run.items(source, name)


def summary(
    path: AnyPath | Sequence[AnyPath],
    evaluator: AnyPath | None = None,
    *,
    by: str | Sequence[str] = (),
    filter: str | Sequence[str] = (),
    map: Mapping[str, str] | None = None,
    set: Mapping[str, str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    read_as: str | None = None,
    each: str | None = None,
    join: AnyPath | None = None,
    on: str | None = None,
    where: str | None = None,
) -> list[SummaryRow]:
    """As `Workspace.summary`, for files or folders with no workspace."""
    reading = _read_options(evaluator, map, set, encoding, sheet, read_as, each, join, on, where)
    found, _ = sources.sources_of([path] if isinstance(path, str | os.PathLike) else path, reading)
    with of_files(found, reading) as (ws, _):
        return count_rows(ws, filters.narrowed(ws, Query(), filters.parse(filter)), _several(by))


def compare(
    old: AnyPath,
    new: AnyPath,
    evaluator: AnyPath | None = None,
    *,
    pair_by: str | None = BY_ID,
    field: str | None = None,
    file: AnyPath | None = None,
    map: Mapping[str, str] | None = None,
    set: Mapping[str, str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    read_as: str | None = None,
    each: str | None = None,
    join: AnyPath | None = None,
    on: str | None = None,
    where: str | None = None,
) -> AbstractContextManager[OpenComparison]:
    """Compare two files, or two values of a `field` in one `file`. Use it in a `with` block.

    With `pair_by=None` nothing is paired, and the rate of each cause is compared.
    """
    reading = _read_options(evaluator, map, set, encoding, sheet, read_as, each, join, on, where)
    return _compare(None, old, new, pair_by, field, file, reading)


def _compare(
    ws: OpenWorkspace | None,
    old: AnyPath,
    new: AnyPath,
    pair_by: str | None,
    field: str | None,
    file: AnyPath | None,
    reading: ReadOptions,
) -> AbstractContextManager[OpenComparison]:
    names, within = (os.fspath(old), os.fspath(new)), None if file is None else os.fspath(file)
    sides = sides_named(ws, names, reading, field, within)
    return comparisons.opened(ws, ComparisonRequest(*sides, pair_by or BY_CAUSE, reading))


class Workspace:
    """A `.review` file. Every change is on the disk when its method returns."""

    def __init__(self, path: AnyPath, *, reviewer: str | None = None, create: bool = True) -> None:
        self._ws = OpenWorkspace(Path(path), reviewer, create=create)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._ws.close()

    def load(
        self,
        path: AnyPath,
        evaluator: AnyPath | None = None,
        *,
        map: Mapping[str, str] | None = None,
        set: Mapping[str, str] | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        read_as: str | None = None,
        each: str | None = None,
        join: AnyPath | None = None,
        on: str | None = None,
        where: str | None = None,
    ) -> list[Report]:
        """Import a file or folder, with a report for each file. A known path is reloaded."""
        reading = _read_options(
            evaluator, map, set, encoding, sheet, read_as, each, join, on, where
        )
        found, _ = sources.sources_of([path], reading)
        try:
            return [imports.load(self._ws, source, reading) for source in found]
        finally:
            imports.tidy(self._ws)

    def apply_to_alike(self, file: AnyPath) -> list[Report]:
        """Read the other files that have this one's fields as this one is read."""
        try:
            return imports.apply_to_alike(self._ws, os.fspath(file))
        finally:
            imports.tidy(self._ws)

    def rules(self) -> list[RuleVersion]:
        """Each stored version of each rule, with its `name`, `number` and `definition`."""
        return sorted(rule_versions.versions(self._ws), key=lambda each: each[:2])

    def preview_rule(self, rule: AnyPath) -> dict[str, RuleImpact]:
        """What an edited rule file would change in each file, and how many it has `reopened`."""
        return rule_edits.preview(self._ws, find(os.fspath(rule)))

    def restore_rule(
        self, name: str, *, number: int | None = None, save_as: AnyPath | None = None
    ) -> list[Report]:
        """Evaluate a rule's files again with its earlier version, or the one with this number."""
        version = rule_versions.earlier(self._ws, name, number)
        if save_as is not None:
            rule_edits.save(self._ws, version, Path(save_as))
        try:
            return rule_edits.restore(self._ws, name, version.number)
        finally:
            imports.tidy(self._ws)

    def items(
        self,
        scope: str = "all",
        *,
        state: str | None = None,
        cause: str | None = None,
        search: str = "",
        search_in: str | Sequence[str] = (),
        filter: str | Sequence[str] = (),
        sort: str | None = None,
        descending: bool = False,
    ) -> Iterator[Item]:
        """In file order, unless sorted. `scope` is queue, open, settled, escalated, all or gone.

        `filter` is one or several texts such as "Agent=Dana", as for `--filter`.
        """
        wanted = None if state is None else _choice(State, state)
        query = Query(_choice(View, scope), search=search, descending=descending)
        query = query.where(cause=cause, state=wanted)
        query = filters.narrowed(
            self._ws, query, filters.parse(filter), sort=sort, search_in=_several(search_in)
        )
        return browse.items_at(self._ws, browse.select_rows(self._ws, query))

    def fields(self) -> list[str]:
        """The paths of the fields in a sample of the records."""
        return [each.path for each in list_fields(self._ws)]

    def count_values(self, name: str, *, filter: str | Sequence[str] = ()) -> dict[str, int]:
        """How many cases have each value of a field, or of another name that a filter takes."""
        return counts.count_values(self._ws, Query(), name, filters.parse(filter))

    def summary(
        self, by: str | Sequence[str] = (), *, filter: str | Sequence[str] = ()
    ) -> list[SummaryRow]:
        """The counts, `rate` and `interval` for each combination of values, largest first."""
        query = filters.narrowed(self._ws, Query(), filters.parse(filter))
        return count_rows(self._ws, query, _several(by))

    def report(
        self,
        target: AnyPath | BinaryIO,
        *,
        by: str | Sequence[str] = (),
        filter: str | Sequence[str] = (),
        format: str | None = None,
        examples: bool = True,
    ) -> str:
        """Write the summary as html, xlsx, csv or jsonl. Without `format`, the ending decides."""
        where = Path(target) if isinstance(target, str | os.PathLike) else target
        query = filters.narrowed(self._ws, Query(), filters.parse(filter))
        notices = summary_exports.export(self._ws, query, _several(by), format, where, examples)
        return " ".join(["Wrote the summary.", *notices])

    def compare(
        self,
        old: AnyPath,
        new: AnyPath,
        *,
        pair_by: str | None = BY_ID,
        field: str | None = None,
        file: AnyPath | None = None,
    ) -> AbstractContextManager[OpenComparison]:
        """As `reviewer.compare`. A file that it lacks is read like the other, and not added."""
        return _compare(self._ws, old, new, pair_by, field, file, ReadOptions())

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
        group: str | None = None,
        filter: str | Sequence[str] = (),
        standing: bool = False,
        after_repairs: bool = False,
    ) -> str:
        """Decide by id, by case number, or the open cases of a cause, group and filters.

        A fix takes corrected fields as `input`, a corrected `expected` value, or both, and needs
        `confirm` if it is still held. With `standing`, it decides the cause's later cases too,
        and with `after_repairs` only those that no standing repair clears.
        """
        if after_repairs and not standing:
            raise RefusedError("Only a standing decision can come after the repairs.")
        selector = Selector(id, case, cause, group, filters.parse(filter))
        chosen = self._ws, selector, _choice(Verdict, verdict)
        if standing:
            if input is not None or expected is not None:
                raise RefusedError("A fix corrects one case. Only a repair can stand.")
            return str(make_named(*chosen, note, after_repairs=after_repairs))
        return str(
            review.decide(*chosen, note=note, input=input, expected=expected, confirm=confirm)
        )

    def repair(
        self,
        *,
        suggested: bool = False,
        replace: str | None = None,
        with_: str | None = None,
        regex: bool = False,
        at_fault: bool = False,
        cause: str | None = None,
        group: str | None = None,
        filter: str | Sequence[str] = (),
        note: str | None = None,
        dry_run: bool = False,
        standing: bool = False,
    ) -> RepairPreview:
        """Fix the open cases that the suggested edits, or a replacement, make clear.

        The result counts the `cases` tried, those made `clear`, and by reason those still `held`.
        """
        if suggested == (replace is not None) or (replace is None) != (with_ is None):
            raise RefusedError("Give either `suggested`, or `replace` and `with_`.")
        selector = Selector(cause=cause, group=group, filters=filters.parse(filter))
        edit = Repair(replace, with_ or "", regex, at_fault)
        return repairs.repair_named(
            self._ws, selector, edit, dry_run=dry_run, note=note, standing=standing
        )

    def standing(self) -> list[ListedStanding]:
        """The standing decisions, each with its `number`, `reviewer`, time `at` and `cases`."""
        return listing(self._ws)

    def withdraw_standing(self, number: int, *, reopen: bool = False) -> str:
        """End a standing decision. With `reopen`, the cases that it decided are open again."""
        return str(withdraw(self._ws, number, reopen))

    def audit(
        self,
        size: int | None = None,
        *,
        bound: float | None = None,
        seed: int | None = None,
        filter: str | Sequence[str] = (),
    ) -> AuditResult:
        """Draw a sample of this `size`, or of enough cases for a `bound` in percent.

        It is of clear cases, unless a filter names another kind. The filter "audit=N" lists it.
        """
        if (size is None) == (bound is None):
            raise RefusedError("Give either `size` or `bound`.")
        size = audits.size_for(bound or 0) if size is None else size
        drawn = audits.draw_named(self._ws, size, seed, filters.parse(filter))
        return audits.result(self._ws, drawn)

    def audits(self) -> list[AuditResult]:
        """Each with its `number`, `sampled`, `reviewed`, `wrong`, `upper` and `sentence`."""
        return audits.results(self._ws)

    def discard_audit(self, number: int) -> str:
        """End an audit. Its cases stay in the queue as they are."""
        return str(audits.discard(self._ws, number))

    def share(
        self,
        names: str | Sequence[str],
        folder: AnyPath = ".",
        *,
        scope: str = "open",
        filter: str | Sequence[str] = (),
    ) -> list[Path]:
        """Write an export for each colleague, with an equal part of the open cases or the queue."""
        if scope not in shares.SCOPES:
            raise RefusedError(f"Expected {listed(shares.SCOPES, 'or')}; found “{scope}”.")
        query = filters.narrowed(self._ws, Query(View(scope)), filters.parse(filter))
        names = [names] if isinstance(names, str) else names
        return shares.share_out(self._ws, query, names, Path(folder)).paths

    def shares(self) -> list[ShareProgress]:
        """Each with its `name`, `is_back`, `cases`, `settled`, `escalated`, `conflicts`, `open`."""
        return shares.progress(self._ws)

    def settle(self, use: str, *, id: str | None = None, case: int | None = None) -> str:
        """End a conflict with the decision of the reviewer named by `use`."""
        return str(review.settle(self._ws, Selector(id, case), use))

    def comment(self, text: str, *, id: str | None = None, case: int | None = None) -> str:
        """Add a remark under this reviewer's name. It changes no decision."""
        return str(review.apply_to_named(self._ws, Selector(id, case), AddComment(text)))

    def flag(self, *, id: str | None = None, case: int | None = None, flagged: bool = True) -> str:
        """Bring a clear case into the queue, or take the flag away."""
        return str(review.apply_to_named(self._ws, Selector(id, case), Flag(flagged)))

    def reopen(self, *, id: str | None = None, case: int | None = None) -> str:
        """Make a decided case open again."""
        return str(review.apply_to_named(self._ws, Selector(id, case), Reopen()))

    def undo(self) -> str:
        """Take back this reviewer's latest step."""
        return str(undo_stack.undo(self._ws))

    def redo(self) -> str:
        """Bring back the step that this reviewer undid last."""
        return str(undo_stack.redo(self._ws))

    def export(
        self,
        target: AnyPath | BinaryIO,
        *,
        scope: str | None = None,
        format: str | None = None,
        parts: int = 1,
        filter: str | Sequence[str] = (),
    ) -> str:
        """Write json, jsonl, csv, xlsx, cases, source or outputs.

        Without `format`, the file's ending decides. Without `scope`, source and outputs take all
        cases, and the others the queue.
        """
        scope = exports.default_scope(format) if scope is None else scope
        where = Path(target) if isinstance(target, str | os.PathLike) else target
        query = filters.narrowed(self._ws, Query(_choice(View, scope)), filters.parse(filter))
        return str(exports.export(self._ws, query, format, where, parts))

    def merge(self, *exports: AnyPath) -> str:
        """Take in colleagues' exports as one step. Says what came of it."""
        return str(merges.merge(self._ws, [Path(export) for export in exports]))

    def count_missing(self) -> int:
        """For how many cases its backups have decisions that it lacks."""
        return restores.count_missing(self._ws)

    def dismiss_missing(self) -> str:
        """Stop counting what it lacks. `restore` still brings that back."""
        return restores.dismiss(self._ws)

    def restore(self, origin: AnyPath | None = None, *, undone: bool = False) -> str:
        """Bring back what it lacks from its backups, or from `origin`, as one step.

        `origin` is a backup file, or the path of a lost or damaged workspace. Merges and restores
        that were undone come back only with `undone`.
        """
        return restores.restore(self._ws, None if origin is None else Path(origin), undone=undone)


def _read_options(
    evaluator: AnyPath | None,
    paths: Mapping[str, str] | None,
    constants: Mapping[str, str] | None,
    encoding: str | None,
    sheet: str | None,
    format: str | None,
    each: str | None,
    join: AnyPath | None,
    on: str | None,
    where: str | None,
) -> ReadOptions:
    if format is not None and format not in FORMATS:
        raise RefusedError(f"Expected {listed(FORMATS, 'or', most=99)}; found “{format}”.")
    name = None if evaluator is None else os.fspath(evaluator)
    mapping = dict(paths or {}), dict(constants or {})
    joined = None if join is None else os.fspath(join)
    return ReadOptions(name, *mapping, encoding, sheet, format, each, joined, on, where)


def _several(names: str | Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _choice(kind: type[Choice], word: str) -> Choice:
    try:
        return kind(word)
    except ValueError:
        raise RefusedError(f"Expected {listed(kind, 'or')}; found “{word}”.") from None
