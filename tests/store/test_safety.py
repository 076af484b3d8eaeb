"""When the disk or the file is not as it should be, nothing is called saved and nothing is lost."""

import os
import random
import shutil
import subprocess
import sys
from contextlib import closing

import apsw
import pytest

from reviewer import ReviewerError, Workspace
from reviewer.model.errors import DamagedError, StorageError
from reviewer.model.query import Query
from reviewer.store import locks, queries
from reviewer.store.database import Database
from tests.support import PROGRAM, ROOT, assert_sound, cli, python, verdicts, write_held

only_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and limits")
only_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's table of mounts")


@pytest.fixture
def path(tmp_path):
    with Workspace(tmp_path / "a.review", reviewer="ada") as workspace:
        workspace.load(write_held(tmp_path / "a.jsonl", 300))
        workspace.decide("reject", id="c0")
        workspace.export(tmp_path / "a.json")
    return tmp_path / "a.review"


def decided(path):
    assert_sound(path)
    with Workspace(path) as workspace:
        return [item.id for item in workspace.items(state="decided")]


def files_in(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_a_full_disk_saves_nothing_and_work_goes_on_afterwards(path, connections):
    with Workspace(path) as workspace:
        connections[0].pragma("max_page_count", 1)
        with pytest.raises(StorageError, match=r"the disk is full\. Nothing was saved"):
            workspace.decide("accept", cause="other-verb")
        with pytest.raises(StorageError, match="the disk is full"):
            workspace.load(write_held(path.with_name("b.jsonl"), 1000))
        connections[0].pragma("max_page_count", 1_000_000)
        workspace.decide("accept", id="c1")
    assert decided(path) == ["c0", "c1"]


_WITH_LITTLE_ROOM = """
import resource, sys
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv.pop(1)),) * 2)
from reviewer.__main__ import main
main()
"""


@only_posix
@pytest.mark.parametrize(
    ("room", "command"),
    [
        (40_000, "decide accept --cause other-verb -w {}/a.review"),
        (40_000, "import {0}/a.jsonl -w {0}/a.review"),
        (40_000, "export -w {0}/a.review -o {0}/a.json"),
        (40_000, "merge {0}/a.json -w {0}/new.review"),
        (0, "import {0}/a.jsonl -w {0}/new.review"),
    ],
)
def test_writes_that_the_system_refuses(path, room, command):
    before = files_in(path.parent)
    done = python(_WITH_LITTLE_ROOM, room, *(word.format(path.parent) for word in command.split()))
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    assert done.stderr.startswith(f"Error: {path.parent}")
    assert decided(path) == ["c0"]
    after = files_in(path.parent)
    assert (after.keys(), after["a.json"]) == (before.keys(), before["a.json"])


@pytest.fixture
def as_a_user():
    """Runs a command under file permissions, which root must first give up its right to ignore."""
    prefix = []
    if os.getuid() == 0:
        prefix = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
        if not shutil.which(prefix[0]) or subprocess.run([*prefix, "true"]).returncode:
            pytest.skip("root ignores file permissions")

    def run(*arguments):
        command = [*prefix, *PROGRAM, *arguments]
        return subprocess.run(command, capture_output=True, text=True, cwd=ROOT)

    return run


@only_posix
@pytest.mark.parametrize("what", ["file", "folder"])
def test_what_is_read_only_can_be_read_and_is_not_changed(path, as_a_user, what):
    before = files_in(path.parent)
    for each in [path.parent] if what == "folder" else [path, path.with_suffix(".json")]:
        each.chmod(0o555)
    try:
        assert "rejected" in as_a_user("list", "-w", path).stdout
        for arguments, said in (
            (["decide", "accept", "--id", "c1"], "read-only"),
            (["import", path.with_suffix(".jsonl")], "read-only"),
            (["export", "-o", path.with_suffix(".json")], "was not written"),
        ):
            done = as_a_user(*arguments, "-w", path)
            assert (done.returncode, done.stdout, said in done.stderr) == (2, "", True), done.stderr
    finally:
        path.parent.chmod(0o755)
    assert files_in(path.parent) == before


def test_a_locked_workspace_can_be_read_and_says_why_it_cannot_be_written(path, monkeypatch):
    monkeypatch.setattr(locks, "LOCK_TIMEOUT_SECONDS", 0.02)
    with closing(apsw.Connection(str(path))) as other:
        other.execute("BEGIN IMMEDIATE")
        ran = cli("decide", "accept", "-w", path, "--id", "c1", status=2)
        assert (ran.out, "another program has it locked" in ran.err) == ("", True)
        assert "rejected" in cli("list", "-w", path).out
    assert decided(path) == ["c0"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: bytes(100) + data[100:],
        lambda data: data[:40_000] + b"\xff" * 50_000 + data[90_000:],
    ],
    ids=["cut off", "no header", "overwritten"],
)
def test_a_damaged_workspace_is_never_written_to(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    before = files_in(path.parent)
    for arguments in (
        ["list"],
        ["decide", "accept", "--id", "c1"],
        ["import", path.with_suffix(".jsonl")],
        ["merge", path.with_suffix(".json")],
        ["restore"],
    ):
        assert "is damaged" in cli(*arguments, "-w", path, status=2).err
    assert files_in(path.parent) == before
    cli("restore", "-w", path.with_stem("rescued"), "--from", path)
    assert decided(path.with_stem("rescued")) == ["c0"]


def test_damage_that_sqlite_cannot_see_is_reported_when_met(path):
    path.write_bytes(path.read_bytes().replace(b'"action":"decide"', b'"action":"de\xffide"'))
    with Workspace(path) as workspace, pytest.raises(DamagedError):
        list(workspace.items())


def test_damaged_json_that_a_query_reads_is_reported(path):
    with closing(apsw.Connection(str(path))) as other:
        other.execute("UPDATE results SET output = substr(output, 2)")
    with Database(path) as db, pytest.raises(DamagedError):
        queries.select(db, Query(sort="output.status"))


def test_random_damage_gives_a_message_or_goes_unnoticed(path):
    data, chance, noticed = path.read_bytes(), random.Random(1), 0
    used = [at for at, byte in enumerate(data) if byte]
    for number in range(60):
        at = chance.choice(used if number % 2 else used[:5000])
        (copy := path.with_stem(str(number))).write_bytes(data[:at] + b"\xfe" + data[at + 1 :])
        for arguments in (["export"], ["decide", "accept", "--cause", "other-verb"]):
            noticed += cli(*arguments, "-w", copy, status=None).status == 2
    assert noticed > 20


def test_another_programs_database_is_left_alone(tmp_path):
    with closing(apsw.Connection(str(tmp_path / "a.review"))) as other:
        other.execute("CREATE TABLE theirs (a)")
    before = files_in(tmp_path)
    with pytest.raises(StorageError, match="not a Reviewer workspace"):
        Workspace(tmp_path / "a.review")
    assert files_in(tmp_path) == before


@only_posix
def test_a_workspace_deleted_while_open_takes_no_decision(path):
    with Workspace(path) as workspace:
        path.unlink()
        with pytest.raises(ReviewerError, match="moved or deleted while it was open"):
            workspace.decide("accept", id="c1")


@pytest.fixture
def mount(tmp_path_factory, monkeypatch):
    def pretend(folder, kind, options):
        table = tmp_path_factory.mktemp("mounts") / "table"
        point = str(folder).replace(" ", r"\040")
        table.write_text(f"disk / ext4 rw 0 0\nserver:/share {point} {kind} {options} 0 0\n")
        monkeypatch.setattr(locks, "MOUNT_TABLE", table)

    return pretend


@only_linux
@pytest.mark.parametrize("kind", ["nfs4", "cifs", "fuse.glusterfs"])
def test_a_network_folder_gets_no_write_ahead_log(path, mount, connections, kind):
    mount(path.parent, kind, "rw")
    with Workspace(path) as one, Workspace(path) as other:
        one.decide("accept", id="c1")
        assert verdicts(other)["c1"] == "accept"
        assert connections[0].pragma("journal_mode") == "delete"
        assert connections[0].pragma("synchronous") == 2


@only_linux
@pytest.mark.parametrize(
    ("kind", "options"),
    [("nfs", "rw,nolock"), ("cifs", "rw,nobrl")]
    + [(kind, "rw") for kind in ("fuse", "fuse.sshfs", "fuse.gcsfuse", "fuse.never-heard-of")],
)
def test_a_network_folder_without_shared_locks_is_refused(tmp_path, mount, kind, options):
    (share := tmp_path / "our share").mkdir()
    mount(share, kind, options)
    with pytest.raises(StorageError, match="does not share locks"):
        Workspace(share / "a.review")
    assert list(share.iterdir()) == []
    Workspace(tmp_path / "our share too.review").close()


@only_linux
@pytest.mark.parametrize("kind", ["fuseblk", "fuse.gocryptfs", "fuse.fuse-overlayfs"])
def test_a_local_disk_behind_fuse_is_local(path, mount, connections, kind):
    mount(path.parent, kind, "rw")
    with Workspace(path) as workspace:
        workspace.decide("accept", id="c1")
        assert path.with_name("a.review-wal").exists()


def test_a_decision_is_synced_even_after_an_import(path, connections):
    with Workspace(path) as workspace:
        workspace.load(path.with_suffix(".jsonl"))
        workspace.decide("accept", id="c1")
        assert connections[0].pragma("synchronous") == 2  # FULL


_DECIDING = """
import sys, reviewer
with reviewer.Workspace(sys.argv[1], reviewer=sys.argv[2]) as workspace:
    for case in range(int(sys.argv[2]), 62, 2):
        workspace.decide("accept", id=f"c{case}")
"""


def test_programs_that_decide_and_reload_at_once_lose_nothing(path):
    commands = ([sys.executable, "-W", "error", "-c", _DECIDING, path, first] for first in "12")
    processes = [subprocess.Popen(command, cwd=ROOT) for command in commands]
    with Workspace(path) as workspace:
        while any(process.poll() is None for process in processes):
            workspace.load(path.with_suffix(".jsonl"))
    assert [process.returncode for process in processes] == [0, 0]
    assert decided(path) == [f"c{n}" for n in range(62)]
    path.unlink()
    cli("restore", "-w", path)
    assert len(decided(path)) == 62
