"""Filters, search and sorting, against the same questions asked in plain Python."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewer import ReviewerError
from reviewer.model.errors import CancelledError
from reviewer.model.history import State, Verdict
from reviewer.model.query import Query, View, pattern_for
from reviewer.model.result import Outcome
from reviewer.store import items, queries, row_selection
from reviewer.store.review_queue import counts
from tests.support import AWKWARD, CLEAR, NESTED, WORKED, Site, awkward_text, write_records


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("views")
    records = [
        {"id": "case-10", "line": CLEAR.replace("Ada", "Zed"), "expected": {}},
        {"id": "case-9", "line": NESTED},
        {"id": "Case-11", "line": None},
    ]
    pairs = zip(AWKWARD, AWKWARD[5:] + AWKWARD[:5], strict=True)
    odd = [{"id": f"{a}{b}", "data": {"k": [b + a, 1.5]}} for a, b in pairs]
    with pytest.MonkeyPatch.context() as patch, Site(folder / "a.review") as workspace:
        patch.setenv("REVIEWER_HOME", str(folder))
        workspace.load(WORKED)
        workspace.load(write_records(folder / "more.jsonl", records))
        workspace.load(write_records(folder / "odd.jsonl", odd))
        workspace.flag(id="literal-name")
        workspace.decide("reject", id="case-9", note="Émile \x00 said 100%")
        workspace.decide("accept", id="no-status")
        yield workspace.ws.db


def found(db, query):
    return [item for _, item in items.items(db, queries.select(db, query))]


def maybe(*values):
    return st.none() | st.none() | st.sampled_from(values)


@given(
    st.builds(
        lambda view, **filters: Query(view).where(**filters),
        view=st.sampled_from(View),
        outcome=maybe(*Outcome),
        cause=maybe("nested-brackets", "flagged", "differs-from-expected"),
        state=maybe(*State),
        verdict=maybe(*Verdict),
        file=maybe(1, 2),
        evaluator=maybe("reported-speech", "status-channel"),
    )
)
def test_filters_combine(db, query):
    def is_wanted(item):
        in_view = {
            View.QUEUE: item.state,
            View.OPEN: item.state == "open",
            View.DECIDED: item.decision,
            View.SETTLED: item.decision and item.decision.verdict != "escalate",
            View.ESCALATED: item.decision and item.decision.verdict == "escalate",
            View.DIFFERS: item.agrees is False,
            View.ALL: True,
            View.GONE: False,
        }
        facts = {
            "outcome": item.outcome,
            "cause": item.reason,
            "state": item.state,
            "verdict": item.decision and item.decision.verdict,
            "file": {WORKED.name: 1, "more.jsonl": 2}.get(item.source.file),
            "evaluator": item.evaluator,
        }
        return in_view[query.view] and all(query.value(k) in (None, v) for k, v in facts.items())

    assert Query.from_json(query.to_json()) == query
    assert found(db, query) == list(filter(is_wanted, found(db, Query())))


@pytest.mark.parametrize("view", View)
def test_counts_equal_the_views(db, view):
    for file in (None, 1, 2):
        assert counts(db, file).of(view) == len(queries.select(db, Query(view).where(file=file)))


@pytest.mark.parametrize(
    ("outputs", "ids"),
    [
        ({"reporter": '"Zed"'}, ["case-10"]),
        ({"operationState": '"pending"'}, ["pending-note-complete"]),
        ({"matched": "true"}, ["literal-name"]),
        ({"matched": "1"}, []),
        ({"reporter": '"Ada"', "quotedSpeaker": '"Ada"'}, ["same-person-two-roles"]),
        ({"a\"'); --": "1"}, []),
    ],
)
def test_output_fields_filter(db, outputs, ids):
    assert [item.id for item in found(db, Query.from_json({"outputs": outputs}))] == ids


def test_output_values_are_offered(db):
    assert queries.output_values(db, "reporter") == ['"Ada"', '"Zed"']


def texts_in(value):
    if isinstance(value, dict):
        return [*value, *texts_in(list(value.values()))]
    if isinstance(value, list):
        return [text for each in value for text in texts_in(each)]
    return [value if isinstance(value, str) else json.dumps(value)]


def assert_search_finds(db, wanted):
    def has_it(item):
        texts = [item.id, item.note, *texts_in(list(item.input.values()))]
        return any(map(pattern_for(wanted).search, texts))

    assert found(db, Query(search=wanted)) == list(filter(has_it, found(db, Query())))


@pytest.mark.parametrize(
    "wanted", [*AWKWARD, "n", "u00", "data", "NORTH desk", "éMILE", "\x00 s", "1.5"]
)
def test_search_reads_decoded_ids_inputs_and_notes(db, wanted):
    assert_search_finds(db, wanted)


@settings(max_examples=60)
@given(awkward_text.map(lambda text: text[:2]))
def test_search_takes_any_text_literally(db, wanted):
    assert_search_finds(db, wanted)


@pytest.mark.parametrize(
    ("sort", "ids"),
    [
        ("id", ["case-9", "case-10", "Case-11"]),
        ("outcome", ["case-10", "case-9", "Case-11"]),
        ("input", ["case-9", "case-10", "Case-11"]),
        ("cause", ["case-10", "case-9", "Case-11"]),
        ("agrees", ["case-10", "case-9", "Case-11"]),
        ("decision", ["case-9", "case-10", "Case-11"]),
        ("file", ["case-10", "case-9", "Case-11"]),
        ("output.reporter", ["case-9", "Case-11", "case-10"]),
    ],
)
def test_sorting_keeps_ties_in_file_order(db, sort, ids):
    for view in (View.ALL, View.QUEUE):
        assert [item.id for item in found(db, Query(view, sort=sort).where(file=2))] == ids


def test_descending_and_an_unknown_order(db):
    query = Query(sort="id", descending=True).where(file=2)
    assert [item.id for item in found(db, query)] == ["Case-11", "case-10", "case-9"]
    with pytest.raises(ReviewerError, match="cannot be sorted"):
        queries.select(db, Query(sort="1; DROP TABLE cases"))


def test_pieces_add_up(db, monkeypatch):
    some = Query(), Query(View.OPEN), Query(search="a"), Query(sort="id")
    whole = [queries.select(db, query) for query in some]
    monkeypatch.setattr(row_selection, "CHUNK", 4)
    assert [queries.select(db, query) for query in some] == whole


def test_table_rows_say_what_items_say(db):
    ids = queries.select(db, Query())
    rows = items.table_rows(db, ids)
    shared = (
        "label",
        "input",
        "output",
        "outcome",
        "cause",
        "reason_title",
        "agrees",
        "state",
        "note",
    )
    for id, item in items.items(db, ids):
        assert [getattr(rows[id], name) for name in shared] == [getattr(item, n) for n in shared]


def test_an_unwanted_query_stops(db):
    with db.stopping_when(lambda: True), pytest.raises(CancelledError):
        db.value("SELECT count(*) FROM results a, results b, results c, results d")
