"""Workspaces that are renamed, copied, or read where they cannot be written."""

import json
import os
import shutil
from contextlib import closing
from pathlib import Path

import apsw
import pytest

from reviewer import ReviewerError, Workspace
from reviewer.model.changes import Decide
from reviewer.model.history import Verdict
from reviewer.services import review
from reviewer.store import connections
from tests.benchmarks.kills import write_in_format_1
from tests.support import SAMPLES, Site, assert_sound, cli, python, write_held

moves_an_open_file = pytest.mark.skipif(
    os.name != "posix", reason="Windows cannot move an open file"
)


@pytest.fixture
def path(tmp_path):
    (folder := tmp_path / "week").mkdir()
    (folder / "data").mkdir()
    with Workspace(folder / "a.review", reviewer="ada") as workspace:
        workspace.load(write_held(folder / "data" / "a.jsonl", 9))
        workspace.decide("reject", id="c0")
    return folder / "a.review"


def decided(path):
    with Workspace(path) as workspace:
        assert_sound(path)
        return len(list(workspace.items(state="decided")))


def decide_as_the_window_does(path):
    """Returns the open workspace, which has made no backup yet."""
    with Site(path) as site:
        ws = site.ws.ref.open()
        review.apply_to_all(ws, site.keys()[1:4], Decide(Verdict.ACCEPT))
    return ws


def crash(path):
    """Leaves three decisions in the write-ahead log alone."""
    with decide_as_the_window_does(path):
        left = {file: file.read_bytes() for file in path.parent.glob("a.review*")}
    for file, data in left.items():
        file.write_bytes(data)


@moves_an_open_file
def test_a_workspace_that_is_renamed_while_open_takes_its_decisions_along(path):
    with decide_as_the_window_does(path):
        renamed = path.rename(path.with_stem("b"))
        with pytest.raises(ReviewerError, match=r"still open as .*a\.review"):
            Workspace(renamed)
    assert sorted(file.name for file in path.parent.iterdir()) == ["b.review", "data"]
    assert decided(renamed) == 4


@moves_an_open_file
def test_a_file_that_replaces_an_open_workspace_does_not_get_its_log(path):
    older = Path(shutil.copy(path, path.with_stem("older")))
    cli("decide", "accept", "--id", "c7", "-w", path)
    with decide_as_the_window_does(path) as replaced:
        older.replace(path)
        with Workspace(path) as workspace:
            workspace.decide("accept", id="c8")
        replaced.back_up()
    assert decided(path) == 2
    cli("restore", "-w", path)
    assert decided(path) == 6


def test_a_script_leaves_the_file_whole_after_each_step(path, tmp_path):
    with Workspace(path) as workspace:
        workspace.decide("accept", id="c1")
        assert decided(Path(shutil.copy(path, tmp_path))) == 2


def test_a_rename_after_a_crash_finds_the_log(path, tmp_path):
    crash(path)
    assert decided(path.rename(tmp_path / "b.review")) == 4
    assert [file.name for file in path.parent.iterdir()] == ["data"]


@pytest.mark.parametrize("command", ["list", "restore"])
def test_a_renamed_file_of_format_1_with_all_in_its_log_is_not_filled(tmp_path, command):
    with closing(apsw.Connection(str(tmp_path / "a.review"))) as crashing:
        crashing.execute("PRAGMA journal_mode = wal; CREATE TABLE files (id)").fetchall()
        crashing.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, True)
    renamed = (tmp_path / "a.review").rename(tmp_path / "b.review")
    before = renamed.read_bytes()
    assert "name it a.review again" in cli(command, "-w", renamed, status=2).err
    assert renamed.read_bytes() == before


@pytest.mark.parametrize("name", ["a", "b"])
def test_the_log_of_a_crash_is_not_applied_to_an_older_copy(path, name):
    older = path.read_bytes()
    cli("decide", "accept", "--id", "c8", "-w", path)
    crash(path)
    path.unlink()
    path.with_stem(name).write_bytes(older)
    assert decided(path.with_stem(name)) == 1
    assert "lacks decisions on 1 case" in cli("list", "-w", path.with_stem(name)).err


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
@pytest.mark.parametrize("format", [1, 2])
def test_sources_that_move_with_a_workspace_are_still_its_sources(path, tmp_path, move, format):
    if format == 1:
        write_in_format_1(path, tmp_path / "old")
        (tmp_path / "old").replace(path)
    move(path.parent, there := tmp_path / "elsewhere")
    source, moved = there / "data" / "a.jsonl", there / "a.review"
    assert "is a source" in cli("export", "-w", moved, "-o", source, status=2).err
    cli("import", write_held(source, 10), "-w", moved)
    with Workspace(moved) as workspace:
        assert len(list(workspace.items())) == 10


def test_another_file_of_the_same_name_does_not_take_the_place_of_a_source(path, tmp_path):
    (tmp_path / "data").mkdir()
    (other := tmp_path / "data" / "a.jsonl").write_text('{"id": "x", "line": "Bo says"}')
    with Workspace(path.rename(tmp_path / "a.review")) as workspace:
        workspace.load(other)
        assert len(list(workspace.items())) == 10


@pytest.fixture
def read_only(monkeypatch):
    """Makes a file look read-only to this process, even if it is root."""
    paths, access = set(), os.access
    monkeypatch.setattr(os, "access", lambda path, mode: path not in paths and access(path, mode))
    return paths


def test_a_reader_without_write_access_sees_later_decisions(path, read_only):
    read_only.add(path)
    with Site(path) as reader:
        version = reader.ws.data_version()
        assert (reader.ws.is_read_only, len(list(reader.items(state="decided")))) == (True, 1)
        read_only.clear()
        cli("decide", "accept", "--id", "c1", "--note", "later", "-w", path)
        read_only.add(path)
        assert [item.id for item in reader.items(search="later")] == ["c1"]
        assert reader.ws.data_version() != version


def test_a_reader_without_locks_does_not_mix_two_moments(path, read_only):
    read_only.add(path)
    with Site(path) as reader, reader.ws.snapshot():
        read_only.clear()
        cli("decide", "accept", "--id", "c1", "-w", path)
        with pytest.raises(ReviewerError, match="changed while it was being read"):
            reader.keys()


def test_a_read_only_workspace_of_format_1_is_read_and_left_as_it_is(tmp_path, read_only):
    path, writable = (tmp_path / "a.review", tmp_path / "b.review")
    for each in (path, writable):
        shutil.copy(SAMPLES / "v1" / "workspace.review", each)
    read_only.add(path)
    exports = [json.loads(cli("export", "-w", each).out)["items"] for each in (path, writable)]
    assert exports[0] == exports[1]
    assert "read-only" in cli("decide", "accept", "--id", "no-status", "-w", path, status=2).err
    assert path.read_bytes() == (SAMPLES / "v1" / "workspace.review").read_bytes()


_WITHOUT_ROOM = """
import resource, sys
resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
from reviewer.cli.main import run
for arguments in (["export", "--format", "jsonl"], ["decide", "accept", "--id", "c8"]):
    run([*arguments, "-w", sys.argv[1]], None)
"""


@pytest.mark.skipif(os.name != "posix", reason="Windows has no limit on file size to set")
@pytest.mark.parametrize(("state", "wanted"), [("closed", 1), ("crashed", 4), ("format 1", 1)])
def test_a_workspace_on_a_full_disk_can_be_exported(path, state, wanted):
    if state == "crashed":
        crash(path)
        assert connections.size_of(connections.log_of(path))
    if state == "format 1":
        write_in_format_1(path, path := path.with_stem("old"))
    done = python(_WITHOUT_ROOM, path)
    states = [json.loads(line)["state"] for line in done.stdout.splitlines()]
    assert (len(states), states.count("decided")) == (9, wanted), done.stderr
    assert "full. Nothing was saved" in done.stderr
    assert decided(path) == wanted
