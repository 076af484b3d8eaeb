import re
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.model.display import MARKER, Display, one_line, preview, utf16_length
from reviewer.model.markers import NAMES

AWKWARD = [*"a \n\r\t\0\xa0\ufeff\u2028\ud83d\ude00\u200d\ufe0f😀ש⟨⟩", "⟨CR⟩", "⟨LF⟩\n"]
texts = st.lists(st.sampled_from(AWKWARD) | st.characters(), max_size=40).map("".join)
CHARACTERS = {name: character for character, name in NAMES.items()}


def restore(drawn):
    def character(match):
        name = match[0].strip("⟨⟩\n")
        return CHARACTERS.get(name) or chr(int(name[2:], 16))

    return re.sub(rf"⟨LF⟩\n|{MARKER.pattern}", character, drawn)


@pytest.mark.parametrize(
    ("stored", "drawn"),
    [
        ("plain text", "plain text"),
        ("a\r\nb\t\xa0\u200b", "a⟨CR⟩⟨LF⟩b⟨TAB⟩⟨NBSP⟩⟨ZWSP⟩"),
        ("\ufeff\0\x1b\u202e\u2028", "⟨BOM⟩⟨NUL⟩⟨ESC⟩⟨RLO⟩⟨LS⟩"),
        ("half \ud83d", "half ⟨U+D83D⟩"),
        ("a b  \nc ", "a b⟨SP⟩⟨SP⟩⟨LF⟩c⟨SP⟩"),
        ("⟨CR⟩", "⟨U+27E8⟩CR⟩"),
        ("👩\u200d💻 ❤\ufe0f 1\ufe0f\u20e3", "👩\u200d💻 ❤\ufe0f 1\ufe0f\u20e3"),
        ("a\u200db\ufe0f 👩\u200d", "a⟨ZWJ⟩b⟨VS16⟩ 👩⟨ZWJ⟩"),
        ("🏴\U000e0068\U000e007f", "🏴⟨U+E0068⟩⟨U+E007F⟩"),
    ],
)
def test_what_cannot_be_seen_is_named(stored, drawn):
    assert one_line(stored) == drawn


def test_every_control_format_character_and_odd_space_is_named():
    for character in map(chr, range(sys.maxunicode + 1)):
        if unicodedata.category(character) in {"Cc", "Cf", "Cs", "Zs", "Zl", "Zp"}:
            assert MARKER.fullmatch(one_line(character)), hex(ord(character))


def test_a_long_line_is_cut_on_the_sides_that_go_on():
    text = "a" * 100 + "X" + "b" * 100
    assert one_line(text, 9) == "aaaaaaaa…"
    assert one_line(text, 9, around=100) == "…aaaXbbb…"
    assert one_line(text, 9, around=201) == "…bbbbbbbb"


def test_a_space_at_a_cut_is_not_trailing():
    assert Display("ab cd", 0, 3).text == "ab "
    assert Display("ab  \n", 0, 3).text == "ab⟨SP⟩"


@given(texts, texts, st.integers(12, 60))
def test_a_cut_keeps_the_limit_the_focus_and_whole_markers(before, after, limit):
    before, after = before.replace("§", ""), after.replace("§", "")
    line = one_line(f"{before}§{after}", limit, around=len(before))
    assert len(line) <= limit
    assert "§" in line
    assert "⟨" not in MARKER.sub("", line)


def test_line_ends_are_named_when_final_or_asked_for():
    assert Display("a\nb\nc\n", line_ends={1}).text == "a⟨LF⟩\nb\nc⟨LF⟩"


@given(texts, st.sets(st.integers(0, 40)), st.booleans())
def test_any_text_comes_back_from_its_display_form(text, line_ends, editable):
    assert restore(Display(text, line_ends=line_ends, editable=editable).text) == text


@given(texts, st.integers(0, 10))
def test_the_map_finds_each_character(text, start):
    display = Display(text, min(start, len(text)))
    units = display.text.encode("utf-16-le")
    assert display.position(len(text)) == utf16_length(display.text)
    for offset in range(display.start, len(text)):
        left, right = display.position(offset), display.position(offset + 1)
        assert restore(units[2 * left : 2 * right].decode("utf-16-le")) == text[offset]
        assert display.offset(right - 1) == offset
        assert display.offset(left + 1, round_up=True) == offset + 1


def test_a_long_first_field_takes_the_room_that_short_later_ones_leave():
    assert preview({"text": "x" * 99, "to": "Quick Return"}, None, "", 60).count("x") >= 40
