"""Exact JSON: every character and digit that is read can be written again."""

import json
import math
from collections.abc import Callable, Sequence
from typing import Any, Self, TypeAlias

import msgspec

from reviewer.model.limits import NESTING_LEVELS

Json: TypeAlias = Any
JsonObject: TypeAlias = dict[str, Any]


class Number(float):
    """A number with a fraction or exponent that remembers its spelling, so 1.10 stays 1.10."""

    __slots__ = ("text",)
    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = text
        return number

    def __reduce__(self) -> tuple[type[Self], tuple[str]]:
        return type(self), (self.text,)


class TooDeepError(ValueError):
    def __init__(self) -> None:
        super().__init__(f"nested more than {NESTING_LEVELS} levels deep")


def _integer(text: str) -> int | Number:
    try:
        return int(text)
    except ValueError:  # more digits than Python converts
        return Number(text)


_decode = msgspec.json.Decoder(float_hook=Number).decode
_lenient = json.JSONDecoder(parse_float=Number, parse_int=_integer, parse_constant=Number)
loads_own_at = _lenient.raw_decode
"""As `loads_own`, for the value that starts at an index. Returns it and where it ends."""


def loads(text: bytes | str) -> Json:
    """Parse outside JSON. Raises json.JSONDecodeError, UnicodeDecodeError or TooDeepError."""
    try:
        value = loads_own(text)
    except RecursionError:
        raise TooDeepError from None
    if len(text) > 2 * NESTING_LEVELS and is_too_deep(value):
        raise TooDeepError
    return value


def loads_own(text: bytes | str) -> Json:
    """Parse JSON that `dumps` wrote, which may wrap a value that is at the nesting limit."""
    try:
        return _decode(text)
    except (msgspec.MsgspecError, UnicodeError):
        # msgspec refuses lone surrogates and NaN, and its errors give no line and column.
        return _lenient.decode(text if isinstance(text, str) else text.decode())


def is_too_deep(value: Json) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(NESTING_LEVELS):
        if not level:
            return False
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
    return bool(level)


def _as_spelled(number: float) -> str:
    text = number.text if isinstance(number, Number) else repr(number)
    return text if text[-1].isdigit() else "null"  # JSON has no NaN or Infinity


def _normalised(number: float) -> str:
    if not math.isfinite(number):
        return _as_spelled(number)
    return str(int(number)) if number.is_integer() else repr(float(number))


def _encoders(
    spell: Callable[[float], str], *, sort: bool
) -> tuple[Callable[[Json], bytes], Callable[[Sequence[Json]], bytes]]:
    def encode_number(value: object) -> msgspec.Raw:
        if not isinstance(value, float):
            raise TypeError(f"{type(value).__name__} is not a JSON value")
        return msgspec.Raw(spell(value))

    def write(value: Json) -> str:
        if isinstance(value, msgspec.Struct):
            value = msgspec.to_builtins(value, builtin_types=(Number,))
        if isinstance(value, dict):
            members = []
            for key in sorted(value) if sort else value:
                members.append(f"{write(key)}:{write(value[key])}")
            return "{" + ",".join(members) + "}"
        if isinstance(value, list | tuple):
            return "[" + ",".join(map(write, value)) + "]"
        return spell(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)

    encoder = msgspec.json.Encoder(enc_hook=encode_number, order="sorted" if sort else None)
    fast = encoder.encode

    def encode(value: Json) -> bytes:
        try:
            return fast(value)
        except UnicodeEncodeError:  # a lone surrogate, which only an escape can spell
            return write(value).encode("utf-8", "backslashreplace")

    def encode_lines(values: Sequence[Json]) -> bytes:
        try:
            return encoder.encode_lines(values)
        except UnicodeEncodeError:
            return b"".join(encode(value) + b"\n" for value in values)

    return encode, encode_lines


dumps, dumps_lines = _encoders(_as_spelled, sort=False)
"""Compact UTF-8, with escapes only where JSON needs them."""

canonical, canonical_lines = _encoders(_normalised, sort=True)
"""The same bytes for equal values. Case keys hash this, so it can never change."""


def each_line(lines: bytes) -> list[bytes]:
    """Split the result of `dumps_lines`, which is faster than encoding each value."""
    each = lines.split(b"\n")
    each.pop()
    return each


def dumps_text(value: Json) -> str:
    return dumps(value).decode()


def same(left: Json, right: Json) -> bool:
    """Equality as JSON means it: `true` is not `1`, and `2.0` is `2`."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(map(same, left.values(), map(right.get, left)))
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    return isinstance(left, bool) == isinstance(right, bool) and bool(left == right)


def differing_keys(left: Json, right: Json) -> set[str]:
    """The top-level keys that only one object has, or whose values differ."""
    left, right = (side if isinstance(side, dict) else {} for side in (left, right))
    return {
        key
        for key in left.keys() | right.keys()
        if key not in left or key not in right or not same(left[key], right[key])
    }


def as_text(value: Json) -> str:
    """Text as it is, and any other value as JSON."""
    return value if isinstance(value, str) else dumps_text(value)


def kind_of(value: Json) -> str:
    """What a value is, in words that fit into a sentence."""
    if value is None or isinstance(value, bool):
        return dumps_text(value)
    if isinstance(value, str):
        return "text"
    if isinstance(value, list):
        return "a list"
    return "an object" if isinstance(value, dict) else "a number"
