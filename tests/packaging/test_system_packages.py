import io
import os
import shutil
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs system packages")


class Machine:
    """A Debian user's desktop with no terminal, on which an install supplies what is absent."""

    def __init__(self):
        self.absent = set()
        self.commands = []
        self.uid = 1000

    def call(self, command, **_):
        self.commands.append(command)
        if "install" in command:
            self.absent.clear()
        return 0


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def system(script):
    return script("system_packages")


@pytest.fixture(autouse=True)
def machine(system, monkeypatch, tmp_path):
    machine = Machine()
    (tmp_path / "sans.ttf").touch()
    monkeypatch.setattr(system, "FONT_FOLDERS", [str(tmp_path)])
    monkeypatch.setattr(system, "_has_venv", lambda: "venv" not in machine.absent)
    monkeypatch.setattr(system.preflight, "platforms", lambda: ["xcb"])
    monkeypatch.setattr(system.preflight, "_loads", lambda name: name not in machine.absent)
    monkeypatch.setattr(shutil, "which", lambda name: None if name in machine.absent else name)
    monkeypatch.setattr(subprocess, "call", machine.call)
    monkeypatch.setattr(os, "geteuid", lambda: machine.uid)
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\n"))
    return machine


def test_a_complete_machine_is_left_alone(system, machine, tmp_path, capsys):
    machine.uid = 0
    system.provide_venv()
    system.provide_for_window(tmp_path)
    system.provide_for_tests()
    assert machine.commands == []
    assert capsys.readouterr() == ("", "")


def test_root_gets_libraries_and_a_font_unasked(system, machine, tmp_path):
    machine.uid = 0
    machine.absent = {"libxcb-cursor.so.0", "fc-list"}
    (tmp_path / "sans.ttf").unlink()
    system.provide_for_window(tmp_path)
    assert "sudo" not in machine.commands[-1]
    assert machine.commands[-1][-2:] == ["fonts-dejavu-core", "libxcb-cursor0"]


def test_sudo_is_used_after_a_yes(system, machine, monkeypatch, tmp_path):
    machine.absent = {"libxcb-cursor.so.0"}
    monkeypatch.setattr(sys, "stdin", Terminal("y\n"))
    system.provide_for_window(tmp_path)
    assert [command[0] for command in machine.commands] == ["sudo", "sudo"]


@pytest.mark.parametrize(("stdin", "answer"), [(Terminal, "\n"), (io.StringIO, "y\n")])
def test_otherwise_the_line_is_printed(
    system, machine, monkeypatch, capsys, tmp_path, stdin, answer
):
    machine.absent = {"libxcb-cursor.so.0"}
    monkeypatch.setattr(sys, "stdin", stdin(answer))
    with pytest.raises(SystemExit, match="libraries are missing"):
        system.provide_for_window(tmp_path)
    assert machine.commands == []
    assert "sudo apt-get install -y --no-install-recommends libxcb-c" in capsys.readouterr().err


def test_tests_go_on_without_xvfb_but_not_without_qt(system, machine, capsys):
    machine.absent = {"Xvfb", "xdotool"}
    system.provide_for_tests()
    assert "xdotool xvfb" in capsys.readouterr().err
    machine.absent.add("libEGL.so.1")
    with pytest.raises(SystemExit, match="cannot load Qt"):
        system.provide_for_tests()


def test_no_display_names_the_checkouts_command(system, monkeypatch, tmp_path):
    monkeypatch.setattr(system.preflight, "platforms", list)
    (tmp_path / "reviewer").touch()
    with pytest.raises(SystemExit) as stop:
        system.provide_for_window(tmp_path)
    assert f"{tmp_path}/reviewer check FILE" in stop.value.code


def test_a_python_without_venv_gets_its_package_named(system, machine, capsys):
    machine.absent = {"venv"}
    with pytest.raises(SystemExit, match="ensurepip"):
        system.provide_venv()
    assert f"python3.{sys.version_info.minor}-venv" in capsys.readouterr().err
