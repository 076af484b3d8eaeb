"""A workspace is renamed, or an older copy of it is put back, around the window."""

import sys

import pytest

from reviewer import Workspace


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot move an open file")
def test_a_workspace_that_is_renamed_while_open_has_its_decisions(launch, monday, tmp_path):
    user = launch(monday, workspace=tmp_path / "a.review")
    user.press("A", "R", "E")
    (tmp_path / "a.review").rename(tmp_path / "b.review")
    user.leave()
    again = launch(workspace=tmp_path / "b.review")
    assert again.verdicts() == {"v1": "accept", "n1": "reject", "v2": "escalate"}
    assert again.notices == ""


@pytest.mark.parametrize(
    ("answer", "verdicts"), [("Bring them back", {"v1": "accept"}), ("Do without", {})]
)
def test_what_an_older_copy_lacks_is_offered_once(launch, monday, tmp_path, answer, verdicts):
    with Workspace(path := tmp_path / "a.review") as workspace:
        workspace.load(monday)
    older = path.read_bytes()
    with Workspace(path) as workspace:
        workspace.decide("accept", id="v1")
    path.write_bytes(older)
    user = launch(workspace=path)
    assert "lacks decisions on 1 case" in user.notices
    user.click(answer)
    assert ("lacks decisions" in user.notices, user.verdicts()) == (False, verdicts)
    user.leave()
    assert launch(workspace=path).notices == ""
