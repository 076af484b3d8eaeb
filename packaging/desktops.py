"""Pressing keys in another program's window, as each system allows."""

import ctypes
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

PATIENCE_SECONDS = 90

_WINDOWS_KEYS = {"ctrl": 0x11, "shift": 0x10, "Return": 0x0D}
_KEY_UP = 2


def wait_for(what: str, look: Callable[[], T], pause: float = 0.2) -> T:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (seen := look()):
        if time.monotonic() > deadline:
            sys.exit(f"Failed: waited {PATIENCE_SECONDS} s for {what}.")
        time.sleep(pause)
    return seen


@contextmanager
def screen() -> Iterator[None]:
    """On Linux, an X server of our own, so that no key reaches the user's windows."""
    os.environ.pop("QT_QPA_PLATFORM", None)
    if sys.platform != "linux":
        yield
        return
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x900x24", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            if not (number := server.stdout.readline().decode().strip()):
                sys.exit("Failed: Xvfb did not start.")
            os.environ.update(DISPLAY=f":{number}", QT_QPA_PLATFORM="xcb")
            yield
        finally:
            server.terminate()


def press(pid: int, title: str, key: str) -> None:
    """Press keys in the window with this title ending. A key is `r`, `ctrl+e` or `Return`."""
    send = {"linux": _on_x11, "win32": _on_windows, "darwin": _on_macos}[sys.platform]
    wait_for(f"a window called “{title}” to take {key}", lambda: send(pid, title, key))


def x11_window(pid: int, title: str) -> str | None:
    search = ["xdotool", "search", "--all", "--onlyvisible", "--pid", str(pid), "--name"]
    found = subprocess.run([*search, f"{title}$"], capture_output=True, text=True).stdout
    return next(iter(found.split()), None)


def _on_x11(pid: int, title: str, key: str) -> bool:
    window = x11_window(pid, title)
    if not (window and _succeeds("xdotool", "windowfocus", "--sync", window)):
        return False
    return _succeeds("xdotool", "sleep", "0.3", "key", key)


def owner_on_windows(title: str) -> int | None:
    """The process that shows a window with this title ending."""
    return next(iter(_windows_called(title)), None)


def _windows_called(title: str) -> dict[int, ctypes.c_void_p]:
    """By process id."""
    user32, found = ctypes.windll.user32, {}

    @ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
    def look(handle: int, _: object) -> bool:
        window, pid = ctypes.c_void_p(handle), ctypes.c_ulong()
        text, kind = ctypes.create_unicode_buffer(500), ctypes.create_unicode_buffer(100)
        user32.GetWindowTextW(window, text, len(text))
        user32.GetClassNameW(window, kind, len(kind))
        user32.GetWindowThreadProcessId(window, ctypes.byref(pid))
        # Qt adds the program's name to a dialog's title there.
        is_named = text.value.removesuffix(" - Reviewer").endswith(title)
        if is_named and kind.value.startswith("Qt") and user32.IsWindowVisible(window):
            found[pid.value] = window
        return True

    user32.EnumWindows(look, None)
    return found


def _on_windows(pid: int, title: str, key: str) -> bool:
    if not (window := _windows_called(title).get(pid)):
        return False
    _strike("shift")  # only the program that gave the last input may bring a window forward
    if not ctypes.windll.user32.SetForegroundWindow(window):
        return False
    time.sleep(1)
    _strike(*key.split("+"))
    return True


def _strike(*keys: str) -> None:
    user32 = ctypes.windll.user32
    codes = [_WINDOWS_KEYS.get(key) or ord(key.upper()) for key in keys]
    for code, flags in [(code, 0) for code in codes] + [(code, _KEY_UP) for code in codes[::-1]]:
        user32.keybd_event(code, user32.MapVirtualKeyW(code, 0), flags, None)


def _on_macos(pid: int, title: str, key: str) -> bool:
    modifier = " using command down" if key.startswith("ctrl+") else ""
    stroke = "return" if key == "Return" else f'"{key[-1]}"{modifier}'
    # A dialog is a sheet of the main window there, and has no title.
    script = f"""
        tell application "System Events"
            set theApp to first process whose unix id is {pid}
            get window 1 of theApp
            set frontmost of theApp to true
            delay 1
            keystroke {stroke}
        end tell
    """
    return _succeeds("osascript", "-e", script)


def _succeeds(*command: str) -> bool:
    return subprocess.run(command, capture_output=True, timeout=PATIENCE_SECONDS).returncode == 0
