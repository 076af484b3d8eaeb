"""The rules that a user has applied in the window, kept for every workspace and for `-e NAME`."""

import os
import re
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace
from xxhash import xxh32_hexdigest

from reviewer import evaluators
from reviewer.evaluators import BUILT_IN, Evaluator
from reviewer.evaluators.registry import bundled_names
from reviewer.model.errors import ReviewerError, StorageError
from reviewer.model.jsonvalue import JsonObject, dumps
from reviewer.model.read_options import ReadOptions
from reviewer.services.user_data.folders import data_folder
from reviewer.writers.atomic import replacing


def _folder() -> Path:
    return data_folder() / "rules"


def _path(name: str) -> Path:
    """Any name makes a file name, even where the file system ignores letter case."""
    words = "-".join(re.findall(r"[A-Za-z0-9]+", name))[:40] or "rule"
    return _folder() / f"{words}-{xxh32_hexdigest(dumps(name))}.toml"


def _is_plug_in(name: str) -> bool:
    from reviewer.evaluators import plugins  # slow to import

    return name in plugins.names()


def _kept_name(name: str) -> str:
    """A rule never takes a name that selects something else."""
    is_bundled = name in bundled_names() and not os.access(_path(name), os.F_OK)
    is_taken = is_bundled or name.lower().endswith(".toml") or _is_plug_in(name)
    return f"{name} (mine)" if is_taken else name


def _options(rule: Evaluator) -> JsonObject:
    options: JsonObject = rule.definition()["options"]
    return options


def would_replace(rule: Evaluator) -> bool:
    kept = rules().get(_kept_name(rule.name))
    return kept is not None and _options(kept) != _options(rule)


def keep(rule: Evaluator) -> str:
    """Store a rule with its schemas, in place of any of its name. Returns what selects it."""
    from reviewer.evaluators.rules.toml_text import to_toml  # slow to import

    name = _kept_name(rule.name)
    if rule.name in bundled_names() and _options(evaluators.find(rule.name)) == _options(rule):
        return rule.name
    try:
        _folder().mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StorageError(f"{_folder()} cannot be made: {error.strerror}.") from None
    with replacing(_path(name)) as file:
        file.write(to_toml({"name": name, **_options(rule)}).encode())
    return name


def remove(name: str) -> None:
    """Workspaces keep their own copies."""
    try:
        _path(name).unlink(missing_ok=True)
    except OSError as error:
        raise StorageError(f"{_path(name)} cannot be removed: {error.strerror}.") from None


def rules() -> dict[str, Evaluator]:
    """By name. A damaged file is left out here, and explained when its name is used."""
    found = {}
    for path in sorted(_folder().glob("*.toml"), key=lambda path: path.name.lower()):
        with suppress(ReviewerError):
            if _path((rule := evaluators.find(str(path))).name) == path:
                found[rule.name] = rule
    return found


def installed() -> tuple[dict[str, Evaluator], list[str]]:
    """As `evaluators.installed`, with the user's rules."""
    known, failures = evaluators.installed()
    return known | {name: rule for name, rule in rules().items() if not _is_plug_in(name)}, failures


def find(name: str) -> Evaluator:
    """As `evaluators.find`. A user's rule comes before one that a later release bundles."""
    return evaluators.find(_file_or_name(name))


def resolved(reading: ReadOptions) -> ReadOptions:
    """With the rule's file in place of its name, if it is one of the user's."""
    name = reading.evaluator
    return reading if name is None else replace(reading, evaluator=_file_or_name(name))


def _file_or_name(name: str) -> str:
    is_kept = name not in BUILT_IN and os.access(_path(name), os.F_OK) and not _is_plug_in(name)
    return str(_path(name)) if is_kept else name
