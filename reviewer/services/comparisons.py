"""Comparing two files, or two values of a field: pair by pair, or by cause.

All that it stores goes into a scratch workspace, so neither side has to fit into memory.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from reviewer.model.comparison import (
    BY_CAUSE,
    BY_ID,
    CaseRef,
    CauseChange,
    ComparedSide,
    Comparison,
    ComparisonRequest,
    PairChange,
    PairKind,
    Share,
    Trend,
)
from reviewer.model.errors import CancelledError
from reviewer.model.item import Item
from reviewer.model.progress import Progress, ProgressCallback, no_progress
from reviewer.model.read_options import Source
from reviewer.model.statistics import fisher_test
from reviewer.model.words import listed
from reviewer.services import browse, filters, pairing_fields
from reviewer.services.browse import CaseDetails
from reviewer.services.case_context import CaseContext, context_at
from reviewer.services.comparison_sides import SideCases, cases_of, read_from_disk
from reviewer.services.workspaces import OpenWorkspace, WorkspaceRef
from reviewer.store import compared, files, items
from reviewer.store.encoding import chunks

ItemPair = tuple[Item | None, Item | None]


class ComparedCase(NamedTuple):
    ref: CaseRef
    details: CaseDetails
    context: CaseContext | None


@contextmanager
def scratch_workspace() -> Iterator[OpenWorkspace]:
    with (
        TemporaryDirectory(prefix="reviewer-compare-") as folder,
        OpenWorkspace(Path(folder, "compare.review"), create=True, is_checked=True) as scratch,
    ):
        yield scratch


@contextmanager
def opened(
    ws: OpenWorkspace | None,
    request: ComparisonRequest,
    on_progress: ProgressCallback = no_progress,
) -> Iterator["OpenComparison"]:
    with scratch_workspace() as scratch:
        yield OpenComparison(scratch, ws, compare(scratch, ws, request, on_progress)[0])


def compare_in_job(
    scratch: OpenWorkspace,
    workspace: WorkspaceRef | None,
    request: ComparisonRequest,
    on_progress: ProgressCallback,
) -> tuple[Comparison, list[str]]:
    latest = Progress("Comparing", 0)

    def report(progress: Progress) -> None:
        nonlocal latest
        on_progress(latest := progress)

    def is_cancelled() -> bool:
        with suppress(CancelledError):
            on_progress(latest)
            return False
        return True

    with ExitStack() as stack:
        ws = stack.enter_context(workspace.open()) if workspace else None
        stack.enter_context(scratch.interruptible(is_cancelled))
        return compare(scratch, ws, request, report)


def compare(
    scratch: OpenWorkspace,
    ws: OpenWorkspace | None,
    request: ComparisonRequest,
    on_progress: ProgressCallback,
) -> tuple[Comparison, list[str]]:
    """Replaces the scratch workspace's last comparison. Also returns the fields of both sides."""
    ids, warnings = read_from_disk(scratch, ws, request, on_progress)
    db, asked = scratch.db, (request.old, request.new)
    homes = [scratch if ws is None or isinstance(side.file, Source) else ws for side in asked]
    with db.writing(durable=False), (ws or scratch).snapshot():
        old, new = (cases_of(*each, on_progress) for each in zip(homes, ids, asked, strict=True))
        titles = _add_cases(scratch, old, new, on_progress)
        pair_by, proposed = _pair(scratch, old, new, request.pair_by, on_progress)
        kinds = dict.fromkeys(PairKind, range(0))
        if pair_by != BY_CAUSE:
            kinds = compared.list_pairs(db, len(old.rows))
        sides = [ComparedSide(s.label, s.ws is scratch, len(s.rows)) for s in (old, new)]
        if sides[0].label == sides[1].label and sides[0].is_on_disk != sides[1].is_on_disk:
            sides = [s._replace(label=f"{s.label} on disk") if s.is_on_disk else s for s in sides]
        warnings += _other_checks(old, new)
        result = Comparison(sides[0], sides[1], pair_by, proposed, kinds, (), warnings)
        if not _is_most(result.paired, old, new):
            result = _with_causes(result, compared.list_causes(db), titles)
        return result, pairing_fields.shared_fields(old, new)


def _add_cases(
    scratch: OpenWorkspace, old: SideCases, new: SideCases, on_progress: ProgressCallback
) -> dict[str, str]:
    compared.reset(scratch.db)
    titles: dict[str, str] = {}
    done = 0
    for side in (old, new):
        for run, rows in side.parts():
            on_progress(Progress("Comparing", done, done / (len(old.rows) + len(new.rows))))
            titles |= compared.add_cases(side.ws.db, run, rows, scratch.db, side is new)
            done += len(rows)
    return titles


def _pair(
    scratch: OpenWorkspace,
    old: SideCases,
    new: SideCases,
    wanted: str | None,
    on_progress: ProgressCallback,
) -> tuple[str, list[str]]:
    """Names the cases. Returns what by, and the proposal where ids pair few of them."""

    def name_by(field: str) -> None:
        tests = [side.tests() if field == BY_ID else {} for side in (old, new)]
        shared = tests[0].keys() & tests[1].keys()
        olds, news = ({known[test]: test for test in shared} for known in tests)

        def parts() -> Iterator[list[str | None]]:
            done = 0
            for some in chain(old.names(field, olds), new.names(field, news)):
                done += len(some)
                share = done / (len(old.rows) + len(new.rows))
                on_progress(Progress(f"Pairing by {field}", done, share))
                yield some

        compared.set_names(scratch.db, parts())

    def pairs_most(field: str) -> bool:
        name_by(field)
        return _is_most(compared.count_pairs(scratch.db, len(old.rows)), old, new)

    if wanted == BY_CAUSE:
        return BY_CAUSE, []
    if wanted and wanted != BY_ID:
        field = filters.resolve_field(old.ws, wanted, on_progress)
        name_by(filters.resolve_field(new.ws, field, on_progress))
        return field, []
    if pairs_most(BY_ID):
        return BY_ID, []
    found = next(filter(pairs_most, pairing_fields.candidates(old, new)), None)
    if wanted == BY_ID:
        name_by(BY_ID)
    return wanted or found or BY_CAUSE, [found] if found else []


def _is_most(pairs: int, old: SideCases, new: SideCases) -> bool:
    return 2 * pairs >= min(len(old.rows), len(new.rows))


def _other_checks(old: SideCases, new: SideCases) -> list[str]:
    before, after = (
        {known[id]["name"]: known[id] for run in side.runs.values() for id in run.evaluators}
        for side, known in ((each, files.definitions(each.ws.db)) for each in (old, new))
    )
    if any(after.get(name) == definition for name, definition in before.items()):
        return []
    if before.keys() == after.keys():
        return [f"The two sides were checked by different versions of {listed(before)}."]
    return [f"The old side was checked by {listed(before)}, and the new by {listed(after)}."]


def _with_causes(
    result: Comparison, groups: Sequence[compared.CauseGroup], titles: dict[str, str]
) -> Comparison:
    sides, places = [], []
    for is_new, side in enumerate((result.old, result.new)):
        own = {group.code: group.places for group in groups if group.is_new == is_new}
        first = next(iter(own.values())).start
        whole = range(first, first + side.cases)
        sides.append(side._replace(places=whole))
        places.append(own | {None: whole[: side.cases - len(own.get(None, ()))]})

    def change(code: str | None, title: str) -> CauseChange:
        old, new = (Share(places[at].get(code, range(0)), sides[at].cases) for at in (0, 1))
        p = fisher_test(old.cases, old.total, new.cases, new.total)
        return CauseChange(code, title, old, new, p)

    causes = sorted(
        (change(*each) for each in titles.items()),
        key=lambda cause: (list(Trend).index(cause.trend), -cause.new.cases, cause.code),
    )
    return result._replace(old=sides[0], new=sides[1], causes=[change(None, "Any cause"), *causes])


class OpenComparison:
    """A comparison, and the cases behind its figures while its scratch workspace lasts."""

    def __init__(
        self, scratch: OpenWorkspace, ws: OpenWorkspace | None, result: Comparison
    ) -> None:
        self.result, self._scratch = result, scratch
        sides = result.old, result.new
        self._homes = [scratch if ws is None or side.is_on_disk else ws for side in sides]

    @property
    def counts(self) -> dict[str, int]:
        return {change.value: self.result.size(change) for change in PairChange}

    @property
    def causes(self) -> Sequence[CauseChange]:
        return self.result.causes

    @property
    def proposed(self) -> Sequence[str]:
        return self.result.proposed

    @property
    def warnings(self) -> Sequence[str]:
        return self.result.warnings

    @property
    def p(self) -> float:
        """Of the paired test, or where nothing is paired of Fisher's over all causes."""
        return self.result.p if self.result.paired else self.causes[0].p

    def __str__(self) -> str:
        return self.result.paired_sentence if self.result.paired else self.result.cause_sentence

    def pairs(self, change: str) -> Iterator[ItemPair]:
        """The old and the new item of each pair with this change, in file order."""
        wanted = PairChange(change)
        found = [at for kind, at in self.result.kinds.items() if kind.change is wanted and at]
        if len(found) < 2:
            return self.items_at(found[0] if found else ())
        whole = range(found[0].start, found[-1].stop)
        return self.items_at(compared.in_file_order(self._scratch.db, whole))

    def cases(self, share: Share) -> Iterator[Item]:
        """The cases that a cause's `old` or `new` counts."""
        return filter(None, (old or new for old, new in self.items_at(share.places)))

    def items_at(self, places: Sequence[int]) -> Iterator[ItemPair]:
        for some in chunks(places, 100):
            sides = zip(*compared.cases_at(self._scratch.db, some), strict=True)
            olds, news = map(self._items, self._homes, sides)
            yield from zip(olds, news, strict=True)

    def refs_at(self, place: int) -> tuple[CaseRef | None, CaseRef | None]:
        return next(compared.cases_at(self._scratch.db, [place]), (None, None))

    def case(self, ref: CaseRef, *, is_new: bool) -> ComparedCase | None:
        """None if its file no longer has it."""
        ws = self._homes[is_new]
        with ws.snapshot():
            row = compared.rows_of(ws.db, [ref]).get(ref)
            if row and (details := browse.case_at(ws, row)):
                return ComparedCase(ref, details, context_at(ws, row, details.item))
        return None

    @staticmethod
    def _items(ws: OpenWorkspace, refs: Sequence[CaseRef | None]) -> list[Item | None]:
        with ws.snapshot():
            rows = compared.rows_of(ws.db, filter(None, refs))
            found = dict(items.items(ws.db, list(rows.values())))
        return [found.get(rows.get(ref, 0)) if ref else None for ref in refs]
