"""A list of texts as lines to edit. Only an entry that no plain line can spell is quoted."""

import json


def to_lines(entries: list[str]) -> str:
    spelled = (
        json.dumps(each, ensure_ascii=False) if _is_awkward(each) else each for each in entries
    )
    return "\n".join(spelled)


def from_lines(text: str) -> list[str]:
    return [_entry(line) for line in text.split("\n") if line]


def _is_awkward(entry: str) -> bool:
    return not entry or "\n" in entry or _entry(entry) != entry


def _entry(line: str) -> str:
    if not (line.startswith('"') and line.endswith('"')):
        return line
    try:
        inner: str = json.loads(line)
    except ValueError:
        return line
    return inner if _is_awkward(inner) else line
