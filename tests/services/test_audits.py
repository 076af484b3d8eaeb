import shutil

import pytest

from reviewer import ReviewerError
from reviewer.model.audit import describe_bound
from reviewer.model.query import Query
from reviewer.model.statistics import upper_bound
from reviewer.services import audits, browse
from tests.support import Site, assert_sound, cli, write_lines, write_records

CLEAR = {f"c{n}": f"Ada reports [Bo: go {n}]" for n in range(80)}
HELD = {f"h{n}": f"Ada says [Bo: go {n}]" for n in range(20)}


@pytest.fixture
def cases(tmp_path):
    return write_lines(tmp_path / "cases.jsonl", **CLEAR, **HELD)


@pytest.fixture
def site(tmp_path, cases):
    with Site(tmp_path / "a.review", "ada") as site:
        site.load(cases)
        yield site


def sample(site, number=1):
    return [item.id for item in site.items(filter=f"audit={number}")]


def decide_each(site, verdict, ids):
    for id in ids:
        site.decide(verdict, id=id)


def held_cause(site):
    return next(site.items(filter="outcome=held")).cause.code


def state(site):
    return [(each.reviewed, each.wrong, each.upper is not None) for each in site.audits()]


def test_the_bound_comes_with_the_last_verdict(site):
    assert audits.size_for(5) == 59
    assert site.audit(bound=40).sampled == 6
    *most, last = sample(site)
    assert {*most, last} <= CLEAR.keys()
    decide_each(site, "accept", most)
    report = "audit", "-w", site.path, "--report", "--format", "jsonl"
    assert cli(*report).lines[0]["upper"] is None
    site.decide("accept", id=last)
    [row] = cli(*report).lines
    assert (row["sampled"], row["reviewed"], row["wrong"]) == (6, 6, 0)
    assert row["upper"] == pytest.approx(1 - 0.05 ** (1 / 6))
    assert site.audits()[0].sentence == "0 wrong in 6; with 95% confidence at most 40% are wrong"
    site.decide("escalate", id=last)
    assert state(site) == [(6, 1, True)]
    assert_sound(site.path)


def test_the_usual_sample_gives_five_percent():
    said = describe_bound(0, 59, upper_bound(0, 59))
    assert said == "0 wrong in 59; with 95% confidence at most 5% are wrong"


@pytest.mark.parametrize(
    ("upper", "shown"), [(0.05001, "5.1%"), (0.00301, "0.31%"), (0.393, "40%"), (1.0, "100%")]
)
def test_a_bound_is_rounded_up(upper, shown):
    assert f"at most {shown} are" in describe_bound(0, 1, upper)


def test_a_round_bound_stays_round():
    assert "at most 95% are" in describe_bound(0, 1, upper_bound(0, 1))


def test_the_bound_holds_95_times_in_100_and_every_case_is_as_likely(tmp_path):
    with Site(tmp_path / "many.review") as site:
        for name, size in (("small", 150), ("large", 850)):
            lines = {f"{name}{n}": "Ada reports [Bo: go]" for n in range(size)}
            site.load(write_lines(tmp_path / f"{name}.jsonl", **lines, **HELD))
        clear = Query().where(outcome="clear")
        rows = browse.select_rows(site.ws, clear)
        draws = [set(audits.pick(site.ws, clear, 59, seed)[0]) for seed in range(1000)]
    assert {len(each) for each in draws} == {59}
    assert set().union(*draws) == set(rows)
    bounds = [upper_bound(wrong, 59) for wrong in range(60)]
    for wrong in (rows[:60], rows[-60:], rows[::10], rows[250:550]):  # bunched, and spread
        share, found = len(wrong) / len(rows), [len(each.intersection(wrong)) for each in draws]
        assert sum(bounds[n] >= share for n in found) >= 0.95 * len(draws)
        assert sum(found) / len(draws) / 59 == pytest.approx(share, rel=0.04)


def test_a_seed_repeats_the_sample(site):
    for seed in (7, 7, 8):
        site.audit(5, seed=seed)
    assert sample(site, 1) == sample(site, 2) != sample(site, 3)


def test_a_filter_narrows_the_clear_cases_unless_it_names_another_kind(site):
    assert site.audit(99, filter="line~go 1").sampled == 11
    assert site.audit(99, filter="outcome=held").sampled == 20
    with pytest.raises(ReviewerError, match="nothing to draw"):
        site.audit(5, filter="origin=bulk")
    with pytest.raises(ReviewerError, match="no audit “9”"):
        sample(site, 9)
    assert len(list(site.items(filter="audit!=2"))) == 80


@pytest.mark.parametrize("origin", ["bulk", "standing"])
def test_only_a_person_confirms_or_overturns_a_decision(site, cases, origin):
    cause = held_cause(site)
    site.decide("reject", cause=cause, standing=origin == "standing")
    site.audit(4, filter=f"origin={origin}")
    site.load(write_lines(cases, **CLEAR, **HELD, new="Ada says [Bo: more]"))
    if origin == "bulk":
        assert "left 4 that an audit has drawn" in site.decide("reject", cause=cause)
    with pytest.raises(ReviewerError, match="one at a time"):
        site.decide("reject", cause=cause)
    assert [item.id for item in site.items("open")] == sample(site)
    assert state(site) == [(0, 0, False)]
    first, *rest = sample(site)
    decide_each(site, "reject", rest)
    site.decide("accept", id=first)
    assert state(site) == [(4, 1, True)]
    assert {item.decision.origin for item in site.items(filter="audit=1")} == {"single"}


def test_a_later_standing_decision_leaves_an_open_sample_alone(site):
    site.audit(4, filter="outcome=held")
    with pytest.raises(ReviewerError, match="cannot keep"):
        site.decide("reject", cause=held_cause(site), filter="audit=1", standing=True)
    site.decide("reject", cause=held_cause(site), standing=True)
    assert [item.id for item in site.items("open")] == sample(site)


def test_a_fix_is_confirmed_only_by_the_same_correction(site):
    site.repair(replace="says", with_="reports")
    site.audit(2, filter="origin=bulk")
    assert site.repair(replace="says", with_="reports").cases == 0
    same, other = sample(site)
    site.decide("fix", id=same, input={"line": HELD[same].replace("says", "reports")})
    site.decide("fix", id=other, input={"line": "Ada reports [Bo: else]"})
    assert state(site) == [(2, 1, True)]


def test_a_clear_case_that_was_rejected_before_counts_as_wrong(site):
    site.flag(id="c0")
    site.decide("reject", id="c0")
    site.audit(80)
    assert state(site) == [(1, 1, False)]


def test_a_sample_outlasts_a_reload_but_has_no_bound_while_a_case_is_gone(site, cases):
    site.audit(3)
    drawn = sample(site)
    decide_each(site, "accept", drawn)
    site.load(write_lines(cases, **HELD, **dict(reversed(CLEAR.items()))))
    assert (sample(site), state(site)) == (drawn[::-1], [(3, 0, True)])
    site.load(write_lines(cases, **CLEAR | {drawn[0]: "Ada reports [Bo: changed]"}))
    assert state(site) == [(2, 0, False)]
    assert "1 has gone or changed" in site.audits()[0].sentence
    site.load(write_lines(cases, **CLEAR))
    assert state(site) == [(3, 0, True)]


def test_undo_takes_the_draw_back_and_discard_frees_its_cases(site):
    cause = held_cause(site)
    site.decide("reject", cause=cause)
    site.audit(4, filter="origin=bulk")
    drawn = sample(site)
    assert "Drew audit 1" in site.undo()
    assert (site.audits(), list(site.items("open"))) == ([], [])
    site.redo()
    assert (sample(site), state(site)) == (drawn, [(0, 0, False)])
    site.discard_audit(1)
    assert site.decide("reject", cause=cause) == "Rejected 4 cases."
    site.undo()
    site.undo()
    assert sample(site) == drawn


def test_a_sampled_case_cannot_be_unflagged(site):
    site.audit(1)
    with pytest.raises(ReviewerError, match="stay in the queue"):
        site.flag(id=sample(site)[0], flagged=False)


@pytest.mark.parametrize("is_lost", [True, False], ids=["lost", "older copy"])
def test_a_backup_brings_an_audit_back(tmp_path, cases, is_lost):
    path, older = tmp_path / "a.review", tmp_path / "older"
    with Site(path, "ada") as site:
        site.load(cases)
        site.decide("reject", cause=held_cause(site))
    shutil.copy(path, older)
    with Site(path, "ada") as site:
        site.audit(3, filter="origin=bulk")
        site.audit(2)
        site.audit(2)
        site.undo()
        decide_each(site, "accept", sample(site))
        before = site.audits()
    path.unlink() if is_lost else shutil.copy(older, path)
    with Site(path, "ada") as site:
        assert "2 audits" in site.restore()
        site.load(cases)
        assert site.audits() == before


def test_a_log_is_audited_by_its_own_results(tmp_path):
    records = [{"id": n, "output": "yes", "__expected": "contains: yes"} for n in range(5)]
    with Site(tmp_path / "log.review") as site:
        site.load(write_records(tmp_path / "log.jsonl", records), "assertions")
        site.audit(2)
        decide_each(site, "accept", sample(site))
        assert state(site) == [(2, 0, True)]


def test_the_report_has_the_audits_and_can_keep_their_filters_private(site, tmp_path):
    site.audit(1, filter="line~go 17")
    site.decide("accept", id="c17")
    for examples in (True, False):
        site.report(tmp_path / "report.html", examples=examples)
        page = (tmp_path / "report.html").read_text("utf-8")
        assert "<h2>Audits</h2>" in page
        assert ("The sample: c17 in cases.jsonl." in page) == examples
        assert "0 wrong in 1; with 95% confidence" in page
        assert ("line contains go 17" in page) == examples


@pytest.mark.parametrize(
    "wrong", [(), ("--size", 0), ("--size", 1, "--report"), ("--bound", 0), ("--bound", "nan")]
)
def test_a_wrong_call_draws_nothing(site, wrong):
    cli("audit", "-w", site.path, *wrong, status=2)
    assert site.audits() == []


@pytest.mark.parametrize(
    "wrong", [{"size": 2.5}, {"size": "3"}, {"seed": "week 51"}, {"seed": 0.5}, {"seed": 10**30}]
)
def test_a_size_or_seed_that_is_no_whole_number_is_refused(site, wrong):
    with pytest.raises(ReviewerError, match="whole number"):
        site.audit(**{"size": 2} | wrong)
    assert site.audits() == []


def test_the_report_names_the_wrong_cases(site, tmp_path):
    site.audit(2)
    right, wrong = sample(site)
    site.decide("accept", id=right)
    site.decide("reject", id=wrong)
    site.report(tmp_path / "report.html")
    assert f"<p>Wrong: {wrong} in cases.jsonl.</p>" in (tmp_path / "report.html").read_text("utf-8")


def test_copies_of_a_sampled_case_are_listed_but_not_counted(tmp_path):
    with Site(tmp_path / "same.review") as site:
        site.load(write_records(tmp_path / "same.jsonl", [{"line": CLEAR["c0"]}] * 3))
        drawn = site.audit(1)
        assert (drawn.sampled, len(sample(site))) == (1, 3)
        assert "2 identical cases" in drawn.about_copies
