"""Use an installed Reviewer as a person would, from an empty folder and with empty settings.

build/environment/bin/python packaging/smoke.py [--wheel] PROGRAM [WINDOWED_PROGRAM]
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import desktops
import openpyxl
import psutil
import xlwt
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet
from desktops import PATIENCE_SECONDS, press, wait_for

CHECKOUT = Path(__file__).resolve().parents[1]
EXAMPLES = CHECKOUT / "resources" / "examples"
CLEAR, HELD = "Ada reports [Bo: go]", "Zoë says [Bo: go]"
BIG_CASES = 120_000  # 16 MB, which is enough to start worker processes
NOTICES = {
    f"{name}.txt"
    for name in ("qt-third-party", "arro3-io", "jinja2", "markdown-it-py", "xlsxwriter")
}

RULE = """\
name = "priced"
[[check]]
name = "payload"
kind = "json"
field = "response"
schema = "price.json"
"""
SCHEMA = {"type": "object", "properties": {"price": {"type": "string", "pattern": "^[0-9]+$"}}}


class Smoke:
    def __init__(self, program: Path, windowed: Path) -> None:
        self._program, self._windowed = program, windowed

    def version(self, expected: str) -> None:
        expect(self._run("--version").strip(), f"Reviewer {expected}", "--version")

    def examples(self) -> None:
        items = self._items("check", "examples", status=1)
        expect(len(items), _count_examples(), "every example is evaluated")
        worked = [item for item in items if "worked-cases" in item["source"]["file"]]
        expect([item["agrees"] for item in worked], [True] * 12, "the worked cases agree")

    def rule_with_schema(self) -> None:
        Path("priced.toml").write_text(RULE)
        Path("price.json").write_text(json.dumps(SCHEMA))
        _write_lines("prices.jsonl", [{"response": f'{{"price": "{p}"}}'} for p in ("12", "low")])
        outcomes = self._outcomes("prices.jsonl", "-e", "priced.toml")
        expect(outcomes, ["clear", "held"], "a rule file with a schema")

    def formats(self) -> None:
        new, old = openpyxl.Workbook(), xlwt.Workbook()
        sheet = old.add_sheet("Lines")
        for row, text in enumerate(["line", CLEAR, HELD]):
            new.active.append([text])
            sheet.write(row, 0, text)
        new.save("café.xlsx")
        old.save("café.xls")
        Path("café.csv").write_text(f"id,line\n1,{CLEAR}\n2,{HELD}\n", "cp1252")
        Path("café.yaml").write_text(f"- line: '{CLEAR}'\n- line: '{HELD}'\n", "utf-8")
        table = Table.from_pydict({"line": Array([CLEAR, HELD], DataType.string())})
        write_parquet(table, "café.parquet", compression="zstd(3)")
        for name in sorted(Path().glob("caf*")):
            lines = [item["input"]["line"] for item in self._items("check", name)]
            expect(lines, [CLEAR, HELD], f"a {name.suffix} file")

    def bundled_rules(self) -> None:
        listing = self._run("evaluators").splitlines()
        rules = {path.stem for path in (CHECKOUT / "resources" / "rules").glob("*.toml")}
        expect(rules - set(listing), set(), "every bundled rule loads")
        answers = ['~~~json\n{"a": 1}\n~~~', '```json\n{"a": \n```']
        _write_lines("fenced.jsonl", [{"response": answer} for answer in answers])
        outcomes = self._outcomes("fenced.jsonl", "-e", "json-answer")
        expect(outcomes, ["clear", "held"], "a rule that reads Markdown fences")

    def handing_over(self) -> None:
        workspace = ("-w", "handed.review")
        self._run("import", "café.xlsx", *workspace)
        self._run("export", *workspace, "--format", "source", "-o", "reviewed.xlsx")
        cells = [row[0] for row in openpyxl.load_workbook("reviewed.xlsx").worksheets[0].values]
        expect(cells, ["line", CLEAR, HELD], "a workbook is written")
        self._run("summary", *workspace, "-o", "report.html")
        expect("says [Bo: go]" in _text(Path("report.html")), True, "a report is written")
        expect("Zoë" in self._run("list", *workspace), True, "piped text is UTF-8")

    def papers(self) -> None:
        folder = self._program.resolve().parent
        folder = folder.parent if sys.platform == "darwin" else folder
        shipped = {path.name for path in folder.rglob("*")}
        manual = {path.name for path in (CHECKOUT / "docs").iterdir()}
        expect(manual - shipped, set(), "the manual is there")
        expect(NOTICES - {name.lower() for name in shipped}, set(), "the notices are there")

    def plug_ins(self, *, load: bool) -> None:
        about = Path("site/probe-1.dist-info")
        about.mkdir(parents=True)
        (about / "METADATA").write_text("Name: probe\nVersion: 1\n")
        (about / "entry_points.txt").write_text("[reviewer.evaluators]\nsmoke-probe = probe\n")
        Path("site/probe.py").write_text("fields = ['text']\nevaluate = lambda _: {'output': 1}\n")
        listing = self._run("evaluators", PYTHONPATH=str(Path("site").absolute()))
        expect("smoke-probe" in listing, load, "plug-ins load" if load else "plug-ins do not load")

    def window(self) -> None:
        workspace = ("-w", "examples.review")
        with self._opened("--examples", *workspace) as window:
            _await(window, "the examples", lambda: self._loaded(*workspace) == _count_examples())
            self._decide(window, "r", "reject", workspace)
            self._decide(window, "a", "accept", workspace)
            press(window.pid, "Reviewer", "ctrl+e")
            press(window.pid, "Export", "Return")
            press(window.pid, "Your name", "Return")  # asked before the first export
            export = Path("examples-queue.json")
            _await(window, "the export", export.exists)
        items = json.loads(export.read_bytes())["items"]
        verdicts = {item["decision"]["verdict"] for item in items if item["decision"]}
        expect(verdicts, {"accept", "reject"}, "keys decide in the window, and it exports")
        expect(len(items), len(self._items("list", "--queue", *workspace)), "the export is whole")

    def parquet_in_the_window(self) -> None:
        """The decoder is then the windowed program, which on Windows has no console."""
        workspace = ("-w", "parquet.review")
        with self._opened("café.parquet", *workspace) as window:
            _await(window, "the Parquet file", lambda: self._queue(*workspace))
        lines = [item["input"]["line"] for item in self._queue(*workspace)]
        expect(lines, [HELD], "the window reads Parquet")

    def workers(self) -> None:
        lines = (CLEAR if n % 100 else HELD for n in range(BIG_CASES))
        records = ({"id": n, "line": line, "note": "x" * 80} for n, line in enumerate(lines))
        _write_lines("big.jsonl", records)
        workspace = ("-w", "big.review")
        with self._opened("big.jsonl", *workspace) as window:
            if _cores() > 1:
                _await(
                    window, "the worker's own workers", lambda: _has_grandchild(window), pause=0.02
                )
            _await(window, "the big file", lambda: self._queue(*workspace))
        outcomes = Counter(item["outcome"] for item in self._queue(*workspace))
        expect(outcomes, {"held": BIG_CASES // 100}, "worker processes load a big file")

    @contextmanager
    def _opened(self, *arguments: str) -> Iterator[psutil.Popen]:
        said = Path("window.txt")
        with said.open("wb") as file:
            window = psutil.Popen([self._windowed, *arguments], stdout=file, stderr=file)
        try:
            yield window
            family = window.children(recursive=True)
            press(window.pid, "Reviewer", "ctrl+q")
            expect(window.wait(PATIENCE_SECONDS), 0, "the window quits")
            wait_for("its workers to end", lambda: not any(map(_is_working, family)))
            logs = [said, *Path("home").rglob("*.log")]
            # Qt only warns of an icon or a style sheet that it cannot read.
            lines = [line for log in logs for line in _text(log).lower().splitlines()]
            words = ("traceback", "svg", "stylesheet", "pixmap")
            expect([line for line in lines if any(w in line for w in words)], [], "no complaints")
        except BaseException:
            with suppress(psutil.NoSuchProcess):
                window.kill()
            print(*map(_text, [said, *Path("home").rglob("*.log")]), file=sys.stderr)
            raise

    def _decide(self, window: psutil.Popen, key: str, verdict: str, workspace: tuple) -> None:
        def is_decided() -> bool:
            press(window.pid, "Reviewer", key)  # again, if the table had no case yet
            decisions = [item["decision"] for item in self._queue(*workspace)]
            return any(decision and decision["verdict"] == verdict for decision in decisions)

        wait_for(f"{key} to {verdict} a case", is_decided)

    def _loaded(self, *workspace: str) -> int:
        return len(self._items("list", *workspace, status=None))

    def _queue(self, *workspace: str) -> list[dict]:
        return self._items("list", "--queue", *workspace, status=None)

    def _outcomes(self, *arguments: str) -> list[str]:
        return [item["outcome"] for item in self._items("check", *arguments)]

    def _items(self, *arguments: str | Path, status: int | None = 0) -> list[dict]:
        output = self._run(*arguments, "--format", "jsonl", status=status)
        return [json.loads(line) for line in output.split("\n") if line]

    def _run(self, *arguments: str | Path, status: int | None = 0, **variables: str) -> str:
        """`status=None` accepts any exit status, for a workspace that is still being made."""
        command, env = [self._program, *arguments], os.environ | variables
        ran = subprocess.run(command, capture_output=True, env=env, timeout=PATIENCE_SECONDS)
        if status not in (None, ran.returncode) or b"Traceback" in ran.stderr:
            said = ran.stderr.decode(errors="replace")
            sys.exit(f"Failed: {arguments} ended with status {ran.returncode}.\n{said}")
        return ran.stdout.decode()


def expect(found: object, expected: object, what: str) -> None:
    if found != expected:
        sys.exit(f"Failed: {what}: expected {expected!r}, and found {found!r}.")
    print("ok ", what, flush=True)


def _await(window: psutil.Popen, what: str, look: Callable[[], object], pause: float = 0.2) -> None:
    wait_for(what, lambda: window.poll() is not None or look(), pause)
    if window.returncode is not None:
        sys.exit(f"Failed: the window ended with status {window.returncode} before {what}.")


def _count_examples() -> int:
    return sum(len(path.read_bytes().splitlines()) for path in EXAMPLES.glob("*.jsonl"))


def _write_lines(name: str, records: Iterator[dict] | list[dict]) -> None:
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))


def _text(path: Path) -> str:
    return path.read_text("utf-8", "replace")


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _has_grandchild(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return any(child.children() for child in process.children())
    return False


def _is_working(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("program", type=Path)
    parser.add_argument("windowed", type=Path, nargs="?", help="on Windows, Reviewer.exe")
    parser.add_argument("--wheel", action="store_true", help="it was installed with pip")
    parser.add_argument("--expect-version", metavar="VERSION")
    asked = parser.parse_args()
    smoke = Smoke(asked.program.absolute(), (asked.windowed or asked.program).absolute())
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder, chdir(folder), desktops.screen():
        os.environ["REVIEWER_HOME"] = str(Path(folder, "home"))
        shutil.copytree(EXAMPLES, "examples")
        if asked.expect_version:
            smoke.version(asked.expect_version)
        smoke.examples()
        smoke.rule_with_schema()
        smoke.formats()
        smoke.bundled_rules()
        smoke.handing_over()
        if not asked.wheel:
            smoke.papers()
        smoke.plug_ins(load=asked.wheel)
        smoke.window()
        smoke.parquet_in_the_window()
        smoke.workers()
    print("The smoke test passed.")


if __name__ == "__main__":
    main()
