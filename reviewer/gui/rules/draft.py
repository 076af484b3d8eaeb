"""A rule while it is being edited, when it need not make sense yet."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Self

from reviewer.evaluators.rules.build import KINDS, parse, read_text, well_formed
from reviewer.evaluators.rules.options import is_default
from reviewer.model.jsonvalue import JsonObject


@dataclass(eq=False)
class CheckDraft:
    values: JsonObject  # also those of kinds it had before, so that changing back loses nothing
    after: "CheckDraft | None" = None  # the check itself, so that renaming it breaks nothing

    @property
    def name(self) -> str:
        return str(self.values["name"])

    @property
    def kind(self) -> str:
        return str(self.values["kind"])

    def table(self) -> JsonObject:
        table = {"name": self.name, "kind": self.kind}
        if self.after:
            table["after"] = self.after.name
        elif self.values.get("field"):
            table["field"] = self.values["field"]
        for option in KINDS[self.kind].options:
            value = self.values.get(option.key)
            if value and not is_default(option, value):
                table[option.key] = value
        return table


class Draft:
    def __init__(self, table: JsonObject) -> None:
        self.name: str = table["name"]
        self.description: str = table.get("description", "")
        self.checks: list[CheckDraft] = []
        for values in table["check"]:
            after = next((each for each in self.checks if each.name == values.get("after")), None)
            self.checks.append(CheckDraft(dict(values), after))
        self.path: Path | None = None  # the file that it was read from or saved to
        self.text = ""  # that file's, for its comments

    @classmethod
    def read(cls, path: Path) -> Self:
        """A file with a broken pattern or a lost schema opens, so that it can be mended."""
        text = read_text(path)
        draft = cls(well_formed(parse(text, str(path)), str(path)))
        draft.path, draft.text = path.absolute(), text
        return draft

    @property
    def folder(self) -> Path:
        """Where a schema's path starts."""
        return self.path.parent if self.path else Path.cwd()

    def table(self) -> JsonObject:
        described = {"description": self.description} if self.description else {}
        return {"name": self.name, **described, "check": [each.table() for each in self.checks]}

    def add(self, kind: str) -> None:
        """The new check reads what the last one reads, or its payload if that is a fence."""
        taken = {check.name for check in self.checks}
        names = (f"{kind}-{number}" if number > 1 else kind for number in count(1))
        last = self.checks[-1]
        values = {"name": next(name for name in names if name not in taken), "kind": kind}
        values["field"] = last.values.get("field", "")
        self.checks.append(CheckDraft(values, last if last.kind == "fence" else last.after))

    def remove(self, index: int) -> None:
        """Checks that read its payload then read what it read."""
        gone = self.checks.pop(index)
        for check in self.checks:
            if check.after is gone:
                check.after, check.values["field"] = gone.after, gone.values.get("field", "")

    def can_swap(self, index: int) -> bool:
        """Whether a check and the next can change places."""
        checks = self.checks
        return 0 <= index < len(checks) - 1 and checks[index + 1].after is not checks[index]

    def swap(self, index: int) -> None:
        self.checks.insert(index, self.checks.pop(index + 1))
