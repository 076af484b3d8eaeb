import json

import xlsxwriter
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

import reviewer
from reviewer.model.read_options import ReadOptions
from tests.support import CLEAR, NESTED, ROOT, write_lines, write_records

JSON_ANSWER = str(ROOT / "resources" / "rules" / "json-answer.toml")


def corrections(user, field="line"):
    fixes = {id: item.decision.fix for id, item in user.stored().items() if item.decision}
    return {id: fix["input"][field] for id, fix in fixes.items() if fix}


def rows(user, table, *columns):
    tree = user.control(table)
    lines = map(tree.topLevelItem, range(tree.topLevelItemCount()))
    return [
        tuple(line.data(at, Qt.AccessibleTextRole) or line.text(at) for at in columns)
        for line in lines
    ]


def test_eighty_faulty_lines_of_a_sheet_are_repaired_and_returned_in_a_few_keys(launch, tmp_path):
    right = [f"Ada reports [Bo: he says ship order {number}]" for number in range(600)]
    lines = list(right)
    lines[3::15] = [line.replace(" ", "\xa0", 1) for line in right[3::15]]
    lines[7::15] = [line.replace("reports", "says") for line in right[7::15]]
    with xlsxwriter.Workbook(tmp_path / "calls.xlsx") as book:
        sheet = book.add_worksheet()
        for number, cells in enumerate([("id", "line"), *enumerate(lines)]):
            sheet.write_row(number, 0, [f"c{cells[0]}" if number else "id", cells[1]])
    user = launch(tmp_path / "calls.xlsx")

    user.press("Shift+F")
    assert user.reads("what") == "Repair 40 open cases: Wrong spacing"
    assert user.reads("outcome") == "40 cases become clear."
    user.press("Return", "Shift+F")
    user.type("reports")
    user.press("Return")
    assert "the whole queue is decided" in user.status
    user.press("Ctrl+E", "Return")

    returned = [item.columns for item in reviewer.check(tmp_path / "calls-reviewed.xlsx", "none")]
    assert [row["line"] for row in returned] == lines
    assert [row.get("Corrected") or row["line"] for row in returned] == right
    assert sum(row.get("Verdict") == "fix" for row in returned) == 80


def test_f_on_several_rows_repairs_them_as_one_step_and_says_what_holds_the_rest(launch, tmp_path):
    lines = {"a": f"{CLEAR}\n", "b": NESTED, "c": f" {CLEAR}", "unselected": f"{CLEAR} "}
    user = launch(write_lines(tmp_path / "in.jsonl", **lines))
    user.click_row(2, Qt.ShiftModifier)
    user.press("F")
    assert user.reads("outcome") == "2 cases become clear. 1 stays open: No edit is suggested (1)."
    assert rows(user, "Changes", 1, 2)[0] == (f"{CLEAR} [removed: ⟨LF⟩] ", "Clear")
    user.press("Return")
    assert corrections(user) == {"a": CLEAR, "c": CLEAR}
    assert user.stored()["a"].decision.origin == "bulk"
    user.press("Ctrl+Z")
    assert corrections(user) == {}


def test_a_replacement_that_cannot_be_used_or_clears_nothing_is_not_saved(user):
    user.press("Shift+F")
    user.type("said")
    assert user.reads("outcome").startswith("No case becomes clear. 3 stay open")
    user.press("Return")
    assert user.reads("problem") == "This repair makes no open case clear."
    user.click("Regular expression")
    user.control("Text to replace").setFocus()
    user.type("(")
    assert user.reads("problem").startswith("The pattern “says(” cannot be used")
    user.press("Return", "Esc")
    assert user.dialog is None
    assert corrections(user) == {}


def test_a_fix_starts_on_its_fault_and_is_then_offered_for_the_others(launch, tmp_path):
    lines = {"a": "Al says [Bo: go]", "b": "Cy says [Di: Ed says no]", "c": "Al asks [Bo: go]"}
    user = launch(write_lines(tmp_path / "in.jsonl", **lines))
    user.press("F")
    user.type("reports")
    user.press("Return")
    assert "makes 1 other case clear. Replace “says” with “reports”" in user.notices
    user.press("Shift+F", "Return")
    assert corrections(user) == {"a": "Al reports [Bo: go]", "b": "Cy reports [Di: Ed says no]"}
    assert not user.notices


def test_the_offer_ends_when_the_user_moves_on(launch, tmp_path):
    user = launch(write_lines(tmp_path / "in.jsonl", a=CLEAR[:-1], b=f"{CLEAR[:-1]} on", c=NESTED))
    user.press("F")
    user.type("]")
    user.press("Return")
    assert "1 other case" in user.notices
    user.press("J", "Shift+F")
    assert not user.notices
    assert user.reads("what").endswith("Nested brackets")


def test_a_suggestion_is_one_key_away_and_enter_types_in_a_longer_text(launch, tmp_path):
    fence = "```csv\na,b\n```"
    user = launch(write_records(tmp_path / "in.jsonl", [{"id": "a", "text": f"Sure:\n{fence}"}]))
    assert user.detail.repair_hint.label.text().startswith("Remove the text before the fence")
    assert user.control("Repair all like this").isEnabled()
    user.press("F", "Alt+U", "Return")
    assert user.dialog
    assert user.focus.exact() == f"\n{fence}"
    user.press("Ctrl+Z", "Ctrl+Return")
    assert corrections(user, "text") == {"a": fence}


def test_a_cause_shows_what_a_repair_would_leave_and_what_hides_behind_it(launch, tmp_path):
    bodies = [json.dumps({"n": number}) for number in range(8)] + ['{"n": [1, ...]}']
    texts = [f"Here:\n```json\n{body}\n```" for body in bodies]
    texts.append("<think>Hm.</think>\n```json\n{}\n```")
    records = [{"id": f"a{at}", "response": text} for at, text in enumerate(texts)]
    file = write_records(tmp_path / "in.jsonl", records)
    user = launch(file, reading=ReadOptions(JSON_ANSWER))
    user.press("B")
    assert user.dialog.findChild(QFrame, "other faults").text == (
        "1 of them has another fault too. "
        "Even the suggested repair would leave 1 held: ellipsis (1)."
    )
    groups = set(rows(user, "Examples", 1, 2))
    assert groups == {("prose before the data", "9"), ("reasoning block", "1")}
    user.press("Esc", "]")
    hidden = "Also: ellipsis"
    assert user.counts("causes").items() >= {("Clear once repaired", 9), (hidden, 1)}
    user.click_entry(user.window.sidebar.causes, hidden)
    assert user.column("Case") == ["a8"]


def test_a_fix_under_a_rule_shows_its_checks_and_the_json_on_request(launch, tmp_path):
    file = write_records(tmp_path / "in.jsonl", [{"id": "a", "response": '{"a": 1,}'}])
    user = launch(file, reading=ReadOptions(JSON_ANSWER))
    user.press("F")
    checks = user.control("Checks")
    assert checks.item(0).text().startswith("failed: Valid JSON")
    user.press("End")
    user.pick("Checks", checks.item(0).text())
    user.control("response").setFocus()
    user.press("Delete")
    user.until(lambda: checks.item(0).text().startswith("passed"))
    user.click("JSON")
    assert not checks.isVisible()
    assert user.control("Output").isVisible()
