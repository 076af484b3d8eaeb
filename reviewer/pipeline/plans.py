"""Which evaluator a file is meant for, judged by its first records."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from reviewer.evaluators import BUILT_IN, Evaluator, find, rebuild
from reviewer.model.context import CONTEXT_NAMES
from reviewer.model.errors import RefusedError, UnclearFieldsError, UnusableFileError
from reviewer.model.fields import member
from reviewer.model.read_options import Plan, ReadOptions
from reviewer.model.record import NO_ANSWER, Fact, Record
from reviewer.model.words import listed
from reviewer.pipeline.field_hints import describe_fields, is_keyed_by_id
from reviewer.pipeline.mapping import Mapper, has_fields, inputs_ignoring_faults, named_evaluator

_BESIDE_FIELDS = ("id", "expected", *CONTEXT_NAMES)
_CONTAINER_KEYS = {"columns", "annotations", "predictions", "completions"}  # pandas, Label Studio


def field_paths(sample: Iterable[Record]) -> list[str]:
    """What --map could name in these records, in the order first seen."""
    paths: dict[str, None] = {}
    for record in sample:
        if isinstance(record.value, dict):
            for key, value in record.value.items():
                paths[key] = None
                if isinstance(value, dict):
                    paths.update((f"{key}.{inner}", None) for inner in value)
    return list(paths)


def choose_plan(
    name: str, sample: Sequence[Record], reading: ReadOptions, evaluator: Evaluator | None
) -> Plan:
    """Choose the evaluator: the one given, else the records' own, else by their fields."""
    per_record = fits_unnamed = False
    is_mapped = bool((reading.paths.keys() | reading.constants.keys()) - {*_BESIDE_FIELDS})
    if evaluator is None and not is_mapped and has_scores(sample):
        evaluator = find("scores")
    if evaluator is None:
        faults = [
            r.fault for r in sample if r.fault and not (is_mapped and r.fault.code == NO_ANSWER)
        ]
        if faults and len(faults) == len(sample):
            message = faults[0].message.removesuffix(".")
            raise UnusableFileError.at(name, f"no record can be read. {message}")
        own = [member(record, "evaluator") for record in sample]
        named = [each for each in own if isinstance(each, str) and each in BUILT_IN]
        if not named and (other := next((e for e in own if isinstance(e, str) and e), None)):
            raise UnclearFieldsError.at(
                name, f"its records name the evaluator “{other[:60]}”, which is not built in"
            )
        per_record = bool(named)
        unnamed = [record for record in sample if not record.fault and not named_evaluator(record)]
        fitting = fitting_evaluators(unnamed or sample, reading)
        if len(fitting) == 1 and (unnamed or not named):
            evaluator, fits_unnamed = fitting[0], per_record
        elif named or not sample:
            evaluator = BUILT_IN[named[0]] if named else next(iter(BUILT_IN.values()))
        else:
            raise UnclearFieldsError.at(name, _why_unclear(sample, fitting))
    return Plan(
        reading, evaluator.definition(), per_record, evaluator.name, per_record, fits_unnamed
    )


def has_scores(sample: Iterable[Record]) -> bool:
    return any(Fact.SCORERS in (record.facts or ()) for record in sample)


def fits(plan: Plan, sample: Sequence[Record]) -> bool:
    """Whether any record has what its evaluator reads."""
    mapper = Mapper(plan)
    mapped = mapper.map(sample)
    return any(
        map(has_fields, mapped.inputs, map(mapper.evaluators.__getitem__, mapped.evaluators))
    )


def with_answer_of(plan: Plan, earlier: Plan, sample: Sequence[Record]) -> Plan:
    """The column that was chosen as the answer serves an evaluator that finds none of its own."""
    if plan.evaluator["name"] == earlier.evaluator["name"] or not plan.reading.paths:
        return plan
    paths, name = plan.reading.paths, rebuild(plan.evaluator).main_field
    try:
        path = paths.get(rebuild(earlier.evaluator).main_field or "")
    except RefusedError:  # a plug-in that is gone
        return plan
    if not (name and path) or name in paths or name in plan.reading.constants:
        return plan
    if any(name in input for input in inputs_ignoring_faults(plan, sample)):
        return plan
    return replace(plan, reading=replace(plan.reading, paths=paths | {name: path}))


def fitting_evaluators(sample: Sequence[Record], reading: ReadOptions) -> list[Evaluator]:
    """Evaluators whose fields occur. One that needs no field fits only if no other does."""
    fitting = []
    for evaluator in BUILT_IN.values():
        inputs = inputs_ignoring_faults(Plan(reading, evaluator.definition()), sample)
        if any(has_fields(input, evaluator) for input in inputs):
            fitting.append(evaluator)
    chosen = (reading.paths.keys() | reading.constants.keys()) - {*_BESIDE_FIELDS}
    fitting = [e for e in fitting if chosen <= {field.name for field in e.fields}] or fitting
    specific = [e for e in fitting if any(field.is_text for field in e.fields)]
    return specific if specific or (not chosen and all(map(_is_container, sample))) else fitting


def _is_container(record: Record) -> bool:
    """Whether its `data` key belongs to another tool's format, and not to status-channel."""
    keys = record.value.keys() if isinstance(record.value, dict) else set[str]()
    return "status" not in keys and bool(keys & _CONTAINER_KEYS)


def _why_unclear(sample: Sequence[Record], fitting: Sequence[Evaluator]) -> str:
    if fitting:
        choices = listed((evaluator.name for evaluator in fitting), "or")
        return f"its records fit more than one evaluator. Choose {choices}"
    needs = "; ".join(
        f"{evaluator.name} reads {listed(field.name for field in evaluator.fields)}"
        for evaluator in BUILT_IN.values()
    )
    return f"no evaluator fits its records ({needs}). {describe_fields(sample)}"


def check_names(reading: ReadOptions, plan: Plan) -> None:
    """Refuse a --map or --set that nothing would read, which is most likely a typing error."""
    evaluators = BUILT_IN.values() if plan.per_record else [rebuild(plan.evaluator)]
    known = [*(field.name for each in evaluators for field in each.fields), *_BESIDE_FIELDS]
    for name in (*reading.paths, *reading.constants):
        if name not in known:
            names = listed(dict.fromkeys(known), "or", most=30)
            raise RefusedError(f"{plan.evaluator['name']} has no field “{name}”. Use {names}.")
        if name in reading.paths and name in reading.constants:
            raise RefusedError(f"“{name}” is both mapped and set. Choose one.")


def missing_fields(plan: Plan, sample: Sequence[Record]) -> str:
    """What the plan reads and what the records have, to follow “no record has”."""
    evaluator, paths = rebuild(plan.evaluator), plan.reading.paths
    wanted = [field.name for field in evaluator.fields if field.name not in plan.reading.constants]
    fields = listed(f"“{paths.get(field, field)}”" for field in wanted)
    found = describe_fields(sample, [paths.get(field, field) for field in wanted])
    if is_keyed_by_id(sample) and not plan.reading.each:
        found += ". If these are ids, --each @ makes a record of each one's value"
    return f"what {evaluator.name} reads: {fields}. {found}"
