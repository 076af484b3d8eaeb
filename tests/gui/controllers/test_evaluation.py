from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from reviewer.evaluators import find
from reviewer.gui.rules import RuleEditor
from reviewer.services.user_data import rule_library
from tests.evaluators.test_plugins import package  # noqa: F401
from tests.support import cli, write_records

ANSWERS = {"a": "```json\n[1]\n```", "b": "```csv\n1\n```", "c": "```JSON\n[]\n```"}


def answers(folder, field="text"):
    return write_records(folder / "a.jsonl", [{"id": i, field: t} for i, t in ANSWERS.items()])


def test_switching_evaluator_and_back_loses_no_decision(user):
    user.press("R", "A")
    user.choose("Evaluator", "CSV fence")
    assert user.column("Outcome") == ["Invalid"] * 7
    assert "No record has what csv-fence reads" in user.notices
    user.choose("Evaluator", "Reported speech")
    assert user.column("Verdict") == ["Rejected", "Accepted", "", "", ""]
    assert "Gone or replaced" not in user.counts()
    user.click("Run")
    assert user.status == "Evaluated 7 cases of monday.jsonl with reported-speech"
    assert user.verdicts() == {"v1": "reject", "n1": "accept"}


def test_the_rule_and_its_limits_are_shown(user):
    user.press("I")
    assert "it authorises nothing" in user.control("Rule and limits").toPlainText()


def test_a_rule_from_the_editor_gives_the_results_of_its_saved_file(launch, tmp_path):
    user = launch(answers(tmp_path))
    user.press("Ctrl+U")
    assert isinstance(user.dialog, RuleEditor)
    user.control("Labels").setFocus()
    user.press("Ctrl+A")
    user.type("json")
    assert user.reads("effect").splitlines() == [
        "Now: 1 clear, 2 held, 0 invalid.",
        "With this rule: 1 clear, 2 held, 0 invalid.",
        "2 of 3 cases would change.",
    ]
    user.press("Ctrl+S")
    user.pick_file(tmp_path / "mine.toml")
    user.press("Ctrl+Return")
    assert user.column("Case") == ["b", "c"]
    checked = cli("check", "a.jsonl", "-e", "mine.toml", "--format", "jsonl").lines
    (tmp_path / "mine.toml").unlink()
    user.click("Run")
    assert [item.to_json() for item in user.stored("all").values()] == checked


def add_check(user, title):
    menu = user.control("Add check").menu()
    menu.popup(user.dialog.pos())  # a click on the button would block until the menu closes
    action = next(each for each in menu.actions() if each.text() == title)
    QTest.mouseClick(menu, Qt.LeftButton, pos=menu.actionGeometry(action).center())
    user.wait()


def test_a_contract_is_written_without_a_pattern_and_offered_elsewhere(launch, tmp_path):
    replies = {
        "fine": "T-1 is done.",
        "other": "T-12 is done.",
        "longest": "T-1" + " word" * 118,
        "long": "T-1" + " word" * 119,
        "promise": "T-1 is done, we Gu\u0430rantee it.",
        "internal": "T-1 has a guarantee.",
    }
    rows = [f'{id},T-1,{"no" if id == "internal" else "yes"},"{t}"' for id, t in replies.items()]
    (tmp_path / "a.csv").write_text("\n".join(["id,Ticket,Sent out,Reply", *rows]), "utf-8")
    cli("import", "a.csv", "-e", "none", "-w", "a.review")
    user = launch(workspace=tmp_path / "a.review")
    user.press("Ctrl+U")
    user.type("Support replies (v1)")
    user.choose("What it must do", "must contain the column")
    user.control("Phrases column").setFocus()
    user.press("Down", "Down")
    add_check(user, "Must have under … words")
    user.type("120")
    add_check(user, "Must not contain …")
    user.type("guarantee")
    user.click("Only when")
    user.control("Column").setFocus()
    user.press("Down", "Down", "Tab", "Tab", "Down")
    checks = user.control("Checks")
    assert [checks.item(at).text() for at in range(checks.count())] == [
        "1. “Reply” must contain the column “Ticket”",
        "2. “Reply” must have under 120 words",
        "3. “Reply” must not contain “guarantee”, only when “Sent out” is “yes”",
    ]
    assert "With this rule: 3 clear, 3 held, 0 invalid." in user.reads("effect")
    user.click("Apply")
    assert {id: item.cause.title.partition(":")[0] for id, item in user.stored().items()} == {
        "other": "Must contain the column “Ticket”",
        "long": "Must have under 120 words",
        "promise": "Must not contain “guarantee”",
    }
    assert user.column("Ticket") == ["T-1"] * 3
    assert "Reply" not in user.titles
    user.leave()

    (tmp_path / "b.csv").write_text("id,Ticket,Sent out,Reply\na,T-2,yes,T-2\nb,T-2,yes,Hello")
    cli("import", "b.csv", "-e", "none", "-w", "b.review")
    user = launch(workspace=tmp_path / "b.review")
    user.until(lambda: user.control("Evaluator").findText("Support replies (v1)") >= 0)
    user.choose("Evaluator", "Support replies")
    assert list(user.stored()) == ["b"]


def test_a_rule_file_replaces_a_rule_of_its_name_only_when_asked(user, tmp_path):
    for name in ("json", "xml"):
        text = f'name = "mine"\n[[check]]\nname = "c"\nkind = "{name}"\nfield = "line"\n'
        (tmp_path / f"{name}.toml").write_text(text)
    rule_library.keep(find("json.toml"))
    user.drop(tmp_path / "xml.toml")
    assert "XML" in user.control("Evaluator").value.rule
    assert "JSON" in rule_library.find("mine").rule
    user.click("Replace my rule")
    assert "XML" in rule_library.find("mine").rule


def test_a_bad_rule_file_is_explained(user, tmp_path):
    (tmp_path / "bad.toml").write_text('name = "x"\n[[check]]\nname = "c"\nkind = "fense"\n')
    user.drop(tmp_path / "bad.toml")
    assert "fence" in user.notices
    assert user.counts()["Review queue"] == 5


def test_a_runaway_pattern_can_be_cancelled(launch, tmp_path):
    user = launch(write_records(tmp_path / "slow.jsonl", [{"text": "a" * 60 + "!"}] * 30))
    rule = "name = 'slow'\n[[check]]\nname = 'c'\nkind = 'grammar'\nfield = 'text'\n"
    (tmp_path / "slow.toml").write_text(rule + r"pattern = '(a|aa)+(?!\1)b?'")
    user.window.opener.open_paths([tmp_path / "slow.toml"])
    user.click("Cancel")
    assert user.status == "Cancelled."
    assert user.state.current.item.evaluator == "csv-fence"


def test_a_plug_in_runs_and_a_broken_one_is_reported(launch, tmp_path):
    records = [{"id": "long", "text": "x", "answer": "word " * 500}, {"text": "x", "answer": "ok"}]
    user = launch(write_records(tmp_path / "a.jsonl", records))
    user.until(lambda: "broken" in user.notices)
    user.choose("Evaluator", "short-answer")
    assert [(i.evaluator, i.outcome) for i in user.stored("all").values()] == [
        ("short-answer", "held"),
        ("short-answer", "clear"),
    ]
