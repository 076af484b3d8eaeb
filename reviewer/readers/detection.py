"""Which format a file has, and the refusal of files that cannot hold cases."""

import re

from reviewer.model.jsonvalue import Json
from reviewer.model.record import Record, Shape
from reviewer.model.words import listed
from reviewer.readers.content import Content
from reviewer.readers.registry import BINARY, FORMATS, LOGS, TEXTUAL

_UNPACK = "Unpack it first"
_UNSUPPORTED = (
    (
        rb"SQLite format 3\0",
        "a workspace or another SQLite database, not a file of cases. "
        "Open it as a workspace; on the command line, with -w",
    ),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP", "a picture, not cases"),
    (rb"%PDF-\d", "a PDF document, not cases"),
    (rb"ARROW1\0", "an Arrow table. Save it as Parquet, CSV or JSON Lines"),
    (rb"BZh\d1AY&SY|\xfd7zXZ\0|\x28\xb5\x2f\xfd", f"compressed, and not with gzip. {_UNPACK}"),
    (rb"PK\x03\x04|PK\x05\x06", f"a zip file, but not an xlsx, ods or Inspect AI log. {_UNPACK}"),
    (rb"7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]", f"an archive. {_UNPACK}"),
    (rb"\{\\rtf1", "formatted text (RTF). Save it as plain text"),
    (
        rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html[ >]|\?xml )",
        "a web page or XML, which cannot be read as cases",
    ),
)
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r\f\x1b"))
_FENCE_OPEN = re.compile(rb"(\s*)```+(jsonl?|ndjson|[ct]sv|ya?ml|)[ \t]*(?=\r?\n)", re.IGNORECASE)
_FENCE_CLOSE = re.compile(rb"[ \t]*```+")


def detect_format(content: Content) -> str:
    """The key of the format that the user chose, or else of the first that recognises the file."""
    chosen = content.options.format
    if chosen is not None and chosen not in FORMATS:
        choices = listed(FORMATS, "or", most=len(FORMATS))
        raise content.error(f"there is no format “{chosen}”. Choose {choices}")
    if chosen in BINARY and chosen not in LOGS:
        return chosen
    for key, format in BINARY.items():
        if format.reader.recognises(content):
            if chosen in TEXTUAL:
                raise content.error(f"this file's format is {format.title}, not {FORMATS[chosen]}")
            return key
    _refuse_unsupported(content)
    if chosen not in ("text", "whole"):
        _strip_code_fence(content)
    if chosen in TEXTUAL:
        return chosen
    found = next(key for key, format in TEXTUAL.items() if format.reader.recognises(content))
    for format in BINARY.values():
        if found == "text" and content.suffix in format.suffixes:
            article = "an" if format.title[0] in "AEIOU" else "a"
            raise content.error(
                f"this file has the name of {article} {format.title}, but is not one"
            )
    return found


def detect_log(content: Content, first: list[Record]) -> str | None:
    chosen = content.options.format
    if chosen in LOGS or chosen in TEXTUAL:  # naming a plain format turns recognition off
        return chosen if chosen in LOGS else None
    values = [typed_value(record) for record in first if record.shape is not Shape.ROW]
    rows = [value for value in values if isinstance(value, dict)]
    recognised = (key for key, log in LOGS.items() if any(map(log.recognises, rows)))
    log = content.log or next(recognised, None)
    return None if log == "chat" and content.options.each else log  # the user chose the turns


def typed_value(record: Record) -> Json:
    return record.value if record.typed is None else record.typed


def _refuse_unsupported(content: Content) -> None:
    if content.options.format is None or b"\0" in content.start[:512]:
        for signature, kind in _UNSUPPORTED:
            if re.match(signature, content.start, re.DOTALL):
                raise content.error(f"this file is {kind}")
    sample = content.head[:8192]
    controls = len(sample) - len(sample.translate(None, _CONTROLS))
    # Odd characters are the subject of some cases, so valid UTF-8 may have many more of them.
    share = 2 if content.encoding == "utf-8" else 16
    if controls > max(len(sample) // share, 3):
        raise content.error(f"this file holds binary data, or text that is not {content.encoding}")


def _strip_code_fence(content: Content) -> None:
    """Text copied from a chat may have one. Its line stays as a blank, to keep line numbers."""
    opening = _FENCE_OPEN.match(content.head)
    if opening is None or not content.is_head_whole or content.suffix == ".txt":
        return
    body, _, last = content.head[opening.end() :].rstrip().rpartition(b"\n")
    label = opening[2].decode().lower()
    if _FENCE_CLOSE.fullmatch(last) and (content.suffix or label):
        content.replace_head(opening[1] + body + b"\n")
        content.suffix = content.suffix or f".{label}"
        content.notices.append("The code fence around the whole text was left out.")
