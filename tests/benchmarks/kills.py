"""Kill real processes at random moments, and see what is left of their work.

    python -m tests.benchmarks.kills [KILLS]

A job is a list of steps, and its process reports each step that has returned. After a kill the
workspace must be as an undisturbed run left it after the last reported step, or after the next.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import apsw

from reviewer import Workspace
from reviewer.store import schema

ROOT = Path(__file__).resolve().parents[2]
_NEXT_FORMAT = """
CREATE TABLE moved AS SELECT * FROM results; DELETE FROM results;
INSERT INTO results SELECT * FROM moved; ALTER TABLE events ADD COLUMN later;
"""


def _in_the_next_format():
    return patch.object(schema, "MIGRATIONS", [*schema.MIGRATIONS, _NEXT_FORMAT])


def _migrate(workspace, folder):
    workspace.close()
    with _in_the_next_format():
        Workspace(folder / "a.review").close()


JOBS = {
    "decide": [
        *(lambda w, _, case=case: w.decide("accept", case=case) for case in range(1, 9)),
        lambda w, _: w.decide("escalate", cause="nested-brackets"),
    ],
    "undo": [lambda w, _: w.undo(), lambda w, _: w.undo(), lambda w, _: w.redo()],
    "import": [lambda w, at: w.load(at / "a.jsonl"), lambda w, at: w.load(at / "b.jsonl")],
    "merge": [lambda w, at: w.merge(at / "bo.json"), lambda w, _: w.undo()],
    "migration": [_migrate],
    "export": [lambda w, at: w.export(at / "out.json", scope="all")],
}


def _write(path, numbers):
    lines = "Ada says [Bo: go {}]", "Ada reports [Bo: [{}]]", "Ada reports [Bo: go {}]"
    path.write_text(
        "\n".join(json.dumps({"id": n, "line": lines[n % 3].format(n)}) for n in numbers)
    )


class Trial:
    """A reviewed workspace and the files that the jobs need, put back before each run."""

    def __init__(self, folder, cases):
        self.work, self._start = folder / "work", folder / "start"
        self.work.mkdir()
        _write(self.work / "a.jsonl", (n for n in range(cases) if n % 3 < 2))
        _write(self.work / "b.jsonl", range(cases // 2, 3 * cases // 2))
        with Workspace(folder / "bo.review", reviewer="bo") as bo:
            bo.load(self.work / "b.jsonl")
            bo.decide("accept", cause="other-verb")
            bo.export(self.work / "bo.json")
        with Workspace(self.work / "a.review", reviewer="ada") as ada:
            ada.load(self.work / "a.jsonl")
            ada.decide("reject", cause="other-verb")
            ada.decide("accept", case=2, note="Kept")
            ada.export(self.work / "out.json", scope="open")
        _write(self.work / "a.jsonl", range(cases // 10, cases))
        shutil.copytree(self.work, self._start)

    def kills(self, job, chance):
        """Yields what each kill left of the interrupted step: "all", "none", or a fault."""
        states = self._undisturbed(job)
        with self._running(job) as process:
            start = time.monotonic()
            assert all(process.stdout.readline() for _ in JOBS[job])
            seconds = time.monotonic() - start
        while True:
            with self._running(job) as process:
                time.sleep(chance.uniform(0, seconds))
                process.kill()
                reported = len(process.stdout.readlines())
            state = self._state()
            if state not in states[reported : reported + 2]:
                yield f"a reported step lost, or step {reported + 1} half done"
            elif reported < len(JOBS[job]):  # or else the kill came too late to count
                yield "none" if state == states[reported] else "all"
            else:
                seconds *= 0.9

    def _reset(self):
        shutil.rmtree(self.work)
        shutil.copytree(self._start, self.work)

    def _undisturbed(self, job):
        self._reset()
        states = [self._state()]
        for step in JOBS[job]:
            with Workspace(self.work / "a.review", reviewer="ada") as workspace:
                step(workspace, self.work)
            states.append(self._state())
            assert states[-1] != states[-2]
        return states

    @contextmanager
    def _running(self, job):
        self._reset()
        command = [sys.executable, "-m", "tests.benchmarks.kills", "--work", job, self.work]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, cwd=ROOT, **pipes) as process:
            assert process.stdout.readline() == b"ready\n"
            yield process
            assert process.stderr.read() == b""

    def _state(self):
        from tests.support import assert_sound  # too slow an import for the killed process

        path = self.work / "a.review"
        with closing(apsw.Connection(str(path))) as raw:
            version = raw.pragma("user_version")
            tables = raw.execute("SELECT sql FROM sqlite_schema").fetchall()
        known = [*schema.MIGRATIONS, _NEXT_FORMAT][:version]
        with patch.object(schema, "MIGRATIONS", known), Workspace(path) as workspace:
            cases = [
                (i.key, i.gone, i.state, Counter((e.action, e.verdict, e.note) for e in i.history))
                for scope in ("all", "gone")
                for i in workspace.items(scope)
            ]
            assert_sound(path)
        return version, tables, cases, json.loads((self.work / "out.json").read_bytes())["items"]


def _work(job, folder):
    with Workspace(folder / "a.review", reviewer="ada") as workspace:
        print("ready", flush=True)
        for step in JOBS[job]:
            step(workspace, folder)
            print("done", flush=True)


def main(kills):
    with TemporaryDirectory() as folder:
        os.environ["REVIEWER_HOME"] = folder
        trial, chance = Trial(Path(folder), cases=6000), random.Random(1)
        for turn, job in enumerate(JOBS):
            outcomes = trial.kills(job, chance)
            left = Counter(next(outcomes) for _ in range(turn, kills, len(JOBS)))
            assert left.keys() <= {"all", "none"}, (job, left)
            print(f"{job}: {left['none']} kills left none of a step, {left['all']} all of it")
    print(f"{kills} kills: no reported step lost, none half done, every integrity check clean")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--work"]:
        _work(sys.argv[2], Path(sys.argv[3]))
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 200)
