"""PyInstaller's recipe for Linux, Windows and macOS. build.py runs it on the installed wheel."""

import subprocess
import sys
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_data_files, collect_submodules

from reviewer import __version__
from reviewer.model.resources import resource

HERE, WORK = Path(CONF["specpath"]), Path(CONF["workpath"])
sys.path.insert(0, str(HERE))

import contents  # noqa: E402
import notices  # noqa: E402


def icon(suffix, side):
    from PySide6.QtCore import QSize
    from PySide6.QtGui import QImageReader

    reader, path = QImageReader(str(resource("icons/reviewer.svg"))), WORK / f"reviewer.{suffix}"
    reader.setScaledSize(QSize(side, side))
    if not reader.read().save(str(path)):
        sys.exit(f"Qt could not write {path}.")
    return str(path)


def without_symbols(name, source, kind):
    """A Python built from source is mostly debugging symbols. Wheels are left as they are."""
    if kind not in ("BINARY", "EXTENSION") or Path(source).is_relative_to(sys.prefix):
        return name, source, kind
    stripped = WORK / Path(name).name
    subprocess.run(["strip", "--strip-unneeded", "-o", stripped, source], check=True)
    return name, str(stripped), kind


found = Analysis(
    [str(HERE / "frozen_main.py")],
    datas=collect_data_files("reviewer") + collect_data_files("jsonschema_specifications"),
    hiddenimports=[
        *collect_submodules("reviewer"),
        *("jsonschema._keywords", "jsonschema._legacy_keywords", "jsonschema._utils"),
    ],
    excludes=contents.UNUSED_MODULES,
)
files = [entry for entry in found.binaries + found.datas if contents.is_wanted(*entry[:2])]
scripts = found.scripts

notices.write([entry[1] for entry in (*files, *found.pure) if entry[1]], WORK / "licences")
for text in (WORK / "licences").iterdir():
    files.append((str(Path("reviewer/resources/licences", text.name)), str(text), "DATA"))

if sys.platform == "linux":
    files = [without_symbols(*entry) for entry in files]
    # This hook loads Qt into every command and worker, and a server may lack Qt's libraries.
    scripts = [entry for entry in scripts if entry[0] != "pyi_rth_pyside6"]

modules = PYZ(found.pure)


def program(name, **options):
    utf8 = [("X utf8", None, "OPTION")]  # or Windows would pipe text in its legacy code page
    return EXE(modules, scripts, utf8, exclude_binaries=True, name=name, upx=False, **options)


if sys.platform == "win32":
    # Names that differ only in letter case would be one file.
    ico = icon("ico", 256)
    programs = [program("Reviewer", console=False, icon=ico), program("reviewer-cli", icon=ico)]
else:
    programs = [program("reviewer", console=sys.platform != "darwin")]

folder = COLLECT(*programs, files, name="reviewer", upx=False)

if sys.platform == "darwin":
    WORKSPACE = "app.reviewer.workspace"
    BUNDLE(
        folder,
        name="Reviewer.app",
        icon=icon("icns", 1024),
        bundle_identifier="app.reviewer.Reviewer",
        version=__version__,
        info_plist={
            "NSPrincipalClass": "NSApplication",
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "Reviewer workspace",
                    "CFBundleTypeRole": "Editor",
                    "CFBundleTypeIconFile": "reviewer.icns",
                    "LSHandlerRank": "Owner",
                    "LSItemContentTypes": [WORKSPACE],
                }
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": WORKSPACE,
                    "UTTypeDescription": "Reviewer workspace",
                    "UTTypeConformsTo": ["public.data", "public.database"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["review"]},
                }
            ],
        },
    )
