"""Numbers for a workbook's cells: the value to calculate with, and the format that shows it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from math import isfinite
from typing import NamedTuple

from reviewer.model.record import StoredValue
from reviewer.readers.sheets.number_format import show_number

_KEPT_DIGITS = 15  # Excel turns the further digits of a whole number into zeros
_GENERAL_DIGITS = 11  # without a format, it shows a longer number rounded or with an exponent
_MOST_DECIMALS = 30
_DURATION = re.compile(r"PT(\d+)H(\d+)M([\d.]+)S")
_AMOUNT = re.compile(r"-?([^\d-]*)-?(\d[\d,]*)(?:\.(\d+))?(E[+-]\d+)?(\D*)")
_DATE_ORDERS = ("ymdhms", "dmyhms", "mdyhms", "hms", "Hms", "my")
_CONTINENTAL = str.maketrans(",.", ".,")


class SheetNumber(NamedTuple):
    value: float
    format: str | int  # a format code, or the number of one of Excel's own
    text: str  # what it shows


def of_json(spelled: str) -> SheetNumber | None:
    """None where a cell would change the number, as it would a long id."""
    value, exact = float(spelled), Decimal(spelled)
    if not isfinite(value) or Decimal(repr(value)) != exact:
        return None
    whole, _, decimals = spelled.lstrip("-").partition(".")
    if "e" in spelled.lower():
        return SheetNumber(value, "General", spelled)
    if len(whole) > _KEPT_DIGITS:
        return None
    is_whole_shown = (
        len(exact.as_tuple().digits) <= _KEPT_DIGITS and len(decimals) <= _MOST_DECIMALS
    )
    if is_whole_shown and (len(whole + decimals) > _GENERAL_DIGITS or decimals.endswith("0")):
        return SheetNumber(value, f"0.{'0' * len(decimals)}".rstrip("."), spelled)
    return SheetNumber(value, "General", spelled)


def of_cell(stored: StoredValue, text: str) -> SheetNumber | bool | str:
    """A cell of the user's own workbook. It stays its text where no number would look the same."""
    spelled, code = stored
    if isinstance(spelled, bool):
        return spelled
    if (spelled, text) in (("1", "TRUE"), ("0", "FALSE")):  # as LibreOffice may save a boolean
        return text == "TRUE"
    if spelled.isdigit() and len(spelled) > _KEPT_DIGITS:
        return text
    with suppress(ValueError, ArithmeticError):
        is_moment = ":" in spelled or spelled.startswith("P") or spelled[4:8:3] == "--"
        value = _days(spelled) if is_moment else float(spelled)
        if code is None:
            code = _format_showing(value, text, is_moment)
        elif code in (0, "General") and text.isdigit() and len(text) > _GENERAL_DIGITS:
            code = "0"
        if code is not None and isfinite(value):
            return SheetNumber(value, code or "General", text)
    return text


def _days(iso: str) -> float:
    """A date or duration as Excel counts it."""
    if found := _DURATION.fullmatch(iso):
        return (int(found[1]) * 3600 + int(found[2]) * 60 + float(found[3])) / 86400
    since = datetime.fromisoformat(iso).replace(tzinfo=None) - datetime(1899, 12, 30)
    return since / timedelta(days=1)


def _format_showing(value: float, text: str, is_moment: bool) -> str | None:
    """OpenDocument has no format codes, so find one that shows the value as this text."""
    for shown in (text, text.translate(_CONTINENTAL)):  # a cell takes its reader's separators
        for code in _date_formats(shown) if is_moment else _number_formats(shown):
            with suppress(ValueError, ArithmeticError):
                if show_number(repr(value), code) == shown:
                    return code
    return None


def _number_formats(text: str) -> Iterator[str]:
    yield "General"
    if found := _AMOUNT.fullmatch(text):
        before, whole, decimals, exponent, after = found.groups("")
        digits = "#,##0" if "," in whole else "0" * len(whole) if whole[0] == "0" else "0"
        digits += f".{'0' * len(decimals)}".rstrip(".") + "E+00" * bool(exponent)
        before, after = (re.sub(r"[^%]+", r'"\g<0>"', each) for each in (before, after))
        yield before + digits + after
        yield f"{before}{digits}{after};{before}-{digits}{after}"
        yield f"{digits};{before}{digits}{after}"  # a negative one in brackets


def _date_formats(text: str) -> Iterator[str]:
    for order in _DATE_ORDERS:
        units, code = iter(order), ""
        for part in re.findall(r"\d+|[A-Za-z]+|.", text):
            if part in ("AM", "PM"):
                code += "AM/PM"
            elif not part.isalnum():
                code += f"\\{part}"
            elif (unit := next(units, "")) == "H":
                code += f"[{'h' * min(len(part), 2)}]"
            else:
                code += unit * min(len(part), 4)
        yield code
