"""Kill real processes at random moments, and see what is left of their work.

    python -m tests.benchmarks.kills [KILLS]

A job is a list of steps, and its process reports each step that has returned. After a kill the
workspace must be as an undisturbed run left it after the last reported step, or after the next.
After every other kill it is first renamed, without its write-ahead log.
"""

import itertools
import json
import multiprocessing
import os
import random
import shutil
import sys
import time
from collections import Counter
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import apsw

from reviewer import Workspace
from reviewer.store import schema, write_ahead_log

# Forking a process that has loaded Reviewer saves most of the time that a kill takes.
_PROCESSES = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
_FORMAT_1 = "format-1.review"

JOBS = {
    "decide": [
        *(lambda w, _, case=case: w.decide("accept", case=case) for case in range(1, 9)),
        lambda w, _: w.decide("escalate", cause="nested-brackets"),
    ],
    "undo": [lambda w, _: w.undo(), lambda w, _: w.undo(), lambda w, _: w.redo()],
    "import": [lambda w, at: w.load(at / "a.jsonl"), lambda w, at: w.load(at / "b.jsonl")],
    "merge": [lambda w, at: w.merge(at / "bo.json"), lambda w, _: w.undo()],
    "restore": [lambda w, at: w.restore(at / "bo.review")],
    "migration": [lambda _, at: Workspace(at / _FORMAT_1).close()],
    "export": [lambda w, at: w.export(at / "out.json", scope="all")],
}


def write_in_format_1(workspace, path):
    """Copy what a workspace holds into the tables of the first release."""
    with closing(apsw.Connection(str(path))) as old:
        old.execute("PRAGMA page_size = 8192; PRAGMA journal_mode = wal").fetchall()
        old.execute("ATTACH ? AS new", (str(workspace),))
        with old:
            old.execute(f"{schema.MIGRATIONS[0]}; DELETE FROM main.workspace")
            tables = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sql*'"
            for table in old.execute(tables).get:
                sql = "SELECT group_concat(name) FROM pragma_table_info(?, 'main')"
                columns = old.execute(sql, (table,)).get
                old.execute(f"INSERT INTO main.{table} SELECT {columns} FROM new.{table}")
            old.pragma("application_id", schema.APPLICATION_ID)
            old.pragma("user_version", 1)


def _write(path, numbers):
    lines = "Ada says [Bo: go {}]", "Ada reports [Bo: [{}]]", "Ada reports [Bo: go {}]"
    path.write_text(
        "\n".join(json.dumps({"id": n, "line": lines[n % 3].format(n)}) for n in numbers)
    )


def _at_home_in(folder):
    return patch.dict(os.environ, REVIEWER_HOME=str(folder / "home"))


class Trial:
    """A reviewed workspace and the files that the jobs need, put back before each run."""

    def __init__(self, folder, cases):
        self.work, self._start = folder / "work", folder / "start"
        self.work.mkdir()
        _write(self.work / "a.jsonl", (n for n in range(cases) if n % 3 < 2))
        _write(self.work / "b.jsonl", range(cases // 2, 3 * cases // 2))
        with _at_home_in(self.work):
            with Workspace(self.work / "bo.review", reviewer="bo") as bo:
                bo.load(self.work / "b.jsonl")
                bo.decide("accept", cause="other-verb")
                bo.export(self.work / "bo.json")
            with Workspace(self.work / "a.review", reviewer="ada") as ada:
                ada.load(self.work / "a.jsonl")
                ada.decide("reject", cause="other-verb")
                ada.decide("accept", case=2, note="Kept")
                ada.export(self.work / "out.json", scope="open")
        (self.work / "bo.review").unlink()
        write_in_format_1(self.work / "a.review", self.work / _FORMAT_1)
        _write(self.work / "a.jsonl", range(cases // 10, cases))
        shutil.copytree(self.work, self._start)

    def kills(self, job, chance):
        """Yields what each kill left of the interrupted step: "all", "none", or a fault."""
        states = self._undisturbed(job)
        with self._running(job) as (_, reports):
            start = time.monotonic()
            assert all(reports.recv() for _ in JOBS[job])
            seconds = time.monotonic() - start
        for turn in itertools.count():
            with self._running(job) as (process, reports):
                time.sleep(chance.uniform(0, seconds))
                process.kill()
                reported = 0
                with suppress(EOFError):
                    while reports.recv():
                        reported += 1
            # The log of a format 1 workspace has no stamp by which to find it again.
            state = self._state(job, renamed=turn % 2 and job != "migration")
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
        states = [self._state(job)]
        self._reset()  # looking has migrated it
        for step in JOBS[job]:
            with _at_home_in(self.work), Workspace(self.work / "a.review", reviewer="ada") as ada:
                step(ada, self.work)
            states.append(self._state(job))
            assert states[-1] != states[-2]
        return states

    @contextmanager
    def _running(self, job):
        self._reset()
        if os.name == "posix":
            _PROCESSES.set_forkserver_preload(["reviewer.api", "unittest.mock"])
        reports, far_end = _PROCESSES.Pipe(duplex=False)
        process = _PROCESSES.Process(target=_work, args=(job, self.work, far_end))
        process.start()
        far_end.close()
        with reports:
            assert reports.recv() == "ready"
            yield process, reports
            process.join()
        assert process.exitcode != 1  # as after an exception

    def _state(self, job, renamed=False):
        from tests.support import assert_sound  # too slow an import for the killed process

        path = self.work / (_FORMAT_1 if job == "migration" else "a.review")
        if renamed:
            path = path.rename(path.with_stem("renamed"))
            write_ahead_log.match(path)
        with closing(apsw.Connection(str(path))) as raw:
            version = raw.pragma("user_version")
            tables = raw.execute("SELECT sql FROM sqlite_schema").fetchall()
        with _at_home_in(self.work), Workspace(path) as workspace:
            cases = [
                (
                    *(item.key, item.gone, item.state, item.checks, item.findings),
                    sorted((e.action, e.verdict or "", e.note) for e in item.history),
                )
                for scope in ("all", "gone")
                for item in workspace.items(scope)
            ]
            assert workspace.count_missing() == 0
            assert_sound(path)
        return version, tables, cases, json.loads((self.work / "out.json").read_bytes())["items"]


def _work(job, folder, reports):
    with _at_home_in(folder), Workspace(folder / "a.review", reviewer="ada") as workspace:
        reports.send("ready")
        for step in JOBS[job]:
            step(workspace, folder)
            reports.send("done")


def main(kills):
    with TemporaryDirectory() as folder:
        trial, chance = Trial(Path(folder).resolve(), cases=3000), random.Random(1)
        for turn, job in enumerate(JOBS):
            outcomes = trial.kills(job, chance)
            left = Counter(next(outcomes) for _ in range(turn, kills, len(JOBS)))
            assert left.keys() <= {"all", "none"}, (job, left)
            print(f"{job}: {left['none']} kills left none of a step, {left['all']} all of it")
    print(f"{kills} kills: no reported step lost, none half done, every integrity check clean")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
