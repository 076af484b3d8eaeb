"""Files that hold no cases, whatever their name says."""

import re

from reviewer.readers.content import Content

_UNPACK = "Unpack it first"
_KINDS = (
    (
        rb"SQLite format 3\0",
        "a workspace or another SQLite database, not a file of cases. "
        "Open it as a workspace; on the command line, with -w",
    ),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP", "a picture, not cases"),
    (rb"%PDF-\d", "a PDF document, not cases"),
    (rb"PAR1\x15|ARROW1\0", "a Parquet or Arrow table. Save it as CSV or JSON Lines"),
    (rb"BZh\d1AY&SY|\xfd7zXZ\0|\x28\xb5\x2f\xfd", f"compressed, and not with gzip. {_UNPACK}"),
    (rb"PK\x03\x04|PK\x05\x06", f"a zip file, but no xlsx, ods or Inspect AI log. {_UNPACK}"),
    (rb"7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]", f"an archive. {_UNPACK}"),
    (rb"\{\\rtf1", "formatted text (RTF). Save it as plain text"),
    (
        rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html[ >]|\?xml )",
        "a web page or XML, which cannot be read as cases",
    ),
)
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r\f\x1b"))


def refuse_foreign(content: Content) -> None:
    if content.reading.format is None or b"\0" in content.start[:512]:
        for signature, kind in _KINDS:
            if re.match(signature, content.start, re.DOTALL):
                raise content.error(f"it is {kind}")
    sample = content.head[:8192]
    controls = len(sample) - len(sample.translate(None, _CONTROLS))
    # Odd characters are the subject of some cases, so sound UTF-8 may have many more of them.
    share = 2 if content.encoding == "utf-8" else 16
    if controls > max(len(sample) // share, 3):
        raise content.error(f"it holds binary data, or text that is not {content.encoding}")
