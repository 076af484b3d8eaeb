"""JSON text to records: one from its bytes, or many from a stream of any length."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import cast

import msgspec

from reviewer.model.errors import UnusableFileError
from reviewer.model.jsonvalue import Number, TooDeepError, is_too_deep, kind_of, loads
from reviewer.model.limits import NESTING_LEVELS, RECORD_BYTES
from reviewer.model.record import Record, Shape
from reviewer.readers import faults
from reviewer.readers.content import Content
from reviewer.readers.json_comments import COMMENT, has_comments, without_comments

SHALLOW_BYTES = 2 * NESTING_LEVELS  # a shorter text cannot be nested past the limit
_EXCERPT_LENGTH = 24

decode_object = msgspec.json.Decoder(dict, float_hook=Number).decode
"""The fast decoder. After one of DECODE_ERRORS, call `json_record`, which handles any text."""
DECODE_ERRORS = (msgspec.MsgspecError, ValueError, RecursionError)
decode_at = json.JSONDecoder(parse_float=Number, parse_constant=Number).raw_decode

_STRING_BODY = r'(?:[^"\\]++|\\.)*+'
_FLAT = rf'[^"/\[\]{{}}]++|"{_STRING_BODY}"'
_BALANCED = rf"(?:{_FLAT})*+"
for _ in range(3):  # shallow values are passed in one step
    _BALANCED = rf"(?:{_FLAT}|[\[{{]{_BALANCED}[\]}}])*+"

_IN_STRING = re.compile(_STRING_BODY, re.DOTALL)
_IN_BRACKETS = re.compile(_BALANCED, re.DOTALL)
_IN_WORD = re.compile(r"[^,\]}\n]*+")
_SLASH = re.compile(rf"{COMMENT}|/(?=[^/*])|(?<=[A-Za-z]:)//", re.DOTALL)
_OPENERS = re.compile(r"[\[{]*+")
_CLOSERS = re.compile(r"[\]}]*+")
_SPACE = re.compile(r"[ \t\r\n\ufeff]*+")
_COMMA = re.compile(r"[ \t\r\n]*+,[ \t\r\n]*+")
_BOUNDARY = re.compile(rf'({_COMMA.pattern})(\{{\s*+"[^"]{{0,40}})')


def json_record(line: int | None, raw: bytes) -> Record:
    if len(raw) > RECORD_BYTES:
        return faults.oversized(line, raw)
    try:
        value = loads(raw)
    except TooDeepError:
        return faults.too_deep(line, raw)
    except UnicodeDecodeError as error:
        return faults.undecodable(line, raw, error)
    except json.JSONDecodeError as error:
        place = f"Line {line + error.lineno - 1}" if line else f"Line {error.lineno} of the record"
        return faults.broken("broken-json", line, raw, f"{place}: {describe(error)}.")
    if isinstance(value, dict | list | str):
        return Record(line, raw, value)
    message = f"Expected an object or a text; found {kind_of(value)}."
    return Record(line, raw, value, fault=faults.cause("not-a-record", message))


def _is_unclosed_string(error: json.JSONDecodeError) -> bool:
    """The decoder stops at a quote where a string may begin only if that string never ends."""
    before = error.doc[: error.pos].rstrip(" \t\r\n")[-1:]
    return error.doc.startswith('"', error.pos) and before in ("", "{", "[", ",", ":")


def ends_early(error: json.JSONDecodeError) -> bool:
    """Whether the text stops inside its last token, as that of a truncated file does."""
    rest = error.doc[error.pos :].strip()
    return _is_unclosed_string(error) or (
        len(rest) < _EXCERPT_LENGTH and not any(mark in rest for mark in '{}[],:"')
    )


def describe(error: json.JSONDecodeError) -> str:
    found = error.doc[error.pos : error.pos + _EXCERPT_LENGTH].partition("\n")[0].strip()
    if _is_unclosed_string(error) or not error.doc[error.pos :].strip():
        return "the JSON ends before the record is complete"
    what = error.msg.removesuffix(" at").replace("Expecting", "expected")
    return f"{what[0].lower()}{what[1:]} at " + (f"“{found}”" if found else "the end of the line")


def _end(pattern: re.Pattern[str], text: str, at: int) -> int:
    return cast("re.Match[str]", pattern.match(text, at)).end()  # each matches the empty text


class CutOffError(Exception):
    """The text ends inside a value. `record` keeps what there was of it."""

    def __init__(self, line: int, raw: bytes = b"") -> None:
        message = f"The file ends before the JSON at line {line} is complete."
        self.record = faults.broken("cut-off", line, raw, message)


class Scanner:
    def __init__(self, content: Content, start: int = 0) -> None:
        """Begins `start` characters into the content's head."""
        self._content = content
        self._texts = codecs.iterdecode(content.chunks(), "utf-8", "surrogateescape")
        self._text = ""
        self._at = 0
        self._may_split = False
        self._has_comments = content.suffix == ".jsonc"
        self.line = 1
        while len(self._text) < start and self._fill():
            pass
        self._advance(start)

    def peek(self) -> str:
        """The next character that is not white space or a comment; empty at the end."""
        while True:
            self._advance(_end(_SPACE, self._text, self._at))
            mark = self._text[self._at : self._at + 1]
            if not (self._skip_comment() if mark == "/" else not mark and self._fill()):
                return mark

    def _skip_comment(self) -> bool:
        while not (found := _SLASH.match(self._text, self._at)):
            if len(self._text) - self._at > RECORD_BYTES or not self._fill():
                break
        if found is None:
            is_last_line = self._text.startswith("//", self._at)
            if not is_last_line or len(self._text) - self._at > RECORD_BYTES:
                raise self._content.error("broken JSON, a comment never ends", self.line)
        elif len(found[0]) == 1:
            return False
        self._advance(found.end() if found else len(self._text))
        self._has_comments = True
        return True

    def take(self, mark: str) -> bool:
        is_next = self.peek() == mark
        self._at += is_next
        return is_next

    def expect(self, mark: str, wanted: str) -> None:
        if not self.take(mark):
            raise self.unexpected(wanted)

    def unexpected(self, wanted: str) -> UnusableFileError | CutOffError:
        if not self.peek():
            return CutOffError(self.line)
        found = self._text[self._at : self._at + 24].splitlines()[0]
        return self._content.error(f"broken JSON, expected {wanted} at “{found}”", self.line)

    def elements(self) -> Iterator[Record]:
        """The records of the array that comes next."""
        self.expect("[", "a list")
        while not self.take("]"):
            yield from self._uniform_objects()
            yield from self._buffered_objects()
            if self.peek() != "]":
                yield self.record()
                if self.peek() != "]":
                    self.expect(",", "“,” or “]”")

    def keys(self) -> Iterator[str]:
        """The keys of the object that comes next. The caller takes the value after each."""
        self.expect("{", "an object")
        while not self.take("}"):
            if self.peek() != '"':
                raise self.unexpected("a key in double quotes")
            key = self.record().value
            self.expect(":", "“:”")
            yield str(key)
            if self.peek() != "}":
                self.expect(",", "“,” or “}”")

    def record(self) -> Record:
        """The next value. A broken one gives an invalid record, provided its end can be found."""
        first = self.peek()
        if first in ("", ",", "]", "}"):
            raise self.unexpected("a value")
        line = self.line
        raw, last = self._scan_value(first)
        if last and first + last not in ("{]", "[}"):
            record = json_record(line, raw)
            is_broken = record.fault and record.fault.code == "broken-json"
            return self._despite_comments(record) if is_broken else record
        try:
            decode_at(without_comments(raw.decode("utf-8", "replace")))
        except json.JSONDecodeError as error:
            if not ends_early(error):
                place = line + error.lineno - 1
                raise self._content.error(f"broken JSON, {describe(error)}", place) from None
        except RecursionError:
            cause = f"a record is nested past {faults.NESTING_LIMIT} and never ends"
            raise self._content.error(cause, line) from None
        except ValueError:  # a number too long for this decoder
            pass
        if len(raw) > RECORD_BYTES:
            raise self._content.error(f"a record runs past {faults.RECORD_LIMIT} to the end", line)
        raise CutOffError(line, raw)

    def _despite_comments(self, broken: Record) -> Record:
        """A file with comments may also have a comma after a last member. The raw text stays."""
        text = broken.raw.decode()
        self._has_comments |= has_comments(text)
        if not self._has_comments:
            return broken
        record = json_record(broken.line, without_comments(text).encode())
        return msgspec.structs.replace(record, raw=broken.raw, shape=Shape.OTHER)

    def _uniform_objects(self) -> Iterator[Record]:
        """Split the buffer wherever the comma and key that follow the first object recur.

        This is for speed. A match inside an object leaves a piece that does not decode, and the
        slower methods go on from there.
        """
        if not self._may_split or self.peek() != "{":
            return
        self._may_split = False  # once for each chunk
        try:
            boundary = _BOUNDARY.match(self._text, decode_at(self._text, self._at)[1])
            data = self._text[self._at :].encode()
        except DECODE_ERRORS:
            return
        if boundary is None or 0 in data:
            return
        comma, opening = boundary[1].encode(), boundary[2].encode()
        pieces = data.replace(b"}" + comma + opening, b"}\0" + opening).split(b"\0")
        line, lines_between, size = self.line, comma.count(b"\n"), 0
        for raw in pieces[:-1]:
            try:
                value = decode_object(raw)
            except DECODE_ERRORS:
                break
            if len(raw) > SHALLOW_BYTES and is_too_deep(value):
                break
            yield Record(line, raw, value)
            line += lines_between + raw.count(10)
            size += len(raw) + len(comma)
        self._at += len(data[:size].decode())
        self.line = line

    def _buffered_objects(self) -> list[Record]:
        """The valid objects in the buffer that have a comma after them."""
        text, at, line = self._text, self._at, self.line
        records = []
        try:
            while True:
                value, end = decode_at(text, at)
                comma = _COMMA.match(text, end)
                if comma is None or type(value) is not dict:
                    break
                if end - at > SHALLOW_BYTES and is_too_deep(value):
                    break
                records.append(Record(line, text[at:end].encode(), value))
                end = comma.end()
                line += text.count("\n", at, end)
                at = end
        except (ValueError, RecursionError):
            pass  # `record` takes it from here
        self._at, self.line = at, line
        return records

    def _scan_value(self, first: str) -> tuple[bytes, str]:
        """The next value's text, cut past the limit, and its last character (empty if cut off)."""
        kept = bytearray()
        is_word, in_string, depth = first not in '"[{', first == '"', int(first in "[{")
        at = self._at + 1
        while True:
            if is_word:
                at = _end(_IN_WORD, self._text, at)
                is_complete = at < len(self._text)
            else:
                at, depth, in_string = _walk(self._text, at, depth, in_string)
                is_complete = not depth and not in_string
            if len(kept) <= RECORD_BYTES:
                kept += self._text[self._at : at].encode("utf-8", "surrogateescape")
            self._advance(at)
            if is_complete:
                return bytes(kept), self._text[at - 1]
            if len(self._text) - self._at > RECORD_BYTES:
                raise self._content.error("broken JSON, a comment never ends", self.line)
            if not self._fill():
                rest = self._text[self._at :].encode("utf-8", "surrogateescape")
                return bytes(kept) + rest, first if is_word else ""
            at = 0

    def _advance(self, to: int) -> None:
        self.line += self._text.count("\n", self._at, to)
        self._at = to

    def _fill(self) -> bool:
        more = next(self._texts, None)
        if more is not None:
            self._text, self._at = self._text[self._at :] + more, 0
            self._may_split = True
        return more is not None


def _walk(text: str, at: int, depth: int, in_string: bool) -> tuple[int, int, bool]:
    """Go on until every bracket and quote is closed, or the text is used up."""
    while in_string or depth:
        at = _end(_IN_STRING if in_string else _IN_BRACKETS, text, at)
        mark = text[at : at + 1]
        if mark in ("", "\\"):  # an escape's other half is yet to come
            break
        if mark == '"':
            in_string, at = not in_string, at + 1
        elif mark == "/":
            if (passed := _SLASH.match(text, at)) is None:  # the comment's end is yet to come
                break
            at = passed.end()
        elif mark in "[{":
            run = _end(_OPENERS, text, at) - at
            depth, at = depth + run, at + run
        else:
            run = min(_end(_CLOSERS, text, at) - at, depth)
            depth, at = depth - run, at + run
    return at, depth, in_string
