"""What holds for any input."""

from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewer.evaluators import BUILT_IN
from reviewer.evaluators.characters import is_visible

ODD = [
    *"\n\r\t \xa0\u2028\x85\u200b\ufeff\ufe0f\0[]:`éß\u0301\u0130\u212aﬁ😀1aA",
    *("\ud83d", "\ude00", "```", "\r\n", "csv", "reports", "://", "10", ""),
]
pieces = st.sampled_from(ODD) | st.characters()
scraps = st.lists(pieces, max_size=8).map("".join)


@st.composite
def damaged(draw, text):
    for _ in range(draw(st.integers(0, 3))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(pieces) + text[at + draw(st.sampled_from([0, 1, 1, 4, 99])) :]
    return text


def near(*texts):
    return st.sampled_from(texts).flatmap(damaged) | scraps


def with_draft(term):
    draft = st.tuples(scraps, near(term, term.upper()), scraps).map("".join)
    return st.fixed_dictionaries({"term": st.just(term), "draft": draft})


INPUTS = {
    "reported-speech": st.fixed_dictionaries({"line": near("Ada reports [Bo: cancel X]")}),
    "required-phrase": near("North Desk", "Café 😀", "the 14-day cooling-off period").flatmap(
        with_draft
    ),
    "csv-fence": st.fixed_dictionaries({"text": near("```csv\na,b\n```", "```csv\n```")}),
    "status-channel": st.fixed_dictionaries(
        {},
        optional={
            "status": near("pending", "Complete") | st.sampled_from([None, True, 0, [], {}]),
            "data": scraps,
        },
    ),
}


@pytest.mark.parametrize("name", INPUTS)
@settings(max_examples=500)
@given(data=st.data())
def test_diagnosis_changes_nothing_and_marks_only_what_is_there(name, data):
    evaluator, input = BUILT_IN[name], data.draw(INPUTS[name])
    original = deepcopy(input)
    output = evaluator.output(input, evaluator.matches([input])[0])
    result = evaluator.evaluate(input)
    evidence = evaluator.evidence(input)
    assert (input, result.output) == (original, output)

    is_held = "error" in output or output in ({"matched": False}, {"operationState": "unresolved"})
    assert result.outcome == ("held" if is_held else "clear")
    assert bool(evidence) != is_held
    for span in [result.cause] if is_held else evidence:
        if (span.start, span.end) != (None, None):
            assert 0 <= span.start <= span.end <= len(input[span.field])
    if is_held:
        message = result.cause.message
        assert message.startswith("Expected ")
        assert message.endswith(".")
        assert is_visible(message)
        assert len(message) < 500


@given(part=scraps.filter(bool), text=scraps)
def test_a_phrase_is_matched_unit_by_unit(part, text):
    def units(string):
        data = string.encode("utf-16-le", "surrogatepass")
        return [data[at : at + 2] for at in range(0, len(data), 2)]

    for term in (part, part[0], "\ud83d", "\ude00" + part[0]):
        wanted, there = units(term), units(text)
        matched = any(there[at : at + len(wanted)] == wanted for at in range(len(there)))
        output = BUILT_IN["required-phrase"].evaluate({"term": term, "draft": text}).output
        assert output == {"matched": matched}
