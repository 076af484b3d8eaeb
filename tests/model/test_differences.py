import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.model.differences import differences


def marked(old, new):
    pairs = zip(*differences(old, new), strict=True)
    return [(old[slice(*left)], new[slice(*right)]) for left, right in pairs]


def patched(old, new):
    pieces, done = [], 0
    for (start, end), right in zip(*differences(old, new), strict=True):
        assert done <= start <= end <= len(old)
        pieces += [old[done:start], new[slice(*right)]]
        done = end
    return "".join(pieces) + old[done:]


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("same", "same", []),
        ("", "new", [("", "new")]),
        ("Ada says [Bo: go]", "Ada reports [Bo: go]", [("says", "reports")]),
        ("Net income, net\xa0loss", "net income, net loss", [("N", "n"), ("\xa0", " ")]),
        ("😀 colour it red", "😀 color it blue", [("u", ""), ("red", "blue")]),
        ("a,b\r\n1,2\r\n", "a,b\n1,2\n", [("\r", ""), ("\r", "")]),
        ("今天天气很好我们走", "明天天气很好你们走", [("今", "明"), ("我", "你")]),
    ],
)
def test_changes_are_marked_as_a_reader_would(old, new, changes):
    assert marked(old, new) == changes


@given(*[st.text("ab c\n\ud83d😀", max_size=60)] * 2)
def test_what_is_not_marked_is_equal(old, new):
    assert patched(old, new) == new


def words(seed, number):
    return " ".join(map(str, random.Random(seed).choices(range(9_999), k=number)))


def test_changes_far_apart_in_a_huge_line_are_told_apart():
    a, b, c = (words(seed, 300_000) for seed in range(3))
    changes = marked(f"x {a} old {b} {c} y", f"z {a} new {b} added {c} w")
    assert [(old, new.strip()) for old, new in changes] == [
        ("x", "z"),
        ("old", "new"),
        ("", "added"),
        ("y", "w"),
    ]


@pytest.mark.parametrize(
    "make",
    [
        lambda: (words(1, 500_000), words(2, 500_000)),
        lambda: ("a x " * 1_400, "a y " * 1_400),
        lambda: (("a" * 99 + "x") * 50_000, ("a" * 99 + "y") * 50_000),
    ],
    ids=["unrelated", "difflib's worst", "changed throughout"],
)
def test_texts_too_hard_to_compare_closely_are_still_marked_truly(make):
    old, new = make()
    assert patched(old, new) == new
