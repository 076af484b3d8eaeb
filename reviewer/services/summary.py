"""The summary of a query's cases: by any names, as rows of counts or as tables to show."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from reviewer.model.errors import RefusedError
from reviewer.model.filter_text import ValueTitles
from reviewer.model.filters import FIELD_PREFIX, field_of
from reviewer.model.history import State
from reviewer.model.progress import ProgressCallback, no_progress
from reviewer.model.query import Query, View
from reviewer.model.read_options import ReadOptions, Source
from reviewer.model.report import Report
from reviewer.model.summary import Summary, SummaryRow
from reviewer.services import browse, counts, fields, filters, imports, outline
from reviewer.services.summary_tables import CHECK, SummaryTables
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import files, queries
from reviewer.store.counting import CHECK_RESULTS, CaseCounter

NAMES = ("file", "check", "cause", "group", "reviewer", "verdict", "origin")
_MOST_ROWS, _MOST_COLUMNS = 25, 12
_MOST_CHECKS_ACROSS = 5
_MODEL = "model"


def resolve_names(
    ws: OpenWorkspace, typed: Sequence[str], on_progress: ProgressCallback = no_progress
) -> list[str]:
    """As a query spells them."""
    names = [filters.resolve_name(ws, n, on_progress, further=["evaluator"]) for n in typed]
    if twice := [typed[at] for at, name in enumerate(names) if name in names[:at]]:
        raise RefusedError(f"“{twice[0]}” is given twice.")
    return names


def count_rows(
    ws: OpenWorkspace,
    query: Query,
    typed: Sequence[str],
    on_progress: ProgressCallback = no_progress,
) -> list[SummaryRow]:
    """A row for each combination of values, largest first. Without names, for each file."""
    typed = typed or ["file"]
    names = resolve_names(ws, typed, on_progress)
    rows = counts.count_by(ws, _all_cases(query), names, on_progress)
    return [
        SummaryRow({name: value or None for name, value in zip(typed, values, strict=True)}, *rest)
        for values, _, *rest in rows
    ]


def summarise(
    ws: OpenWorkspace,
    query: Query,
    by: Sequence[str] = (),
    on_progress: ProgressCallback = no_progress,
    *,
    hides_text: bool = False,
) -> Summary:
    """Of all cases under the query's filters, decided or not. Without names it chooses them.

    With `hides_text`, values that may quote a case are numbered instead.
    """
    db, query = ws.db, _all_cases(query)
    by = tuple(by or default_names(ws, query))
    hidden = [name for name in by if hides_text and may_quote_cases(ws, name)]
    queries.index_fields(db, query, by, on_progress)
    with db.reading():
        names = dict.fromkeys([*(CHECK_RESULTS if n == CHECK else n for n in by), "cause", "state"])
        most = dict.fromkeys(["cause", *by], _MOST_ROWS) | dict.fromkeys(by[1:][-1:], _MOST_COLUMNS)
        most.pop(CHECK, None)
        counter = CaseCounter(db, query, list(names), on_progress, most)
        decided, review = query.narrowed(*filters.parse(f"state={State.DECIDED}")), None
        if (State.DECIDED,) in counter.totals(["state"]):
            review = CaseCounter(db, decided, ["reviewer", "origin", "verdict"], on_progress)
        tables = SummaryTables(query, counter, value_titles(ws), files.labels(db), hidden)
        return Summary(
            query, by, tables.headline(), tables.main(by), tables.causes(), tables.review(review)
        )


def _all_cases(query: Query) -> Query:
    return replace(query, view=View.ALL, sort=None, descending=False)


def default_names(ws: OpenWorkspace, query: Query) -> list[str]:
    """What tells the cases apart, against the checks if there are several."""
    models = [path for path in label_fields(ws) if _last_part(path) == _MODEL]
    has_files = len(queries.runs_of(ws.db, _all_cases(query))) > 1
    name = FIELD_PREFIX + models[0] if models and not has_files else "file"
    checks = len(outline.check_titles(ws))
    return [CHECK, name] if checks > _MOST_CHECKS_ACROSS else [name, *[CHECK] * bool(checks)]


def label_fields(ws: OpenWorkspace) -> list[str]:
    """The fields with a few short values that repeat, and that no evaluator reads."""
    read: set[str] = {"prompt", "target", "expected"}
    for run in files.shown_runs(ws.db):
        plan = files.plan_of(ws.db, run.id)
        mapped = plan.reading.paths if plan else {}
        paths = [*files.field_names(ws.db, run.evaluators), *mapped.values()]
        read |= {_last_part(path) for path in paths if path != mapped.get(_MODEL)}
    return [
        each.path
        for each in fields.list_fields(ws)
        if each.suits_a_facet and _last_part(each.path) not in read and each.example[0] not in "[{"
    ]


def _last_part(path: str) -> str:
    return path.rpartition(".")[2].strip('"').casefold()


def may_quote_cases(ws: OpenWorkspace, name: str) -> bool:
    """Whether the values of this name can hold a case's text."""
    if (path := field_of(name)) is None:
        return name not in (*NAMES, "outcome", "state", "evaluator") or name == "group"
    return _last_part(path) != _MODEL and path not in label_fields(ws)


def value_titles(ws: OpenWorkspace) -> ValueTitles:
    """A check that records bring along goes by its name, since its title quotes one of them."""
    are_rules = all(each.is_editable for each in browse.evaluators_in_use(ws))
    checks = outline.check_titles(ws) if are_rules else {}
    return {
        **{("cause", cause.code): cause.title for cause in browse.count_cases(ws).causes},
        **{("file", file): label for file, label in files.labels(ws.db).items()},
        **{(CHECK, name): title for name, title in checks.items()},
    }


@contextmanager
def of_files(
    sources: Sequence[Source],
    reading: ReadOptions,
    on_progress: ProgressCallback = no_progress,
    *,
    parallel: bool = False,
) -> Iterator[tuple[OpenWorkspace, list[Report]]]:
    """A temporary workspace, so that no file has to fit into memory."""
    with (
        TemporaryDirectory(prefix="reviewer-") as folder,
        OpenWorkspace(Path(folder, "the input"), create=True) as ws,  # as messages call it
    ):
        yield ws, [imports.load(ws, s, reading, on_progress, parallel=parallel) for s in sources]
