import re

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from reviewer.gui.commands import Command
from reviewer.gui.manual import ManualWindow
from reviewer.services import manual
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_manuals_keys_are_the_windows():
    page = (ROOT / "docs/reviewing.md").read_text("utf-8")
    listed = {words: key for key, words in re.findall(r"^\| `(.+?)` \| (.+?) \|", page, re.M)}
    assert listed.items() <= {command.words: command.key for command in Command}.items()
    assert {Command.ACCEPT.words, Command.KEYS.words} <= listed.keys()


def test_every_link_leads_somewhere():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text("utf-8"))
    ]
    assert [link for link in links if not link.exists()] == []
    assert set(PAGES[1:]) <= set(links)


def test_help_has_every_page_and_every_heading_that_is_linked_to():
    pages = {page.path: page for page in manual.pages()}
    assert sorted(pages) == sorted(PAGES)
    for page in pages.values():
        assert not re.search(r'(href|src)="\w+:', page.html)
        for name, _, anchor in (link.partition("#") for link in page.links if "#" in link):
            target = pages[(page.path.parent / name).resolve()] if name else page
            assert anchor in [each.anchor for each in target.sections], (page.path.name, name)


@pytest.fixture
def help(launch, qtbot):
    launch().press("F1", wait=False)
    shown = [each for each in QApplication.topLevelWidgets() if each.isVisible()]
    [window] = [each for each in shown if isinstance(each, ManualWindow)]
    qtbot.waitUntil(window.isActiveWindow)
    yield window
    window.close()


def test_a_link_leads_to_its_heading_and_back(help):
    view = help.view
    entry = help.contents.findItems("Command line", Qt.MatchStartsWith)[0]
    place = help.contents.visualItemRect(entry).center()
    QTest.mouseClick(help.contents.viewport(), Qt.LeftButton, pos=place)
    link = view.document().find("brings one back")
    link.setPosition(link.selectionStart() + 2)
    view.setTextCursor(link)
    left_at = view.verticalScrollBar().value()
    QTest.mouseClick(view.viewport(), Qt.LeftButton, pos=view.cursorRect().center())
    assert view.page.path.name == "rules.md"
    assert view.cursorForPosition(QPoint(30, 8)).block().text() == "Editing a rule"
    assert help.contents.currentItem().text(0) == "Editing a rule"
    QTest.keyClick(view, Qt.Key_Left, Qt.AltModifier)
    assert (view.page.path.name, view.verticalScrollBar().value()) == ("command-line.md", left_at)


def test_find_goes_through_every_page(help):
    having = [page for page in PAGES if "wilson" in page.read_text("utf-8").lower()]
    total = sum(page.read_text("utf-8").lower().count("wilson") for page in having)
    QTest.keyClick(help.view, Qt.Key_F, Qt.ControlModifier)
    QTest.keyClicks(help.focusWidget(), "wilson")
    visited = {}
    for _ in range(total):
        assert help.view.textCursor().selectedText() == "Wilson"
        visited[int(help.found.text().split()[0])] = help.view.page.path
        QTest.keyClick(help.find_box, Qt.Key_Return)
    assert (sorted(visited), set(visited.values())) == (list(range(1, total + 1)), set(having))
    tops = [help.contents.topLevelItem(n) for n in range(len(PAGES))]
    assert sum(not top.isHidden() for top in tops) == len(having)
    QTest.keyClicks(help.find_box, "zzz")
    assert help.found.text() == "Not found"
    QTest.keyClick(help.find_box, Qt.Key_Escape)
    assert not any(top.isHidden() for top in tops)
    QTest.keyClick(help.find_box, Qt.Key_Escape)
    assert not help.isVisible()


def test_the_manual_goes_with_its_window(launch):
    user = launch()
    user.press("F1", wait=False)
    user.leave()
    QApplication.sendPostedEvents(None, QEvent.DeferredDelete)
    assert not any(isinstance(each, ManualWindow) for each in QApplication.topLevelWidgets())
