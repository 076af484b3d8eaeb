"""Say why the window cannot open on Linux, before Qt aborts the process over it.

Standard library only: the set-up script loads this file before anything is installed.
"""

import ctypes
import os
import shlex
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


class Package(NamedTuple):
    """One system package, as each package manager names it."""

    apt: str
    dnf: str
    pacman: str
    zypper: str


# The NEEDED entries of the PySide6 wheel's libraries, less the C library and what it bundles.
QT_LIBRARIES = {
    "libdbus-1.so.3": Package("libdbus-1-3", "dbus-libs", "dbus", "libdbus-1-3"),
    "libEGL.so.1": Package("libegl1", "libglvnd-egl", "libglvnd", "libglvnd"),
    "libfontconfig.so.1": Package("libfontconfig1", "fontconfig", "fontconfig", "fontconfig"),
    "libfreetype.so.6": Package("libfreetype6", "freetype", "freetype2", "libfreetype6"),
    "libGL.so.1": Package("libgl1", "libglvnd-glx", "libglvnd", "libglvnd"),
    "libglib-2.0.so.0": Package("libglib2.0-0", "glib2", "glib2", "libglib-2_0-0"),
    "libgthread-2.0.so.0": Package("libglib2.0-0", "glib2", "glib2", "libgthread-2_0-0"),
    "libstdc++.so.6": Package("libstdc++6", "libstdc++", "gcc-libs", "libstdc++6"),
    "libX11.so.6": Package("libx11-6", "libX11", "libx11", "libX11-6"),
    "libxkbcommon.so.0": Package("libxkbcommon0", "libxkbcommon", "libxkbcommon", "libxkbcommon0"),
    "libz.so.1": Package("zlib1g", "zlib", "zlib", "libz1"),
    "libzstd.so.1": Package("libzstd1", "libzstd", "zstd", "libzstd1"),
}


def _xcb(debian: str, project: str = "libxcb") -> Package:
    """Debian and openSUSE name a package after its library; Fedora and Arch after its project."""
    return Package(debian, project, project, debian)


PLUGIN_LIBRARIES = {
    "xcb": {
        "libX11-xcb.so.1": Package("libx11-xcb1", "libX11-xcb", "libx11", "libX11-xcb1"),
        "libxcb.so.1": _xcb("libxcb1"),
        "libxcb-cursor.so.0": _xcb("libxcb-cursor0", "xcb-util-cursor"),
        "libxcb-icccm.so.4": _xcb("libxcb-icccm4", "xcb-util-wm"),
        "libxcb-image.so.0": _xcb("libxcb-image0", "xcb-util-image"),
        "libxcb-keysyms.so.1": _xcb("libxcb-keysyms1", "xcb-util-keysyms"),
        "libxcb-randr.so.0": _xcb("libxcb-randr0"),
        "libxcb-render.so.0": _xcb("libxcb-render0"),
        "libxcb-render-util.so.0": _xcb("libxcb-render-util0", "xcb-util-renderutil"),
        "libxcb-shape.so.0": _xcb("libxcb-shape0"),
        "libxcb-shm.so.0": _xcb("libxcb-shm0"),
        "libxcb-sync.so.1": _xcb("libxcb-sync1"),
        "libxcb-util.so.1": _xcb("libxcb-util1", "xcb-util"),
        "libxcb-xfixes.so.0": _xcb("libxcb-xfixes0"),
        "libxcb-xkb.so.1": _xcb("libxcb-xkb1"),
        "libxkbcommon-x11.so.0": _xcb("libxkbcommon-x11-0", "libxkbcommon-x11"),
    },
    "wayland": {
        "libwayland-client.so.0": Package(
            "libwayland-client0", "libwayland-client", "wayland", "libwayland-client0"
        ),
        "libwayland-cursor.so.0": Package(
            "libwayland-cursor0", "libwayland-cursor", "wayland", "libwayland-cursor0"
        ),
    },
}

NO_DISPLAY = "There is no display: DISPLAY is not set."

_INSTALL = {
    "apt": ["apt-get", "install", "-y", "--no-install-recommends"],
    "dnf": ["dnf", "install", "-y"],
    "pacman": ["pacman", "-S", "--needed", "--noconfirm"],
    "zypper": ["zypper", "--non-interactive", "install"],
}


def problem() -> str | None:
    """A full message if creating a QApplication would fail, otherwise None."""
    if sys.platform != "linux":
        return None
    faults = []
    for platform in platforms():
        fault = _library_fault(platform) or _server_fault(platform)
        if fault is None:
            return None
        faults.append(fault)
    return without_window(faults[0] if faults else NO_DISPLAY, Path(sys.executable).parent)


def without_window(fault: str, scripts: Path) -> str:
    """The fault, then what works all the same; `scripts` is the environment's bin folder."""
    script = scripts / "reviewer"
    on_path = shutil.which("reviewer") == str(script)
    command = "reviewer" if on_path or not script.is_file() else shlex.quote(str(script))
    return (
        f"Reviewer cannot open its window. {fault}\n\n"
        f"Files can be checked without a window:\n\n    {command} check FILE"
    )


def platforms() -> list[str]:
    """The platform plug-ins that Qt would try, in order, less those with no display to use."""
    env = os.environ
    wayland = bool(env.get("WAYLAND_DISPLAY") or env.get("WAYLAND_SOCKET"))
    wayland = wayland or env.get("XDG_SESSION_TYPE") == "wayland"
    question = env.get("QT_QPA_PLATFORM") or ("wayland;xcb" if wayland else "xcb")
    names = [entry.partition(":")[0].lower() for entry in question.split(";") if entry]
    names = ["wayland" if name.startswith("wayland") else name for name in names]
    return [name for name in names if name != "xcb" or env.get("DISPLAY")]


def missing_libraries(platform: str) -> dict[str, Package]:
    """The libraries that Qt needs on this platform and that do not load."""
    needed = QT_LIBRARIES | PLUGIN_LIBRARIES.get(platform, {})
    return {name: package for name, package in needed.items() if not _loads(name)}


def package_manager() -> str | None:
    """The field of Package that applies to this system."""
    return next((name for name, command in _INSTALL.items() if shutil.which(command[0])), None)


def install_commands(manager: str, packages: Iterable[Package]) -> list[list[str]]:
    """The commands that root would run; the last one installs."""
    install = _INSTALL[manager] + sorted({getattr(package, manager) for package in packages})
    # A fresh Debian or Ubuntu has no package lists yet.
    return [["apt-get", "update"], install] if manager == "apt" else [install]


def install_advice(missing: dict[str, Package]) -> str:
    """What is missing, and the line that installs it."""
    listing = f"This system lacks {', '.join(missing)}."
    manager = package_manager()
    if manager is None:
        names = " ".join(sorted({package.apt for package in missing.values()}))
        return f"{listing}\nUse your package manager; on Debian the packages are:\n\n    {names}"
    sudo = [] if sys.platform == "win32" or os.geteuid() == 0 else ["sudo"]
    commands = install_commands(manager, missing.values())
    line = " && ".join(" ".join(sudo + command) for command in commands)
    return f"{listing}\nTo install:\n\n    {line}"


def _loads(library: str) -> bool:
    # Qt is about to load the same libraries, so the time spent here is not spent twice.
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _library_fault(platform: str) -> str | None:
    missing = missing_libraries(platform)
    return install_advice(missing) if missing else None


def _server_fault(platform: str) -> str | None:
    env = os.environ
    if platform == "xcb" and not _x_server_answers():
        return f"DISPLAY is {env['DISPLAY']}, but no X server there accepts a connection."
    if platform == "wayland" and not env.get("WAYLAND_SOCKET"):
        socket = Path(env.get("XDG_RUNTIME_DIR", ""), env.get("WAYLAND_DISPLAY") or "wayland-0")
        if not os.access(socket, os.W_OK):
            return f"There is no Wayland display at {socket}."
    return None


def _x_server_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    # Left open on purpose: a server resets when its last client leaves, and could drop Qt's
    # connection meanwhile. A failed connection holds nothing to release.
    return not xcb.xcb_connection_has_error(connection)
