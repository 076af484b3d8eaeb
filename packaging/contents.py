"""Which of the files that PyInstaller finds belong in the bundle."""

import re
import sys
from pathlib import Path, PurePath

UNUSED_MODULES = [
    # Reviewer opens no connection, and hashlib has its own code for what it needs without OpenSSL.
    *("ssl", "_ssl", "_hashlib", "PySide6.QtNetwork"),
    *("readline", "curses", "sqlite3", "tkinter", "_uuid", "pydoc", "unittest"),
    *("setuptools", "pkg_resources", "apsw.shell", "apsw.tests"),
]

_USED_QT_PLUGINS = re.compile(
    r"platforms/(lib)?q(xcb|wayland|offscreen|windows|cocoa)\b"
    r"|(imageformats|iconengines)/(lib)?qsvg"
    r"|platforminputcontexts/lib(compose|ibus)"
    r"|platformthemes/|wayland-decoration-client/|wayland-shell-integration/libxdg-shell"
)
# Libraries that only the Qt plug-ins left out of the bundle link to.
_UNUSED_QT = re.compile(
    r"Qt6?(EglF|Network|OpenGL|Pdf|Qml|Quick|VirtualKeyboard|WlShell)|opengl32sw|/translations/"
)
# Many desktops lack the first six, and someone without root cannot add them. Only Debian's
# family has bzip2 under this name. Any other library of the system stays the system's own: an
# old copy in the bundle would be forced on its graphics drivers and font configuration.
_CARRIED = re.compile(r"libxcb-(cursor|icccm|image|keysyms|render-util|util)\.|libbz2\.|libpython")


def is_wanted(name: str, source: str) -> bool:
    """`name` is the file's place in the bundle, and `source` where it was found."""
    name = PurePath(name).as_posix()
    if plugin := re.match(r"PySide6/(?:Qt/)?plugins/(.+)", name):
        return bool(_USED_QT_PLUGINS.match(plugin[1]))
    if _UNUSED_QT.search(name):
        return False
    return not is_system_library(source) or bool(_CARRIED.match(name))


def is_system_library(source: str) -> bool:
    path = Path(source)
    is_library = sys.platform == "linux" and path.name.startswith("lib") and ".so" in path.name
    is_ours = path.is_relative_to(sys.prefix)  # the checkout may itself be under /usr
    return is_library and not is_ours and source.startswith(("/lib", "/usr/lib"))
