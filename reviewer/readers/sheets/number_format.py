"""A stored number as its cell shows it: 7 may be 007, 700% or a day in January 1900."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

from reviewer.model.record import StoredValue

FIRST_CUSTOM_FORMAT = 164

# Those that follow the reader's regional settings are written as in ISO 8601.
_BUILT_IN = {
    0: "General",
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    14: "yyyy-mm-dd",
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    20: "h:mm",
    21: "h:mm:ss",
    22: "yyyy-mm-dd hh:mm",
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    **dict.fromkeys((37, 38), "#,##0;(#,##0)"),
    **dict.fromkeys((39, 40), "#,##0.00;(#,##0.00)"),
    **dict.fromkeys((*range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd"),
    48: "##0.0E+0",
    49: "@",
}
_TOKEN = re.compile(
    r'"[^"]*"?|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.',
    re.IGNORECASE | re.DOTALL,
)
_DIGITS = ("0", "#", "?")
_LONGEST_CODE = 255
_ROUNDING = Context(prec=1000, rounding=ROUND_HALF_UP)
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August"),
    *("September", "October", "November", "December"),
)
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_DATE_PART = re.compile(r"y+|m+|d+|h+|s+|\[(h+|m+|s+)\]", re.IGNORECASE)
_DAYS_TO_1904 = 1462
_SECONDS_IN = {"h": 3600, "m": 60, "s": 1}


class NumberFormats:
    def __init__(self, notices: list[str], from_1904: bool) -> None:
        self.codes = dict(_BUILT_IN)
        self._notices = notices
        self._from_1904 = from_1904
        self._unknown: set[str] = set()

    def show(self, stored: str, format_id: int) -> str:
        code = self.codes.get(format_id, "General")
        try:
            return show_number(stored, code, self._from_1904)
        except (ValueError, ArithmeticError):
            if code not in self._unknown:
                self._unknown.add(code)
                self._notices.append(
                    f"The format {code[:60]} could not be applied to {stored[:30]}. "
                    "Such numbers were read without their format."
                )
            return _general(stored)

    def stored_value(self, stored: str, format_id: int) -> StoredValue:
        """A built-in format is given by its number, since it follows the regional settings."""
        code = self.codes.get(format_id, "General")
        if self._from_1904 and _names_a_day(code):
            with suppress(ValueError):
                stored = repr(float(stored) + _DAYS_TO_1904)
        return stored, format_id if code is _BUILT_IN.get(format_id) else code


def show_number(stored: str, code: str, from_1904: bool = False) -> str:
    """Raises ValueError or ArithmeticError where the format is not understood or cannot apply."""
    if code.lower() in ("general", "@", ""):
        return _general(stored)
    number = Decimal(f"{float(stored):.15g}")  # as many digits as a spreadsheet shows
    if not number.is_finite() or len(code) > _LONGEST_CODE:
        raise ValueError(code)
    sections = _sections(code)
    index = 1 if number < 0 and len(sections) > 1 else 2 if not number and len(sections) > 2 else 0
    tokens = sections[index]
    if _is_date(tokens):
        return "".join(_show_date(number, tokens, from_1904)).strip()
    text = _digits(abs(number), tokens).strip()
    is_negative = number < 0 and index == 0 and re.search("[1-9]", text)
    return f"-{text}" if is_negative else text


def _general(stored: str) -> str:
    """Every digit of a whole number is kept, since it may be an id."""
    if stored.isdigit():
        return stored
    text = f"{float(stored):.15g}"
    return f"{Decimal(text):f}" if 1e-9 <= abs(float(text)) < 1e21 else text.upper()


@lru_cache(maxsize=256)
def _sections(code: str) -> list[list[str]]:
    """The tokens for positive numbers, negative ones and zero."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token.startswith(("[<", "[>", "[=")):
            raise ValueError("a condition")
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return [section for section in sections if "@" not in section] or [["General"]]


def _literal(token: str) -> str:
    if token.startswith("[$"):  # a currency and its region, as in [$€-407]
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*":  # a colour, or padding
        return ""
    return token.strip('"') if token[0] == '"' else token[-1] if token[0] == "\\" else token


def _digits(number: Decimal, tokens: list[str]) -> str:
    places = [index for index, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        general = _general(str(number))
        return "".join(general if each.lower() == "general" else _literal(each) for each in tokens)
    if "/" in tokens and "?" in tokens:
        raise ValueError("a fraction")
    number = number.scaleb(2 * tokens.count("%"))
    tokens = list(tokens)
    while tokens[places[-1] + 1 : places[-1] + 2] == [","]:  # each divides by a thousand
        number = number.scaleb(-3)
        del tokens[places[-1] + 1]
    marks = [index for index, token in enumerate(tokens) if token.lower() in ("e+", "e-")]
    if marks:
        return _scientific(number, tokens[: marks[0]], tokens[marks[0]], tokens[marks[0] + 1 :])
    return _fixed(number, tokens)


def _around_point(tokens: list[str]) -> tuple[list[str], list[str]]:
    point = tokens.index(".") if "." in tokens else len(tokens)
    return tokens[:point], tokens[point:]


def _rounded(number: Decimal, after: list[str]) -> Decimal:
    return _ROUNDING.quantize(number, Decimal(1).scaleb(-sum(each in _DIGITS for each in after)))


def _scientific(number: Decimal, mantissa: list[str], mark: str, tail: list[str]) -> str:
    before, after = _around_point(mantissa)
    step = max(sum(token in _DIGITS for token in before), 1)
    exponent = number.adjusted() // step * step if number else 0
    if _rounded(number.scaleb(-exponent), after) >= 10**step:
        exponent += step
    sign = "-" if exponent < 0 else mark[1].strip("-")
    power = _fixed(Decimal(abs(exponent)), tail)
    return f"{_fixed(number.scaleb(-exponent), mantissa)}{mark[0]}{sign}{power}"


def _fixed(number: Decimal, tokens: list[str]) -> str:
    before, after = _around_point(tokens)
    whole, _, fraction = f"{_rounded(number, after):f}".partition(".")
    decimals = list(fraction.rstrip("0"))
    text = _whole(whole.lstrip("0"), before)
    for token in after:
        if token in _DIGITS:
            text += decimals.pop(0) if decimals else token.strip("#?")
        else:
            text += _literal(token)
    return text


def _whole(digits: str, tokens: list[str]) -> str:
    """Fill the places from the right. The first takes all the digits that are left."""
    places = [index for index, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return "".join(map(_literal, tokens)) + digits
    inner = tokens[places[0] : places[-1] + 1]
    if "0" in inner:
        digits = digits.zfill(sum(token in _DIGITS for token in inner[inner.index("0") :]))
    left = list(digits)
    if "," in inner:
        for index in range(len(left) - 4, -1, -3):
            left[index] += ","
    shown = [_literal(token) for token in tokens]
    for index in reversed(range(places[0] + 1, places[-1] + 1)):
        if tokens[index] in (*_DIGITS, ","):
            shown[index] = left.pop() if left and tokens[index] != "," else ""
    shown[places[0]] = "".join(left)
    return "".join(shown)


def _names_a_day(code: str) -> bool:
    return any(token.lower().startswith(("y", "d", "mmm")) for token in _TOKEN.findall(code))


def _is_date(tokens: list[str]) -> bool:
    return any(map(_DATE_PART.fullmatch, tokens))


def _show_date(days: Decimal, tokens: list[str], from_1904: bool) -> Iterator[str]:
    """The parts of a count of days as a date or time. Names are in English."""
    if days < 0:
        raise ValueError("a negative date")
    codes = [token.lower() for token in tokens]
    exact = (days * 86400).quantize(Decimal(1).scaleb(-codes.count("0")), ROUND_HALF_UP)
    seconds, decimals = int(exact), iter(f"{exact:f}".partition(".")[2])
    # Excel counts a 29 February 1900, which did not exist.
    epoch = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 31 if days < 60 else 30)
    moment = epoch + timedelta(seconds=seconds)
    is_12_hour = "am/pm" in codes or "a/p" in codes
    for index, code in enumerate(codes):
        if code == "0":
            yield next(decimals)
        elif code in ("am/pm", "a/p"):
            yield tokens[index].split("/")[moment.hour >= 12]
        elif not _DATE_PART.fullmatch(code):
            yield _literal(tokens[index])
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
                "h": (moment.hour - 1) % 12 + 1 if is_12_hour else moment.hour,
                "m": moment.minute if _means_minutes(codes, index) else moment.month,
                "s": moment.second,
            }
            yield str(numbers[code[0]]).zfill(min(len(code), 2))


def _means_minutes(codes: list[str], index: int) -> bool:
    """An m is the month, unless it follows hours or comes before seconds."""
    before = [code.strip("[")[0] for code in codes[:index] if _DATE_PART.fullmatch(code)]
    after = [code.strip("[")[0] for code in codes[index + 1 :] if _DATE_PART.fullmatch(code)]
    return before[-1:] == ["h"] or after[:1] == ["s"]
