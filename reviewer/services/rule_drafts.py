"""A rule that is being edited and may be incomplete: its templates, edits and saving."""

from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Self

from reviewer.evaluators import BUILT_IN, Evaluator
from reviewer.evaluators.rules.build import KINDS, build, well_formed
from reviewer.evaluators.rules.from_record import from_options
from reviewer.evaluators.rules.options import RuleError, is_default
from reviewer.evaluators.rules.rule_text import parse, read_text
from reviewer.evaluators.rules.toml_text import relocated, to_toml
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.resources import resource
from reviewer.writers.atomic import replacing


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
            if value not in (None, "", []) and not is_default(option, value):
                table[option.key] = value
        for key in ("title", "when", *from_options(KINDS[self.kind])):
            if self.values.get(key) and key.removesuffix("-from") not in table:
                table[key] = self.values[key]
        return table


class RuleDraft:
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


InputFor = Callable[[Evaluator], JsonObject | None]

_DEFAULT_TEMPLATE = "no-comma"
# Each holds exactly the cases that its built-in evaluator holds, with another form of output.
_CHECKS: dict[str, JsonObject] = {
    "reported-speech": {
        "name": "report",
        "kind": "grammar",
        "field": "line",
        "pattern": r"(?P<reporter>[A-Za-z]+) reports "
        r"\[(?P<quotedSpeaker>[A-Za-z]+): (?P<quotedText>[^\[\]]+)\]",
    },
    "required-phrase": {"name": "term", "kind": "phrase", "field": "draft", "phrases-from": "term"},
    "csv-fence": {"name": "wrapper", "kind": "fence", "labels": ["csv"]},
    "status-channel": {
        "name": "status",
        "kind": "status",
        "field": "status",
        "values": ["pending", "complete", "rejected"],
    },
}


def templates() -> dict[str, JsonObject]:
    paths = sorted(resource("rules").glob("*.toml"))
    return {path.stem: RuleDraft.read(path).table() for path in paths}


def built_in() -> dict[str, JsonObject]:
    tables = {each.title: nearest_table(each) for each in BUILT_IN.values()}
    return {title: table for title, table in tables.items() if table}


def first_draft(start: Evaluator | None, input_for: InputFor) -> RuleDraft:
    table = nearest_table(start) if start else None
    if start and table and start.is_editable:
        return RuleDraft(table)
    return fitted_draft(table or templates()[_DEFAULT_TEMPLATE], start, input_for)


def fitted_draft(table: JsonObject, start: Evaluator | None, input_for: InputFor) -> RuleDraft:
    """Where the current case lacks the field that the table reads, it reads one that is there."""
    draft = RuleDraft(table)
    first = draft.checks[0].values
    own = first.get("field", "")
    # A built-in evaluator's main field comes before its others, such as the term.
    theirs = [start.main_field, *(field.name for field in start.fields)] if start else []
    for field in dict.fromkeys([own, "", *filter(None, theirs)]):
        first["field"] = field
        with suppress(RuleError):
            rule = build(draft.table(), "")
            if isinstance((input_for(rule) or {}).get(rule.fields[0].name), str):
                return draft
    first["field"] = own
    return draft


def save_draft(draft: RuleDraft, path: Path) -> RuleDraft:
    """Write the rule file atomically, and return the draft as read back from it."""
    if path.suffix.lower() != ".toml":
        raise RuleError(f"{path}: a rule file’s name must end in .toml.")
    data = to_toml(relocated(draft.table(), draft.folder, path.parent), draft.text).encode()
    with replacing(path) as file:
        file.write(data)
    return RuleDraft.read(path)


def nearest_table(evaluator: Evaluator) -> JsonObject | None:
    """None for a plug-in, whose rule is code."""
    if options := evaluator.definition()["options"]:
        return {"name": evaluator.name, **options}
    if evaluator.name not in _CHECKS:
        return None
    return {"name": f"my-{evaluator.name}", "check": [deepcopy(_CHECKS[evaluator.name])]}
