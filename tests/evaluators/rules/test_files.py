import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.evaluators import BUILT_IN, find, rebuild
from reviewer.evaluators.rules.build import KINDS
from reviewer.evaluators.rules.toml_text import relocated, to_toml
from reviewer.model.errors import ReviewerError
from reviewer.services.rule_drafts import nearest_table

ROOT = Path(__file__).parents[3]
SAMPLES = ROOT / "tests/samples/v1"
START = 'name = "r"\n[[check]]\nname = "a"\n'
GRAMMAR = START + 'kind = "grammar"\n'
COMMENTED = """\
# Agreed with the desk.
name = "r"  # short

# First unwrap.
[[check]]
name = "a"
kind = "fence"
labels = ['csv']   # nothing else

# Then count.
[[check]]
name = "b"
kind = "csv"
"""


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (START + 'kind = "fense"', "check “a”, key “kind”: .* Did you mean “fence”"),
        (START + 'knd = "csv"', "check “a”, key “knd”: .* Did you mean “kind”"),
        (START, "check “a”, key “kind”: it is required"),
        (GRAMMAR + "pattern='a'\nignore_case=true", "“ignore_case”: .* Did you mean “ignore-case”"),
        (GRAMMAR + "pattern='a'\nignore-case=1", "expected true or false; found a number"),
        (GRAMMAR + "pattern=2026-01-01", "found a date"),
        (GRAMMAR, "key “pattern”: it is required"),
        (GRAMMAR + "pattern='a(b'", "key “pattern”: missing \\) at character 4"),
        (GRAMMAR + "pattern='(?au)a'", "key “pattern”: "),
        (GRAMMAR + "pattern='(a{1000}){1000}'", "too large"),
        (GRAMMAR + f"pattern='{'(' * 20}a{')+' * 20}'", "too large"),
        (GRAMMAR + 'pattern="\\d"', "line 5.*single quotes"),
        (START + 'kind="phrase"\nphrases=["a"]\nrequire="non"', "Did you mean “none”"),
        (START + 'kind="phrase"\nphrases="a"', "expected a list of texts"),
        (START + 'kind="phrase"\nphrases=["a", ""]', "entry 2 is empty"),
        (START + 'kind="phrase"', "either “phrases” or “phrases-from”"),
        (START + 'kind="status"\nvalues=[]', "key “values”: it is empty"),
        (START + 'kind="csv"\nafter="a"', "key “after”: no earlier check"),
        (START + 'kind="csv"\n[[check]]\nname="a"\nkind="csv"', "same name"),
        (START + 'kind="csv"\n[[check]]\nname="b"\nkind="csv"\nafter="A"', "Did you mean “a”"),
        (START + 'kind="csv"\n[[check]]\nkind="csv"', "check 2, key “name”"),
        (START + 'kind="json"\nschema="https://example.invalid/s"', "nothing is ever fetched"),
        (START.replace('"a"', '" "') + 'kind="csv"', "key “name”: expected a visible name"),
        (START.replace('"r"', '"csv-fence"') + 'kind="csv"', "reserved"),
        (START.replace("check", "checks"), "Did you mean “check”"),
        ('name="r"\n[check]', r"\[\[check\]\]"),
        ("name='\udcff'", "line 1: .*UTF-8"),
    ],
)
def test_a_bad_rule_names_file_check_and_key(tmp_path, text, words):
    (tmp_path / "bad.toml").write_bytes(text.encode(errors="surrogateescape"))
    with pytest.raises(ReviewerError, match=f"bad.toml.*{words}"):
        find(str(tmp_path / "bad.toml"))


def test_unknown_names_are_refused(tmp_path):
    with pytest.raises(ReviewerError, match="Did you mean “csv-fence”"):
        find("csv_fence")
    with pytest.raises(ReviewerError, match="cannot be read"):
        find(str(tmp_path / "gone.toml"))


def test_built_in_evaluators_need_no_slow_import():
    code = (
        "import sys, reviewer.evaluators as e; e.rebuild(e.find('csv-fence').definition());"
        "print({'regex', 'jsonschema', 'tomlkit', 'reviewer.evaluators.plugins'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).strip() == b"set()"


@pytest.mark.parametrize("path", sorted(ROOT.glob("resources/rules/*.toml")), ids=lambda p: p.stem)
def test_a_definition_makes_the_same_rule_once(path):
    definition = json.loads(json.dumps(find(str(path)).definition()))
    assert rebuild(definition).definition() == definition
    assert rebuild(definition) is rebuild(definition)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"version": 2}, "newer Reviewer"),
        ({"version": "1"}, "damaged"),
        ({"options": [1]}, "damaged"),
        ({"options": {"check": [{"name": "a", "kind": ["csv"]}]}}, "check “a”, key “kind”"),
        ({"name": None}, "no name"),
        ({"name": "csv-fence"}, "reserved"),
        ({"name": "json.tool", "options": {}}, "not installed"),
        ({"name": str(SAMPLES / "rule.toml"), "options": {}}, "not installed"),
    ],
)
def test_a_stored_definition_is_checked(rule, change, words):
    with pytest.raises(ReviewerError, match=words):
        rebuild(rule({"kind": "csv"}).definition() | change)


def test_the_first_format_still_opens_and_gives_the_same_results():
    stored = json.loads((SAMPLES / "rule-definition.json").read_bytes())
    cases = json.loads((SAMPLES / "rule-results.json").read_bytes())
    assert find(str(SAMPLES / "rule.toml")).definition() == stored
    assert {check["kind"] for check in stored["options"]["check"]} < set(KINDS)
    for case in cases:
        result = rebuild(stored).evaluate(case["input"])
        assert (result.output, result.cause and result.cause.code) == (case["output"], case["code"])


def test_the_manual_has_every_key_and_its_examples_load(tmp_path):
    page = (ROOT / "docs/rules.md").read_text("utf-8")
    examples = [each for each in re.findall("(?s)```toml\n(.*?)```", page) if "[[check]]" in each]
    assert examples
    for example in examples:
        (tmp_path / "r.toml").write_text(example, "utf-8")
        assert find(str(tmp_path / "r.toml")).is_editable
    for kind in KINDS.values():
        for key in (kind.kind, *(option.key for option in kind.options)):
            assert f"`{key}`" in page


def test_comments_stay_with_their_checks():
    table = tomllib.loads(COMMENTED)
    assert to_toml(table, COMMENTED) == COMMENTED
    table["check"][0] |= {"name": "wrapper", "labels": ["csv", ""], "trim": True}
    table["check"].reverse()
    text = to_toml(table, COMMENTED)
    assert tomllib.loads(text) == table
    assert '# Then count.\n[[check]]\nname = "b"' in text
    assert '# First unwrap.\n[[check]]\nname = "wrapper"' in text
    assert 'labels = ["csv", ""]   # nothing else\ntrim = true\n' in text


def test_an_inline_layout_is_written_afresh():
    text = 'name = "r"\ncheck = [{name = "a", kind = "csv"}]\n'
    assert tomllib.loads(to_toml(tomllib.loads(text), text)) == tomllib.loads(text)


def test_a_pattern_is_written_without_escapes():
    table = nearest_table(BUILT_IN["reported-speech"])
    assert f"pattern = '{table['check'][0]['pattern']}'" in to_toml(table)


@given(st.text("a'\"\\\n\r\t\x1b\x7f\xa0😀\U000e0001#["), st.sampled_from(["", "#\r\n"]))
def test_any_text_survives_saving(text, earlier):
    check = {"name": "a", "kind": "x", "pattern": text, "list": [text], "files": {"s.json": text}}
    table = {"name": "r", "check": [check, check]}
    assert tomllib.loads(to_toml(table, earlier)) == table


def test_a_schema_is_still_found_from_where_the_rule_is_saved(tmp_path):
    sample = find(str(SAMPLES / "rule.toml"))
    opened, stored = (
        tomllib.loads((SAMPLES / "rule.toml").read_text("utf-8")),
        nearest_table(sample),
    )
    for table in (opened, stored):
        (tmp_path / "r.toml").write_text(to_toml(relocated(table, SAMPLES, tmp_path)))
        assert find(str(tmp_path / "r.toml")).definition() == sample.definition()
    assert "schema-files" not in to_toml(relocated(stored, tmp_path, SAMPLES))
