"""An event is written as the release wrote it, and keeps the keys that it does not know."""

import json
from contextlib import closing

import apsw
import pytest

from reviewer import ReviewerError, Workspace
from reviewer.model.history import Event
from reviewer.model.jsonvalue import dumps, loads_own
from tests.support import SAMPLES, cli, exported, write_held

ADDED = {"mood": {"sure": [1, None]}, "key": "theirs", "unknown": None, "half": "\ud83d"}


def rewritten(body):
    event = Event.from_json(b"key", loads_own(body))
    return {event.encode(), dumps(event.to_json())}


def test_the_events_of_the_release_are_written_again_byte_for_byte():
    uri = f"{(SAMPLES / 'v1' / 'workspace.review').as_uri()}?immutable=1"
    with closing(apsw.Connection(uri, apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI)) as stored:
        bodies = stored.execute("SELECT body FROM events").get
    assert len(bodies) > 5
    for body in bodies:
        exact = body.replace(b'"expected":null', b'"expected":1.10')
        for each in (body, exact, exact.replace(b'"note":"', rb'"note":"\ud83d')):
            assert rewritten(each) == {each}


@pytest.fixture
def export(tmp_path):
    with Workspace(tmp_path / "ada.review", reviewer="ada") as ada:
        ada.load(write_held(tmp_path / "a.jsonl", 1))
        ada.decide("reject", id="c0")
        return exported(ada)


def test_unknown_keys_survive_merge_undo_backup_and_export(export, tmp_path):
    def history(path):
        return json.loads(cli("export", "-w", path).data)["items"][0]["history"]

    [event] = export["items"][0]["history"]
    event |= ADDED
    (tmp_path / "ada.json").write_text(json.dumps(export))
    with Workspace(path := tmp_path / "bo.review", reviewer="bo") as bo:
        for step in (lambda: bo.merge(tmp_path / "ada.json"), bo.undo, bo.redo):
            step()
    assert history(path) == [event]
    cli("restore", "-w", tmp_path / "restored.review", "--from", path)
    assert history(tmp_path / "restored.review") == [event]


def test_an_event_that_lacks_any_key_is_refused(export, tmp_path):
    [event] = export["items"][0]["history"]
    with Workspace(tmp_path / "bo.review") as bo:
        for key in event.keys() - {"origin"}:
            export["items"][0]["history"] = [{k: v for k, v in event.items() if k != key}]
            (tmp_path / "ada.json").write_text(json.dumps(export))
            with pytest.raises(ReviewerError, match=rf"item 1.*entry 1 of its history.*{key}"):
                bo.merge(tmp_path / "ada.json")
