import pytest

from tests.readers.opening import cases, read, refusal


def test_a_rule_sheet_is_data_and_never_run(any_chunks):
    sheet = 'Règle\nthrow new Error();\nconst cases = [\n{"id": "a"},\n{"id": run()}\n];\nmore();'
    found = read("rule.txt", sheet)
    assert (found.format, found.lines, found.faults) == (
        "rule-sheet",
        [4, 5],
        [None, "broken-json"],
    )
    assert "not a rule sheet" in refusal("a.txt", "words", format="rule-sheet")


def test_the_rule_sheets_give_their_twelve_cases(shared):
    found = [case for path in (shared / "rules").iterdir() for case in cases(path)]
    assert [case.agrees for case in found] == [True] * 12


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_rule_sheet_with_any_line_end(end):
    assert read("rule.md", f'Rule{end}const cases = [{end}{{"id": "a"}}];').values == [{"id": "a"}]
