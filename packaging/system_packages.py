"""What pip cannot supply on Linux: find what is missing, and install it or say how."""

import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reviewer.gui import preflight
    from reviewer.gui.preflight import Package
else:
    # By path: importing the `reviewer` package needs dependencies that are not installed yet.
    _path = Path(__file__).resolve().parents[1] / "reviewer" / "gui" / "preflight.py"
    _spec = importlib.util.spec_from_file_location("preflight", _path)
    preflight = importlib.util.module_from_spec(_spec)
    _spec.loader.exec_module(preflight)
    Package = preflight.Package

FONT = Package("fonts-dejavu-core", "dejavu-sans-fonts", "ttf-dejavu", "dejavu-fonts")
FONT_FOLDERS = ["/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"]
TEST_TOOLS = {
    "Xvfb": Package("xvfb", "xorg-x11-server-Xvfb", "xorg-server-xvfb", "xorg-x11-server-Xvfb"),
    "xdotool": Package("xdotool", "xdotool", "xdotool", "xdotool"),
}
BUILD_TOOLS = {
    "dpkg-shlibdeps": Package("dpkg-dev", "dpkg-dev", "dpkg", "dpkg"),
    "objdump": Package("binutils", "binutils", "binutils", "binutils"),
}
WINE_TOOLS = {
    "wine": Package("wine", "wine", "wine", "wine"),
    "makensis": Package("nsis", "mingw32-nsis", "nsis", "mingw32-cross-nsis"),
    "ld": BUILD_TOOLS["objdump"],
    "Xvfb": TEST_TOOLS["Xvfb"],
}


def provide_venv() -> None:
    """Debian and Ubuntu ship Python without the modules that make an environment."""
    if _has_venv():
        return
    apt = f"python3.{sys.version_info.minor}-venv"
    if sys.platform == "linux":
        _install({"Python's venv module": Package(apt, "python3", "python", "python3")})
    importlib.invalidate_caches()
    if not _has_venv():
        sys.exit("Set-up needs Python's venv and ensurepip modules. Install them and run it again.")


def provide_for_window(scripts: Path) -> None:
    if sys.platform != "linux":
        return
    platforms = preflight.platforms()
    if not platforms:
        sys.exit(preflight.without_window(preflight.NO_DISPLAY, scripts))

    def libraries() -> dict[str, Package]:
        # Qt falls back from one platform to the next, so one that is complete will do.
        missing = [preflight.missing_libraries(platform) for platform in platforms]
        return missing[0] if all(missing) else {}

    _install(libraries() | _missing_font())
    if libraries():
        sys.exit(preflight.without_window("System libraries are missing; see above.", scripts))


def provide_for_tests() -> None:
    if sys.platform != "linux":
        return

    _install(_missing_for_tests())
    if preflight.missing_libraries("offscreen"):
        sys.exit("The tests cannot load Qt until its system libraries are installed; see above.")
    if _missing_for_tests():
        _say("Going on without them. Tests that need a real window cannot run.")


def provide_for_build() -> None:
    if preflight.package_manager() != "apt":
        sys.exit("The Linux packages are built on Debian or Ubuntu, whose tools describe them.")

    def wanted() -> dict[str, Package]:
        wayland = preflight.missing_libraries("wayland")
        return _missing_for_tests() | wayland | _missing_tools(BUILD_TOOLS) | _missing_libpython()

    _install(wanted())
    if wanted():
        sys.exit("The build cannot go on until those are installed; see above.")


def provide_for_wine() -> None:
    if sys.platform != "linux" or preflight.package_manager() != "apt":
        sys.exit("The Wine set-up is made for Debian and Ubuntu.")

    def wanted() -> dict[str, Package]:
        return _missing_tools(WINE_TOOLS) | _missing_font()

    _install(wanted())
    if wanted():
        sys.exit("Wine cannot be set up until those are installed; see above.")


def _missing_for_tests() -> dict[str, Package]:
    return preflight.missing_libraries("xcb") | _missing_font() | _missing_tools(TEST_TOOLS)


def _missing_tools(tools: dict[str, Package]) -> dict[str, Package]:
    return {name: package for name, package in tools.items() if not shutil.which(name)}


def _missing_libpython() -> dict[str, Package]:
    """Debian's own Python runs without its shared library, which the bundle needs."""
    name = f"libpython3.{sys.version_info.minor}"
    if sys.base_prefix != "/usr" or any(Path("/usr/lib").glob(f"*/{name}.so.1.0")):
        return {}
    return {name: Package(name, "python3-libs", "python", "python3")}


def _has_venv() -> bool:
    return all(importlib.util.find_spec(name) for name in ("venv", "ensurepip"))


def _missing_font() -> dict[str, Package]:
    for folder in FONT_FOLDERS:
        files = Path(os.path.expanduser(folder)).rglob("*")  # noqa: PTH111 (no home is no error)
        if any(file.suffix.lower() in (".ttf", ".ttc", ".otf") for file in files):
            return {}
    # Some systems keep fonts where only fontconfig knows to look.
    if shutil.which("fc-list") and subprocess.run(["fc-list"], capture_output=True).stdout:
        return {}
    return {"a font": FONT}


def _install(missing: dict[str, Package]) -> None:
    """Print the line that installs these, and run it if allowed. Callers check the outcome."""
    if not missing:
        return
    _say(preflight.install_advice(missing))
    manager = preflight.package_manager()
    root = os.geteuid() == 0
    if manager is None or not (root or _may_use_sudo()):
        return
    _say("Installing ...")
    # Through `env`, because sudo drops the caller's variables.
    prefix = [*([] if root else ["sudo"]), "env", "DEBIAN_FRONTEND=noninteractive"]
    # One unreachable source fails a refresh, and the install may well work regardless.
    for command in preflight.install_commands(manager, missing.values()):
        status = subprocess.call([*prefix, *command], stdin=subprocess.DEVNULL, stdout=sys.stderr)
    if status:
        _say(f"The install failed. {preflight.install_advice(missing)}")


def _may_use_sudo() -> bool:
    if not (shutil.which("sudo") and sys.stdin and sys.stdin.isatty()):
        return False
    print("Run that now? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _say(message: str) -> None:
    print(message, end="\n\n", file=sys.stderr, flush=True)
