"""Evaluators by name or stored definition. Rules and plug-ins load slowly, so only on demand."""

from functools import cache, lru_cache
from pathlib import Path
from pkgutil import resolve_name

from reviewer.evaluators.base import Evaluator
from reviewer.evaluators.builtin import BUILT_IN
from reviewer.model.errors import RefusedError
from reviewer.model.jsonvalue import JsonObject, dumps, loads_own
from reviewer.model.resources import resource
from reviewer.model.words import listed

# Name and "module:Class", imported on demand. A plug-in of the same name comes first.
_BUNDLED: dict[str, str] = {
    "assertions": "reviewer.evaluators.assertions.evaluator:Assertions",
    "ifeval": "reviewer.evaluators.ifeval.evaluator:IfEval",
    "none": "reviewer.evaluators.no_checks:NoChecks",
    "scores": "reviewer.evaluators.scores:Scores",
}


def bundled_names() -> list[str]:
    """The bundled evaluators, and then the bundled rules."""
    return [*_BUNDLED, *sorted(path.stem for path in resource("rules").glob("*.toml"))]


@cache
def _bundled(name: str) -> Evaluator:
    if name in _BUNDLED:
        evaluator: Evaluator = resolve_name(_BUNDLED[name])()
        return evaluator
    from reviewer.evaluators.rules.build import load

    return load(resource("rules") / f"{name}.toml")


def installed() -> tuple[dict[str, Evaluator], list[str]]:
    """Every evaluator that a name alone selects, and a sentence for each that failed to load."""
    from reviewer.evaluators import plugins

    evaluators, failures = dict(BUILT_IN), []
    for name in plugins.names():
        try:
            evaluators[name] = plugins.load(name, reserved=name in BUILT_IN)
        except plugins.PluginError as error:
            failures.append(str(error))
    free = [name for name in bundled_names() if name not in plugins.names()]
    return evaluators | {name: _bundled(name) for name in free}, failures


def find(name: str) -> Evaluator:
    """What `-e` selects: a built-in evaluator, a rule file, a plug-in or a bundled one."""
    if name in BUILT_IN:
        return BUILT_IN[name]
    if name.lower().endswith(".toml"):
        from reviewer.evaluators.rules.build import load

        return load(Path(name))
    from difflib import get_close_matches

    from reviewer.evaluators import plugins

    if name in plugins.names():
        return plugins.load(name)
    if name in bundled_names():
        return _bundled(name)
    names = list(dict.fromkeys([*BUILT_IN, *plugins.names(), *bundled_names()]))
    nearest = "".join(f" Did you mean “{each}”?" for each in get_close_matches(name, names, n=1))
    choices = listed([*names, "a rule file that ends in .toml"], "or", most=40)
    raise RefusedError(f"There is no evaluator “{name}”.{nearest} Choose {choices}.")


def rebuild(definition: JsonObject) -> Evaluator:
    """The evaluator of a stored definition. That is outside data: it names no file or module."""
    name = definition.get("name") if isinstance(definition, dict) else None
    if not isinstance(name, str):
        raise RefusedError("A stored evaluator has no name.")
    if definition.get("options"):
        return _rebuild_rule(dumps(definition))
    if definition.get("bundled"):
        if name not in _BUNDLED:
            raise RefusedError(f"The evaluator “{name}” needs a newer Reviewer.")
        return _bundled(name)
    if name in BUILT_IN:
        return BUILT_IN[name]
    from reviewer.evaluators import plugins

    if name not in plugins.names():
        raise RefusedError(f"The evaluator “{name}” is a plug-in that is not installed here.")
    return plugins.load(name)


@lru_cache(maxsize=64)
def _rebuild_rule(stored: bytes) -> Evaluator:
    from reviewer.evaluators.rules.build import build
    from reviewer.evaluators.rules.rule import FORMAT_VERSION

    definition = loads_own(stored)
    origin, version = f"The stored rule “{definition['name']}”", definition.get("version")
    if type(version) is not int or version < 1 or not isinstance(definition["options"], dict):
        raise RefusedError(f"{origin} is damaged: expected a version number and its options.")
    if version > FORMAT_VERSION:
        raise RefusedError(f"{origin} needs a newer Reviewer: its format is version {version}.")
    return build({**definition["options"], "name": definition["name"]}, origin)
