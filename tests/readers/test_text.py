import pytest

from tests.readers.opening import cases, read, refusal


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_case_on_each_line_and_nothing_trimmed(end, any_chunks):
    lines = [" one, two ", "", "[note] a\u2028b\x85c\x0c\0", "  ", '"quoted"']
    found = read("a.txt", end.join(lines) + end)
    assert (found.format, found.values) == ("text", lines[::2])
    assert (found.lines, found.blank) == ([1, 3, 5], 2)


def test_a_carriage_return_within_a_line_is_content():
    assert read("a.txt", "a\rb\r\r\n").values == ["a\rb\r"]


@pytest.mark.parametrize(
    "text",
    [
        "Ada reports [Bo: go, now]\nCal reports [Di: stay, please]",
        "Yes, please\nNo, thanks",
        "Note: call Bo\nNote: call Cal",
        "- milk\n- eggs",
        "[1] first\n[2] second",
        "{name} reports\n{name} again",
    ],
)
def test_pasted_sentences_stay_lines(text):
    assert read("pasted", text).values == text.split("\n")


@pytest.mark.parametrize(
    ("label", "body"),
    [
        ("json", '[{"line": "a"}]'),
        ("csv", "line\na"),
        ("YAML", "- line: a"),
        ("jsonl", '{"line": "a"}'),
    ],
)
def test_a_code_fence_around_pasted_cases_is_left_out(label, body):
    found = read("pasted", f"```{label}\n{body}\n```\n")
    assert (found.values, found.lines) == ([{"line": "a"}], [body.count("\n") + 2])
    assert "code fence" in found.notices


def test_a_rule_sheet_is_data_and_never_run(any_chunks):
    sheet = 'Règle\nthrow new Error();\nconst cases = [\n{"id": "a"},\n{"id": run()}\n];\nmore();'
    found = read("rule.txt", sheet)
    assert (found.format, found.lines, found.faults) == (
        "rule-sheet",
        [4, 5],
        [None, "broken-json"],
    )
    assert "not a rule sheet" in refusal("a.txt", "words", format="rule-sheet")


def test_the_rule_sheets_give_their_twelve_cases(shared):
    found = [case for path in (shared / "rules").iterdir() for case in cases(path)]
    assert [case.agrees for case in found] == [True] * 12


@pytest.mark.parametrize("name", ["a.txt", "pasted"])
@pytest.mark.parametrize("odd", ["line, text", "text\tmore", '{"line": "a"}'])
@pytest.mark.parametrize("place", [0, 1])
def test_one_line_that_looks_like_another_format_is_still_a_line(name, odd, place):
    lines = ["Ada reports [Bo: go]", "Cal reports [Di: stay]", "Thanks"]
    lines.insert(place, odd)
    assert read(name, "\n".join(lines)).values == lines


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_rule_sheet_with_any_line_end(end):
    assert read("rule.md", f'Rule{end}const cases = [{end}{{"id": "a"}}];').values == [{"id": "a"}]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("line", ["Перезвоните завтра", "南门已开一个上午", "สวัสดีครับ"])
def test_utf16_without_a_mark_in_other_scripts(encoding, line):
    found = read("a.csv", f"text\n{line * 400}\n".encode(encoding))
    assert (found.encoding, found.values) == (encoding, [{"text": line * 400}])
    lines = [line.replace("上", "")] * 3
    assert read("a.txt", "\r\n".join(lines).encode(encoding)).values == lines


@pytest.mark.parametrize("lines", [["one line\0"], ["a long café\0"] * 3, ["a long line\0\0"] * 3])
def test_a_zero_byte_before_the_line_end_is_not_utf16(lines):
    assert read("a.txt", "\n".join(lines) + "\n").values == lines
