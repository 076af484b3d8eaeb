"""Where Reviewer keeps its own files, and whose name it signs decisions with."""

import getpass
import os
from pathlib import Path

import platformdirs

_APP = "Reviewer"


def settings_folder() -> Path:
    return _home("settings") or platformdirs.user_config_path(_APP, False)


def log_folder() -> Path:
    return _home("logs") or platformdirs.user_log_path(_APP, False)


def log_file() -> Path:
    return log_folder() / "reviewer.log"


def data_folder() -> Path:
    return _home("data") or platformdirs.user_data_path(_APP, False)


def _home(part: str) -> Path | None:
    home = os.environ.get("REVIEWER_HOME")
    return Path(home).absolute() / part if home else None


def account_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # an account with no name, as in some containers
        return "reviewer"
