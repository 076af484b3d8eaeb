import random
import tempfile
from pathlib import Path

import pytest
from scipy.stats import binomtest, fisher_exact

import reviewer
from tests.support import CLEAR, NESTED, OTHER_VERB, cli, write_lines, write_records


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    yield
    assert not list((tmp_path / "temporary").iterdir())


def answers(name, lines, **more):
    numbered = enumerate(lines)
    records = [{"id": f"{name}{n}", "n": n, "line": line, **more} for n, line in numbered]
    return write_records(Path(f"{name}.jsonl"), records)


def test_pairs_by_a_field_count_what_they_list_and_test_as_scipy_does():
    rng = random.Random(1)
    old, new = (
        [{"prompt": f"Task {n}", "line": rng.choice(lines)} for n in rng.sample(range(90), 80)]
        for lines in ([CLEAR, CLEAR, NESTED], [CLEAR, NESTED, OTHER_VERB, 7])
    )
    files = write_records(Path("old.jsonl"), old), write_records(Path("new.jsonl"), new)
    before, after = ({r["prompt"]: r["line"] == CLEAR for r in side} for side in (old, new))
    moves = [after[task] - before[task] for task in before.keys() & after.keys()]
    with reviewer.compare(*files, pair_by="prompt") as found:
        exact = binomtest(moves.count(1), moves.count(1) + moves.count(-1)).pvalue
        assert found.p == pytest.approx(exact)
        assert f"{moves.count(1)} are now clear and {moves.count(-1)} now held" in str(found)
        assert found.counts == {change: len(list(found.pairs(change))) for change in found.counts}
        pairs = list(found.pairs("regressed"))
    assert all(old.context["prompt"] == new.context["prompt"] for old, new in pairs)
    assert [new.case for _, new in pairs] == sorted(new.case for _, new in pairs)
    ran = cli("compare", *files)
    assert "--pair-by prompt" in ran.err


def test_a_repeated_value_is_reported_and_never_paired():
    write_records(
        Path("old.jsonl"), [{"task": task, "line": CLEAR} for task in ("a", "a", "b", "")]
    )
    write_records(Path("new.jsonl"), [{"task": task, "line": NESTED} for task in "ab"])
    out = cli("compare", "old.jsonl", "new.jsonl", "--pair-by", "task", status=1).out
    assert "Of 1 pair," in out
    assert "3 cases with a repeated task and 1 case with no task cannot be paired." in out
    assert "task" in cli("compare", "old.jsonl", "new.jsonl", "--pair-by", "tsak", status=2).err


def test_files_with_other_ids_are_compared_by_cause():
    old = answers("a", [CLEAR] * 60 + [NESTED] * 5 + [OTHER_VERB] * 30 + [""] * 5)
    new = answers("b", [CLEAR] * 50 + [NESTED] * 20 + [OTHER_VERB] * 2 + [""] * 5 + [7] * 3)
    with reviewer.compare(old, new, pair_by=None) as found:
        trends = [(cause.trend, cause.old.cases, cause.new.cases) for cause in found.causes[1:]]
        assert trends == [
            ("new", 0, 3),
            ("more", 5, 20),
            ("fewer", 30, 2),
            ("no clear change", 5, 5),
        ]
        for cause in found.causes:
            table = [[side.cases, side.total - side.cases] for side in (cause.old, cause.new)]
            assert cause.p == pytest.approx(fisher_exact(table).pvalue)
            for side, file in ((cause.old, old), (cause.new, new)):
                wanted = [
                    i for i in reviewer.check(file) if i.cause and cause.code in (None, i.reason)
                ]
                assert sorted(i.id for i in found.cases(side)) == sorted(i.id for i in wanted)
    ran = cli("compare", old, new)
    assert "5 of 100 (5.0%)  20 of 80 (25.0%)" in " ".join(ran.out.split(" ")).replace("   ", "  ")
    assert "--pair-by" not in ran.err  # row numbers match in any two files
    rows = cli("compare", old, new, "--by-cause", "--format", "jsonl", status=1).lines
    assert (rows[2]["change"], rows[2]["new"]) == ("more", {"cases": 20, "total": 80, "rate": 0.25})


def test_two_values_of_a_field_in_a_file_or_a_workspace():
    sides = (("small", NESTED), ("large", CLEAR))
    records = [{"id": n, "model": model, "line": line} for n in range(7) for model, line in sides]
    write_records(Path("both.jsonl"), records)
    ran = cli("compare", "small", "large", "--field", "model", "--in", "both.jsonl")
    assert "large is held less often than small, beyond chance" in ran.out
    with reviewer.Workspace("a.review") as ws:
        ws.load("both.jsonl")
        with ws.compare("large", "small", field="model") as found:
            assert found.counts["regressed"] == 7
    ran = cli("compare", "small", "huge", "--field", "model", "-w", "a.review", status=2)
    assert "No case has the value “huge” in model" in ran.err


def test_a_file_on_disk_is_read_like_its_counterpart_and_the_workspace_stays_as_it_is():
    write_records(Path("old.jsonl"), [{"task": "a", "said": CLEAR}])
    write_records(Path("new.jsonl"), [{"task": "a", "said": NESTED, "cost": 2}])
    cli("import", "old.jsonl", "-w", "a.review", "-e", "reported-speech", "--map", "line=said")
    before = Path("a.review").read_bytes()
    for names, status in ((("old.jsonl", "new.jsonl"), 1), (("new.jsonl", "old.jsonl"), 0)):
        ran = cli("compare", *names, "-w", "a.review", "--pair-by", "task", status=status)
        assert "nested-brackets" in ran.out
    assert Path("a.review").read_bytes() == before
    assert (
        "workspace itself"
        in cli("compare", "old.jsonl", "a.review", "-w", "a.review", status=2).err
    )


def test_a_comparison_keeps_to_its_cases_when_their_file_is_reloaded():
    with reviewer.Workspace("a.review") as ws:
        ws.load(write_lines(Path("old.jsonl"), a=CLEAR, b=CLEAR))
        ws.load(write_lines(Path("new.jsonl"), a=NESTED, b=NESTED))
        with ws.compare("old.jsonl", "new.jsonl") as found:
            ws.load(write_lines(Path("new.jsonl"), c=CLEAR, b=OTHER_VERB, a=NESTED))
            assert [new and new.id for _, new in found.pairs("regressed")] == ["a", None]
