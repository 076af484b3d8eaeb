"""A whole file inside a Markdown code fence, as it is when copied from a chat."""

import re

from reviewer.readers.content import Content

_OPENING = re.compile(rb"(\s*)```+(jsonl?|ndjson|[ct]sv|ya?ml|)[ \t]*(?=\r?\n)", re.IGNORECASE)
_CLOSING = re.compile(rb"[ \t]*```+")


def unfence(content: Content) -> None:
    """The opening fence becomes a blank line, so that every other keeps its number."""
    opening = _OPENING.match(content.head)
    if opening is None or not content.is_head_whole or content.suffix == ".txt":
        return
    body, _, last = content.head[opening.end() :].rstrip().rpartition(b"\n")
    label = opening[2].decode().lower()
    if _CLOSING.fullmatch(last) and (content.suffix or label):
        content.replace_head(opening[1] + body + b"\n")
        content.suffix = content.suffix or f".{label}"
        content.notices.append("The code fence around the whole text was left out.")
