import pytest

from tests.support import CLEAR, ITEM, NESTED, OTHER_VERB, cli, write_lines, write_records

GRAMMAR = {"error": "grammar"}


def compared(tmp_path, old, new, status=None):
    files = write_records(tmp_path / "old.jsonl", old), write_records(tmp_path / "new.jsonl", new)
    return cli("compare", *files, "--format", "jsonl", status=status)


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ({"line": CLEAR}, {"line": NESTED}, "regressed"),
        ({"line": NESTED}, {"line": 7}, "regressed"),
        ({"line": CLEAR}, {"line": CLEAR, "expected": GRAMMAR}, "regressed"),
        ({"line": NESTED}, {"line": CLEAR}, "fixed"),
        ({"line": CLEAR, "expected": GRAMMAR}, {"line": NESTED, "expected": GRAMMAR}, "fixed"),
        ({"line": NESTED}, {"line": OTHER_VERB}, "changed"),
        ({"line": 7}, {"line": NESTED}, "changed"),
        ({"line": CLEAR}, {"line": "Ada reports [Bo: stop]"}, "changed"),
        ({"line": NESTED}, {"line": NESTED, "expected": GRAMMAR}, "changed"),
        ({"line": NESTED}, {"input": {"line": NESTED}, "run": 2}, "unchanged"),
    ],
)
def test_how_a_case_fared(tmp_path, old, new, change):
    ran = compared(tmp_path, [{"id": 1, **old}], [{"id": "1", **new}])
    [pair] = ran.lines
    assert (pair["id"], pair["change"], ran.status) == ("1", change, change == "regressed")
    ITEM.validate(pair["old"])
    assert pair["new"]["source"]["file"] == "new.jsonl"


def test_repeated_and_missing_ids_are_never_paired(tmp_path):
    old = [{"id": id, "line": CLEAR} for id in ("twice", "twice", None, "left")]
    new = [{"id": id, "line": NESTED} for id in ("came", None, "twice")]
    pairs = compared(tmp_path, old, new, status=0).lines
    assert [(p["change"], p["id"], bool(p["old"]), bool(p["new"])) for p in pairs] == [
        ("added", "came", False, True),
        ("removed", "left", True, False),
        *[("repeated-id", "twice", True, False)] * 2,
        ("repeated-id", "twice", False, True),
        ("missing-id", None, True, False),
        ("missing-id", None, False, True),
    ]


def test_text_shows_counts_and_both_inputs_across_formats(tmp_path):
    write_lines(tmp_path / "old.jsonl", a=CLEAR, b=CLEAR)
    (tmp_path / "new.csv").write_text(f"ID,Line\nb,{CLEAR}\na,{NESTED}\n")
    assert cli("compare", "old.jsonl", "new.csv", status=1).out.splitlines() == [
        *("1  regressed", "0  fixed", "0  changed", "1  unchanged", "0  added", "0  removed"),
        "",
        "Of 2 pairs, 0 are now clear and 1 now held. "
        "That is no clear change: it could be chance (exact paired test, p = 1.000).",
        *("", "Regressed:", "  a"),
        f"    old  clear            {CLEAR}",
        f"    new  nested-brackets  {NESTED}",
    ]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["new.csv", "old.jsonl"]


def test_a_file_against_itself_and_a_folder(tmp_path):
    file = write_lines(tmp_path / "a.jsonl", a=NESTED)
    assert "1  unchanged" in cli("compare", file, file).out
    write_lines(tmp_path / "b.jsonl", a=NESTED)
    assert "two files" in cli("compare", tmp_path, file, status=2).err
