"""“Only when the column … is …”, to and from the JMESPath of a check's `when`."""

import json
import re
from typing import NamedTuple

from reviewer.model.fields import quoted

# Values are compared as text, so that a table's cell and JSON's number or boolean act alike.
_TEXT = "to_string(not_null({column}, ''))"
OPERATORS = {
    "is": "to_string({column}) == {value}",
    "is not": "to_string({column}) != {value}",
    "contains": f"contains({_TEXT}, {{value}})",
    "is empty": f"{_TEXT} == ''",
    "is not empty": f"{_TEXT} != ''",
}
_BY_HAND = {"is": "{column} == {value}", "is not": "{column} != {value}"}
_STRING = r'"(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"'
_GROUPS = {
    "column": rf"(?P<column>[A-Za-z_][A-Za-z0-9_.]*|{_STRING})",
    "value": rf"(?:'(?P<plain>[^'\\]*)'|`(?P<escaped>{_STRING})`)",
}


class ColumnCondition(NamedTuple):
    column: str
    operator: str
    value: str = ""

    @property
    def has_value(self) -> bool:
        return "{value}" in OPERATORS[self.operator]

    @property
    def is_complete(self) -> bool:
        return bool(self.column and (self.value or not self.has_value))

    def __str__(self) -> str:
        return (
            f"“{self.column}” {self.operator}"
            + (f" “{self.value}”" if self.value else " …") * self.has_value
        )

    def expression(self) -> str:
        value = f"'{self.value}'"
        if "'" in self.value or "\\" in self.value:
            value = "`{}`".format(json.dumps(self.value).replace("`", r"\u0060"))
        return OPERATORS[self.operator].format(column=quoted(self.column), value=value)


def read_condition(expression: str) -> ColumnCondition | None:
    """None for one that only a JMESPath can state."""
    for operator, form in (*OPERATORS.items(), *_BY_HAND.items()):
        pattern = re.escape(form).replace(r"\{", "{").replace(r"\}", "}").format(**_GROUPS)
        if found := re.fullmatch(pattern, expression):
            parts = found.groupdict()
            value = parts.get("plain") or _text(parts.get("escaped") or "")
            return ColumnCondition(_text(parts["column"]), operator, value)
    return None


def _text(written: str) -> str:
    return str(json.loads(written, strict=False)) if written.startswith('"') else written
