"""The build's own decisions. What it makes is tested by its smoke test."""

import configparser
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import msgspec
import pytest

from reviewer.services import workspaces
from tests.support import ROOT, WORKED, cli, python

PACKAGING = ROOT / "packaging"

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="the package is for Linux")
on_debian = pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs dpkg-dev")


@pytest.fixture
def bundle(tmp_path):
    """In place of the app, a small program that links to the C library."""
    folder = tmp_path / "reviewer"
    notices = folder / "_internal/reviewer/resources/licences"
    notices.mkdir(parents=True)
    (notices / "README.txt").write_text("notices")
    (notices / "README.txt").chmod(0o600)
    shutil.copy(shutil.which("echo"), folder / "reviewer")
    return folder


def test_pins_are_names_and_versions_only():
    for line in (PACKAGING / "pins.txt").read_text("utf-8").splitlines():
        assert re.fullmatch(r"#.*|[\w.-]+==[\d.]+", line)


def test_every_dependency_and_tool_is_pinned(script):
    build = script("build")
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    names = [re.match(r"[\w.-]+", need)[0] for need in needs]
    assert build.unpinned([*names, *build.TOOLS, "pandas"]) == ["pandas"]


@on_linux
@pytest.mark.parametrize(
    ("name", "folder", "wanted"),
    [
        ("PySide6/Qt/plugins/iconengines/libqsvgicon.so", "/env", True),
        ("PySide6/Qt/plugins/imageformats/libqsvg.dylib", "/env", True),
        ("PySide6/plugins/platforms/qwindows.dll", "/env", True),
        ("PySide6/Qt/plugins/platforms/libqcocoa.dylib", "/env", True),
        ("PySide6/Qt/plugins/platforms/libqvnc.so", "/env", False),
        ("PySide6/Qt/lib/QtNetwork.framework/Versions/A/QtNetwork", "/env", False),
        ("libxcb-cursor.so.0", "/usr/lib/x86_64-linux-gnu", True),
        ("libpython3.11.so.1.0", "/lib/x86_64-linux-gnu", True),
        ("libstdc++.so.6", "/lib/x86_64-linux-gnu", False),
        ("_json.cpython-311-x86_64-linux-gnu.so", "/usr/lib/python3.11/lib-dynload", True),
    ],
)
def test_the_bundle_holds_what_the_window_needs(script, name, folder, wanted):
    assert script("contents").is_wanted(name, f"{folder}/{name}") is wanted


def test_what_the_recipe_imports_of_reviewer_exists():
    recipe = (PACKAGING / "reviewer.spec").read_text("utf-8")
    imports = re.findall(r"(?m)^from reviewer\b.*", recipe)
    assert imports
    assert python("\n".join(imports)).stderr == ""


def test_notices_are_those_of_what_is_shipped(script, tmp_path):
    script("notices").write([msgspec.__file__], tmp_path)
    assert "Redistribution" in (tmp_path / "msgspec.txt").read_text("utf-8")
    assert "LESSER" in (tmp_path / "LGPL-3.0.txt").read_text("utf-8")
    assert f"msgspec {msgspec.__version__}" in (tmp_path / "README.txt").read_text("utf-8")
    assert not (tmp_path / "pytest.txt").exists()


def test_qts_notices_are_for_the_pinned_qt_and_have_their_licences():
    notices = (PACKAGING / "licences/Qt-third-party.txt").read_text("utf-8")
    pinned = re.search(
        r"PySide6_Essentials==(\d+\.\d+)", (PACKAGING / "pins.txt").read_text("utf-8")
    )[1]
    assert notices.startswith(f"Work by others inside Qt {pinned}\n")
    named = " ".join(re.findall(r"(?m)^[a-z][\w-]+: (.+)\n  ", notices)).split()
    texts = (PACKAGING / "licences/Common-licences.txt").read_text("utf-8").splitlines()
    assert set(named) - set(texts) == {"AND", "OR", "Apache-2.0"}


def test_a_part_without_a_notice_stops_the_build(script, tmp_path, monkeypatch):
    notices = script("notices")
    monkeypatch.setattr(notices, "_texts_of", lambda _: [])
    with pytest.raises(SystemExit, match="no licence text"):
        notices.write([msgspec.__file__], tmp_path)


@on_debian
def test_the_debian_package_runs_from_its_link(script, bundle, tmp_path):
    package = script("debian").pack(bundle, "1.2", tmp_path)
    assert b"libc6 (>= 2." in subprocess.check_output(["dpkg-deb", "-f", package, "Depends"])
    (program,) = script("archives").unpack(package, tmp_path / "root")
    assert program.is_symlink()
    assert subprocess.check_output([program, "hello"]) == b"hello\n"
    assert (tmp_path / "root/usr/share/doc/reviewer/copyright").stat().st_mode & 0o777 == 0o644


@on_debian
def test_a_package_that_is_too_large_stops_the_build(script, bundle, tmp_path, monkeypatch):
    debian = script("debian")
    monkeypatch.setattr(debian, "LARGEST_BYTES", 100)
    with pytest.raises(SystemExit, match="the limit is 100"):
        debian.pack(bundle, "1.2", tmp_path)


def test_only_the_c_and_cpp_libraries_are_asked_for_by_version(script):
    found = "libc6 (>= 2.35), libstdc++6 (>= 11), libx11-xcb1 (>= 2:1.8.4), libgl1"
    assert script("debian").loosened(found) == found.replace(" (>= 2:1.8.4)", "")


@on_linux
def test_the_archive_runs_wherever_it_is_unpacked(script, bundle, tmp_path):
    archives = script("archives")
    (program,) = archives.unpack(archives.pack(bundle, "1.2", tmp_path), tmp_path / "café 1")
    assert subprocess.check_output([program, "hello"]) == b"hello\n"


def test_the_menu_entry_opens_the_file_type():
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(PACKAGING / "linux/reviewer.desktop")
    entry = parser["Desktop Entry"]
    (kind,) = ElementTree.parse(PACKAGING / "linux/reviewer.xml").getroot()
    assert entry["MimeType"] == f"{kind.get('type')};"
    assert kind.find("{*}glob").get("pattern") == f"*{workspaces.SUFFIX}"
    arguments = [WORKED if each == "%F" else each for each in entry["Exec"].split()[1:]]
    assert [Path(name) for name in cli(*arguments).launches[0].files] == [WORKED]


def test_the_app_starts_without_standard_streams():
    start = f"""
import runpy, sys
sys.stdin = sys.stdout = sys.stderr = None
sys._MEIPASS = {os.curdir!r}
runpy.run_path("packaging/frozen_main.py")
"""
    assert python(start, "check", WORKED, "--format", "jsonl").returncode == 0
