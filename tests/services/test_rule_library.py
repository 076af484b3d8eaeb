import pytest

import reviewer
from reviewer.evaluators import find, registry
from reviewer.evaluators.rules.build import build
from reviewer.services.user_data import rule_library
from tests.support import cli, write_records


def short(name, most=1):
    check = {"name": "length", "kind": "count", "unit": "words", "max": most}
    return build({"name": name, "check": [check]}, "")


@pytest.mark.parametrize("name", ["Kurz & gut / 短い?", "CON", "..", "x" * 300])
def test_a_kept_rule_is_used_by_any_name(name, tmp_path):
    rule_library.keep(short(name, 5))
    assert rule_library.keep(short(name)) == name
    file = write_records(tmp_path / "a.jsonl", [{"text": "a"}, {"text": "a b"}])
    checked = cli("check", file, "-e", name, "--format", "jsonl").lines
    assert [item["outcome"] for item in checked] == ["clear", "held"]
    cli("import", file, "-e", name, "-w", tmp_path / "w.reviewer")
    assert reviewer.evaluate(name, {"text": "a b"}).outcome == "held"
    assert reviewer.list_evaluators().count(name) == 1
    rule_library.remove(name)
    assert not rule_library.rules()


@pytest.mark.parametrize("name", ["json-answer", "ifeval", "a.toml"])
def test_a_name_that_selects_something_else_is_not_taken(name):
    assert rule_library.keep(short(name)) == f"{name} (mine)"
    assert list(rule_library.rules()) == [f"{name} (mine)"]
    assert rule_library.find("json-answer") is find("json-answer")


def test_a_rule_outlasts_a_later_bundled_one_of_its_name(monkeypatch):
    rule_library.keep(short("brief"))
    monkeypatch.setitem(registry._BUNDLED, "brief", registry._BUNDLED["none"])
    assert rule_library.keep(short("brief")) == "brief"
    assert reviewer.evaluate("brief", {"text": "a b"}).cause.code == "brief.length.too-many"


def test_a_kept_rule_carries_its_schema(tmp_path):
    (tmp_path / "s.json").write_text('{"type": "array"}')
    table = {"name": "list", "check": [{"name": "j", "kind": "json", "schema": "s.json"}]}
    rule = build(table, "", tmp_path)
    rule_library.keep(rule)
    (tmp_path / "s.json").unlink()
    assert rule_library.find("list").definition() == rule.definition()
