from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

import reviewer
from reviewer.model.read_options import ReadOptions
from reviewer.services.user_data import folders, settings
from tests.support import write_held, write_lines

BY_BO, BY_CY = "Ada reports [Bo: go 0]", "Ada reports [Bo: stop 0]"


def workspace_of(cases):
    """Opening a workspace starts no process, as reading a file does."""
    with reviewer.Workspace(cases.with_suffix(".review"), reviewer="ada") as workspace:
        workspace.load(cases)
    return cases.with_suffix(".review")


def share_out(user, names):
    user.menu("T", "Share out")
    user.type(names)
    user.press("Return")


def comes_back(name, shares, *decisions):
    back = shares[0].with_name(f"{name}-back.json")
    with reviewer.Workspace(back.with_suffix(".review"), reviewer=name) as own:
        own.merge(*shares)
        for verdict, details in decisions:
            own.decide(verdict, **details)
        own.export(back)
    return back


def three_shares_come_back(user, folder):
    share_out(user, "Bo, Cy, Di")
    bo, cy, di = (folder / f"week-for-{name}.json" for name in ("Bo", "Cy", "Di"))
    rejecting = [("reject", {"id": f"c{n}"}) for n in range(6)]
    user.drop(
        comes_back("Bo", [bo], ("fix", {"id": "c0", "input": {"line": BY_BO}}), rejecting[1]),
        comes_back(  # who helps out with the first share
            "Cy",
            [cy, bo],
            ("fix", {"id": "c0", "input": {"line": BY_CY}, "note": "It means stop"}),
            *rejecting[2:4],
        ),
        comes_back(
            "Di", [di], ("escalate", {"id": "c4", "note": "Is says allowed?"}), rejecting[5]
        ),
    )


def listed(user, name):
    tree = user.control(name)
    lines = map(tree.topLevelItem, range(tree.topLevelItemCount()))
    return [[line.text(at) for at in range(tree.columnCount())] for line in lines]


def test_three_shares_come_back_with_a_conflict_and_an_escalation_and_are_settled(launch, tmp_path):
    user = launch(workspace_of(write_held(tmp_path / "week.jsonl", 6)))
    assert list(user.counts()) == ["Review queue", "Still open", "All cases"]
    three_shares_come_back(user, tmp_path)
    assert "Bo: 1 of 2 cases settled, 1 in conflict." in user.notices
    assert "Di: 1 of 2 cases settled, 1 escalated." in user.notices
    assert "Reviewer" in user.titles
    counts = user.counts()
    assert (counts["Settled"], counts["Escalated"], counts["In conflict"]) == (4, 1, 1)

    user.click("Show conflicts")
    sides = {side.heading.text(): side.pane for side in user.detail.output.conflict.sides}
    assert BY_BO in sides["Fixed by Bo"].toPlainText()
    assert BY_CY in sides["Fixed by Cy"].toPlainText()
    assert "It means stop" in sides["Fixed by Cy"].toPlainText()
    user.click("Use the decision of Cy")
    settled = user.stored()["c0"].decision
    assert (settled.fix["input"]["line"], settled.reviewer) == (BY_CY, "ada")

    user.click_entry(user.window.sidebar.views, "Escalated")
    assert user.case == "c4"
    assert any("Is says allowed?" in hint for hint in user.detail.hints)
    user.press("N")
    user.type("No, only reports")
    user.press("Return", "R", "1")
    answered = user.stored()["c4"]
    assert answered.decision.verdict == "reject"
    assert {(each.reviewer, each.text) for each in answered.comments} == {
        ("Di", "Is says allowed?"),
        ("ada", "No, only reports"),
    }
    assert user.counts() == {"Review queue": 6, "Decided": 6, "All cases": 6}

    user.menu("T", "Shares and their progress")
    assert [(line[0], line[2], line[4]) for line in listed(user, "Shares")] == [
        (name, "Yes", "2  (100%)") for name in ("Bo", "Cy", "Di")
    ]
    user.press("Down", "Return")
    assert user.column("Case") == ["c2", "c3"]


def test_every_side_of_a_conflict_is_shown_and_a_double_click_settles_one_case(launch, tmp_path):
    path = workspace_of(write_held(tmp_path / "week.jsonl", 2))
    with reviewer.Workspace(path) as lead:
        shares = lead.share("All", tmp_path)
        for name, verdict in (("Bo", "accept"), ("Cy", "reject"), ("Di", "escalate")):
            lead.merge(comes_back(name, shares, (verdict, {"filter": "state=open"})))
    user = launch(path)
    shown = {side.heading.text() for side in user.detail.output.conflict.sides}
    assert shown == {"Accepted by Bo", "Rejected by Cy", "Escalated by Di"}
    use = user.control("Use the decision of Cy")
    user.click("Use the decision of Cy")
    QTest.mouseDClick(use, Qt.LeftButton)
    user.wait()
    assert user.verdicts() == {"c0": "reject"}


def test_a_share_of_a_sheet_shows_the_columns_that_the_lead_sees(launch, tmp_path):
    sheet = tmp_path / "day.csv"
    sheet.write_text("Ticket,Agent,Said\nT1,Mei,Cy says [Di: go]\nT2,Al,Ed says [Di: stop]\n")
    lead = launch(sheet, reading=ReadOptions("reported-speech", {"id": "Ticket", "line": "Said"}))
    titles = lead.titles
    with reviewer.Workspace(lead.session.path) as workspace:
        workspace.export(tmp_path / "share.json")
    lead.leave()
    with reviewer.Workspace(tmp_path / "bo.review", reviewer="bo") as workspace:
        workspace.merge(tmp_path / "share.json")
    assert "Agent" in titles
    assert launch(tmp_path / "bo.review").titles == titles


def test_an_answer_moves_on_to_the_next_escalation(launch, monday):
    user = launch(workspace_of(monday))
    user.press("E", "E", "E")
    user.click_entry(user.window.sidebar.views, "Escalated")
    user.press("A", "R")
    assert user.column("Verdict") == ["Accepted", "Rejected", "Escalated"]
    user.press("3")
    assert user.column("Verdict") == ["Accepted", "Rejected"]


def test_the_name_is_asked_for_once_when_work_is_first_shared(launch, monday, tmp_path):
    user = launch(workspace_of(monday), name=folders.account_name())
    user.press("Ctrl+E", "Return")
    assert user.dialog.windowTitle() == "Your name"
    why = user.dialog.findChild(QLabel, "why")
    assert why.height() >= why.heightForWidth(why.width())
    user.press("Esc")
    assert not list(tmp_path.glob("*.json"))
    user.menu("T", "Share out")
    user.type("Ada Lane")
    user.press("Return")
    user.type("Bo, bo")
    user.press("Return")
    assert "named twice" in user.reads("problem")
    user.press("Esc", "A", "Ctrl+E", "Return")
    assert "Ada Lane" in (tmp_path / "monday-queue.json").read_text("utf-8")
    assert settings.reviewer_name() == "Ada Lane"


def test_a_first_merge_asks_for_the_name(launch, monday, tmp_path):
    with reviewer.Workspace(tmp_path / "lead.review", reviewer="ada") as lead:
        lead.load(monday)
        [share] = lead.share("Bo", tmp_path)
    user = launch(share, name=folders.account_name())
    user.type("Bo")
    user.press("Return")
    assert "Took in 5 cases from lead-for-Bo.json. Decide them" in user.notices
    user.press("R")
    assert user.stored()["v1"].decision.reviewer == "Bo"


def test_clear_cases_are_audited_by_key(launch, tmp_path):
    lines = {f"c{n}": f"Ada reports [Bo: go {n}]" for n in range(100)}
    user = launch(workspace_of(write_lines(tmp_path / "clear.jsonl", **lines)))
    user.menu("R", "Draw an audit")
    assert user.control("Size").value() == 59
    user.fill("Wanted bound", "50")
    assert "0 wrong in 5;" in user.reads("outlook")
    user.press("Return", *"AAAR")
    assert "4 of 5 reviewed, 1 wrong; there is no bound" in user.window.audit_bar.text
    user.press("A", "5")
    assert user.window.audit_bar.isHidden()
    user.menu("R", "Audits")
    result = "1 wrong in 5; with 95% confidence at most 66% are wrong"
    assert user.reads("details") == f"Audit 1, of 100 clear cases: {result}."
    assert listed(user, "Audits")[0][4:] == ["5 of 5", "1", "66%"]
    user.press("Return", "S")
    assert result in user.window.summary_page.audits.results.text()
    user.press("S")
    assert len(user.column("Case")) == 5
    user.press(*["Ctrl+Z"] * 6)
    assert user.window.audit_bar.isHidden()
    assert "Audit 1" not in user.counts()


def test_a_bulk_repair_is_confirmed_by_key(launch, tmp_path):
    with reviewer.Workspace(tmp_path / "week.review", reviewer="ada") as workspace:
        workspace.load(write_held(tmp_path / "week.jsonl", 3))
        workspace.repair(replace="says", with_="reports")
    user = launch(tmp_path / "week.review")
    user.menu("R", "Draw an audit")
    user.choose("Draw from", "3 bulk decisions")
    user.press("Return")
    assert "P confirms it" in " ".join(user.detail.hints)
    assert BY_BO in user.detail.output.pane.toPlainText()
    user.press("Shift+R")
    assert "one at a time" in user.notices
    user.press("P", "P", "R")
    assert "1 wrong in 3;" in user.window.audit_bar.text


def test_after_a_bulk_decision_it_is_what_an_audit_proposes(launch, monday):
    user = launch(workspace_of(monday))
    user.press("]", "Shift+R", "Return")
    user.menu("R", "Draw an audit")
    assert user.control("Draw from").currentText() == "3 bulk decisions"


def test_a_large_sample_is_counted_after_the_keys(launch, tmp_path):
    lines = {f"c{n}": f"Ada reports [Bo: go {n}]" for n in range(301)}
    path = workspace_of(write_lines(tmp_path / "clear.jsonl", **lines))
    with reviewer.Workspace(path) as workspace:
        workspace.audit(301)
    user = launch(path)
    user.click_entry(user.window.sidebar.views, "Audit 1")
    user.press("R", wait=False)
    assert "0 of 301 reviewed" in user.window.audit_bar.text
    user.rest()
    assert "1 of 301 reviewed, 1 wrong" in user.window.audit_bar.text
