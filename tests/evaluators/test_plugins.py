import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from reviewer.evaluators import BUILT_IN, find, installed, plugins, rebuild
from reviewer.evaluators.registry import bundled_names
from reviewer.model.errors import ReviewerError
from reviewer.model.result import Role, Span

ROOT = Path(__file__).parents[2]
MANUAL = ROOT / "docs/rules.md"
ENTRY_POINTS = """\
[reviewer.evaluators]
short-answer = short_answer
broken = broken_plugin
quitter = quitting_plugin
shapeless = odd_plugins:Shapeless
scripted = odd_plugins:Scripted
csv-fence = short_answer
"""
ODD_PLUGINS = """\
class Shapeless:
    fields = "answer"

    def evaluate(self, input): ...


class Scripted:
    version = 3
    fields = ["answer"]
    optional_fields = ["extra"]
    act = staticmethod(lambda input: 1 / 0)

    def evaluate(self, input):
        return self.act(input)
"""


def forget_plugins():
    plugins._registered.cache_clear()
    plugins.load.cache_clear()


@pytest.fixture(autouse=True)
def package(tmp_path, monkeypatch):
    """A package laid out as an installer leaves it. Its sound plug-in is the manual's example."""
    site = tmp_path / "site"
    files = {
        "tiny-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n",
        "tiny-1.0.dist-info/entry_points.txt": ENTRY_POINTS,
        "damaged-1.0.dist-info/entry_points.txt": "[console_scripts]\nno equals sign",
        "short_answer.py": re.search("(?s)```python\n(.*?)```", MANUAL.read_text("utf-8"))[1],
        "broken_plugin.py": "import a_library_that_is_gone",
        "quitting_plugin.py": "raise SystemExit(3)",
        "odd_plugins.py": ODD_PLUGINS,
    }
    for name, text in files.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_text(text)
    monkeypatch.syspath_prepend(site)
    forget_plugins()
    yield site
    forget_plugins()
    for name in ("short_answer", "odd_plugins"):
        sys.modules.pop(name, None)


def scripted(act):
    evaluator = find("scripted")
    sys.modules["odd_plugins"].Scripted.act = staticmethod(act)
    return evaluator


def test_a_plugin_evaluates_like_any_evaluator():
    plugin = find("short-answer")
    assert (plugin.main_field, plugin.is_editable) == ("answer", False)
    assert plugin.evaluate({"answer": "yes"}).output == {"length": 3}
    held = plugin.evaluate({"answer": "y" * 90})
    assert (held.outcome, held.cause.code) == ("held", "short-answer:too-long")
    assert (held.cause.field, held.cause.start, held.cause.end) == ("answer", 80, 90)
    assert plugin.evaluate({"answer": 3}).outcome == "invalid"
    assert rebuild(plugin.definition()) is plugin
    assert "odd_plugins" not in sys.modules


def test_those_that_fail_to_load_are_reported_and_the_rest_work():
    evaluators, failures = installed()
    assert list(evaluators) == [*BUILT_IN, "scripted", "short-answer", *bundled_names()]
    assert evaluators["csv-fence"] is BUILT_IN["csv-fence"]
    reasons = ["a_library_that_is_gone", "built-in", "SystemExit: 3", "must be a list"]
    assert all(reason in failure for reason, failure in zip(reasons, failures, strict=True))
    with pytest.raises(ReviewerError, match=r"“broken” .* could not be loaded"):
        find("broken")


@pytest.mark.parametrize("act", [lambda _: 1 / 0, lambda _: sys.exit(1)])
def test_raising_makes_the_case_invalid(act):
    result = scripted(act).evaluate({"answer": "yes"})
    assert (result.outcome, result.output) == ("invalid", None)
    assert result.cause.code == "scripted::raised"


LOOP = []
LOOP.append(LOOP)


@pytest.mark.parametrize(
    "answer",
    [
        True,
        {"output": {1, 2}},
        {"output": float("nan")},
        {"output": {1: 2}},
        {"output": LOOP},
        {"output": 1, "cuase": {"code": "x", "message": ""}},
        {"output": 1, "cause": "no"},
        {"output": 1, "cause": {"code": "a b", "message": ""}},
        {"output": 1, "cause": {"code": "x", "message": "", "start": 0, "end": 4}},
        {"output": 1, "cause": {"code": "x", "message": "", "field": "other"}},
        {"output": 1, "evidence": [{"start": -1, "end": 1}]},
        {"output": 1, "evidence": [{"field": "extra", "start": 0, "end": 0}]},
    ],
)
def test_an_answer_outside_the_protocol_makes_the_case_invalid(answer):
    plugin = scripted(lambda _: answer)
    result = plugin.evaluate({"answer": "yes"})
    assert (result.outcome, result.cause.code) == ("invalid", "scripted::bad-answer")
    assert plugin.evidence({"answer": "yes"}) == []


def test_a_plugin_gives_evidence_and_cannot_alter_the_case():
    def act(input):
        return {"output": input["extra"].pop(), "evidence": [{"start": 0, "end": 1, "label": "y"}]}

    input = {"answer": "yes", "extra": [1]}
    assert scripted(act).evidence(input) == [Span("answer", 0, 1, Role.EVIDENCE, "y")]
    assert input["extra"] == [1]
    assert find("scripted").definition() == {"name": "scripted", "version": 3, "options": {}}


def test_a_definition_never_names_a_module_to_import():
    for name in ("odd_plugins", "odd_plugins:Scripted"):
        with pytest.raises(ReviewerError, match="not installed"):
            rebuild({"name": name, "version": 1, "options": {}})
    assert "odd_plugins" not in sys.modules


def test_the_command_line_uses_a_plugin_beside_broken_ones(package, tmp_path):
    def reviewer(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(package)}
        command = [sys.executable, "-m", "reviewer", *arguments]
        return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True)

    cases = tmp_path / "cases.jsonl"
    cases.write_text("".join(json.dumps({"answer": "y" * size}) + "\n" for size in (3, 90)))
    for name, outcomes in (("short-answer", ["clear", "held"]), ("scripted", ["invalid"] * 2)):
        lines = reviewer("check", cases, "-e", name, "--format", "jsonl").stdout.splitlines()
        assert [json.loads(line)["outcome"] for line in lines] == outcomes
    listing = reviewer("evaluators")
    assert listing.returncode == 0
    assert b"short-answer" in listing.stdout
    assert b"a_library_that_is_gone" in listing.stderr
