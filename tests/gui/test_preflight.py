import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import PySide6
import pytest

from reviewer.gui import preflight

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the checks are for Linux")

DISPLAY_VARIABLES = [
    "QT_QPA_PLATFORM",
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "WAYLAND_SOCKET",
    "XDG_SESSION_TYPE",
]


@pytest.fixture(autouse=True)
def absent(monkeypatch):
    """A Debian user's machine with no display. Libraries added to the set stop loading."""
    for name in DISPLAY_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    libraries = set()
    monkeypatch.setattr(preflight, "_loads", lambda name: name not in libraries)
    monkeypatch.setattr(preflight, "package_manager", lambda: "apt")
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    return libraries


@pytest.fixture
def x_server(monkeypatch):
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr(preflight, "_x_server_answers", lambda: True)


def test_no_display_points_to_the_command_line():
    message = preflight.problem()
    assert "no display" in message
    assert "reviewer check FILE" in message


def test_the_suggested_command_is_the_environments_own(tmp_path):
    scripts = tmp_path / "my checkout"
    scripts.mkdir()
    (scripts / "reviewer").touch()
    assert f"'{scripts}/reviewer' check" in preflight.without_window("", scripts)


@pytest.mark.parametrize("platform", ["offscreen", "minimal", "vnc:size=800x600", "xcb;offscreen"])
def test_some_platforms_need_no_display(monkeypatch, absent, platform):
    monkeypatch.setenv("QT_QPA_PLATFORM", platform)
    absent.add("libxcb-cursor.so.0")
    assert preflight.problem() is None
    absent.add("libEGL.so.1")
    assert "libegl1" in preflight.problem()


@pytest.mark.parametrize(
    ("manager", "line"),
    [
        ("apt", "sudo apt-get install -y --no-install-recommends libxcb-cursor0\n"),
        ("dnf", "sudo dnf install -y xcb-util-cursor\n"),
        ("pacman", "sudo pacman -S --needed --noconfirm xcb-util-cursor\n"),
        ("zypper", "sudo zypper --non-interactive install libxcb-cursor0\n"),
        (None, "on Debian the packages are:\n\n    libxcb-cursor0\n"),
    ],
)
def test_a_missing_library_gets_its_install_line(monkeypatch, absent, x_server, manager, line):
    monkeypatch.setattr(preflight, "package_manager", lambda: manager)
    assert preflight.problem() is None
    absent.add("libxcb-cursor.so.0")
    assert line in preflight.problem()


def test_a_display_without_a_server_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("DISPLAY", f"{tmp_path}/gone:0")
    assert f"DISPLAY is {tmp_path}/gone:0, but no X server" in preflight.problem()


def test_wayland_needs_its_socket_and_not_the_xcb_libraries(monkeypatch, absent, tmp_path):
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-1")
    absent.add("libxcb-cursor.so.0")
    assert f"no Wayland display at {tmp_path}/wayland-1" in preflight.problem()
    (tmp_path / "wayland-1").touch()
    assert preflight.problem() is None


def test_broken_wayland_falls_back_to_x(monkeypatch, absent, x_server):
    monkeypatch.setenv("XDG_SESSION_TYPE", "wayland")
    absent.add("libwayland-cursor.so.0")
    assert preflight.problem() is None


def test_it_needs_only_the_standard_library():
    run = subprocess.run([sys.executable, "-I", "-S", preflight.__file__], capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")


@pytest.mark.skipif(not shutil.which("readelf"), reason="needs readelf")
@pytest.mark.parametrize("platform", ["offscreen", "xcb", "wayland"])
def test_the_table_covers_what_the_wheel_links(platform):
    qt = Path(PySide6.__file__).parent / "Qt"
    files = [qt / "lib/libQt6Widgets.so.6", qt / "lib/libQt6Svg.so.6"]
    files += qt.glob(f"plugins/platforms/libq{platform}.so")
    needed = set()
    for file in files:  # grows by each bundled library that is reached
        dynamic = subprocess.check_output(["readelf", "-d", file], text=True)
        names = set(re.findall(r"\(NEEDED\).*\[(.+)\]", dynamic)) - needed
        needed |= names
        files += [qt / "lib" / name for name in names if (qt / "lib" / name).exists()]
    c_runtime = re.compile(r"ld-|lib(c|m|dl|rt|pthread|gcc_s)\.so")
    system = {n for n in needed - {file.name for file in files} if not c_runtime.match(n)}
    known = preflight.QT_LIBRARIES | preflight.PLUGIN_LIBRARIES.get(platform, {})
    assert "libEGL.so.1" in system
    assert system - set(known) == set()
