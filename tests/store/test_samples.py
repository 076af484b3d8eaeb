"""What each format version stored opens whole."""

import json
import re
import shutil

import pytest

from reviewer import Workspace, evaluate
from reviewer.services.user_data import folders, settings
from reviewer.store.schema import MIGRATIONS
from tests import make_samples
from tests.support import EXPORT, SAMPLES, assert_sound, exported, with_keys_of

VERSIONS = [SAMPLES / f"v{number}" for number in range(1, len(MIGRATIONS) + 1)]


def stored_items(folder):
    EXPORT.validate(export := json.loads((folder / "export.json").read_bytes()))
    return export["items"]


def assert_opens_whole(sample, tmp_path):
    stored, path = stored_items(sample.parent), tmp_path / f"{sample.name}.review"
    if sample.suffix == ".review":
        shutil.copy(sample, path)
    with Workspace(path) as workspace:
        if sample.stem == "backup":
            workspace.restore(sample)
            stored = [item for item in stored if item["history"]]
        elif sample.stem == "export":
            workspace.merge(sample)
        items = exported(workspace, "all")["items"]
    if sample.stem == "backup":  # it has each case as it was at its last event
        stored = [{name: item[name] for name in ("key", "input", "history")} for item in stored]
        restored = {item["key"]: item for item in items}
        items = [restored[item["key"]] for item in stored]
    assert with_keys_of(stored, items) == stored != []
    assert_sound(path)


def samples_in(folder):
    return [file for file in folder.iterdir() if file.stem in ("export", "workspace", "backup")]


@pytest.mark.parametrize(
    "sample",
    sorted(file for folder in VERSIONS for file in samples_in(folder)),
    ids=lambda file: f"{file.parent.name}/{file.name}",
)
def test_a_stored_sample_opens_whole(sample, tmp_path):
    assert_opens_whole(sample, tmp_path)


def test_a_workspace_of_format_2_keeps_its_standing_decision_shares_and_audit(tmp_path):
    with Workspace(shutil.copy(SAMPLES / "v2" / "workspace.review", tmp_path)) as workspace:
        assert len(workspace.standing()) == 1
        assert [share.name for share in workspace.shares()] == ["B", "C"]
        assert [audit.sampled for audit in workspace.audits()] == [2]


@pytest.mark.parametrize("folder", VERSIONS, ids=lambda folder: folder.name)
def test_stored_rules_and_settings_mean_the_same(folder):
    export = json.loads((folder / "export.json").read_bytes())
    [rule] = {each["name"] for each in export["evaluators"] if each["options"]}
    ruled = [item for item in export["items"] if item["evaluator"] == rule]
    outputs = [evaluate(folder / "rule.toml", item["input"]).output for item in ruled]
    assert outputs == [item["output"] for item in ruled] != []
    folders.settings_folder().mkdir()
    shutil.copy(folder / "settings.json", folders.settings_folder())
    assert settings.reviewer_name() == "A"


def test_the_newest_samples_can_be_made_again_and_none_names_a_real_folder(tmp_path):
    made, work = tmp_path / "made", tmp_path / "work"
    for folder in (made, work):
        folder.mkdir()
    make_samples.make(made, work)
    for sample in (file for folder in (made, *VERSIONS) for file in folder.iterdir()):
        assert not re.search(rb"/(home|Users|root|tmp|var)/", sample.read_bytes()), sample
    assert len(samples_in(made)) == 4
    for sample in samples_in(made):
        assert_opens_whole(sample, tmp_path)
