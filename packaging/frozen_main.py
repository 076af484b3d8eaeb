"""Where the packaged app starts, and each of its worker processes."""

import os
import sys
from pathlib import Path

from reviewer.__main__ import main

# A windowed program on Windows has no stdout or stderr.
for name in ("stdout", "stderr"):
    if getattr(sys, name) is None:
        setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115

if sys.platform == "linux":  # in place of PyInstaller's hook, which the spec leaves out
    os.environ["QT_PLUGIN_PATH"] = str(Path(sys._MEIPASS, "PySide6", "Qt", "plugins"))

main()
