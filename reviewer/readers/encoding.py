"""Text encodings: telling UTF-8, UTF-16 and Windows-1252 apart, and converting to UTF-8.

charset-normalizer cannot do this. It takes short Windows-1252 texts for UTF-16, and does not
recognise UTF-8 with one broken byte, which must spoil only its own record.
"""

import codecs
import re
from collections.abc import Callable, Iterator
from itertools import chain

_BOMS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_NEVER_IN_TEXT = re.compile(r"[\x01-\x08\x0e-\x1a\ufffd]")
_SAMPLE_BYTES = 64 << 10
_KEEP_BROKEN = "reviewer.keep-broken"


def _keep_broken(error: UnicodeError) -> tuple[str | bytes, int]:
    """Turn what cannot be decoded into a byte that is never UTF-8, so its record is invalid."""
    assert isinstance(error, UnicodeDecodeError | UnicodeEncodeError)
    return ("\udcff" if isinstance(error, UnicodeDecodeError) else b"\xff"), error.end


codecs.register_error(_KEEP_BROKEN, _keep_broken)


def codec_name(name: str) -> str:
    """The one spelling of a text encoding's name. Raises LookupError."""
    try:
        "a".encode(name)
    except ValueError as error:
        raise LookupError(name) from error
    known = codecs.lookup(name).name
    return {"utf-8-sig": "utf-8", "cp1252": "windows-1252"}.get(known, known)


def detect_unicode(start: bytes) -> str | None:
    """What a byte-order mark says, or the zero bytes of UTF-16 without one."""
    for mark, name in _BOMS:
        if start.startswith(mark):
            return name
    sample = start[:4096]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > max(len(sample) // 8, 4 * min(even, odd), 1):
        return "utf-16-le" if odd > even else "utf-16-be"
    return next((name for name in ("utf-16-le", "utf-16-be") if _is_utf16(sample, name)), None)


def _is_utf16(sample: bytes, name: str) -> bool:
    """Non-Latin scripts have few zero bytes, so look for an ASCII header or UTF-16 line ends."""
    text = sample.decode(name, "replace")[: len(sample) // 2]
    if "\0" in text or "\ufffd" in text[:-1]:
        return False
    if len(text) >= 4 and text[:4].isascii():
        return True
    is_plain_utf8 = not _NEVER_IN_TEXT.search(sample.decode("utf-8", "replace")[:-1])
    return not is_plain_utf8 and 2 * text.count("\n") > sample.count(b"\n")


def to_utf8(chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    if encoding == "utf-8":
        return chunks
    texts = codecs.iterdecode(chunks, encoding, _KEEP_BROKEN)
    return (text.encode("utf-8", _KEEP_BROKEN) for text in texts)


def utf8_or_windows(chunks: Iterator[bytes], on_windows: Callable[[], None]) -> Iterator[bytes]:
    """The two agree on ASCII, so the choice waits for the first other byte, however late."""
    for chunk in chunks:
        if chunk.isascii():
            yield chunk
            continue
        ahead = [chunk, next(chunks, b"")]
        is_utf8 = _is_mostly_utf8(b"".join(ahead))
        if not is_utf8:
            on_windows()
        yield from to_utf8(chain(ahead, chunks), "utf-8" if is_utf8 else "windows-1252")


def _is_mostly_utf8(data: bytes) -> bool:
    first = _NOT_ASCII.search(data)
    sample = data[first.start() if first else 0 :][:_SAMPLE_BYTES]
    # A character cut in two by the end of the sample is not counted as broken.
    text, used = codecs.utf_8_decode(sample, "ignore", len(sample) < _SAMPLE_BYTES)
    characters = len(text) - len(text.encode("ascii", "ignore"))
    stray_bytes = used - len(text.encode())
    return characters >= min(stray_bytes, 1 + stray_bytes // 2)
