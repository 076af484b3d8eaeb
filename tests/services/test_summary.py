"""A summary's counts, and the cases that each of its figures lists."""

import csv
import json
import random
from collections import Counter

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reviewer
from reviewer.model.query import Query
from reviewer.model.summary import percent
from reviewer.services import browse, filters, summary
from tests.support import CLEAR, NESTED, OTHER_VERB, Site, cli, write_lines, write_records

NAMES = [*summary.NAMES, "outcome", "state", "record.model", "record.topic"]
FILTERS = ["model=a", "model!=b", "outcome=held", "cause!=not-run", "check=contains", "state=open"]


def answers(chance, count):
    """Clear, held, invalid and unchecked cases, some with two results of one check."""
    kinds = [
        *({"type": "contains", "value": word} for word in ("yes", "no")),
        {"type": "is-json"},
        {"type": "llm-rubric", "value": "kind"},
    ]
    for number in range(count):
        record = {"id": f"c{number}", "topic": f"t{chance.randrange(45)}"}
        record["output"] = chance.choice(["yes", "yes no", "Yes", '["yes"]', "", None])
        record["assert"] = chance.sample(kinds, chance.randrange(4))
        yield record | chance.choice([{"model": "a"}, {"model": "b"}, {"model": 7}, {}])


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("summary"), random.Random(1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REVIEWER_HOME", str(folder / "home"))
        with Site(folder / "w.review", "ada") as site, Site(folder / "w.review", "bo") as other:
            for number, count in enumerate([90, 60, *[1] * 13]):
                file = write_records(folder / f"{number}.jsonl", answers(chance, count))
                site.load(file, "assertions")
            for item in chance.sample(list(site.items("queue")), 12):
                verdict = chance.choice(["reject", "escalate"])
                chance.choice([site, other]).decide(verdict, case=item.case)
            site.decide("accept", cause="not-run", filter="model=a")
            site.flag(case=next(i.case for i in site.items() if i.outcome == "clear"))
            yield site


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(NAMES), min_size=1, max_size=2, unique=True),
    st.lists(st.sampled_from(FILTERS), max_size=1),
    st.sampled_from(["", "", "yes"]),
)
def test_each_count_is_the_number_of_cases_that_it_lists(site, by, typed, search):
    query = filters.narrowed(site.ws, Query(search=search), filters.parse(typed))
    found = summary.summarise(site.ws, query, by)
    cells = [*found.headline, *(c for table in found.tables for row in table.rows for c in row)]
    words = [word for cell in cells for word in cell.words if word.figure]
    assert all(word.text.split()[0] == f"{word.figure.number:,}" for word in words)
    figures = {word.figure for word in words} | {each for cell in cells for each in cell.figures}
    listed = {
        query: len(browse.select_rows(site.ws, query)) for query in {f.query for f in figures}
    }
    assert listed
    for figure in figures:
        assert listed[figure.query] == figure.cases, figure
        assert figure.number == figure.cases or "check" in by


def test_rows_equal_a_count_of_the_items(site):
    wanted = Counter()
    for item in site.items():
        is_unchecked = item.reason in ("not-run", "nothing-checked")
        model = json.loads(item.raw).get("model")
        wanted[model and str(model), "not_run" if is_unchecked else item.outcome] += 1
    rows, kinds = site.summary("model"), ("clear", "held", "invalid", "not_run")
    found = Counter({(r.by["model"], kind): getattr(r, kind) for r in rows for kind in kinds})
    assert found == wanted
    assert {kind for _, kind in wanted} == set(kinds)
    assert all(row.rate == row.clear / (row.cases - row.not_run) for row in rows)


def test_by_check_it_counts_results(site):
    results = Counter((c.name, c.result) for item in site.items() for c in item.checks)
    rows = {row.by["check"]: row for row in site.summary("check")}
    for name, row in rows.items():
        assert [row.clear, row.held, row.not_run] == [
            results[name, result] for result in ("pass", "fail", "not-run")
        ]
    assert rows["llm-rubric"].to_json().items() >= {"rate": None, "interval": None}.items()


def test_many_values_end_in_other_and_still_add_up(site):
    sizes = sorted(site.count_values("topic").values(), reverse=True)
    rows = summary.summarise(site.ws, Query(), ["record.topic"]).table.rows
    assert [row[1].figures[0].number for row in rows] == [*sizes[:25], sum(sizes[25:])]
    assert str(rows[-1][0]) == f"Other ({len(sizes) - 25} values)"


def test_verdicts_are_counted_by_person_and_origin(site):
    decisions = [item.decision for item in site.items() if item.decision]
    wanted = Counter((each.reviewer, each.origin, each.verdict) for each in decisions)
    rows = site.summary(["reviewer", "origin", "verdict"], filter="state=decided")
    assert {tuple(row.by.values()): row.cases for row in rows} == wanted
    review = summary.summarise(site.ws, Query()).review
    bulk = ["ada", "In bulk", str(wanted["ada", "bulk", "accept"]), "0", "0", "0"]
    assert bulk in [list(map(str, row)) for row in review.rows]


@pytest.mark.parametrize(
    ("part", "whole", "shown"),
    [(0, 5, "0"), (5, 5, "100"), (2, 3, "67"), (999, 1000, "99.9"), (1, 10**6, "0.0001")],
)
def test_only_none_and_all_read_as_0_and_100(part, whole, shown):
    assert percent(part / whole, whole) == shown


@pytest.fixture
def two(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = write_lines(tmp_path / "a.jsonl", one=CLEAR, two=NESTED, three=OTHER_VERB)
    return first, write_lines(tmp_path / "=b.jsonl", four=CLEAR, five=CLEAR)


def test_files_give_what_their_workspace_gives_in_every_format(two):
    cli("import", *two, "-w", "w.review")
    rows = cli("summary", *two, "--by", "file", "--format", "jsonl").lines
    assert [(row["by"], row["cases"], row["held"]) for row in rows] == [
        ({"file": "a.jsonl"}, 3, 2),
        ({"file": "=b.jsonl"}, 2, 0),
    ]
    assert rows == cli("summary", "-w", "w.review", "--format", "jsonl").lines
    assert rows == [row.to_json() for row in reviewer.summary(two, by="file")]
    table = list(csv.reader(cli("summary", *two, "--format", "csv").out.splitlines()))
    assert table[2] == ["'=b.jsonl", "2", "2", "0", "0", "0", "1", "0.3424", "1"]
    cli("summary", *two, "-o", "s.xlsx")
    book = openpyxl.load_workbook("s.xlsx")
    assert list(book["Summary"].values)[1] == ("a.jsonl", 3, 1, 2, 0, 0, 0.3333, 0.0615, 0.7923)
    assert ("Nested brackets", "nested-brackets", 1) in book["Causes"].values
    cli("summary", *two, "-o", "s.txt")
    assert two[0].with_name("s.txt").read_text("utf-8") == cli("summary", *two).out


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ([], "either files or -w"),
        (["a.jsonl", "-w", "w.review"], "either files or -w"),
        (["-w", "w.review", "-e", "none"], "already read"),
        (["a.jsonl", "--by", "lien"], "Did you mean “line”"),
        (["a.jsonl", "--by", "line", "--by", "record.line"], "given twice"),
        (["a.jsonl", "--format", "xlsx"], "-o"),
        (["a.jsonl", "-o", "r.pdf"], "end the name in"),
        (["a.jsonl", "-o", "r.csv", "--format", "html"], "cannot have a name"),
        (["a.jsonl", "-o", "r.csv", "--no-examples"], "--format html"),
        (["a.jsonl", "-o", "a.jsonl"], "never written over"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(two, arguments, problem):
    assert problem in cli("summary", *arguments, status=2).err


def test_check_gives_each_file_a_line(two):
    lines = [" ".join(line.split()) for line in cli("check", *two).out.splitlines()]
    assert "a.jsonl 3 cases 1 clear 2 held (67%) 0 invalid" in lines
    assert "=b.jsonl 2 cases 2 clear 0 held (0%) 0 invalid" in lines


@pytest.mark.parametrize("format", ["text", "jsonl", "junit"])
@pytest.mark.parametrize(("limit", "status"), [("40", 0), ("40%", 0), ("39.99", 1), ("0", 1)])
def test_max_held_fails_only_above_its_share(two, format, limit, status):
    ran = cli("check", *two, "--max-held", limit, "--format", format, status=status)
    assert ("more than the limit" in (ran.err if format == "jsonl" else ran.out)) == bool(status)


@pytest.mark.parametrize("limit", ["-1", "101", "nan", "half", ""])
def test_max_held_takes_a_percentage(two, limit):
    assert "from 0 to 100" in cli("check", *two, "--max-held", limit, status=2).err


def test_a_filter_that_fits_no_case_names_the_nearest_value(two):
    done = cli("summary", "a.jsonl", "--filter", "line=nothing")
    assert "No case has “line=nothing”" in done.err


def test_texts_that_look_like_numbers_list_their_own_cases(tmp_path):
    with Site(tmp_path / "mixed.review") as site:
        for name, values in (("a", ["007", 7, 7.0, "7", "1e2", 2.5]), ("b", ["7.0", 100, "2.5"])):
            records = [{"line": CLEAR, "code": value} for value in values]
            site.load(write_records(tmp_path / f"{name}.jsonl", records))
        counted = {row.by["code"]: row.cases for row in site.summary(by="code")}
        assert counted == {"7": 3, "007": 1, "7.0": 1, "1e2": 1, "100": 1, "2.5": 2}
        for value, cases in (counted | {"2.50": 2}).items():
            assert len(list(site.items(filter=f"code={value}"))) == cases
            assert len(list(site.items(filter=f"code!={value}"))) == 9 - cases
        for row in summary.summarise(site.ws, Query(), ["record.code"]).table.rows:
            [figure] = row[0].figures
            assert len(browse.select_rows(site.ws, figure.query)) == figure.number


def test_an_audit_adds_no_cause(tmp_path):
    with Site(tmp_path / "audited.review") as site:
        site.load(write_lines(tmp_path / "a.jsonl", clear=CLEAR, held=NESTED))
        before = summary.summarise(site.ws, Query()).causes
        site.audit(1)
        assert summary.summarise(site.ws, Query()).causes == before
