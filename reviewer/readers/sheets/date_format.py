"""A count of days as the date or time that its cell shows. Names are in English."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal

_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August"),
    *("September", "October", "November", "December"),
)
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_PART = re.compile(r"y+|m+|d+|h+|s+|\[(h+|m+|s+)\]", re.IGNORECASE)
_SECONDS_IN = {"h": 3600, "m": 60, "s": 1}


def is_date(tokens: list[str]) -> bool:
    return any(map(_PART.fullmatch, tokens))


def show_date(
    days: Decimal, tokens: list[str], from_1904: bool, literal: Callable[[str], str]
) -> Iterator[str]:
    if days < 0:
        raise ValueError("a negative date")
    codes = [token.lower() for token in tokens]
    exact = (days * 86400).quantize(Decimal(1).scaleb(-codes.count("0")), ROUND_HALF_UP)
    seconds, decimals = int(exact), iter(f"{exact:f}".partition(".")[2])
    # Excel counts a 29 February 1900, which never was.
    epoch = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 31 if days < 60 else 30)
    moment = epoch + timedelta(seconds=seconds)
    has_halves = "am/pm" in codes or "a/p" in codes
    for index, code in enumerate(codes):
        if code == "0":
            yield next(decimals)
        elif code in ("am/pm", "a/p"):
            yield tokens[index].split("/")[moment.hour >= 12]
        elif not _PART.fullmatch(code):
            yield literal(tokens[index])
        elif code[0] == "[":
            yield str(seconds // _SECONDS_IN[code[1]]).zfill(len(code) - 2)
        elif code[0] == "y":
            yield str(moment.year)[-4 if len(code) > 2 else -2 :]
        elif code[0] in "md" and len(code) > 2:
            name = _MONTHS[moment.month - 1] if code[0] == "m" else _DAYS[moment.weekday()]
            yield name[:3] if len(code) == 3 else name[0] if code == "mmmmm" else name
        else:
            numbers = {
                "d": moment.day,
                "h": (moment.hour - 1) % 12 + 1 if has_halves else moment.hour,
                "m": moment.minute if _means_minutes(codes, index) else moment.month,
                "s": moment.second,
            }
            yield str(numbers[code[0]]).zfill(min(len(code), 2))


def _means_minutes(codes: list[str], index: int) -> bool:
    """An m is the month, unless it follows hours or comes before seconds."""
    before = [code.strip("[")[0] for code in codes[:index] if _PART.fullmatch(code)]
    after = [code.strip("[")[0] for code in codes[index + 1 :] if _PART.fullmatch(code)]
    return before[-1:] == ["h"] or after[:1] == ["s"]
