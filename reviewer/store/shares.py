"""The shares that were handed out, and the state of their cases."""

from collections.abc import Iterable

from reviewer.model.share import Share, ShareProgress
from reviewer.store import events, files
from reviewer.store.database import Database
from reviewer.store.encoding import IDS, IN_ANY_ZONE, blob, id_list, text
from reviewer.store.row_ids import run_sql


def add(db: Database, name: str, file: str, at: str, keys: Iterable[bytes]) -> Share:
    sql = "INSERT INTO shares VALUES (NULL, ?, ?, ?, ?) RETURNING number"
    number = db.value(sql, blob(name), blob(file), at, events.latest(db))
    db.run_each("INSERT INTO shared VALUES (?, ?)", [(number, key) for key in sorted(set(keys))])
    return Share(number, name, file, at)


def listed(db: Database) -> list[Share]:
    rows = db.rows("SELECT number, name, file, at FROM shares ORDER BY number")
    return [Share(number, text(name), text(file), at) for number, name, file, at in rows]


def last_merged(db: Database, share: Share) -> int | None:
    """The latest merge that brought events on its cases after it was handed out."""
    sql = """SELECT max(e.step) FROM shares CROSS JOIN shared ON share = number
        CROSS JOIN events e ON e.key = shared.key AND e.seq > shares.seq
        WHERE number = ? AND +e.step IN (SELECT id FROM steps WHERE is_merge)"""
    step: int | None = db.value(sql, share.number)
    return step


def progress(db: Database, share: Share) -> ShareProgress:
    sql = f"""SELECT count(*) FILTER (WHERE state = 'decided' AND verdict <> 'escalate'),
            count(*) FILTER (WHERE verdict = 'escalate'),
            count(*) FILTER (WHERE state = 'conflict'),
            count(*) FILTER (WHERE state = 'open'),
            count(*) FILTER (WHERE state ISNULL)
        FROM shared s LEFT JOIN queue q INDEXED BY queue_by_key
            ON {IN_ANY_ZONE} AND q.key = s.key AND {run_sql("q.id")} IN {IDS}
        WHERE share = ?"""
    [counts] = db.rows(sql, id_list(run.id for run in files.shown_runs(db)), share.number)
    return ShareProgress(share, last_merged(db, share) is not None, *counts)
