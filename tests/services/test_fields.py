"""Any field can be listed, filtered, sorted, searched and counted by."""

import io
import json
import os
from itertools import product
from pathlib import Path

import pytest

from reviewer.model.errors import CancelledError, RefusedError
from reviewer.model.filters import Filter
from reviewer.model.query import Query, View
from reviewer.services import browse, counts, fields, filters, imports
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import field_index
from tests.support import CLEAR, NESTED, OTHER_VERB, Site, cli, write_records

RULE = """name = "tone"
[[check]]
name = "polite"
kind = "phrase"
phrases = ["please"]
[[check]]
name = "brief"
kind = "grammar"
pattern = "[a-z]+( please)?"
"""
SHEET = """id,text,Agent,Score,state,Meta
a,go please,Dana,10,TX,"{""lang"": ""en""}"
b,go,Eli,9,CA,"{""lang"": ""de""}"
c,go there right now,Dana,,TX,
d,go there right now please,dana,-2.5,NY,
e,stop,Émile,n/a,TX,
"""


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tone.toml").write_text(RULE)
    Path("day.csv").write_text(SHEET, "utf-8")
    with Site(tmp_path / "a.review", "Ann") as site:
        site.load("day.csv", "tone.toml")
        yield site


def ids(site, *written, **more):
    return "".join(item.id for item in site.items(filter=written, **more))


def test_each_operator_on_fields_and_on_the_review(site):
    site.decide("escalate", id="b")
    with Site(site.path, "Bo") as other:
        other.decide("reject", filter="Score<0")
    expected = {
        "Agent=Dana": "ac",
        "agent=Dana": "ac",
        "Agent!=Dana": "bde",
        "Agent~DAN": "acd",
        "Agent~éM": "e",
        "Score>9": "ae",
        "Score < 9.5": "bd",
        "Score=": "c",
        "Agent>E": "bde",
        "Meta.lang=de": "b",
        "record.state=TX": "ace",
        "state=open": "ce",
        "state!=open": "abd",
        "check=brief": "cd",
        "check!=brief": "abe",
        "passed=brief": "abe",
        "check=": "a",
        "cause~polite": "bce",
        "finding~brief": "cd",
        "other-faults=true": "c",
        "verdict!=reject": "abce",
        "outcome=clear": "a",
        "outcome!=clear": "bcde",
        "file=day.csv": "abcde",
        "file!=day.csv": "",
        "file~DAY": "abcde",
        "id>c": "de",
        "output.brief.ok=false": "cd",
        "evaluator=tone": "abcde",
    }
    assert {written: ids(site, written) for written in expected} == expected
    assert ids(site, "Agent~dana", "outcome=held", "record.state=TX") == "c"
    assert (ids(site, scope="escalated"), ids(site, scope="settled")) == ("b", "d")
    assert ids(site, sort="reviewer", scope="decided", descending=True) == "db"
    signed = "reviewer=Bo", "reviewer~an", "origin=bulk", "origin=single"
    assert [ids(site, each) for each in signed] == ["d", "b", "d", "b"]
    totals = browse.count_cases(site.ws)
    assert (totals.escalated, totals.settled) == (1, 1)


def test_sorting_and_searching(site):
    assert ids(site, sort="Score") == "dbaec"
    assert ids(site, sort="Score", descending=True) == "eabdc"
    assert ids(site, sort="Agent") == "acdbe"
    assert ids(site, "record.state=TX", sort="input", descending=True) == "eca"
    assert ids(site, search="eli") == ""
    assert ids(site, search="o p", search_in="Agent") == "a"
    assert ids(site, search="eli", search_in=["state", "Agent"]) == "b"


def test_every_count_is_what_its_filters_list(site):
    site.load(write_records(Path("b.jsonl"), [{"line": NESTED, "Agent": 1.0}, {"line": CLEAR}, 3]))
    site.decide("accept", id="b")
    site.flag(id="a")
    ws = site.ws
    names = ["file", "cause", "group", "outcome", "state", "reviewer", "origin", "record.Agent"]
    queries = [Query(), Query(View.OPEN), Query(search="go t")]
    queries += [filters.narrowed(ws, Query(), filters.parse(f)) for f in ("Score>0", "state!=open")]
    for query, name in product(queries, [*names, "check", "passed", "finding", "evaluator"]):
        for value in counts.facet(ws, query, name).values:
            assert len(browse.select_rows(ws, query.narrowed(value.filter))) == value.cases
    for query, pair in product(queries, zip(names, names[1:] + names[:1], strict=True)):
        rows = counts.count_by(ws, query, pair)
        assert sum(row.cases for row in rows) == len(browse.select_rows(ws, query))
        for row in rows:
            chosen = query.narrowed(*map(counts.filter_for, [ws, ws], pair, row.values))
            outcomes = [i.outcome for i in browse.items_at(ws, browse.select_rows(ws, chosen))]
            assert [*map(outcomes.count, ("clear", "held", "invalid"))] == [*row[2:5]]


def test_checks_groups_and_facets_are_counted(site):
    by_check = counts.count_by(site.ws, Query(), ["check"])
    assert [(*r.values, r.clear, r.held) for r in by_check] == [("brief", 3, 2), ("polite", 2, 3)]
    cause = next(site.items(filter="id=c")).cause
    assert counts.groups_by_cause(site.ws, Query(View.OPEN))[cause.code] == [(cause.group, 3, 1)]
    query = Query().where(**{"record.Agent": "Eli", "record.state": "TX"})
    facet = counts.facet(site.ws, query, "record.Agent", most=1)
    assert (facet.values[0][:2], facet.other_values, facet.other_cases) == (("Dana", 2), 1, 1)


def test_fields_are_listed_and_shown(site):
    assert site.fields() == ["id", "text", "Agent", "Score", "state", "Meta", "Meta.lang"]
    assert fields.own_columns(site.ws) == ["Agent", "Score", "state", "Meta"]
    rows = browse.select_rows(site.ws, Query())[1:3]
    shown = fields.field_values(site.ws, rows, ["Score", "Meta.lang"])
    assert [shown[row] for row in rows] == [["9", "de"], ["", ""]]


def test_a_column_of_numbers_compares_as_any_other(site):
    values = [3, None, -1, 2.5, "3.0", "1e1", 0, "", 3]
    records = [{"id": str(n), "line": CLEAR, "n": value} for n, value in enumerate(values)]
    site.load(write_records(Path("b.jsonl"), records))
    expected = {"<3": "236", ">3": "5", ">-1": "034568", "<-1": "", "<99": "0234568", "=": "17"}
    assert {each: ids(site, f"n{each}", "file=b.jsonl") for each in expected} == expected


def test_json_values_and_mapped_context(site):
    values = [1.0, 1, "007", 10**20 + 1, True, None, "\ud83d", [1]]
    records = [{"id": str(n), "line": CLEAR, "m": {"v": v}} for n, v in enumerate(values)]
    site.load(write_records(Path("b.jsonl"), records), map={"model": "m.v"})
    expected = {"=1": "01", "=1.0": "01", "=7": "", "=true": "4", "=\ud83d": "6", "=[1]": "7"}
    for name in ("m.v", "model"):
        assert {each: ids(site, name + each) for each in expected} == expected
    assert ids(site, f"m.v>{10**20}", "m.v<2" + "0" * 20) == "3"


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("Agnet=Dana", "has the field “Agnet”. Did you mean “Agent”"),
        ("lang=de", "Did you mean “Meta.lang”"),
        ("verdikt=fix", "Did you mean “verdict”"),
        ("zzz=1", "Choose from “id”, “text”"),
        ("Agent", "NAME=VALUE"),
        ("Score>=3", "has no >="),
        ("state=TX", "Expected open, decided or conflict"),
        ("file=dya.csv", "Did you mean “day.csv”"),
    ],
)
def test_a_filter_that_fits_nothing_is_refused(site, written, message):
    for command in (["list"], ["export"], ["decide", "accept"]):
        assert message in cli(*command, "-w", site.path, "--filter", written, status=2).err


def test_the_command_line(site):
    ws = "-w", site.path
    shown = cli("list", *ws, "--filter", "Score<10", "--sort", "Score", "--show", "Agent").out
    assert [line.split()[1::4][:2] for line in shown.splitlines()] == [
        *(["id", "Agent"], ["d", "dana"], ["b", "Eli"])
    ]
    counted = cli("fields", "Agent", *ws, "--filter", "outcome=held", "--format", "jsonl").lines
    assert counted[0] == {"cases": 1, "value": "Dana"}
    assert "Meta.lang" in cli("fields", *ws).out
    cause = next(site.items(filter="id=c")).cause
    decide = "decide", "reject", *ws, "--cause", cause.code
    assert f"groups are “{cause.group}”" in cli(*decide, "--group", "?", status=2).err
    site.decide("accept", id="e")
    assert (
        cli(*decide, "--group", cause.group, "--filter", "record.state=TX").out == "Rejected c.\n"
    )
    assert "No open case fits" in cli(*decide, "--filter", "state=decided", status=2).err
    assert "exactly one way" in cli(*decide[:4], "--id", "b", "--filter", "Score=9", status=2).err


def test_filters_survive_in_settings_and_exports(site):
    written = ["file=day.csv", "Score>0", "Score<10", "check=polite", "outcome=held"]
    query = filters.narrowed(site.ws, Query(), filters.parse(written), search_in=["Agent"])
    assert Query.from_json(json.loads(json.dumps(query.to_json()))) == query
    site.export(file := io.BytesIO(), filter=written)
    export = json.loads(file.getvalue())
    assert [item["id"] for item in export["items"]] == ["b"]
    assert (export["filter"]["file"], export["filter"]["outcome"]) == ("day.csv", "held")
    assert {"name": "record.Score", "operator": ">", "value": "0"} in export["filter"]["filters"]


def test_operators_inside_a_path_or_value_are_part_of_it():
    for name, value in [("turns[?role=='user'].content", "a=b"), ('"a=b"', ""), ('5" [x', "<")]:
        assert Filter.parse(f"{name}!={value}") == Filter(name, "!=", value)


def test_the_index_follows_reloads_merges_and_removal(site, tmp_path):
    assert ids(site, "Agent=Dana") == "ac"
    site.export("c.json", filter="id=c")
    site.export("b.json", filter="id=b")
    Path("day.csv").write_text(SHEET.replace("Eli", "Dana").replace("c,go there", "f,go"), "utf-8")
    site.load("day.csv")
    assert (ids(site, "Agent=Dana"), ids(site, "Agent=Dana", scope="gone")) == ("abf", "c")
    site.export("e.json", filter="id=e")
    with Site(tmp_path / "b.review") as team:
        team.merge("e.json")
        team.merge("c.json")
        assert team.count_values("Agent") == {"Dana": 1, "Émile": 1}
        team.undo()
        team.merge("b.json")
        assert team.count_values("Agent") == {"Eli": 1, "Émile": 1}
    kept = "SELECT count(*) FROM field_index WHERE run NOT IN (SELECT records FROM runs)"
    cli("remove", "day.csv", "-w", site.path)
    imports.tidy(site.ws)
    assert site.ws.db.value(kept) == 0


def test_indexing_can_be_cancelled_and_goes_on_from_there(site, monkeypatch):
    monkeypatch.setattr(field_index, "_BLOCK_RECORDS", 100)
    site.load(write_records(Path("b.jsonl"), [{"line": OTHER_VERB, "n": n} for n in range(700)]))
    query, seen = Query().narrowed(Filter.parse("record.n>689")), []
    query = query.where(file=2)

    def stop_halfway(progress):
        if progress.fraction > 0.5:
            raise CancelledError("Cancelled.")

    with pytest.raises(CancelledError):
        filters.narrowed(site.ws, query, (), on_progress=stop_halfway)
    filters.narrowed(site.ws, query, (), on_progress=seen.append)
    assert 0.5 < seen[0].fraction < 0.7
    assert len(browse.select_rows(site.ws, query)) == 10


def test_a_field_of_one_late_record_is_found(site):
    records = [{"id": "x", "line": CLEAR}] * 3000 + [{"id": "y", "line": CLEAR, "rare": 1}]
    site.load(write_records(Path("b.jsonl"), records))
    assert ids(site, "rare=1") == "y"


def test_a_read_only_workspace_can_be_filtered(site, monkeypatch):
    site.close()
    before = site.path.read_bytes()
    monkeypatch.setattr(os, "access", lambda *_: False)
    with OpenWorkspace(site.path) as ws:
        assert ws.is_read_only
        assert counts.count_values(ws, Query(), "Agent", filters.parse("Score>9")) == {
            "Dana": 1,
            "Émile": 1,
        }
    assert site.path.read_bytes() == before


def test_files_of_one_name_are_told_apart(site):
    for folder in ("mon", "tue"):
        Path(folder).mkdir()
        site.load(write_records(Path(folder, "out.jsonl"), [{"id": folder, "line": NESTED}]))
    rows = browse.table_rows(site.ws, browse.select_rows(site.ws, Query())).values()
    assert {row.file for row in rows} == {"day.csv", "mon/out.jsonl", "tue/out.jsonl"}
    assert ids(site, "file=tue/out.jsonl") == "tue"
    assert ids(site, "file~out", sort="file", descending=True) == "tuemon"
    with pytest.raises(RefusedError, match="Several files"):
        ids(site, "file=out.jsonl")
