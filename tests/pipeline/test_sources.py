"""Which plan a file gets, and files that change while they are read."""

import json
import os
import shutil

import pytest

from reviewer import check
from reviewer.model.errors import UnusableFileError
from reviewer.model.read_options import ReadOptions, Source
from reviewer.pipeline import case_stream, worker_pool
from reviewer.services import imports
from reviewer.services.file_check import FileCheck
from reviewer.store import files, records
from tests.support import CLEAR, SAMPLES, Site, write_records

RULE = (
    'name = "polite"\n[[check]]\nname = "p"\nkind = "phrase"\nfield = "text"\nphrases = ["please"]'
)
LINES = b"".join(json.dumps({"id": n, "line": CLEAR}).encode() + b"\n" for n in range(8000))


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path / "a.review") as opened:
        yield opened


def once(action):
    """A progress callback that acts on the first report."""
    pending = [action]
    return lambda _: pending and pending.pop()()


def overwrite_start(file):
    status = file.stat()
    with file.open("r+b") as opened:
        opened.write(LINES[:100].replace(b"Ada", b"Eve"))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("parallel", [False, True])
def test_a_file_that_changes_while_it_is_read_is_refused(tmp_path, site, monkeypatch, parallel):
    monkeypatch.setattr(case_stream, "_PART_BYTES", 16 << 10)
    monkeypatch.setattr(worker_pool, "spare_cores", lambda: 1)
    file = tmp_path / "a.jsonl"
    source = Source(file.name, file)
    site.load(write_records(file, [{"line": CLEAR}]))
    before = list(site.items())
    for change in (
        lambda: file.write_bytes(LINES[: LINES.index(b"\n", 300_000) + 1]),
        lambda: file.write_bytes(LINES.replace(b"Ada", b"Adam")),
        lambda: overwrite_start(file),
    ):
        file.write_bytes(LINES)
        with pytest.raises(UnusableFileError, match="changed while"):
            imports.load(site.ws, source, ReadOptions(), once(change), parallel=parallel)
        assert list(site.items()) == before
        file.write_bytes(LINES)
        with pytest.raises(UnusableFileError, match="changed while"):
            FileCheck(ReadOptions(), once(change)).count(source, "a", parallel=parallel)

    def grow():
        with file.open("ab") as opened:
            opened.write(LINES[: LINES.index(b"\n") + 1])

    file.write_bytes(LINES)
    report = imports.load(site.ws, source, ReadOptions(), once(grow), parallel=parallel)
    assert (report.records, report.invalid) == (8001, 0)


def test_a_file_is_read_like_the_last_one_with_its_fields(tmp_path, site):
    def load(name, *arguments, keys=("id", "text"), **options):
        file = write_records(tmp_path / name, [dict.fromkeys(keys, name)])
        [report] = site.load(file, *arguments, **options)
        return list(site.items())[-1].evaluator, report.warnings

    (rule := tmp_path / "polite.toml").write_text(RULE)
    assert load("a.jsonl") == load("b.jsonl") == ("csv-fence", [])
    assert load("c.jsonl", rule, map={"prompt": "id"}) == ("polite", [])
    rule.unlink()
    said = "Read like c.jsonl, the last file with these fields: "
    said += "evaluated by polite, prompt from “id”."
    assert load("d.jsonl") == ("polite", [said])
    assert load("e.jsonl", keys=("id", "text", "more")) == ("csv-fence", [])
    assert load("f.jsonl", "csv-fence") == load("g.jsonl") == ("csv-fence", [])
    load("h.jsonl", "reported-speech", keys=["said"], map={"line": "said"})
    assert load("i.jsonl", keys=["said"])[0] == "reported-speech"


def test_a_file_of_a_released_workspace_is_known_by_its_records(tmp_path):
    shutil.copy(next((SAMPLES / "v1").glob("*.review")), tmp_path / "old.review")
    with Site(tmp_path / "old.review") as site:
        db = site.ws.db
        run = next(run for run in files.shown_runs(db) if not run.merged)
        values = [record.value for record in records.of_run(db, run) if record.fault is None]
        [report] = site.load(write_records(tmp_path / "next.jsonl", values))
        alike = imports.files_alike(site.ws, files.run_named(db, report.file).file)
        assert run.name in [each.name for each in alike]


def test_a_record_never_gets_the_evaluator_that_another_names(tmp_path):
    named = {"evaluator": "csv-fence", "text": "a"}
    unnamed = [
        {"line": CLEAR},
        {"term": "a", "draft": "a"},
        "bare text",
        {"text": "a", "line": "b"},
    ]
    items = list(check(write_records(tmp_path / "a.jsonl", [named, *unnamed])))
    assert [i.evaluator for i in items[:3]] == ["csv-fence", "reported-speech", "required-phrase"]
    assert [item.cause and item.cause.code for item in items] == [None] * 3 + ["no-evaluator"] * 2
