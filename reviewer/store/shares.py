"""The shares that were handed out, and the state of their cases."""

from collections.abc import Iterable

from reviewer.model.jsonvalue import loads_own
from reviewer.model.share import Share, ShareProgress
from reviewer.store import events, files
from reviewer.store.database import Database
from reviewer.store.encoding import IDS, IN_ANY_ZONE, blob, id_list, text
from reviewer.store.row_ids import run_sql

_UNKNOWN = -1  # the `seq` of a restored share, whose events were numbered anew


def add(db: Database, share: Share, keys: Iterable[bytes], *, is_restored: bool = False) -> Share:
    """It keeps its number if that is free."""
    is_free = share.number > 0 and share.number not in db.column("SELECT number FROM shares")
    number = db.value(
        "INSERT INTO shares VALUES (?, ?, ?, ?, ?) RETURNING number",
        *(share.number if is_free else None, blob(share.name), blob(share.file), share.at),
        _UNKNOWN if is_restored else events.latest(db),
    )
    db.run_each("INSERT INTO shared VALUES (?, ?)", [(number, key) for key in sorted(set(keys))])
    return share._replace(number=number)


def listed(db: Database) -> list[Share]:
    rows = db.rows("SELECT number, name, file, at FROM shares ORDER BY number")
    return [Share(number, text(name), text(file), at) for number, name, file, at in rows]


def keys_of(db: Database, share: Share) -> list[bytes]:
    return db.column("SELECT key FROM shared WHERE share = ?", share.number)


def signers(db: Database, share: Share) -> set[str]:
    """Who signed what merges have brought on its cases since, but for the person who merged."""
    sql = f"""SELECT DISTINCT CAST(CAST(body AS TEXT) -> 'reviewer' AS BLOB), steps.reviewer
        FROM shares CROSS JOIN shared ON share = number
        CROSS JOIN events e ON e.key = shared.key AND e.seq > shares.seq
        CROSS JOIN steps ON steps.id = e.step
        WHERE number = ? AND is_merge
            AND (shares.seq <> {_UNKNOWN} OR CAST(body AS TEXT) ->> 'at' >= shares.at)"""
    pairs = ((loads_own(name), text(merger)) for name, merger in db.rows(sql, share.number))
    return {name for name, merger in pairs if name != merger or share.is_for(name)}


def last_merged(db: Database, share: Share) -> int | None:
    """The latest merge that brought events on its cases after it was handed out."""
    sql = """SELECT max(e.step) FROM shares CROSS JOIN shared ON share = number
        CROSS JOIN events e ON e.key = shared.key AND e.seq > shares.seq
        WHERE number = ? AND +e.step IN (SELECT id FROM steps WHERE is_merge)"""
    step: int | None = db.value(sql, share.number)
    return step


def progress(db: Database, share: Share, senders: list[str]) -> ShareProgress:
    sql = f"""SELECT count(*) FILTER (WHERE state = 'decided' AND verdict <> 'escalate'),
            count(*) FILTER (WHERE verdict = 'escalate'),
            count(*) FILTER (WHERE state = 'conflict'),
            count(*) FILTER (WHERE state = 'open'),
            count(*) FILTER (WHERE state ISNULL)
        FROM shared s LEFT JOIN queue q INDEXED BY queue_by_key
            ON {IN_ANY_ZONE} AND q.key = s.key AND {run_sql("q.id")} IN {IDS}
        WHERE share = ?"""
    [counts] = db.rows(sql, id_list(run.id for run in files.shown_runs(db)), share.number)
    return ShareProgress(share, senders, *counts)
