"""A kind of fault, declared once so that its code always has the same title."""

from typing import NamedTuple

from reviewer.model.result import Cause


class Fault(NamedTuple):
    code: str
    title: str
    field: str

    def cause(self, message: str, start: int | None = None, end: int | None = None) -> Cause:
        return Cause(self.code, self.title, message, self.field, start, end)
