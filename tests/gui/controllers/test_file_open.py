import openpyxl
import pytest
from PySide6.QtWidgets import QApplication

from reviewer.model.read_options import ReadOptions
from reviewer.services import workspaces
from tests.support import CLEAR, NESTED, OTHER_VERB, WORKED, write_held, write_lines

SHEET = f"Ticket;Message\n7;{CLEAR}\n8;{OTHER_VERB}\n"


def test_the_welcome_view_offers_the_examples(launch):
    user = launch()
    assert user.window.windowTitle() == "Reviewer"
    user.click("The twelve worked cases")
    assert (user.counts()["All cases"], len(user.column("Case"))) == (12, 5)
    user.press("R")
    user.menu("F", "Examples", "Status records")
    assert user.column("Case")
    assert {item.evaluator for item in [user.state.current.item]} == {"status-channel"}
    user.press("Ctrl+W")
    user.click("Examples")
    assert user.verdicts() == {"nested-unrecognised": "reject"}


def test_a_users_file_does_not_join_the_examples(launch, monday):
    user = launch(examples=True)
    assert len(user.counts("files")) == 5
    user.drop(monday)
    assert user.counts("files") == {"monday.jsonl": 7}


def test_dropped_files_of_different_evaluators_share_a_workspace(user, monday):
    user.press("R")
    user.drop(WORKED)
    assert user.counts("files") == {"monday.jsonl": 7, "worked-cases.jsonl": 12}
    assert user.state.file.name == "worked-cases.jsonl"
    user.press("Ctrl+W")
    user.drop(WORKED)
    assert user.verdicts() == {"v1": "reject"}


def test_an_unusable_file_is_explained_and_leaves_nothing(launch, tmp_path):
    (tmp_path / "picture.csv").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(200))
    user = launch(tmp_path / "picture.csv")
    assert "picture.csv: " in user.notices
    assert user.window.welcome.isVisible()
    user.leave()
    assert not list(workspaces.default_folder().glob("*.review"))


def test_a_broken_record_is_shown_raw_and_the_report_stays(launch, tmp_path):
    path = tmp_path / "torn.jsonl"
    path.write_text(f'{{"line": "{CLEAR}"}}\n\n{{"line": "Ada rep\n')
    launch(path).leave()
    user = launch(path)
    assert user.column("Outcome") == ["Invalid"]
    assert user.detail.input.pane.toPlainText() == '{"line": "Ada rep'
    user.press("Ctrl+I")
    assert "2 read, 1 invalid, 1 skipped as blank" in user.focus.toPlainText()


def test_declining_to_map_changes_nothing(user, tmp_path):
    (tmp_path / "odd.csv").write_text(SHEET)
    user.drop(tmp_path / "odd.csv")
    user.press("Esc")
    assert list(user.counts("files")) == ["monday.jsonl"]
    assert (user.status, user.notices) == ("Did not open odd.csv.", "")


def test_another_sheet_and_encoding_can_be_chosen(launch, tmp_path):
    book = openpyxl.Workbook()
    for sheet, line in ((book.active, OTHER_VERB), (book.create_sheet("Late"), NESTED)):
        sheet.append(["line"])
        sheet.append([line])
    book.save(tmp_path / "book.xlsx")
    user = launch(tmp_path / "book.xlsx")
    user.press("Ctrl+K")
    user.choose("Sheet", "Late")
    user.press("Return")
    assert user.column("Input") == [NESTED]
    (tmp_path / "old.csv").write_bytes("id,line\n1,Привет\n".encode("cp1251"))
    user.drop(tmp_path / "old.csv")
    assert "1252" in user.notices
    user.click("Fields and format")
    user.click("More options")
    user.choose("Encoding", "Cyrillic")
    user.press("Return")
    assert user.column("Input")[-1] == "Привет"


def test_pasted_text_becomes_cases(launch):
    user = launch()
    QApplication.clipboard().setText(f"{CLEAR}\r\n{NESTED}\r\n")
    user.press("Ctrl+Shift+V")
    if user.dialog:
        user.press("Return")
    assert (user.counts("files"), user.column("Input")) == ({"pasted text": 2}, [NESTED])


def test_a_tool_log_shows_its_prompt_and_model(launch, shared):
    log = next((shared / "real").rglob("*.eval"))
    user = launch(log, reading=ReadOptions("csv-fence"))
    user.press("5")
    context = user.state.current.item.context
    assert user.detail.hints[-1].startswith(f"Model: {context['model']}")
    assert context["prompt"][:20] in user.detail.context.pane.toPlainText()


def test_a_changed_file_is_offered_and_keeps_the_decisions_that_hold(user, monday):
    user.press("R", "R", "R")
    write_lines(
        monday, new=NESTED[:-1], n2="Ed reports [Flo: [wait]]", v1=OTHER_VERB, n1=f"{NESTED}!"
    )
    user.until(lambda: "changed on disk" in user.notices)
    user.click("Reload")
    assert "1 decision carried, 1 new, 1 changed, 2 gone" in user.notices
    assert (user.case, user.column("Verdict")) == ("n2", ["", "", "Rejected", ""])
    user.press("End")
    assert user.detail.hints[0].startswith(f"Changed from “{NESTED}”. Rejected by ada")
    user.click_entry(user.window.sidebar.views, "Gone or replaced")
    assert sorted(user.column("Case")) == ["n1", "v2", "v3"]


def test_the_offer_to_reload_is_gone_during_a_reload_and_back_if_that_is_cancelled(user, monday):
    write_held(monday, 400_000)
    user.until(lambda: "changed on disk" in user.notices)
    user.press("Ctrl+Shift+R", wait=False)
    assert (user.session.jobs.is_busy, user.notices) == (True, "")
    user.click("Cancel")
    user.until(lambda: "changed on disk" in user.notices)


def test_a_removed_file_leaves_its_reviewed_cases(user):
    user.press("R")
    user.menu("F", "Remove file from workspace")
    user.click("Remove")
    assert (user.counts("files"), user.verdicts("gone")) == ({}, {"v1": "reject"})
    assert user.column("Case") == ["v1"]


def test_rows_can_be_decided_during_an_import_that_is_then_cancelled(user, tmp_path):
    many = write_held(tmp_path / "many.jsonl", 400_000)
    user.window.opener.open_paths([many])
    user.until(lambda: user.table.cases.rowCount() > 5)
    user.press("End", "R", wait=False)
    assert user.session.jobs.is_busy
    user.click("Cancel")
    assert (user.status, user.counts("files")) == ("Cancelled.", {"monday.jsonl": 7})
    assert list(user.verdicts("gone").values()) == ["reject"]
    assert len(user.column("Case")) == 5


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_file_finds_what_was_decided_during_its_cancelled_import(
    launch, tmp_path, monkeypatch, is_killed
):
    if is_killed:  # as a worker is that does not stop in time
        monkeypatch.setattr("reviewer.gui.work.jobs._GRACE_SECONDS", -1)
    many, user = write_held(tmp_path / "many.jsonl", 400_000), launch()
    user.window.opener.open_paths([many])
    user.until(lambda: user.case == "c0")
    user.press("R", wait=False)
    user.click("Cancel")
    user.until(lambda: "No file is loaded" in user.table.accessibleDescription())
    user.leave()
    again = launch(write_held(many, 2))
    assert again.verdicts() == {"c0": "reject"}
    assert "1 decision carried" in again.notices


def test_a_refused_file_does_not_take_the_next_one_from_its_workspace(user, monday, tmp_path):
    user.press("R", "Ctrl+W")
    (broken := tmp_path / "broken.xlsx").write_bytes(b"PK\x03\x04")
    user.drop(broken)
    assert "broken.xlsx" in user.notices
    user.drop(monday)
    assert user.verdicts() == {"v1": "reject"}
    assert [each.stem for each in workspaces.default_folder().glob("*.review")] == ["monday"]


def test_a_workspace_keeps_the_end_of_a_long_name(launch, tmp_path):
    user = launch(write_lines(tmp_path / f"{'long-' * 20}for-Bo.jsonl", a=NESTED))
    name = user.session.path.stem
    assert (name[:5], name[-6:], len(name)) == ("long-", "for-Bo", 60)


def test_a_bulk_decision_during_an_import_says_that_more_may_come(launch, tmp_path):
    user = launch()
    user.window.opener.open_paths([write_held(tmp_path / "many.jsonl", 400_000)])
    user.until(lambda: user.case == "c0")
    user.press("R", "B", wait=False)
    remark = user.reads("remark")
    user.press("Esc", wait=False)
    assert remark == "A file is still being read. Cases that come later stay open."
    assert (user.counts()["Decided"], user.notices) == (1, "")
