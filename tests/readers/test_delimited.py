import pytest

from reviewer.evaluators import BUILT_IN
from reviewer.readers.table import CASE_FIELDS, MAIN_FIELDS
from tests.readers.opening import cases, read, refusal
from tests.readers.saving import delimited

ROWS = [["term", "draft"], ["2,5; kg", ' say "hi"\t| '], ["x", "a\r\n\r\nb\rc\n"], ["\0", ""]]
VALUES = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.txt", "pasted"])
@pytest.mark.parametrize("delimiter", ",;\t|")
def test_any_delimiter_under_any_name(name, delimiter, any_chunks):
    found = read(name, delimited(ROWS, delimiter=delimiter))
    assert (found.format, found.values, found.lines) == ("csv", VALUES, [2, 3, 8])
    assert found.records[1].raw == f'x{delimiter}"a\r\n\r\nb\rc\n"'.encode()


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_any_line_end_a_sep_line_titles_and_empty_rows(end, any_chunks):
    lines = [
        "sep=:",
        "Status:",
        "Exported on Monday:",
        ":",
        "term:draft",
        "",
        "a:b",
        '"":""',
        "c:d",
    ]
    found = read("a.csv", end.join(lines))
    assert found.values == [{"term": "a", "draft": "b"}, {"term": "c", "draft": "d"}]
    assert (found.lines, found.blank) == ([7, 9], 3)
    assert "The header is line 5. 2 rows above it gave no case: “Status”" in found.notices


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("q,a\nx,text\n", [{"q": "x", "a": "text"}]),
        ("Report\nq,a\nx,y\n", [{"q": "x", "a": "y"}]),
        ("Owner,Ada\nterm,draft\nx,y\n", [{"term": "x", "draft": "y"}]),
        ("q;a\n2,5;x,y\n", [{"q": "2,5", "a": "x,y"}]),
        (",q\n0,x\n", [{"column 1": "0", "q": "x"}]),
        ("line\na, b\nc, text\n", [{"line": "a, b"}, {"line": "c, text"}]),
        ('text\n""\n\nx\n', [{"text": ""}, {"text": "x"}]),
        ("q,a,,\nx,y,,\n", [{"q": "x", "a": "y"}]),
        ('q\ta\n"Go" he said\t5" nail\n', [{"q": '"Go" he said', "a": '5" nail'}]),
    ],
)
def test_finding_header_and_columns(text, values):
    assert read("a.csv", text).values == values


def test_the_columns_asked_for_show_where_the_header_is():
    text = "Von,Ada\nWort,Antwort\nx,y\n"
    found = read("a.csv", text, paths={"term": "wort", "draft": "Antwort"})
    assert found.values == [{"Wort": "x", "Antwort": "y"}]


def test_every_built_in_field_is_known_as_a_header():
    assert {field.name for each in BUILT_IN.values() for field in each.fields} <= CASE_FIELDS
    assert {each.main_field for each in BUILT_IN.values()} - {None} == MAIN_FIELDS


def test_repeated_headers_are_all_kept():
    found = read("a.csv", "note,note,note (2),note\n1,2,3,4\n")
    assert found.values == [{"note": "1", "note (3)": "2", "note (2)": "3", "note (4)": "4"}]
    assert list(read("a.csv", "note,note\n1,2\n").values[0]) == ["note", "note (2)"]


@pytest.mark.parametrize(
    "text",
    [
        " Term ,DRAFT,expected.matched\na,ab,true\n",
        'term,draft,Expected\na,ab,"{""matched"": true}"\n',
    ],
)
def test_headers_in_any_case_and_expected_columns(text):
    (case,) = cases("a.csv", text)
    assert (case.input, case.expected) == ({"term": "a", "draft": "ab"}, {"matched": True})


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        ("a,b,c\n1,2\n", "Line 2 is the first with fewer cells"),
        ("a,b\n1,2\na,b\n", "Line 3 repeats the header"),
        ("a, b\n1, 2\n", "A space follows each separator"),
    ],
)
def test_what_is_doubtful_is_read_as_it_stands_with_a_notice(text, notice):
    found = read("a.csv", text)
    assert notice in found.notices
    assert [",".join(value.values()) for value in found.values] == text.splitlines()[1:]


def test_a_broken_row_is_a_record_and_the_rest_load(any_chunks):
    found = read("a.csv", b'a,b\n1,"say "hi""\n\xc3\xa9,\xc3\xa9\n1,\xff\n1,"\xff\n"\n1,"torn')
    assert found.faults == ["broken-quotes", None, *["undecodable-bytes"] * 2, "cut-off"]
    assert found.records[0].raw == b'1,"say "hi""'


def test_a_quote_that_would_swallow_later_rows_is_refused():
    assert "line 3: a quote opens here" in refusal("a.csv", 'a,b\n1,2\n3,"4\n5,6\n')


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (",May run\n,term,draft\n,a,b\n", "“May run”"),
        ('"May" run\nterm,draft\na,b\n', '“"May" run”'),
    ],
)
def test_a_title_that_is_passed_over_is_quoted(text, title):
    assert title in read("a.csv", text).notices


def test_headers_that_would_match_the_same_field_are_named():
    assert "“Line” and “line ” differ only" in read("a.csv", "Line,line \na,b\n").notices


def test_tabbed_rows_that_two_stray_quotes_join_are_named():
    found = read("a.tsv", 'id\tline\n1\t"open\n2\tb\n3\t5"\n4\td\n')
    assert (found.lines, "Quotes join lines 2 to 4" in found.notices) == ([2, 5], True)
    assert read("a.tsv", 'id\tline\n1\t"two\nlines"\n').notices == ""
