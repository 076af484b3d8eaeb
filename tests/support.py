"""What tests of the command line, the API and the store share."""

import gc
import io
import json
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from reviewer import Workspace
from reviewer.cli.main import run
from reviewer.model.query import Query
from reviewer.services import browse, selection
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store.database import Database

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "resources" / "examples"
WORKED = EXAMPLES / "worked-cases.jsonl"
SAMPLES = ROOT / "tests" / "samples"
PROGRAM = [sys.executable, "-m", "reviewer"]

CLEAR = "Ada reports [Bo: go]"
NESTED = "Ada reports [Bo: Cal says [go]]"
OTHER_VERB = "Ada says [Bo: go]"

AWKWARD = [
    *("\ud83d", "\udc80", "\x00", "\x1b[2J", "\r\n", "\t", "\u2028", "\ufeff", "\uffff", "\ufffd"),
    *("😀", "é", "É", "e\u0301", "ß", "İ", "\u212a", "k", "A", "a", "1", " ", "line", "null"),
    *('"', "\\", "%", "_", "^", "*", "?", "[", "]", ",", ";", "<", "&", "]]>", "=", "-", "@"),
]
# Through JSON, so that two halves of an emoji that meet are one character, as in any file.
awkward_text = st.lists(st.sampled_from(AWKWARD), max_size=6).map(
    lambda parts: json.loads(json.dumps("".join(parts)))
)


class Site(Workspace):
    """The Python API on a workspace, and as `ws` a second connection for calling services."""

    def __init__(self, path, reviewer=None):
        super().__init__(path, reviewer=reviewer)
        self.path, self._reviewer = path, reviewer

    @cached_property
    def ws(self):
        return OpenWorkspace(self.path, self._reviewer)

    def close(self):
        if "ws" in vars(self):
            self.ws.close()
        super().close()

    def keys(self, **filters):
        """The case keys of a query, for a change."""
        return selection.keys_of(self.ws, browse.select_rows(self.ws, Query().where(**filters)))


class Ran(NamedTuple):
    status: int
    data: bytes
    err: str
    launches: list

    @property
    def out(self):
        return self.data.decode()

    @property
    def lines(self):
        return [json.loads(line) for line in self.data.splitlines()]


def cli(*arguments, status=0):
    """Run the command line in this process. `status=None` takes any exit status."""
    how = {"encoding": "utf-8", "newline": "", "write_through": True}  # no CRLF on Windows
    out, err = (io.TextIOWrapper(io.BytesIO(), **how) for _ in range(2))
    launches, threshold = [], gc.get_threshold()
    with redirect_stdout(out), redirect_stderr(err):
        code = run(list(map(str, arguments)), lambda launch: launches.append(launch) or 0)
    gc.set_threshold(*threshold)
    ran = Ran(code, out.buffer.getvalue(), err.buffer.getvalue().decode(), launches)
    assert status in (None, code), ran
    return ran


def python(code, *arguments, **options):
    """Run a script in a process of its own."""
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", cwd=ROOT, **options)


def write_records(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), newline="")
    return path


def write_lines(path, **lines):
    """A reported-speech file, from each id's line."""
    return write_records(path, [{"id": id, "line": line} for id, line in lines.items()])


def write_held(path, cases):
    lines = (f'{{"id": "c{n}", "line": "Ada says [Bo: go {n}]"}}\n' for n in range(cases))
    path.write_text("".join(lines), newline="")
    return path


def _closed(schema):
    """The shipped schema allows keys that later releases add. This release has none."""
    if not isinstance(schema, dict):
        return [*map(_closed, schema)] if isinstance(schema, list) else schema
    closed = {key: _closed(value) for key, value in schema.items()}
    return {**closed, "additionalProperties": False} if "properties" in schema else closed


SCHEMA = json.loads((ROOT / "resources" / "export.schema.json").read_bytes())
EXPORT = Draft202012Validator(_closed(SCHEMA))
ITEM = Draft202012Validator({"$ref": "#/$defs/item", "$defs": EXPORT.schema["$defs"]})


def exported(workspace, scope="queue"):
    """The JSON export of an open Workspace, which must fit the schema."""
    file = io.BytesIO()
    workspace.export(file, scope=scope)
    export = json.loads(file.getvalue())
    EXPORT.validate(export)
    return export


def with_keys_of(old, new):
    """The new value without the keys that later versions added."""
    if isinstance(old, dict):
        return {key: with_keys_of(old[key], new[key]) for key in old}
    if isinstance(old, list):
        return [with_keys_of(*pair) for pair in zip(old, new, strict=True)]
    return new


def by_id(workspace, scope="all"):
    return {item.id: item for item in workspace.items(scope)}


def verdicts(workspace, scope="queue"):
    """Each id's verdict, or else its state."""
    items = workspace.items(scope)
    return {item.id: item.decision.verdict if item.decision else item.state for item in items}


def assert_sound(path):
    """SQLite finds no fault, and the running totals equal a recount."""
    with Database(path) as db:
        assert db.column("PRAGMA integrity_check") == ["ok"]
        kinds = "reason, outcome, differs, state, verdict"
        recount = db.rows(f"SELECT id >> 40, {kinds}, count(*) FROM queue GROUP BY 1, {kinds}")
        assert sorted(db.rows("SELECT * FROM tally WHERE cases <> 0")) == sorted(recount)
        assert not db.rows(
            "SELECT id FROM runs WHERE state <> 'discarded'"
            " AND total <> (SELECT count(*) FROM results r WHERE r.id >> 40 = runs.id)"
        )
