from reviewer.gui.rules import RuleEditor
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
    assert user.column("Decision") == ["Rejected", "Accepted", "", "", ""]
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
    assert user.reads("effect") == "Of 3 cases, 1 would become clear, 1 held and 0 invalid."
    user.press("Ctrl+S")
    user.pick_file(tmp_path / "mine.toml")
    user.press("Ctrl+Return")
    assert user.column("Case") == ["b", "c"]
    checked = cli("check", "a.jsonl", "-e", "mine.toml", "--format", "jsonl").lines
    (tmp_path / "mine.toml").unlink()
    user.click("Run")
    assert [item.to_json() for item in user.stored("all").values()] == checked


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
