"""The versions of rules that a workspace keeps, and which one a name means."""

from pathlib import Path
from typing import NamedTuple

from reviewer.evaluators import find
from reviewer.model.errors import RefusedError, ReviewerError
from reviewer.model.jsonvalue import JsonObject, same
from reviewer.model.read_options import Plan
from reviewer.model.words import listed
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import files, rule_uses
from reviewer.store.database import Database


class RuleVersion(NamedTuple):
    name: str
    number: int  # among the versions of this name, in the order that the workspace got them
    definition: JsonObject
    files: list[str]  # the names of those that are evaluated with it
    is_merged: bool  # it came with an export, and was never run here
    path: Path | None  # the rule file that it was read from

    @property
    def remarks(self) -> str:
        used = f"; used by {listed(self.files, most=3)}" if self.files else ""
        merged = "; from a merged export" if self.is_merged else ""
        return used + merged

    def __str__(self) -> str:
        checks = listed((check["name"] for check in self.definition["options"]["check"]), most=8)
        return f"{self.name}, version {self.number}: {checks}{self.remarks}"


def versions(ws: OpenWorkspace, name: str | None = None) -> list[RuleVersion]:
    """Colleagues' versions first, then our own with the most recently used last."""
    db, found = ws.db, {}
    uses, numbers = rule_uses.latest_last(db), dict[str, int]()
    runs = [run for run in files.shown_runs(db) if not run.merged]
    for id, definition in files.definitions(db).items():
        if definition.get("options") and name in (None, own := definition["name"]):
            numbers[own] = number = numbers.get(own, 0) + 1
            using = [run.name for run in runs if id in run.evaluators]
            found[id] = RuleVersion(own, number, definition, using, id not in uses, uses.get(id))
    order = [*(id for id in found if id not in uses), *uses]
    return [found[id] for id in order if id in found]


def named(ws: OpenWorkspace, name: str | None) -> RuleVersion | None:
    """What `-e NAME` means where the workspace has a rule of that name."""
    if name is None or not any(each["name"] == name for each in files.definitions(ws.db).values()):
        return None
    return next(reversed(versions(ws, name)), None)


def earlier(ws: OpenWorkspace, name: str, number: int | None = None) -> RuleVersion:
    """The version with this number, or else the one that was used before the latest."""
    known = versions(ws, name)
    if not known:
        names = listed(dict.fromkeys(each.name for each in versions(ws))) or "none"
        raise RefusedError(f"{ws.path.name} has no rule “{name}”. Its rules: {names}.")
    if number is None:
        if len(own := [each for each in known if not each.is_merged]) < 2:
            raise RefusedError(f"{ws.path.name} has no earlier version of “{name}”.")
        return own[-2]
    if chosen := [each for each in known if each.number == number]:
        return chosen[0]
    raise RefusedError(f"“{name}” has no version {number}. The last is {len(known)}.")


def note_use(db: Database, plan: Plan, path: Path | None) -> None:
    if plan.evaluator.get("options"):
        with db.writing():
            rule_uses.add(db, files.evaluator_id(db, plan.evaluator, ()), path and path.resolve())


def rule_file(evaluator: str | None) -> Path | None:
    return Path(evaluator) if evaluator and evaluator.lower().endswith(".toml") else None


def warnings(ws: OpenWorkspace, plan: Plan, asked: str | None) -> list[str]:
    """What to say when a file is read with a stored rule. `asked` is what `-e` said."""
    if not plan.evaluator.get("options") or rule_file(asked):
        return []
    known = versions(ws, name := plan.evaluator["name"])
    if any(each.is_merged and same(each.definition, plan.evaluator) for each in known):
        return [f"It was checked with the rule “{name}” that came with a merged export."]
    paths = [rule_file(plan.reading.evaluator), *(each.path for each in known)]
    path = next(filter(None, reversed(paths)), None)
    if path is None or not path.is_file():
        return []
    try:
        if same(find(str(path)).definition(), plan.evaluator):
            return []
    except ReviewerError:  # it ran once, so it has changed
        pass
    return [
        f"The rule file {path.name} has changed: it differs from the workspace’s copy of "
        f"“{name}”, which was used. To use the file, open it in the window or give -e {path}."
    ]
