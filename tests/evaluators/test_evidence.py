"""What a clear case's output rests on."""

import pytest

from reviewer.evaluators import BUILT_IN


def evidence(name, **input):
    result = BUILT_IN[name].evaluate(input)
    assert result.outcome == "clear"
    spans = BUILT_IN[name].evidence(input)
    return [(span.label, span.role, input[span.field][span.start : span.end]) for span in spans]


def test_the_two_roles_and_the_quote():
    assert evidence("reported-speech", line="Ada reports [Bo: 😀\nx ]") == [
        ("reporter", "evidence", "Ada"),
        ("quoted speaker", "evidence", "Bo"),
        ("quote", "evidence", "😀\nx "),
    ]


@pytest.mark.parametrize(
    ("term", "draft", "marked"),
    [
        ("North Desk", "😀 Ask North Desk.", "North Desk"),
        ("\ud83d", "𐀀𐀀 a😀b", "😀"),
        ("\ude00b", "😁a😁😀b😀", "😀b"),
        ("a\ud83d", "😁a😀b", "a😀"),
        ("😀", "a\ud83d" + "\ude00b", "\ud83d" + "\ude00"),
    ],
)
def test_the_matched_phrase_even_where_it_is_half_an_emoji(term, draft, marked):
    assert evidence("required-phrase", term=term, draft=draft) == [
        ("matched phrase", "evidence", marked)
    ]


@pytest.mark.parametrize("draft", ["\u00d8\u3d00", "\u3d00\u00d8", "\u0d83\ud000"])
def test_half_an_emoji_is_not_pieced_together_from_two_characters(draft):
    assert BUILT_IN["required-phrase"].evaluate({"term": "\ud83d", "draft": draft}).output == {
        "matched": False
    }


@pytest.mark.parametrize(
    ("text", "payload", "closing"),
    [("```csv\na,b\r\n```", "a,b\r", "\n```"), ("```csv\n```", "", "```")],
)
def test_the_payload_against_its_wrapper(text, payload, closing):
    assert evidence("csv-fence", text=text) == [
        ("opening fence", "wrapper", "```csv\n"),
        ("data", "evidence", payload),
        ("closing fence", "wrapper", closing),
    ]


def test_unfenced_text_is_all_payload():
    assert evidence("csv-fence", text="Note\na,b") == [("data", "evidence", "Note\na,b")]


def test_the_status_apart_from_the_data():
    assert evidence("status-channel", status="pending", data="complete") == [
        ("status", "evidence", "pending")
    ]
