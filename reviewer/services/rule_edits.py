"""Trying an edited rule on a workspace's files, and bringing an earlier version back."""

from pathlib import Path

from reviewer.evaluators import Evaluator, rebuild
from reviewer.model.errors import RefusedError
from reviewer.model.progress import ProgressCallback, no_progress
from reviewer.model.report import Report
from reviewer.model.run import Run
from reviewer.services import exports, imports, previews, rule_versions
from reviewer.services.previews import RuleImpact
from reviewer.services.rule_versions import RuleVersion
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import files
from reviewer.writers.atomic import replacing


def _runs_using(ws: OpenWorkspace, name: str) -> list[Run]:
    ids = {id for id, each in files.definitions(ws.db).items() if each["name"] == name}
    runs = [run for run in files.shown_runs(ws.db) if not run.merged]
    if using := [run for run in runs if not ids.isdisjoint(run.evaluators)]:
        return using
    raise RefusedError(f"No file of {ws.path.name} is evaluated with a rule named “{name}”.")


def preview(
    ws: OpenWorkspace, rule: Evaluator, on_progress: ProgressCallback = no_progress
) -> dict[str, RuleImpact]:
    """By the name of each file that has a version of this rule. Nothing is changed."""
    runs = _runs_using(ws, rule.name)
    return {run.name: previews.rule_impact(ws, run.file, rule, on_progress) for run in runs}


def restore(
    ws: OpenWorkspace,
    name: str,
    number: int | None = None,
    on_progress: ProgressCallback = no_progress,
) -> list[Report]:
    """Evaluate the files that have this rule with an earlier version. No rule file is touched."""
    rule = rebuild(rule_versions.earlier(ws, name, number).definition)
    reports = []
    for run in _runs_using(ws, name):
        plan = previews.plan_with(previews.stored_plan(ws, run.file), rule)
        reports.append(imports.evaluate_again(ws, run.file, plan, on_progress))
    return reports


def save(ws: OpenWorkspace, version: RuleVersion, path: Path) -> None:
    """Write a stored version as a rule file."""
    from reviewer.evaluators.rules.toml_text import to_toml  # slow to import

    exports.refuse_to_overwrite(ws, path)
    with replacing(path) as file:
        file.write(to_toml({"name": version.name, **version.definition["options"]}, "").encode())
