"""The licence notices of everything in the bundle, gathered from where each part came from."""

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distributions, version
from pathlib import Path
from typing import NamedTuple

import contents

TEXTS = Path(__file__).resolve().parent / "licences"

_IS_NOTICE = re.compile(r"licen[cs]e|copying|notice|authors", re.IGNORECASE)
_QT_WHEELS = {"pyside6_essentials", "shiboken6"}  # which come without their licence's text


class Part(NamedTuple):
    name: str
    version: str
    texts: list[Path]


def write(sources: Iterable[str], folder: Path) -> None:
    """`sources` are the files that the bundle is made from."""
    sources = set(sources)
    parts = [_python(), *_wheels(sources), *_system_libraries(sources)]
    shutil.copytree(TEXTS, folder, dirs_exist_ok=True)
    listing = []
    for part in sorted(parts, key=lambda part: part.name.lower()):
        if not part.texts:
            sys.exit(f"The bundle holds {part.name}, and no licence text was found for it.")
        texts = b"\n\n".join(path.read_bytes() for path in part.texts)
        (folder / f"{part.name}.txt").write_bytes(texts)
        listing.append(f"  {part.name} {part.version}")
    readme = (TEXTS / "README.txt").read_text("utf-8")
    filled = readme.format(qt=version("PySide6_Essentials"), parts="\n".join(listing))
    (folder / "README.txt").write_text(filled, "utf-8")


def _python() -> Part:
    places = [Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)]
    texts = [text for place in places if (text := place / "LICENSE.txt").is_file()]
    return Part("Python", platform.python_version(), texts[:1])


def _wheels(sources: set[str]) -> Iterator[Part]:
    shipped = {Path(source) for source in sources}
    for wheel in distributions():
        name = wheel.name.lower().replace("-", "_")
        is_shipped = any(Path(file.locate()) in shipped for file in wheel.files or ())
        # PyInstaller supplies the bootloader that starts Python.
        if (is_shipped or name == "pyinstaller") and name not in {"reviewer", *_QT_WHEELS}:
            yield Part(wheel.name, wheel.version, _texts_of(wheel))


def _texts_of(wheel: Distribution) -> list[Path]:
    about = [file for file in wheel.files or () if file.parts[0].endswith(".dist-info")]
    if wheel.name.lower().startswith("arro3"):  # no text, but a list of its Rust parts' licences
        parts = [Path(file.locate()) for file in about if "sboms" in file.parts]
        return [TEXTS / "Apache-2.0.txt", TEXTS / "Common-licences.txt", *parts]
    return [Path(file.locate()) for file in about if _IS_NOTICE.search("/".join(file.parts[1:]))]


def _system_libraries(sources: set[str]) -> Iterator[Part]:
    for source in filter(contents.is_system_library, sources):
        # By name, since dpkg may know the file under /lib or under /usr/lib.
        owner = _dpkg_query("--search", f"*/{Path(source).name}").partition(": ")[0]
        name = owner.partition(":")[0]
        release = _dpkg_query("--show", "--showformat=${Version}", owner)
        text = Path("/usr/share/doc", name, "copyright")
        yield Part(name, release, [text] if text.is_file() else [])


def _dpkg_query(*arguments: str) -> str:
    return subprocess.check_output(["dpkg-query", *arguments], text=True)
