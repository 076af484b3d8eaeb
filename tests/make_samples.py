"""Write the samples of the newest stored format. Once it is released, they never change.

python -m tests.make_samples
"""

import os
import shutil
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import apsw

from reviewer import Workspace
from reviewer.services import backup_folders
from reviewer.services.user_data import folders, settings
from reviewer.store.schema import MIGRATIONS
from tests.support import CLEAR, NESTED, SAMPLES, write_lines, write_records

NEWEST = SAMPLES / f"v{len(MIGRATIONS)}"
_REPLIES = [
    {"id": "one-fault", "text": "Hi", "channel": "chat", "ticket": ""},
    {"id": "two-faults", "text": "Bye", "channel": "support", "ticket": "7"},
    {"id": "clear", "text": "Hello", "channel": "support", "ticket": "AB-7"},
]


def make(target, work):
    """`work` is an empty folder, and REVIEWER_HOME must name another."""
    path, cases = work / "workspace.review", shutil.copy(SAMPLES / "v1" / "cases.jsonl", work)
    with Workspace(work / "other.review", reviewer="B") as other:
        other.load(cases)
        other.decide("accept", id="case-variant")
        other.comment("Is the case part of the name?", id="case-variant")
        other.export(work / "other.json")
    with Workspace(path, reviewer="A") as workspace:
        _review(workspace, cases, work)
        for name in ("export.json", "export.jsonl"):
            workspace.export(target / name, scope="all")
    settings.put(reviewer="A")
    shutil.copy(folders.settings_folder() / "settings.json", target)
    shutil.copy(backup_folders.available(path)[0].file, target / "backup.jsonl")
    _copy_without(os.fsdecode(work.resolve()), path, target / path.name)


def _review(workspace, cases, work):
    workspace.load(cases)
    workspace.load(write_lines(work / "again.jsonl", left=NESTED))
    workspace.decide("reject", id="left")
    workspace.load(write_lines(work / "again.jsonl", came=NESTED))
    replies = write_records(work / "replies.jsonl", _REPLIES)
    rule = Path(shutil.copy(NEWEST / "rule.toml", work))
    rule.write_text(rule.read_text("utf-8").replace('"greets"', '"hello"'))
    workspace.load(replies, rule)
    workspace.decide("accept", id="one-fault", note="Fine in a chat")
    workspace.load(replies, shutil.copy(NEWEST / "rule.toml", work))  # carries that decision
    workspace.decide("fix", id="nested-unrecognised", input={"line": CLEAR}, note="One level")
    workspace.decide("reject", id="case-variant")
    workspace.decide("escalate", cause="broken-json", standing=True)
    workspace.flag(id="literal-name")
    workspace.comment("Two faults at once", id="two-faults")
    workspace.merge(work / "other.json")
    workspace.share(["B", "C"], work)
    workspace.audit(2, seed=1)
    workspace.decide("reject", id="trailing-note")
    workspace.undo()


def _copy_without(folder, workspace, copy):
    """A sample must not name a folder of the machine that made it."""
    copy.unlink(missing_ok=True)
    columns = """SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c
        WHERE t.type = 'table' AND c.type IN ('BLOB', 'TEXT')"""
    with closing(apsw.Connection(str(workspace))) as db:
        for table, column in db.execute(columns).fetchall():
            moved = f"replace({column}, ?1, '/samples')"
            db.execute(
                f"UPDATE {table} SET {column} = iif(typeof({column}) = 'blob',"
                f" CAST({moved} AS BLOB), {moved}) WHERE instr(CAST({column} AS TEXT), ?1)",
                [folder],
            )
        db.execute("VACUUM INTO ?", [str(copy)])


if __name__ == "__main__":
    with TemporaryDirectory() as work, TemporaryDirectory() as home:
        os.environ["REVIEWER_HOME"] = home
        make(NEWEST, Path(work))
