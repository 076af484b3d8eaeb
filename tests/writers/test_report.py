"""A report is one inert file, in which users' text stays text or is left out."""

import io
from html.parser import HTMLParser

import pytest

from reviewer import Workspace
from tests.support import AWKWARD, write_lines, write_records

MARKUP = '</pre><script src="x.js"></script><img src=x>{{ 7 * 7 }}'
TAGS = {
    *("html", "head", "meta", "title", "style", "body", "footer", "h1", "h2", "h3", "p", "div"),
    *("span", "strong", "wbr", "table", "thead", "tbody", "tr", "th", "td", "svg", "rect", "path"),
    *("figure", "figcaption", "pre", "mark"),
}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text, self.marks, self.rows = set(), set(), "", [], []
        self._within = None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attributes}
        if tag == "tr":
            self.rows.append([])
        elif tag in ("mark", "td", "th"):
            self._within = self.marks if tag == "mark" else self.rows[-1]
            self._within.append("")

    def handle_endtag(self, tag):
        if tag in ("mark", "td", "th"):
            self._within[-1], self._within = self._within[-1].strip(), None

    def handle_data(self, data):
        self.text += data
        if self._within is not None:
            self._within[-1] += data


def report_of(workspace, **options):
    file = io.BytesIO()
    workspace.report(file, **options)
    return file.getvalue().decode()


@pytest.fixture
def workspace(tmp_path):
    with Workspace(tmp_path / "week.review", reviewer=MARKUP) as workspace:
        yield workspace


def test_it_has_the_rule_the_sources_and_each_fault_marked(workspace, tmp_path):
    lines = {"a": "😀😀 says [Bo: go]", "b": "Ada says [Bo: go]", "c": "Ada\xa0reports [Bo: go]"}
    workspace.load(write_lines(tmp_path / "monday.jsonl", **lines))
    page = Page(report_of(workspace))
    assert sorted(page.marks) == ["says", "⟨NBSP⟩", "😀"]
    assert ["monday.jsonl", "jsonl", "3", "Reported speech"] in page.rows
    assert "Rule" in page.text
    assert "svg" in page.tags


def test_users_text_stays_text(workspace, tmp_path):
    texts = [MARKUP, *AWKWARD]
    records = [{"id": text, "line": f"Ada {text} [Bo: go]", "<b>": text} for text in texts]
    workspace.load(write_records(tmp_path / "a&lt.jsonl", records))
    workspace.decide("reject", id=MARKUP)
    for by in (['"<b>"', "reviewer"], ["group", '"<b>"']):
        html = report_of(workspace, by=by, filter=f"line!={MARKUP}")
        page = Page(html)
        assert page.tags <= TAGS
        assert page.attributes.isdisjoint({"src", "href"})
        assert MARKUP in page.text
        assert "a&lt.jsonl" in page.text
        assert "default-src 'none'" in html
        assert not any(each in html for each in ("url(", "@import", "\x00", "\x1b"))


@pytest.mark.parametrize("by", [[], ["group"], ["cause", "check"], ["line"], ["file", "note"]])
def test_without_examples_no_case_is_quoted(workspace, tmp_path, by):
    speech = [
        {"id": f"secret{n}", "line": f"Ada secret{'ab'[n % 2]} [Bo: go]", "note": f"secret {n}"}
        for n in range(8)
    ]
    checks = [{"type": "contains", "value": "secret word"}, {"type": "is-json"}]
    workspace.load(write_records(tmp_path / "a.jsonl", speech))
    answers = write_records(tmp_path / "b.jsonl", [{"output": "a secret", "assert": checks}])
    workspace.load(answers, "assertions")
    options = {"by": by, "filter": ["group!=secretb", "note!=secret 0"]}
    assert "secret" in report_of(workspace, **options)
    assert "secret" not in report_of(workspace, **options, examples=False).lower()


def test_a_report_on_two_files_is_about_both(tmp_path):
    prompts = write_records(tmp_path / "prompts.jsonl", [{"id": n} for n in range(9)])
    answers = [{"id": n, "line": f"Ada says [Bo: go {n}]"} for n in range(9)]
    with Workspace(tmp_path / "small.review") as workspace:
        for name in ("small", "large"):
            workspace.load(
                write_records(tmp_path / f"{name}.jsonl", answers), join=prompts, on="id"
            )
        text = report_of(workspace)
    assert "small.jsonl and large.jsonl – report" in text
    assert "joined with prompts.jsonl" in text
    assert "small.jsonl, line" in text
    assert "large.jsonl, line" in text
