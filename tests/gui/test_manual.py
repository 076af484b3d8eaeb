import re

from reviewer.gui.commands import Command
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
