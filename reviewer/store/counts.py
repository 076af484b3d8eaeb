"""How many cases there are of each kind, from totals that are kept as rows change."""

from collections import Counter

from reviewer.model.case import QUEUE_REASONS
from reviewer.model.query import CauseCount, Counts
from reviewer.store.database import Database, decoding
from reviewer.store.encoding import IDS, id_list, text
from reviewer.store.files import gone_runs, shown_runs


@decoding
def counts(db: Database, file: int | None = None) -> Counts:
    with db.reading():
        runs = {run.id: run for run in shown_runs(db) if file in (None, run.file)}
        gone = {run.id: run for run in gone_runs(db) if file in (None, run.file)}
        rows = db.rows(
            "SELECT reason, title, outcome, differs, state, verdict, sum(cases)"
            f" FROM tally LEFT JOIN causes ON code = reason WHERE cases > 0 AND +run IN {IDS}"
            " GROUP BY reason, outcome, differs, state, verdict",
            id_list(runs),
        )
        sql = f"SELECT total(cases) FROM tally WHERE state <> 'open' AND run IN {IDS}"
        gone_decided = int(db.value(sql, id_list(gone)))
    kinds: Counter[str] = Counter()
    verdicts: Counter[str] = Counter()
    causes: Counter[tuple[str, str]] = Counter()
    open_causes: Counter[tuple[str, str]] = Counter()
    for reason, title, outcome, differs, state, verdict, cases in rows:
        cause = text(reason), QUEUE_REASONS.get(text(reason)) or text(title or reason)
        kinds.update({outcome: cases, state: cases, "differs": differs * cases})
        causes[cause] += cases
        if verdict:
            verdicts[verdict] += cases
        if state == "open":
            open_causes[cause] += cases
    return Counts(
        cases=sum(run.total for run in runs.values()),
        held=kinds["held"],
        invalid=kinds["invalid"],
        differs=kinds["differs"],
        queued=causes.total(),
        decided=kinds["decided"],
        conflicts=kinds["conflict"],
        gone=sum(run.total for run in gone.values()),
        gone_decided=gone_decided,
        verdicts=dict(sorted(verdicts.items())),
        open_causes=_largest_first(open_causes),
        causes=_largest_first(causes),
    )


def _largest_first(causes: Counter[tuple[str, str]]) -> list[CauseCount]:
    listed = [CauseCount(code, title, cases) for (code, title), cases in causes.items()]
    return sorted(listed, key=lambda cause: (-cause.cases, cause.code))
