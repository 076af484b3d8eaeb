"""Files of format version 1 stay readable, and files of a later version stay untouched."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import apsw
import pytest

from reviewer import Workspace
from reviewer.model.errors import StorageError
from reviewer.store import schema
from tests.support import EXPORT, SAMPLES, assert_sound, cli, exported, verdicts, with_keys_of

V1 = SAMPLES / "v1"
VERDICTS = {
    "nested-unrecognised": "fix",
    "literal-name": "open",
    "case-variant": "conflict",
    "trailing-note": "open",
    "no-status": "open",
    "exact": "accept",
    None: "reject",
    "row": "escalate",
}


@pytest.fixture
def path(tmp_path):
    return Path(shutil.copy(V1 / "workspace.review", tmp_path))


def sql(path, statements):
    with closing(apsw.Connection(str(path))) as connection:
        return connection.execute(statements).fetchall()


def test_the_stored_workspace_gives_the_stored_export(path):
    EXPORT.validate(stored := json.loads((V1 / "export.json").read_bytes()))
    with Workspace(path, reviewer="A") as workspace:
        items = exported(workspace, "all")["items"]
        assert with_keys_of(stored["items"], items) == stored["items"]
        for item in items:
            codes = [item["cause"]["code"]] if item["cause"] else []
            assert [finding["code"] for finding in item["findings"]][:1] == codes
            assert bool(item["checks"]) == (item["outcome"] != "invalid")
            failed = [check["name"] for check in item["checks"] if check["result"] == "fail"]
            held_by = [each["check"] for each in item["findings"] if item["outcome"] == "held"]
            assert failed == held_by
        assert (verdicts(workspace), verdicts(workspace, "gone")["left"]) == (VERDICTS, "reject")
        assert workspace.redo() == "Redid “Rejected trailing-note”."
        workspace.undo()
        workspace.undo()
        assert verdicts(workspace)["case-variant"] == "reject"
    assert_sound(path)


@pytest.mark.parametrize("name", ["export.json", "export.jsonl"])
def test_stored_decisions_still_find_their_cases(tmp_path, name):
    with Workspace(tmp_path / "a.review") as workspace:
        workspace.load(V1 / "cases.jsonl")
        assert f" 1 new case from {name};" in workspace.merge(V1 / name)
        assert verdicts(workspace) == VERDICTS


def test_a_new_workspace_has_the_tables_of_a_migrated_one(path):
    for each in (path, path.with_stem("new")):
        Workspace(each).close()
    tables = "SELECT sql FROM sqlite_schema ORDER BY name"
    assert sql(path, tables) == sql(path.with_stem("new"), tables)


def test_migrations_run_in_order_and_once(path, monkeypatch):
    later = ["CREATE TABLE later (a)", "INSERT INTO later SELECT count(*) FROM files"]
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, *later])
    for _ in range(2):
        with Workspace(path) as workspace:
            assert verdicts(workspace) == VERDICTS
    assert len(sql(path, "SELECT * FROM later")) == 1
    assert sql(path, "PRAGMA user_version") == [(len(schema.MIGRATIONS),)]


def test_a_migration_that_fails_leaves_the_old_version(path, monkeypatch):
    before = path.read_bytes()
    later = ["DELETE FROM events", "INSERT INTO steps (id) VALUES (NULL)"]
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, *later])
    with pytest.raises(RuntimeError, match="NOT NULL"):
        Workspace(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("was_killed", [False, True])
def test_a_newer_workspace_is_refused_and_left_byte_for_byte(path, was_killed):
    with closing(apsw.Connection(str(path))) as newer:
        newer.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, was_killed)
        newer.execute("PRAGMA user_version = 99")
    files = [file for file in path.parent.iterdir() if not file.name.endswith("-shm")]
    before = [file.read_bytes() for file in files]
    for arguments in (["list"], ["import", V1 / "cases.jsonl"], ["merge", V1 / "export.json"]):
        assert "a newer Reviewer wrote" in cli(*arguments, "-w", path, status=2).err
    assert [file.read_bytes() for file in files] == before
    assert len(files) == 1 + was_killed


def test_a_workspace_that_was_migrated_meanwhile_takes_no_decision(path):
    with Workspace(path) as workspace:
        sql(path, "PRAGMA user_version = 99")
        with pytest.raises(StorageError, match="a newer Reviewer"):
            workspace.decide("accept", id="no-status")
