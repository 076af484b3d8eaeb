"""The bundle as a Debian package, with its menu entry, icon and file type."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent
LARGEST_BYTES = 70_000_000

_DESKTOP_FILES = {
    "applications/reviewer.desktop": HERE / "linux/reviewer.desktop",
    "mime/packages/reviewer.xml": HERE / "linux/reviewer.xml",
    "icons/hicolor/scalable/apps/reviewer.svg": HERE.parent / "resources/icons/reviewer.svg",
}
_NOTICES = "usr/lib/reviewer/_internal/reviewer/resources/licences/README.txt"
# Qt takes GTK's file dialogs where GTK is installed, and does without them elsewhere.
_OPTIONAL = {"libqgtk3.so"}
# The three recommended packages' own triggers register the desktop files, so no script is needed.
_CONTROL = """\
Package: reviewer
Version: {version}
Architecture: {architecture}
Maintainer: The Reviewer project
Installed-Size: {kibibytes}
Depends: {libraries}, fonts-dejavu-core | fonts-liberation | fonts-noto-core
Recommends: desktop-file-utils, hicolor-icon-theme, shared-mime-info
Section: text
Priority: optional
Description: check machine-written text against exact rules
 Reviewer evaluates files of cases, says why each held case was held, and keeps
 a reviewer's decisions on them. It has a window and a command line.
"""


def pack(bundle: Path, version: str, folder: Path) -> Path:
    architecture = _output("dpkg", "--print-architecture")
    package = folder / f"reviewer_{version}_{architecture}.deb"
    with TemporaryDirectory() as scratch:
        root = Path(scratch, "debian", "reviewer")  # where dpkg-shlibdeps expects a package's files
        _lay_out(bundle, root)
        files = [path for path in root.rglob("*") if path.is_file() and not path.is_symlink()]
        (root / "DEBIAN").mkdir()
        control = _CONTROL.format(
            version=version,
            architecture=architecture,
            kibibytes=sum(-(-path.stat().st_size // 1024) for path in files),
            libraries=_libraries(root, files),
        )
        (root / "DEBIAN/control").write_text(control, "utf-8")
        print(next(line for line in control.splitlines() if line.startswith("Depends")), flush=True)
        _output("chmod", "-R", "u=rwX,go=rX", root)  # whatever the builder's umask
        _output("dpkg-deb", "--root-owner-group", "-Zxz", "--build", root, package)
    if (size := package.stat().st_size) > LARGEST_BYTES:
        sys.exit(f"{package} has {size:,} bytes, and the limit is {LARGEST_BYTES:,}.")
    return package


def _lay_out(bundle: Path, root: Path) -> None:
    shutil.copytree(bundle, root / "usr/lib/reviewer", symlinks=True)
    (root / "usr/bin").mkdir()
    (root / "usr/bin/reviewer").symlink_to("../lib/reviewer/reviewer")
    for name, source in (_DESKTOP_FILES | {"doc/reviewer/copyright": root / _NOTICES}).items():
        target = root / "usr/share" / name
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)


def _libraries(root: Path, files: list[Path]) -> str:
    """The packages that the bundle's machine code links to."""
    (root.parent / "control").touch()
    code = [path for path in files if path.name not in _OPTIONAL and _is_machine_code(path)]
    own = f"-l{root}/usr/lib/reviewer/_internal"
    command = ["dpkg-shlibdeps", "-O", "--warnings=0", "--ignore-missing-info", own, *code]
    return loosened(_output(*command, cwd=root.parents[1]).removeprefix("shlibs:Depends="))


def loosened(depends: str) -> str:
    """Only the C and C++ libraries keep their versions.

    Of others, Debian often asks for the builder's own, though Qt was linked to older ones.
    """
    return ", ".join(
        each if re.match(r"libc6 |libstdc\+\+6 ", each) else re.sub(r" \(.*?\)", "", each)
        for each in depends.split(", ")
    )


def _is_machine_code(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def _output(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.check_output(command, cwd=cwd, text=True).strip()
