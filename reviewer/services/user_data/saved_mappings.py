"""The fields that a user chose for one file, kept for later files with the same columns or keys."""

from collections.abc import Sequence

from msgspec.structs import replace

from reviewer.evaluators import rebuild
from reviewer.model.read_options import Plan, ReadOptions
from reviewer.model.record import Record
from reviewer.pipeline import plans
from reviewer.pipeline.field_hints import shape_of
from reviewer.services.user_data import settings

_MOST = 50


def remember(sample: Sequence[Record], plan: Plan) -> None:
    """Not for records with no named fields, a plan that reshapes them, or one with no check."""
    is_reusable = not any(plan.reading.reshaping) and rebuild(plan.evaluator).is_checking
    if is_reusable and (shape := shape_of(sample)):
        # Sheet and encoding belong to the one file.
        reading = ReadOptions(None, plan.reading.paths, plan.reading.constants)
        others = [each for each in _known().items() if each[0] != shape][1 - _MOST :]
        settings.put(shapes={**dict(others), shape: replace(plan, reading=reading)})


def recall(sample: Sequence[Record]) -> Plan | None:
    plan = _known().get(shape_of(sample) or "")
    return plan if plan and plans.fits(plan, sample) else None


def _known() -> dict[str, Plan]:
    return settings.get("shapes", dict[str, Plan], {})
