"""A rule file's text, also as it comes from a chat, a web page or an old editor."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from reviewer.evaluators.characters import is_blank
from reviewer.evaluators.diagnosis import character
from reviewer.evaluators.rules.options import RuleError
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.limits import RECORD_BYTES
from reviewer.model.os_errors import cause_of

_STRINGS = (
    r'"""(?:[^"\\]++|\\.|"(?!""))*+"{3,5}',
    r"'''(?:[^']++|'(?!''))*+'{3,5}",
    r'"(?:[^"\\\n]++|\\.)*+"?',
    r"'[^'\n]*+'?",
)
# A string or a comment, in which any character may stand, or else one that TOML's syntax lacks.
_TOKEN = re.compile("|".join([*_STRINGS, r"#[^\n]*+", r"(?P<odd>[^\t\r\n -_a-~])"]), re.DOTALL)
_FENCED = re.compile(r"(\s*+)(?:`{3,}|~{3,})[^\n]*+(\n.*\n)[ \t]*+(?:`{3,}|~{3,})\s*+", re.DOTALL)


def read_file(path: Path, what: str) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(RECORD_BYTES + 1)
        if len(data) > RECORD_BYTES:
            raise RuleError(f"{path}: a {what} cannot be larger than {RECORD_BYTES >> 20} MiB.")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise RuleError(f"{path}: the {what} cannot be read ({cause_of(error)}).") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise RuleError(f"{path}, line {line}: a {what} must be UTF-8.") from None


def read_text(path: Path) -> str:
    """Without a code fence, lone CRs or odd spaces between values. Each line keeps its number."""
    text = re.sub(r"\r\r\n|\r(?!\n)", "\n", read_file(path, "rule file"))
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1] + fenced[2]
    return _TOKEN.sub(lambda each: " " if each["odd"] and is_blank(each[0]) else each[0], text)


def parse(text: str, origin: str) -> JsonObject:
    try:
        return tomllib.loads(text)
    except ValueError as error:
        advice = " Put a pattern in 'single quotes'." if "Unescaped" in str(error) else ""
        advice = advice or next(_odd_characters(text), "")
        raise RuleError(f"{origin}: not TOML. {error}.{advice}") from None
    except RecursionError:
        raise RuleError(f"{origin}: its values are nested too deeply.") from None


def _odd_characters(text: str) -> Iterator[str]:
    for token in _TOKEN.finditer(text):
        if token["odd"]:
            line = text.count("\n", 0, token.start()) + 1
            if text.startswith("```", token.start()):
                yield f" Line {line} has a code fence; keep only the text inside it."
            yield f" Line {line} has {character(token[0])} outside straight quotation marks."
