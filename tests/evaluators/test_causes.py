"""Every cause, with its code, span and sentence. In each text, ‹ and › enclose the span."""

import re
from pathlib import Path

import pytest

from reviewer.evaluators import (
    BUILT_IN,
    csv_fence,
    reported_speech,
    required_phrase,
    status_channel,
)
from reviewer.evaluators.diagnosis import Fault

FAULTS = [
    fault
    for module in (reported_speech, required_phrase, csv_fence, status_channel)
    for fault in vars(module).values()
    if isinstance(fault, Fault)
]

SPEECH = [
    ("nested-brackets", "Ada reports [Bo: Cal says ‹[›cancel X]]", "found “[” at character 27"),
    ("nested-brackets", "Ada reports [Bo: 😀 ‹[›x]]", "found “[” at character 20"),
    ("nested-brackets", "Ada reports [Bo: x‹]› and y]", "no bracket inside the quote"),
    ("nested-brackets", "Ada reports [‹[›Bo: x]]", "found “[” at character 14"),
    ("other-verb", "Ada ‹says› [Bo: x]", "“reports” after the reporter; found “says”"),
    ("other-verb", "Ada ‹has reported› [Bo: x]", "found “has reported”"),
    ("other-verb", "Ada reports ‹that› [Bo: x]", "found “that”"),
    ("other-verb", "Ada ‹r\u0435ports› [Bo: x]", "is U+0435, cyrillic small letter ie"),
    ("name-not-letters", "Zo‹ë› reports [Bo: x]", "reporter’s name; found “ë” (U+00EB"),
    ("name-not-letters", "Ada reports [Bo‹2›: x]", "speaker’s name; found “2”"),
    ("name-not-letters", "Mary‹ ›Ann reports [Bo: x]", "found a space at character 5"),
    ("name-not-letters", "Ada reports [‹›: x]", "Expected the speaker’s name; found “:”"),
    ("unclosed-bracket", "Ada reports [Bo: x‹›", "“]” to close the quote; found the end"),
    ("text-after-bracket", "Ada reports [Bo: x]‹ thanks›", "end at “]”; found “ thanks”"),
    ("text-after-bracket", "Ada reports [Bo: x]‹\n›", "found a line feed (U+000A)"),
    ("text-after-bracket", "Ada reports [Bo: x]‹ [Cy: y]›", "found “ [Cy: y]”"),
    ("empty-quote", "Ada reports [Bo: ‹›]", "Expected quoted text; found “]”"),
    ("empty-quote", "Ada reports [Bo:‹›]", "Expected quoted text; found “]”"),
    ("wrong-spacing", "Ada ‹ ›reports [Bo: x]", "only one space after the reporter"),
    ("wrong-spacing", "Ada reports‹\xa0›[Bo: x]", "found a no-break space (U+00A0)"),
    ("wrong-spacing", "‹\ufeff›Ada reports [Bo: x]", "found a byte order mark"),
    ("wrong-spacing", "Ada reports [Bo‹ ›: x]", "“:” straight after the speaker"),
    ("wrong-spacing", "Ada reports [Bo:‹›x]", "one space after “:”; found “x”"),
    ("wrong-spacing", "Ada reports [Bo:‹›10 parcels]", "one space after “:”; found “1”"),
    ("missing-colon", "Ada reports [Bo‹› meet at 10:30]", "“:” after the speaker; found a space"),
    ("missing-colon", "Ada reports [Bo‹：› x]", "(U+FF1A, fullwidth colon)"),
    ("unopened-bracket", "Ada reports ‹(›Bo: x)", "“[” before the speaker; found “(”"),
    ("free-prose", "‹Bo told Ada to cancel X›", "found “Bo told Ada to cancel X”"),
    ("free-prose", "‹See item [3] below›", "Expected “Reporter reports [Speaker: text]”"),
    ("free-prose", "‹›", "found no text at all"),
]

PHRASE = [
    (
        "phrase-letter-case",
        "North Desk",
        "Ask ‹north desk›.",
        "found “north desk” at character 5",
    ),
    ("phrase-letter-case", "North Desk", "😀 ß ‹NORTH DESK›", "at character 5"),
    ("phrase-letter-case", "Straße", "Die ‹STRASSE›", "Expected “Straße”; found “STRASSE”"),
    (
        "phrase-white-space",
        "North Desk",
        "‹north\xa0desk›",
        "(U+00A0) at character 6 in place of a",
    ),
    ("phrase-white-space", "North Desk", "‹North  Desk›", "with a space added at character 7"),
    ("phrase-white-space", "North Desk", "‹North\u200b Desk›", "(U+200B) added at character 6"),
    ("phrase-white-space", "North Desk", "‹NorthDesk›", "lacks a space at character 6"),
    ("phrase-white-space", "Desk ", "the ‹Desk›.", "lacks a space at character 9"),
    ("phrase-white-space", "Desk \u200b", "‹Desk› x", "lacks a zero-width space"),
    ("phrase-white-space", " a\tb", "x ‹a b›", "a space at character 4 in place of a tab"),
    ("phrase-look-alike", "North Desk", "Ask ‹N\u043erth Desk›", "cyrillic small letter o"),
    ("phrase-look-alike", "café", "‹cafe\u0301› x", "“e” and a combining acute accent"),
    ("phrase-look-alike", "cafe\u0301 x", "‹cafe x›", "lacks a combining acute accent"),
    ("phrase-look-alike", "Bo’s", "‹Bo's›", "right single quotation mark"),
    ("phrase-look-alike", "file", "a ‹ﬁle›", "ligature fi"),
    ("phrase-look-alike", "Straße", "‹Strasse›", "“s” at character 5 in place of “ß”"),
    ("phrase-look-alike", "❤\ufe0f", "‹❤›", "lacks a variation selector"),
    ("phrase-misspelled", "North Desk", "Ask ‹Nroth Desk›.", "found “Nroth Desk”"),
    ("phrase-misspelled", "North Desk", "Ask ‹North Des›.", "found “North Des”"),
    ("phrase-misspelled", "北京大学", "在‹北京大學›", "at character 2"),
    ("phrase-absent", "North Desk", "Ask South Desk.", "found nothing close to it"),
    ("phrase-absent", "No", "in order", "Expected “No” in the draft"),
]

FENCE = [
    ("text-before-fence", "‹Here:\n›```csv\na\n```", "start with ```csv; found “Here:⟨line"),
    ("text-before-fence", "‹Hi\n›```csv\na\n```\nBye", "Also: text after the fence."),
    (
        "text-after-fence",
        "```csv\na\n```‹\nNote›",
        "found “⟨line feed⟩Note” at line 3, character 4",
    ),
    ("final-newline", "```csv\na\n```‹\n›", "end at the closing ```; found a line feed"),
    ("carriage-returns", "```csv‹\r›\na\r\n```\r\n", "found a carriage return (U+000D)"),
    ("carriage-returns", "```csv\na\n```‹\r\n›", "⟨carriage return⟩⟨line feed⟩"),
    ("other-fence-label", "```‹json›\n{}\n```", "the label “csv”; found “json”"),
    ("other-fence-label", "Hi\n```‹json›\n{}\n```", "Also: text before the fence."),
    ("other-fence-label", "```‹\u0441sv›\na\n```", "cyrillic small letter es"),
    ("unclosed-fence", "```csv\na,b‹›", "from line 1, character 1; found the end of the text"),
    ("several-fences", "```csv\na\n```\n‹```›csv\nb\n```", "found “```” at line 4, character 1"),
    ("several-fences", "```csv\na,‹```›,b\n```", "found “```” at line 2, character 3"),
    ("stray-fence", "a,b\n‹```›", "only as part of a whole csv fence"),
    ("unlabelled-fence", "```‹›\na\n```", "the label “csv”; found a line feed"),
    ("fence-not-alone", "```csv‹ a,b›\n```", "a line feed after ```csv"),
    ("fence-not-alone", "```csv\na,b‹›```", "a line feed before the closing ```"),
    ("fence-too-long", "```‹`›csv\na\n````", "only three backticks"),
    ("label-case-or-padding", "```‹CSV›\na\n```", "found “CSV”"),
    ("label-case-or-padding", "```csv‹ ›\na\n```", "found a space"),
    ("blanks-around-fence", "‹\ufeff›```csv\na\n```", "found a byte order mark"),
    ("blanks-around-fence", "```csv\na\n‹  ›```", "found 2 spaces"),
]

STATUS = [
    ("status-case-or-padding", "‹P›ending", "exactly “pending”; found “Pending”"),
    ("status-case-or-padding", "comp‹LETE›", "differs at character 5"),
    ("status-case-or-padding", "‹ ›rejected", "differs at character 1"),
    ("status-case-or-padding", "pending‹\u200b›", "“pending⟨zero-width space⟩”"),
    ("unknown-status", "‹completed›", "or “rejected”; found “completed”"),
    ("unknown-status", "‹unresolved›", "found “unresolved”"),
    ("unknown-status", "‹p\u0435nding›", "is U+0435, cyrillic small letter ie"),
    ("unknown-status", "‹ ›", "found a space"),
    ("unknown-status", "‹›", "found empty text"),
    ("non-text-status", 200, "found a number"),
    ("non-text-status", None, "found null"),
    ("non-text-status", ["pending"], "found a list"),
]


def check(name, field, code, marked, words, **others):
    value, span = marked, (None, None)
    if isinstance(marked, str) and "‹" in marked:
        value, span = re.sub("[‹›]", "", marked), (marked.index("‹"), marked.index("›") - 1)
    result = BUILT_IN[name].evaluate({field: value, **others})
    cause = result.cause
    assert (result.outcome, cause.code, cause.field) == ("held", code, field)
    assert (cause.start, cause.end) == span
    assert words in cause.message


@pytest.mark.parametrize(("code", "line", "words"), SPEECH)
def test_reported_speech(code, line, words):
    check("reported-speech", "line", code, line, words)


@pytest.mark.parametrize(("code", "term", "draft", "words"), PHRASE)
def test_required_phrase(code, term, draft, words):
    check("required-phrase", "draft", code, draft, words, term=term)


@pytest.mark.parametrize(("code", "text", "words"), FENCE)
def test_csv_fence(code, text, words):
    check("csv-fence", "text", code, text, words)


@pytest.mark.parametrize(("code", "status", "words"), STATUS)
def test_status_channel(code, status, words):
    check("status-channel", "status", code, status, words, data={"status": "complete"})


def test_an_empty_term_needs_repair():
    check("required-phrase", "term", "empty-term", "‹›", "Repair the answer key", draft="x")
    assert "empty-term" in BUILT_IN["required-phrase"].needs_repair


def test_the_data_never_supplies_a_status():
    cause = BUILT_IN["status-channel"].evaluate({"data": {"status": "complete"}}).cause
    assert (cause.code, cause.field, cause.start) == ("absent-status", "status", None)
    assert cause.message.endswith("the record has no status.")


@pytest.mark.parametrize("near", ["NORTH DESK", "North\xa0Desk", "Nörth Desk", "North Dsek"])
@pytest.mark.parametrize("lead", [2043, 200_000])
def test_a_near_miss_is_marked_far_into_a_draft_that_folding_resizes(near, lead):
    before = ("ß😀\u200b ﬁ" * lead)[:lead] + " "
    draft = f"{before}{near} now."
    cause = BUILT_IN["required-phrase"].evaluate({"term": "North Desk", "draft": draft}).cause
    assert (cause.start, cause.end) == (len(before), len(before) + len(near))


@pytest.mark.parametrize(
    ("name", "field", "others"),
    [
        ("reported-speech", "line", {}),
        ("required-phrase", "term", {"draft": "7"}),
        ("required-phrase", "draft", {"term": "7"}),
        ("csv-fence", "text", {}),
    ],
)
def test_a_field_that_is_missing_or_not_text_is_invalid(name, field, others):
    for input, code in ((others, "missing"), (others | {field: 7}, "not-text")):
        result = BUILT_IN[name].evaluate(input)
        assert (result.output, result.outcome) == (None, "invalid")
        assert (result.cause.code, result.cause.field) == (f"{field}-{code}", field)


def test_no_code_is_shared_or_taken_from_the_queue():
    codes = [fault.code for fault in FAULTS] + ["differs-from-expected", "flagged"]
    codes += [
        f"{field.name}-{problem}"
        for evaluator in BUILT_IN.values()
        for field in evaluator.fields
        for problem in ("missing", "not-text")
    ]
    assert len(codes) == len(set(codes))


def test_every_code_is_tested():
    tested = {code for code, *_ in SPEECH + PHRASE + FENCE + STATUS}
    assert tested | {"empty-term", "absent-status"} == {fault.code for fault in FAULTS}


def test_the_manual_lists_exactly_the_codes():
    page = Path(__file__).resolve().parents[2] / "docs" / "evaluators.md"
    listed = re.findall(r"^\| `([a-z-]+)` \|", page.read_text(encoding="utf-8"), re.MULTILINE)
    assert sorted(listed) == sorted(fault.code for fault in FAULTS)
