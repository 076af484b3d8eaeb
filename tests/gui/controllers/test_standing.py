from tests.support import NESTED, OTHER_VERB, write_lines


def tuesday(folder):
    lines = {"v4": OTHER_VERB, "v5": "Cy says [Di: go]", "u1": "Cy reports [Di: go"}
    return write_lines(folder / "tuesday.jsonl", **lines, n3=NESTED)


def open_case(user, id):
    user.click_row(user.column(user.titles[0]).index(id))


def test_a_bulk_verdict_stands_is_reported_listed_and_withdrawn(user, tmp_path):
    user.press("B", "Alt+M", "R")
    assert "it stands as decision 1" in user.status
    user.drop(tuesday(tmp_path))
    assert "2 decided by standing decisions, 2 open, 1 new cause: Bracket never" in user.notices
    assert user.stored()["v4"].decision.origin == "standing"
    user.menu("R", "Standing decisions")
    line = user.control("Standing decisions").topLevelItem(0)
    assert [line.text(at) for at in (0, 1, 3, 5)] == ["1", "Reject", "ada", "5"]
    user.click("Withdraw and reopen")
    assert "no standing decision yet" in user.reads("how")
    assert user.verdicts() == {}
    user.press("Esc", "Ctrl+Z")
    assert len(user.verdicts()) == 5
    user.menu("R", "Standing decisions")
    user.press("Alt+W", "Esc")
    assert "kept its decisions on 5 cases" in user.status


def test_a_repair_stands(user, tmp_path):
    user.press("Shift+F")
    user.type("reports")
    user.press("Alt+M", "Ctrl+Return")
    user.drop(tuesday(tmp_path))
    assert user.stored()["v5"].decision.fix["input"] == {"line": "Cy reports [Di: go]"}


def test_it_is_offered_for_a_cause_that_an_earlier_file_had_too(user, tmp_path):
    user.press("B", "R")
    assert "too" not in user.notices
    user.drop(tuesday(tmp_path))
    open_case(user, "v4")
    user.press("B", "R")
    assert "was decided in monday.jsonl too. Reject such cases from now on?" in user.notices
    user.click("Make it stand")
    assert "from now on" not in user.notices
    user.drop(write_lines(tmp_path / "wednesday.jsonl", v6=OTHER_VERB))
    assert user.verdicts()["v6"] == "reject"


def test_one_by_one_it_is_offered_after_the_last_case(user, tmp_path):
    user.press("B", "R")
    user.drop(tuesday(tmp_path))
    for id in ("v4", "v5"):
        assert "from now on" not in user.notices
        open_case(user, id)
        user.press("R")
    assert "from now on" in user.notices
    user.press("Ctrl+Z")
    assert "from now on" not in user.notices


def test_it_is_not_offered_where_one_step_decided_both_files(user, tmp_path):
    user.drop(tuesday(tmp_path))
    user.state.update_query(file=None)
    user.wait()
    open_case(user, "v4")
    user.press("B", "R")
    assert len(user.verdicts()) == 5
    assert "from now on" not in user.notices


def test_a_search_cannot_stand(user):
    user.press("/")
    user.type("says")
    user.press("Return", "B")
    assert not user.control("Make it stand").isEnabled()
    assert "not a search" in user.reads("standing")
