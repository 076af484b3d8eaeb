import json
import shutil
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest

from reviewer.evaluators import find, rebuild
from reviewer.evaluators.rules import run as rule_module
from reviewer.evaluators.rules.patterns import Budget
from reviewer.model.errors import ReviewerError

RUNAWAY, BAIT = "^(a|a)+$", "a" * 60 + "!"
PEOPLE = {
    "type": "array",
    "items": {
        "required": ["name", "age"],
        "properties": {"name": {"pattern": r"^\w+$"}, "age": {"minimum": 0, "multipleOf": 0.01}},
        "additionalProperties": False,
    },
}


@pytest.fixture(autouse=True)
def nothing_is_fetched(monkeypatch):
    monkeypatch.setattr(urllib.request, "urlopen", lambda *_: pytest.fail("fetched"))


def write_rule(folder, files):
    for name, schema in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(schema))
    path = folder / "r.toml"
    path.write_text('name="r"\n[[check]]\nname="a"\nkind="json"\nschema="in/s.json"')
    return str(path)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('[{"name": "Ada", "age": 19.99}]', None),
        ("{}", ("schema.type", "{}")),
        ('[{"name": "Ada"}]', ("schema.items.required.age", "{")),
        ('[1, {"name": "A", "age": -1.0}]', ("schema.items.properties.age.minimum", "-1.0")),
        ('[{"name": "A", "age": 1e999}]', ("schema.items.properties.age.multipleOf", "1e999")),
        ('[{"name": "A\\n", "age": 1}]', ("schema.items.properties.name.pattern", '"A\\n"')),
        ('[{"name": "é", "age": 1}]', ("schema.items.properties.name.pattern", '"é"')),
        ('[{"name": "A", "age": 1, "x": 2}]', ("schema.items.additionalProperties", '"x"')),
    ],
)
def test_the_schema_path_is_the_code_and_the_value_is_marked(fault, with_schema, text, expected):
    assert fault(text, with_schema(PEOPLE)) == expected


@pytest.mark.parametrize(
    "schema",
    [
        False,
        {"properties": {"a": False}},
        {"propertyNames": {"maxLength": 0}},
        {"anyOf": [{"type": "null"}, {"properties": {"a": {"items": {"type": "null"}}}}]},
        {"unevaluatedProperties": False},
        {"$schema": "http://json-schema.org/draft-04/schema#", "dependencies": {"a": ["b"]}},
        {"$schema": "https://json-schema.org/draft-07/schema", "not": {"$ref": "#/x"}, "x": {}},
    ],
)
def test_any_keyword_gives_a_placed_cause(fault, with_schema, schema):
    code, marked = fault('{"a": [1]}', with_schema(schema))
    assert code.startswith("schema")
    assert marked


@pytest.mark.parametrize(
    "id", [{}, {"$id": "https://example.com/v1/in/s.json"}, {"$id": "urn:a:b"}]
)
def test_a_definition_carries_every_file_that_the_schema_needs(tmp_path, id):
    files = {
        "in/s.json": {**id, "items": {"$ref": "../all defs.json#/$defs/age"}},
        "all defs.json": {"$defs": {"age": {"$ref": "in/number.json"}}},
        "in/number.json": {"type": "integer"},
    }
    stored = json.dumps(find(write_rule(tmp_path / "rule", files)).definition())
    shutil.rmtree(tmp_path / "rule")
    assert tmp_path.name not in stored
    again = rebuild(json.loads(stored))
    assert again.evaluate({"text": "[1]"}).outcome == "clear"
    assert again.evaluate({"text": "[1.5]"}).output["a"]["path"] == "$[0]"


def test_a_reference_to_an_embedded_id_is_not_remote(fault, with_schema):
    schema = {
        "$id": "https://example.com/list",
        "items": {"$ref": "https://example.com/entry"},
        "$defs": {"entry": {"$id": "/entry", "type": "string"}},
    }
    assert fault("[1]", with_schema(schema)) == ("schema.items.type", "1")


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        ({"$ref": "https://example.invalid/s.json"}, "nothing is ever fetched"),
        ({"$defs": {"x": {"$dynamicRef": "//example.invalid/s"}}}, "nothing is ever fetched"),
        ({"$ref": "#/x", "x": {"$ref": "http://example.invalid/"}}, "nothing is ever fetched"),
        ({"$ref": "gone.json"}, "“gone.json”: there is no such file"),
        ({"$ref": "#/$defs/gone"}, "points to nothing"),
        ({"$ref": "#/x", "x": {"type": 3}}, "not a JSON Schema"),
        ({"type": "text"}, r"not a JSON Schema: at \$.type"),
        ([], "not a JSON Schema"),
        ({"pattern": "("}, "missing \\)"),
        ({"$schema": "http://json-schema.org/draft-7/schema"}, "Did you mean .*draft-07"),
    ],
)
def test_a_bad_schema_is_refused_when_the_rule_is_read(tmp_path, schema, words):
    with pytest.raises(ReviewerError, match=f"r.toml, check “a”, key “schema”: .*{words}"):
        find(write_rule(tmp_path, {"in/s.json": schema}))


def test_a_stored_definition_reads_no_file(tmp_path):
    (tmp_path / "s.json").write_text("{}")
    check = {"name": "a", "kind": "json", "schema": str(tmp_path / "s.json")}
    with pytest.raises(ReviewerError, match="no copy"):
        rebuild({"name": "r", "version": 1, "options": {"check": [check]}})


def test_looping_references_make_the_case_invalid(fault, with_schema):
    assert fault("1", with_schema({"$ref": "#"})) == ("schema-too-deep", None)
    nested = with_schema({"items": {"$ref": "#"}})
    assert fault("[" * 60 + "]" * 60, nested) is None
    assert fault("[" * 250 + "]" * 250, nested) == ("schema-too-deep", None)


def test_a_runaway_grammar_meets_the_limit_off_the_main_thread(rule):
    grammar = rule({"kind": "grammar", "pattern": RUNAWAY})
    with ThreadPoolExecutor() as pool:
        result = pool.submit(grammar.evaluate, {"text": BAIT}).result()
    assert (result.outcome, result.output, result.cause.code) == ("invalid", None, "time-limit")
    assert grammar.evaluate({"text": "aa"}).outcome == "clear"


KEYS = {"patternProperties": {RUNAWAY: {}}}
DRAFT_2019 = {"$schema": "https://json-schema.org/draft/2019-09/schema"}


@pytest.mark.parametrize(
    "schema",
    [
        {"additionalProperties": {"pattern": RUNAWAY}},
        {"propertyNames": {"$id": "inner", **DRAFT_2019, "pattern": RUNAWAY}},
        KEYS,
        {"additionalProperties": False, **KEYS},
        {"unevaluatedProperties": False, **KEYS},
        {**DRAFT_2019, "unevaluatedProperties": False, **KEYS},
    ],
)
def test_every_pattern_of_a_schema_meets_the_limit(fault, with_schema, monkeypatch, schema):
    monkeypatch.setattr(rule_module, "Budget", lambda: Budget(0.02))
    assert fault(json.dumps({BAIT: BAIT}), with_schema(schema)) == ("time-limit", None)


def test_other_users_of_jsonschema_are_unaffected(fault, with_schema):
    assert fault('"a\\n"', with_schema({"pattern": "a$"})) is not None
    assert jsonschema.Draft202012Validator({"pattern": "a$"}).is_valid("a\n")


def test_references_that_branch_without_end_meet_the_limit(fault, with_schema, monkeypatch):
    monkeypatch.setattr(rule_module, "Budget", lambda: Budget(0.02))
    levels = {str(at): {"allOf": [{"$ref": f"#/$defs/{at + 1}"}] * 2} for at in range(40)}
    schema = {"$ref": "#/$defs/0", "$defs": {**levels, "40": {}}}
    assert fault("1", with_schema(schema)) == ("time-limit", None)


def nested(keyword, depth):
    schema = {}
    for _ in range(depth):
        schema = {"allOf": [schema], keyword: False}
    return schema


@pytest.mark.parametrize(
    ("schema", "text"),
    [
        (nested("unevaluatedProperties", 22), "{}"),
        (nested("unevaluatedItems", 22), "[]"),
        ({"items": {**DRAFT_2019, **nested("unevaluatedProperties", 22)}}, "[{}]"),
        ({"contains": {"enum": list(range(1, 20_000))}}, json.dumps([0] * 200)),
    ],
    ids=range(4),
)
def test_any_keyword_meets_the_limit(fault, with_schema, monkeypatch, schema, text):
    monkeypatch.setattr(rule_module, "Budget", lambda: Budget(0.02))
    assert fault(text, with_schema(schema)) == ("time-limit", None)


def test_unique_items_are_found_within_the_limit(fault, with_schema):
    unique = with_schema({"uniqueItems": True})
    many = [{"id": number} for number in range(4000)]
    assert fault(json.dumps(many), unique) is None
    assert fault(json.dumps([*many, {"id": 7.0}]), unique)[0] == "schema.uniqueItems"
    assert fault('[1, true, "1", "0x1", [1], [true], {}, [], 0, false, null, 1.5]', unique) is None
    assert fault('[{"a": 1, "b": 2}, {"b": 2, "a": 1}]', unique) is not None


def test_each_key_pattern_has_its_own_groups(fault, with_schema):
    keys = {r"^(a)\1$": {}, r"^(b)\1$": {}}
    check = with_schema({"patternProperties": keys, "additionalProperties": False})
    assert fault('{"aa": 1, "bb": 2}', check) is None
    assert fault('{"b": 2}', check) is not None


def test_a_schema_that_cannot_be_applied_makes_the_case_invalid(fault, with_schema):
    schema = {"items": {"$schema": "http://json-schema.org/draft-03/schema#", "divisibleBy": 0}}
    assert fault("[1]", with_schema(schema)) == ("schema-unusable", None)
