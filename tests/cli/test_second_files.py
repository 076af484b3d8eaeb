"""Commands that meet more than one file, reviewer or rule."""

import csv
import io
from xml.etree import ElementTree

from tests.support import CLEAR, NESTED, OTHER_VERB, ROOT, WORKED, cli, write_lines, write_records


def test_junit_has_an_error_for_a_file_that_could_not_be_read(tmp_path):
    (tmp_path / "picture.csv").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(99))
    ran = cli("check", WORKED, tmp_path / "picture.csv", "--format", "junit", status=2)
    report = ElementTree.fromstring(ran.data)
    assert (report.get("tests"), report.get("errors")) == ("13", "1")
    assert "picture.csv" in report.find(".//error").get("message")


def test_check_ends_by_saying_whether_it_passed():
    assert cli("check", WORKED).out.splitlines()[-1].startswith("Passed.")
    assert cli("check", WORKED, "--fail-on-held", status=1).out.endswith("\nFailed.\n")


def test_the_next_days_file_is_reported_like_a_reload(tmp_path):
    on = "-w", tmp_path / "w.review"
    same = {"decided": NESTED, "open": OTHER_VERB, "fine": CLEAR}
    cli("import", write_lines(tmp_path / "mon.jsonl", **same, changed="a", gone="b"), *on)
    cli("decide", "reject", "--id", "decided", *on)
    ran = cli("import", write_lines(tmp_path / "tue.jsonl", **same, changed="c", new="d"), *on)
    assert "1 decision carried, 1 new, 1 changed, 1 gone" in ran.out + ran.err


def test_a_kept_rule_is_used_by_its_name(tmp_path):
    on = "-w", tmp_path / "w.review"
    first = write_records(tmp_path / "a.jsonl", [{"response": "a, b"}])
    cli("import", first, "-e", ROOT / "resources/rules/no-comma.toml", *on)
    second = write_records(tmp_path / "b.jsonl", [{"response": "c, d", "line": CLEAR}])
    cli("import", second, "-e", "no-comma", *on)
    items = cli("list", "--format", "jsonl", *on).lines
    assert [(item["evaluator"], item["outcome"]) for item in items] == [("no-comma", "held")] * 2


def test_each_side_of_a_conflict_keeps_its_own_note(tmp_path):
    cases, on = write_lines(tmp_path / "f.jsonl", a=NESTED), ("-w", tmp_path / "team.review")
    for name, verdict in (("ada", "accept"), ("bo", "reject")):
        own = "-w", tmp_path / f"{name}.review"
        cli("import", cases, *own)
        cli("decide", verdict, "--id", "a", "--note", f"{name} says", "--reviewer", name, *own)
        cli("export", "-o", tmp_path / f"{name}.json", *own)
        cli("merge", tmp_path / f"{name}.json", *on)
    [row] = csv.DictReader(io.StringIO(cli("export", "--format", "csv", *on).out))
    sides = zip(*(row[name].split(" | ") for name in ("reviewer", "verdict", "note")), strict=True)
    assert set(sides) == {("ada", "accept", "ada says"), ("bo", "reject", "bo says")}
    cli("decide", "escalate", "--id", "a", *on)
    assert cli("list", "--format", "jsonl", *on).lines[0]["decision"]["note"] == ""
