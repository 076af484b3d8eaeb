import json
from collections import Counter
from copy import deepcopy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.evaluators import find, rebuild
from reviewer.evaluators.characters import remove_blanks
from reviewer.evaluators.repairs import TOO_SLOW, Repairer
from reviewer.model.change_line import change_line
from reviewer.model.errors import RefusedError
from reviewer.model.repair import SUGGESTED, Repair
from tests.support import CLEAR, ROOT, awkward_text

SPEECH, PHRASE, CSV, STATUS = map(
    find, ("reported-speech", "required-phrase", "csv-fence", "status-channel")
)
ANSWER = find(str(ROOT / "resources" / "rules" / "json-answer.toml"))
TABLE = "```csv\na,b\n1,2\n```"


def rule(*checks):
    named = [{"name": f"c{at}", **check} for at, check in enumerate(checks)]
    return rebuild({"name": "r", "version": 1, "options": {"check": named}})


JSON = rule({"kind": "json"})
STATES = rule({"kind": "status", "values": ["done", "ok", "OK"]})
LABELS = rule({"kind": "fence", "labels": ["csv", "Sql", "SQL"]})
TICKET = rule({"kind": "grammar", "pattern": r"T-\d+ is (open|shut)"})
BOTH = rule({"kind": "phrase", "phrases": ["Gate B", "North Desk"]})
EITHER = rule({"kind": "phrase", "phrases": ["Gate B", "North Desk"], "require": "any"})


def attempt(evaluator, input, repair=SUGGESTED):
    return Repairer(repair).attempt(evaluator, input, evaluator.evaluate(input).findings)


def repaired(evaluator, text, repair=SUGGESTED):
    """The text once it is clear, or None."""
    field = evaluator.main_field or "status"
    input = {"term": "North Desk"} if evaluator is PHRASE else {}
    assert evaluator.evaluate({**input, field: text}).cause
    tried = attempt(evaluator, {**input, field: text}, repair)
    return tried.input[field] if tried.is_clear else None


@pytest.mark.parametrize(
    ("evaluator", "text", "right"),
    [
        (CSV, f"Here:\n{TABLE}\nAnything else?", TABLE),
        (CSV, f"{TABLE}\n", TABLE),
        (CSV, f"Sure! {TABLE}\n".replace("\n", "\r\n").replace("csv", "CSV "), TABLE),
        (CSV, "```csv\na,b\n1,2\n  ```", TABLE),
        (CSV, f"<think>A table.</think>\n{TABLE}", TABLE),
        (STATUS, " Pending\n", "pending"),
        (PHRASE, "Ask north\xa0desk.", "Ask North Desk."),
        (PHRASE, "Ask Nor\u200bth  Desk.", "Ask North Desk."),
        (SPEECH, "\ufeffAda\xa0reports[ Bo :go] \n", CLEAR),
        (SPEECH, "Ada  reports [Bo:  a\xa0b]", "Ada reports [Bo:  a\xa0b]"),
        (JSON, 'For [Your Name]: {"a": "}"} Enjoy.', '{"a": "}"}'),
        (JSON, "The list: [1, 2]", "[1, 2]"),
        (JSON, '```json\n{"a": 1}\n```', '{"a": 1}'),
        (
            JSON,
            '{"a": "x,]//", // why\n "b": [1, /* one */ 2,],}',
            '{"a": "x,]//",\n "b": [1,  2]}',
        ),
        (
            ANSWER,
            'Hi\n```json\n{\n  # note\n  "a": 1,\n}\n```\nBye',
            '```json\n{\n  "a": 1\n}\n```',
        ),
        (STATES, "DONE", "done"),
        (LABELS, TABLE.replace("csv", "Csv"), TABLE),
        (TICKET, "T-1\xa0is  open\n", "T-1 is open"),
        (BOTH, "gate b, north desk", "Gate B, North Desk"),
        (EITHER, "At gate b", "At Gate B"),
        (rule({"kind": "equals", "value": "Paris"}), "Paris\n", "Paris"),
    ],
)
def test_a_fault_that_settles_its_edit(evaluator, text, right):
    assert repaired(evaluator, text) == right


@pytest.mark.parametrize(
    ("evaluator", "text"),
    [
        (CSV, "```\na,b\n```"),
        (CSV, "```json\na,b\n```"),
        (SPEECH, "Ada reports [Bo: go"),
        (SPEECH, "Ada reports [Bo:\xa0]"),
        (PHRASE, "Ask the counter."),
        (PHRASE, "Ask Nort Desk."),
        (STATUS, "completed"),
        (JSON, "{'a': 1}"),
        (JSON, '{"a": }'),
        (JSON, "[1/**/2]"),
        (JSON, "[,]"),
        (rule({"kind": "equals", "value": "Paris"}), "Lyon"),
    ],
)
def test_a_suggestion_never_invents_content(evaluator, text):
    assert repaired(evaluator, text) is None


@pytest.mark.parametrize(
    ("evaluator", "text"),
    [
        (CSV, f"{TABLE}\nor\n{TABLE}"),
        (CSV, f"{TABLE}\nor\n~~~\nc,d\n~~~"),
        (ANSWER, '{"a": 1}\nor\n```json\n{"a": 2}\n```'),
        (ANSWER, '```json\n{"a": 2}\n```\nor else [1, "b"]'),
        (JSON, '{"a": 1} or {"a": 2}'),
        (JSON, '{"a": 1}\n42'),
        (JSON, "See note [1] for that."),
        (JSON, 'name: x\ntags: ["a"]\nsize: 2'),
        (JSON, 'print({"a": 1})'),
        (PHRASE, "north desk or NORTH DESK"),
        (PHRASE, "the north desktop"),
        (EITHER, "gate b or north desk"),
        (STATES, "Ok"),
        (LABELS, TABLE.replace("csv", "sql")),
    ],
)
def test_a_suggestion_never_picks_among_candidates(evaluator, text):
    assert repaired(evaluator, text) is None


@pytest.mark.parametrize(
    ("evaluator", "text"),
    [
        (CSV, "Here:\n```csv\na,b\n1,"),
        (CSV, f"{TABLE}\nAnd:\n```csv\nc,"),
        (CSV, f"<think>Perhaps\n{TABLE}\nbut"),
        (JSON, '<think>Perhaps {"a": 1} but'),
        (JSON, '{"a": 1}\n{"b":'),
        (JSON, '"a": {"b": 1}, "c": 2'),
        (JSON, '{"a": 1},\n'),
        (JSON, '```json\n{"a": 1}'),
        (JSON, "[1, 2, // ...\n]"),
        (JSON, "[\n  1,\n  // 980 more\n]"),
    ],
)
def test_a_suggestion_never_takes_a_part_for_the_whole(evaluator, text):
    assert repaired(evaluator, text) is None


@pytest.mark.parametrize("lead", ["", "Sure:\n", "Sure:\n```json\n"])
@pytest.mark.parametrize("indent", [None, 1])
def test_json_that_is_cut_off_anywhere_stays_held(lead, indent):
    whole = json.dumps([{"a": ["x", "]"], "b": {"c": "}]"}}, {"d": [[1], []]}], indent=indent)
    for evaluator in (JSON, ANSWER):
        assert not any(repaired(evaluator, lead + whole[:end]) for end in range(len(whole)))


@pytest.mark.parametrize("status", [{}, {"status": None}, {"status": ""}, {"status": ["pending"]}])
def test_a_status_is_never_read_from_data(status):
    input = {**status, "data": "Pending"}
    for repair in (SUGGESTED, Repair("Pending", "pending")):
        assert attempt(STATUS, input, repair).steps == ()


@pytest.mark.parametrize(
    "line", ["Ada says [Bo: go]", "Ada reports that Bo: go", "Adareports [Bo: go]", f"{CLEAR} ok"]
)
def test_a_role_is_never_read_from_prose(line):
    assert repaired(SPEECH, line) is None


@pytest.mark.parametrize(
    ("name", "checks"),
    [
        ("assertions", {"assert": [{"type": "is-json"}]}),
        ("ifeval", {"instruction_id_list": ["detectable_format:json_format"], "kwargs": [{}]}),
    ],
)
def test_json_checks_that_a_record_brings_are_repaired_too(name, checks):
    field = find(name).main_field
    tried = attempt(find(name), {**checks, field: 'Here: {"a": 1,}'})
    assert (tried.is_clear, tried.input) == (True, {**checks, field: '{"a": 1}'})


def test_a_term_or_answer_key_is_never_edited():
    assert not attempt(PHRASE, {"term": "Desk A", "draft": "Desk B"}, Repair("A", "B")).steps
    assert not attempt(PHRASE, {"term": "", "draft": "x"}, Repair("^", "x", regex=True)).steps
    from_field = rule({"kind": "equals", "value-from": "key"})
    assert not attempt(from_field, {"text": "1", "key": "2"}, Repair("2", "1")).steps
    extracted = rule(
        {"kind": "extract", "field": "key", "pattern": r"A: (\d)"},
        {"kind": "equals", "value-after": "c0"},
    )
    assert not attempt(extracted, {"text": "1", "key": "B: 1"}, Repair("B", "A")).steps


def test_an_edit_that_only_escapes_its_check_clears_nothing():
    conditional = rule(
        {"kind": "count", "unit": "words", "min": 1},
        {"kind": "json", "when": "starts_with(text, '{')"},
    )
    assert repaired(conditional, "{broken", Repair("{", "")) is None


def test_replacing_throughout_at_the_fault_and_by_pattern():
    line = "Ada says [Bo: Cy says \\1]"
    assert repaired(SPEECH, line, Repair("says", "reports")) == line.replace("says", "reports")
    right = line.replace("says", "reports", 1)
    assert repaired(SPEECH, line, Repair("says", "reports", at_fault=True)) == right
    assert repaired(SPEECH, line, Repair(r"^(?P<a>\w+) \w+", r"\g<a> reports", True)) == right
    assert repaired(SPEECH, "Ada reports [Bo: .", Repair(".", r"\1]")) == r"Ada reports [Bo: \1]"


@pytest.mark.parametrize(("old", "new"), [("(", ""), ("a", r"\1"), ("(a)", r"\g<b>"), ("a", "\\")])
def test_an_unusable_pattern_or_replacement_is_refused_at_once(old, new):
    with pytest.raises(RefusedError, match="cannot be used"):
        Repairer(Repair(old, new, regex=True))


def test_a_pattern_has_a_time_limit():
    runaway = Repair("(a|aa)+$", "", regex=True)
    assert attempt(SPEECH, {"line": "a" * 80 + "!"}, runaway).obstacle == TOO_SLOW


@pytest.mark.parametrize("repair", [SUGGESTED, Repair("a", "", True, True)])
def test_a_repair_survives_json(repair):
    assert Repair.from_json(json.loads(json.dumps(repair.to_json()))) == repair


@given(st.data(), awkward_text, awkward_text)
def test_suggestions_only_remove_or_respace_and_leave_nothing_to_do(data, noise, more):
    evaluator, clear = data.draw(
        st.sampled_from(
            [
                (CSV, TABLE),
                (SPEECH, CLEAR),
                (JSON, '{"a": [1,]}'),
                (TICKET, "T-1 is open"),
                (ANSWER, '```JSON\n{"a": 1} // b\n```'),
                (BOTH, "gate b North Desk"),
            ]
        )
    )
    at, field = data.draw(st.integers(0, len(clear))), evaluator.main_field
    input = {field: clear[:at] + noise + clear[at:] + more}
    original = deepcopy(input)
    tried = attempt(evaluator, input)
    assert input == original
    before = iter(remove_blanks(input[field]).lower())
    assert all(char in before for char in remove_blanks(tried.input[field]).lower())
    assert not (tried.is_clear and evaluator.evaluate(tried.input).cause)
    assert attempt(evaluator, tried.input).steps == ()
    if tried.steps:
        assert any(p.kind != "kept" for p in change_line(input[field], tried.input[field], 60))


@pytest.mark.parametrize(
    ("evaluator", "input", "group"),
    [
        (SPEECH, {"line": "Ada says [Bo: go]"}, "says"),
        (SPEECH, {"line": "Ada\xa0reports [Bo: go]"}, "NBSP"),
        (SPEECH, {"line": "Zoé reports [Bo: go]"}, "é"),
        (SPEECH, {"line": f"{CLEAR}\n"}, "line feed"),
        (SPEECH, {"line": CLEAR[:-1]}, "cut off"),
        (SPEECH, {"line": "Bo told Ada to go"}, "prose alone"),
        (SPEECH, {"line": "Ada reports [Bo: [go]]"}, "nested brackets"),
        (CSV, {"text": "```xml\n<a/>\n```"}, "xml"),
        (CSV, {"text": f"<think>Hm</think>{TABLE}"}, "reasoning block"),
        (CSV, {"text": f"Here:\n{TABLE}"}, "prose before the data"),
        (STATUS, {"status": "done"}, "done"),
        (STATUS, {"status": 200}, "200"),
        (PHRASE, {"term": "Gate B", "draft": "Gate\xa0B"}, "NBSP"),
        (PHRASE, {"term": "Gate B", "draft": "gate b"}, "lower case"),
    ],
)
def test_the_groups_of_the_built_in_evaluators(evaluator, input, group):
    assert evaluator.evaluate(input).cause.group == group


def test_real_json_answers_keep_their_one_value(shared):
    lines = (shared / "work" / "fofo" / "answers.jsonl").read_text("utf-8").splitlines()
    texts = [each["output"] for each in map(json.loads, lines) if each["format"] == "Json"]
    outcomes = Counter()
    for text in texts:
        if ANSWER.evaluate({"response": text}).cause:
            fixed = repaired(ANSWER, text)
            outcomes[fixed is not None] += 1
            assert fixed is None or (fixed in text and fixed.count("{") == text.count("{"))
    assert outcomes == {True: 38, False: 23}


def test_rows_outside_the_fence_are_not_dropped_as_prose():
    for text in (f"{TABLE}\n3,4\n5,6", f"name,count\n\n{TABLE}", "```csv\na;b\n```\r\n1;2\r\n"):
        assert repaired(CSV, text) is None
    assert repaired(CSV, f"Sure, here it is:\n{TABLE}\nRegards,\nAda") == TABLE
