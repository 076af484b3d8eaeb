import subprocess

import pytest


class Pip:
    """Stands in for the install, and records the options after --quiet."""

    def __init__(self):
        self.installs = []
        self.status = 0

    def __call__(self, command, **_):
        self.installs.append(" ".join(command[command.index("--quiet") + 1 :]))
        return self.status


@pytest.fixture
def pip(monkeypatch):
    pip = Pip()
    monkeypatch.setattr(subprocess, "call", pip)
    return pip


@pytest.fixture
def environment(script, monkeypatch, tmp_path, pip):
    kind = script("environment").Environment
    monkeypatch.setattr(kind, "_has_pip", lambda self: True)
    environment = kind(tmp_path / "checkout")
    environment.scripts.mkdir(parents=True)
    environment.python.touch()
    (environment.checkout / "pyproject.toml").write_text("one")
    return environment


def test_it_installs_again_only_when_the_project_file_changes(environment, pip):
    environment.prepare(dev=False)
    environment.prepare(dev=False)
    assert pip.installs == ["--editable ."]
    (environment.checkout / "pyproject.toml").write_text("two")
    environment.prepare(dev=False)
    assert pip.installs == ["--editable ."] * 2


def test_the_dev_extra_is_added_once(environment, pip):
    for dev in (False, True, False, True):
        environment.prepare(dev=dev)
    assert pip.installs == ["--editable .", "--editable .[dev]"]


def test_an_install_that_was_cut_short_is_redone_in_full(environment, pip):
    pip.status = 1
    with pytest.raises(SystemExit, match="again to retry"):
        environment.prepare(dev=True)
    pip.status = 0
    environment.prepare(dev=False)
    environment.prepare(dev=True)
    assert pip.installs[1:] == ["--force-reinstall --editable .[dev]"]


def test_a_moved_checkout_is_installed_again(environment, pip, tmp_path):
    environment.prepare(dev=False)
    moved = environment.checkout.rename(tmp_path / "moved")
    type(environment)(moved).prepare(dev=False)
    assert pip.installs == ["--editable .", "--force-reinstall --editable ."]


def test_the_lowest_environment_pins_each_lower_bound(environment, pip):
    (environment.checkout / "pyproject.toml").write_text(
        """project.dependencies = ["a>=1.2", "b>=3,<4", "c>=5; python_version >= '3.12'"]"""
    )
    lowest = type(environment)(environment.checkout, lowest=True)
    lowest.scripts.mkdir(parents=True)
    lowest.prepare(dev=True)
    assert pip.installs == ["--editable .[dev] a==1.2 b==3,<4 c==5; python_version >= '3.12'"]
