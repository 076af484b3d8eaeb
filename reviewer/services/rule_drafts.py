"""A rule that is being edited and may be incomplete: its templates, edits and saving."""

import re
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from itertools import count
from pathlib import Path
from typing import Self

from reviewer.evaluators import BUILT_IN, Evaluator
from reviewer.evaluators.rules.build import build, well_formed
from reviewer.evaluators.rules.options import RuleError, RuleKeyError, Type
from reviewer.evaluators.rules.rule_text import parse, read_text
from reviewer.evaluators.rules.toml_text import relocated, to_toml
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.resources import resource
from reviewer.services.check_drafts import COMMON, CheckDraft, drafts_of
from reviewer.services.rule_sentences import FENCED, SENTENCES, Sentence, options_of
from reviewer.services.user_data import rule_library
from reviewer.writers.atomic import replacing

Columns = Mapping[str, Sequence[str]]  # each of a file's paths, with some of its values

_RULE_LABELS = {"name": "Rule name", "description": "Description"}
_TO_TYPE = "type the text"
_TO_FILL = {
    Type.COUNT: "type the number",
    Type.PATH: "choose the column",
    Type.PATTERN: "type the pattern",
    Type.CHOICE: "complete “Only when”",
    Type.FILE: "choose the file",
    Type.NAME: "choose the earlier check",
}


class UnfinishedError(RuleError):
    """A blank is still empty."""


class RuleDraft:
    def __init__(self, table: JsonObject) -> None:
        self.name: str = table["name"]
        self.description: str = table.get("description", "")
        self.checks = drafts_of(table["check"])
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

    @property
    def file_name(self) -> str:
        return re.sub(r'[\\/:*?"<>|]', "-", self.name)[:60] + ".toml"

    def table(self) -> JsonObject:
        described = {"description": self.description} if self.description else {}
        checks = [table for each in self.checks for table in each.tables()]
        return {"name": self.name, **described, "check": checks}

    def builder(self) -> Callable[[], Evaluator]:
        """Builds the rule as it is now, in any thread. Its errors use the editor's words."""
        table, folder, checks = self.table(), self.folder, list(enumerate(self.checks, 1))
        owners = [(number, each.kind) for number, each in checks for _ in each.tables()]
        blanks = [(number, blank) for number, each in checks if (blank := each.unfilled())]

        def built() -> Evaluator:
            if blanks:
                number, blank = blanks[0]
                raise UnfinishedError(f"Check {number}: {_TO_FILL.get(blank.type, _TO_TYPE)}.")
            try:
                return build(table, "", folder)
            except RuleKeyError as error:
                raise RuleError(_in_editors_words(error, owners)) from None

        return built

    def add(self, sentence: Sentence) -> None:
        """The new check reads what the last one reads, or what that takes out of it."""
        last = self.checks[-1]
        after = last if last.kind in ("fence", "extract") else last.after
        reads = {"field": last.values.get("field"), "after": after}
        if after and FENCED in sentence.switches:
            reads[FENCED] = False
        if last.is_untouched() and len(self.checks) == 1:  # the one that a new rule starts with
            self.checks.clear()
            reads["after"] = None
        self.checks.append(CheckDraft.new(sentence, self._free_name(sentence), reads))

    def reword(self, index: int, sentence: Sentence) -> None:
        check = self.checks[index]
        if check.has_given_name() and sentence.name != check.sentence.name:
            check.set("name", self._free_name(sentence))
        check.say(sentence)

    def remove(self, index: int) -> None:
        """Checks that read its payload then read what it read."""
        gone = self.checks.pop(index)
        for check in self.checks:
            if check.after is gone:
                check.set("after", gone.after)
                check.set("field", gone.values.get("field"))
            if check.needs(gone):
                check.set("value-after", None)

    def can_swap(self, index: int) -> bool:
        """Whether a check and the next can change places."""
        checks = self.checks
        return 0 <= index < len(checks) - 1 and not checks[index + 1].needs(checks[index])

    def swap(self, index: int) -> None:
        self.checks.insert(index, self.checks.pop(index + 1))

    def _free_name(self, sentence: Sentence) -> str:
        return _unused(sentence.name, {check.name for check in self.checks}, "-")


def _unused(name: str, taken: Container[str], separator: str) -> str:
    names = (f"{name}{separator}{number}" if number > 1 else name for number in count(1))
    return next(each for each in names if each not in taken)


def _in_editors_words(error: RuleKeyError, owners: Sequence[tuple[int, str]]) -> str:
    key, problem = error.error.key, error.error.problem
    if not error.check:
        return f"{_RULE_LABELS[key]}: {problem}"
    number, kind = owners[error.check - 1]
    labels = {each.key: each.label for each in (*COMMON.values(), *options_of(kind).values())}
    for each in error.error.quoted_keys:
        problem = problem.replace(f"“{each}”", f"“{labels[each]}”")
    return f"Check {number}, {labels.get(key, 'What is checked')}: {problem}"


InputFor = Callable[[Evaluator], JsonObject | None]

_NEW_NAME = "My rule"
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


def first_draft(start: Evaluator | None, input_for: InputFor, columns: Columns) -> RuleDraft:
    table = nearest_table(start) if start else None
    if not (start and table):
        return new_draft(start, input_for, columns)
    if start.is_editable:
        return RuleDraft(table)
    name = _unused(table["name"], rule_library.rules(), "-")
    return fitted_draft(table | {"name": name}, start, input_for)


def new_draft(start: Evaluator | None, input_for: InputFor, columns: Columns) -> RuleDraft:
    """One empty sentence, about the main text, what `start` reads, or else the longest column."""
    name = _unused(_NEW_NAME, rule_library.rules(), " ")
    longest = sorted(columns, key=lambda path: -max(map(len, columns[path]), default=0))
    draft = fitted_draft(_reading(name, None), start, input_for, longest[:1])
    reads = {"field": draft.checks[0].values.get("field")}
    draft.checks = [CheckDraft.new(SENTENCES[0], SENTENCES[0].name, reads)]
    return draft


def first_text(draft: RuleDraft, input_for: InputFor) -> JsonObject:
    """What the first check reads of the current case, however unfinished the rule is."""
    return input_for(build(_reading(_NEW_NAME, draft.checks[0].values.get("field")), "")) or {}


def _reading(name: str, field: str | None) -> JsonObject:
    """A rule that serves only to read one field. Its kind is one that needs no options."""
    check = {"name": "any", "kind": "xml"} | ({"field": field} if field else {})
    return {"name": name, "check": [check]}


def fitted_draft(
    table: JsonObject, start: Evaluator | None, input_for: InputFor, others: Sequence[str] = ()
) -> RuleDraft:
    """Where the current case lacks the field that the table reads, it reads one that is there."""
    draft = RuleDraft(table)
    first = draft.checks[0].values
    own = first.get("field", "")
    # A built-in evaluator's main field comes before its others, such as the term.
    theirs = [start.main_field, *(field.name for field in start.fields)] if start else []
    for field in dict.fromkeys([own, "", *filter(None, theirs), *others]):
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
