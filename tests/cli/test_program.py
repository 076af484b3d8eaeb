"""The program as a whole: help, choosing the window, and real processes."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from reviewer import __version__
from reviewer.cli.main import COMMANDS
from reviewer.evaluators import BUILT_IN
from reviewer.model.read_options import ReadOptions
from tests.services.test_carrying import COMMA, RENAMED, write_rule
from tests.support import (
    CLEAR,
    NESTED,
    PROGRAM,
    ROOT,
    WORKED,
    cli,
    python,
    write_held,
    write_lines,
    write_records,
)


@pytest.fixture
def files_of_the_examples(tmp_path):
    lines = {"case-1002": CLEAR, "case-1040": NESTED, "case-1041": f"{CLEAR} now"}
    write_lines(tmp_path / "monday.jsonl", **lines)
    write_lines(tmp_path / "tuesday.jsonl", **lines)
    (tmp_path / "test-cases").mkdir()
    write_lines(tmp_path / "test-cases" / "a.jsonl", a=CLEAR)
    for name in ("answers", "old", "new"):
        write_records(tmp_path / f"{name}.json", [{"id": 1, "output": "a,b"}])
    for name in ("drafts", "tuesday"):
        (tmp_path / f"{name}.csv").write_text("id,Answer\n1,Ask North Desk\n")
    cli("import", "monday.jsonl", "-w", "week.review")
    for verdict in ("reject", "accept"):
        cli("decide", verdict, "-w", "week.review", "--id", "case-1040")
    cli("undo", "-w", "week.review")
    cli("export", "-w", "week.review", "-o", "queue.json")


def import_a_ticket_under_two_versions_of_a_rule():
    ticket = {"id": "t", "text": "a, b", "Agent": "Dana", "Date": "2026-03-04", "Score": 1}
    tickets = write_records(Path("tickets.jsonl"), [ticket])
    for check in (RENAMED, COMMA):
        rule = write_rule(Path("house-style.toml"), check, name="house-style")
        cli("import", tickets, "-e", rule, "-w", "week.review")


def merge_a_conflict():
    cli("import", "monday.jsonl", "-w", "bo.review")
    cli("decide", "accept", "-w", "bo.review", "--id", "case-1040", "--reviewer", "Bo")
    cli("export", "-w", "bo.review", "-o", "bo.json")
    cli("merge", "bo.json", "-w", "week.review")


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_has_examples_that_work(command, files_of_the_examples):
    lines = cli(*command.split(), "--help").out.splitlines()
    examples = [line.partition(" > ")[0] for line in lines if line.startswith("    reviewer ")]
    assert examples
    if any("Agent" in each or "house-style" in each for each in examples):
        import_a_ticket_under_two_versions_of_a_rule()
    if command == "settle":
        merge_a_conflict()
    for example in examples:
        cli(*shlex.split(example)[1:])


def test_version():
    assert cli("--version").out == f"Reviewer {__version__}\n"


def test_evaluators_state_their_rule_and_limits():
    said = " ".join(cli("evaluators").out.split())
    for evaluator in BUILT_IN.values():
        assert f"{evaluator.name} Rule" in said
        assert "".join(evaluator.caveat.split()) in said.replace(" ", "")
    assert cli("evaluators", ROOT / "resources/rules/no-comma.toml").out.startswith("no-comma\n")


def test_without_a_command_the_window_opens():
    assert cli().launches[0].files == ()
    [launch] = cli(WORKED, "-w", "a.review", "-e", "csv-fence", "--map", "text=output").launches
    assert (launch.files, launch.workspace) == ((str(WORKED),), Path("a.review"))
    assert launch.reading == ReadOptions("csv-fence", {"text": "output"})


def test_a_mistyped_command_opens_no_window():
    ran = cli("chekc", WORKED, status=2)
    assert (ran.launches, "Did you mean “check”?" in ran.err) == ([], True)


_TELLING_OF_QT = """
import atexit, sys
atexit.register(lambda: print([name for name in sys.modules if "PySide" in name], file=sys.stderr))
from reviewer.__main__ import main
main()
"""


@pytest.mark.parametrize("command", ["check", "list", "export", "compare"])
def test_qt_is_never_loaded(command, week):
    arguments = {"check": [WORKED], "compare": [WORKED, WORKED]}.get(command, week)
    done = python(_TELLING_OF_QT, command, *arguments)
    assert (done.returncode, done.stderr.splitlines()[-1]) == (0, "[]")
    assert done.stdout


def test_a_reader_that_leaves_early_causes_no_traceback(tmp_path):
    command = [*PROGRAM, "check", write_held(tmp_path / "a.jsonl", 3000), "--format", "jsonl"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=ROOT, **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 2)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("format", ["json", "csv"])
def test_output_to_a_full_disk_is_not_called_exported(week, format, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    with Path("/dev/full").open("wb") as full:
        command = [*PROGRAM, "export", *week, "--format", format, "--scope", "gone"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, cwd=ROOT)
    assert (done.returncode, done.stderr) == (2, "Error: output: No space left on device.\n")


def test_data_is_utf8_whatever_the_terminal_uses(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    file = write_lines(tmp_path / "a.jsonl", é="😀")
    for format, wanted in (("jsonl", '"😀"'.encode()), ("text", rb"\U0001f600")):
        command = [*PROGRAM, "check", file, "--format", format]
        assert wanted in subprocess.run(command, capture_output=True, cwd=ROOT, check=True).stdout


def test_a_plain_check_does_not_import_the_store(tmp_path):
    file = write_lines(tmp_path / "a.jsonl", a=CLEAR)
    script = (
        "import sys; from reviewer.cli.main import run; "
        f"assert run(['check', {str(file)!r}], None) == 0; "
        "assert 'reviewer.store' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True, capture_output=True)
