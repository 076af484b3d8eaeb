"""Writing a rule as TOML that reads well, with the comments of the text that it came from."""

import os
import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit

from reviewer.evaluators.rules.options import OptionError, RuleError
from reviewer.evaluators.rules.rule_text import read_file
from reviewer.model.jsonvalue import Json, JsonObject

_WIDEST_LIST = 80
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
# The comments straight above a check are its own, and move with it.
_CHECK_START = re.compile(r"(?:^[ \t]*#.*\n)*^[ \t]*\[\[[ \t]*check[ \t]*\]\]", re.MULTILINE)


def to_toml(table: JsonObject, earlier: str = "") -> str:
    for source in (earlier.replace("\r\n", "\n"), ""):
        # An unusual layout cannot be cut into checks, and is then written afresh.
        with suppress(ValueError, KeyError):
            text = _rewrite(table, source)
            if tomllib.loads(text.encode().decode()) == table:
                return text.replace("\n", "\r\n") if "\r\n" in earlier else text
    raise RuleError("The rule has half of a surrogate pair in it, which TOML cannot hold.")


def relocated(table: JsonObject, folder: Path, destination: Path) -> JsonObject:
    """The rule as a file in `destination` must spell it, if its paths start from `folder`."""
    checks = [dict(check) for check in table["check"]]
    for check in checks:
        key = "tools" if "tools" in check else "schema"
        if f"{key}-files" in check:
            if _files_at(destination / check[key], key) == check[f"{key}-files"]:
                del check[f"{key}-files"]
        elif key in check:
            path = (folder / check[key]).absolute()
            with suppress(ValueError):  # on another drive
                path = Path(
                    os.path.relpath(path.parent.resolve() / path.name, destination.resolve())
                )
            check[key] = path.as_posix()
    return {**table, "check": checks}


def _files_at(path: Path, key: str) -> dict[str, str] | None:
    from reviewer.evaluators.rules.schema import read_files

    try:
        return read_files(path) if key == "schema" else {path.name: read_file(path, "tools file")}
    except (OptionError, RuleError):
        return None


def _rewrite(table: JsonObject, source: str) -> str:
    starts = [match.start() for match in _CHECK_START.finditer(source)]
    edges = zip([0, *starts], [*starts, len(source)], strict=True)
    head, *earlier = (tomlkit.parse(source[start:end].strip("\n") + "\n") for start, end in edges)
    _update(head, {key: value for key, value in table.items() if key != "check"})
    parts = [head]
    for check, part in zip(table["check"], _matched(table["check"], earlier), strict=True):
        _update(part["check"][0], check)
        parts.append(part)
    return "\n\n".join(part.as_string().strip("\n") for part in parts) + "\n"


def _matched(checks: list[JsonObject], earlier: list[Any]) -> list[Any]:
    """Each check's earlier text: that with its name, else one left over of its kind."""
    found: list[Any] = [None] * len(checks)
    for key in ("name", "kind"):
        for index, check in enumerate(checks):
            same = (
                at for at, part in enumerate(earlier) if part["check"][0].get(key) == check[key]
            )
            if found[index] is None and (at := next(same, None)) is not None:
                found[index] = earlier.pop(at)
    return [tomlkit.parse("[[check]]\n") if part is None else part for part in found]


def _update(written: Any, values: JsonObject) -> None:
    for key in [key for key in written if key not in values]:
        del written[key]
    for key, value in values.items():
        if written.get(key) != value:
            written[key] = _item(value)


def _item(value: Json) -> Any:
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(each if isinstance(each, dict) else _item(each) for each in value)
        return array.multiline(len(array.as_string()) > _WIDEST_LIST)
    if isinstance(value, dict):
        table = tomlkit.table()
        _update(table, value)
        return table
    return _string(value) if isinstance(value, str) else value


def _string(text: str) -> Any:
    """Literal where that spares escapes, as in a pattern or a schema."""
    if text.replace("\n", "").isprintable() and any(char in text for char in '\\"\n'):
        multiline = "\n" in text or "'" in text
        if not (multiline and ("'''" in text or text[0] == "\n" or text[-1] == "'")):
            return tomlkit.string(text, literal=True, multiline=multiline)
    # tomlkit would write ESC as \e, which only TOML 1.1 has.
    escaped = (
        _ESCAPES.get(char) or (char if char.isprintable() else _numbered(char)) for char in text
    )
    return tomlkit.value(f'"{"".join(escaped)}"')


def _numbered(char: str) -> str:
    return f"\\u{ord(char):04X}" if char <= "\uffff" else f"\\U{ord(char):08X}"
