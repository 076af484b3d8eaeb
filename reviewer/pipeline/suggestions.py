"""Options that would probably work for a file. They are shown to a person, and never applied."""

from collections.abc import Sequence
from itertools import islice

from msgspec.structs import replace

from reviewer.evaluators import Evaluator, find
from reviewer.model.read_options import Plan, ReadOptions
from reviewer.model.record import Record
from reviewer.pipeline import field_hints, plans
from reviewer.pipeline.mapping import inputs_ignoring_faults
from reviewer.pipeline.splitting import Splitter

_SAMPLED = 100
_SIGNS = {"csv-fence": "```csv", "reported-speech": " reports ["}
_OWN_CHECKS = {
    "assertions": {"assert", "__expected", "__expected1"},
    "ifeval": {"instruction_id_list"},
}
_ANSWER_KEYS = ("ground_truth", "gold", "reference", "ideal", "expected_answer", "correct_answer")


def suggest_reading(
    sample: Sequence[Record], reading: ReadOptions, evaluator: Evaluator | None
) -> ReadOptions | None:
    """`evaluator` is the one that was chosen, if any."""
    given, sample = reading, sample[:_SAMPLED]
    if not reading.each and field_hints.is_keyed_by_id(sample):
        reading = replace(reading, each="@")
        sample = list(islice(Splitter("@").records(iter(sample)), _SAMPLED))
    if evaluator is None:
        name = likely_evaluator(sample, reading)
        reading, evaluator = replace(reading, evaluator=name), find(name)
    inputs = inputs_ignoring_faults(Plan(reading, evaluator.definition()), sample)
    fields, paths = field_hints.sample_fields(sample), dict(reading.paths)
    constants = dict(reading.constants)
    texts = [field.name for field in evaluator.fields if field.is_text]
    main = evaluator.main_field or next(iter(texts), None)
    for name in dict.fromkeys(filter(None, [main, *texts])):
        if any(name in input for input in inputs):
            continue
        found = field_hints.nearest(paths[name], fields) if name in paths else []
        found += field_hints.likely_answers(sample) if name == main else []
        found += field_hints.nearest(name, fields)
        if name == "target":
            found += [path for key in _ANSWER_KEYS for path in field_hints.nearest(key, fields)]
        if path := next((each for each in found if each not in paths.values()), None):
            paths[name] = path
        elif name == main:
            if name in texts:
                return None
        else:
            paths.pop(name, None)
            constants[name] = name.upper()
    reading = replace(reading, paths=paths, constants=constants)
    return None if reading == given else reading


def likely_evaluator(sample: Sequence[Record], reading: ReadOptions) -> str:
    """One that the texts or the fields show. Otherwise nothing is checked."""
    keys = {key for record in sample if isinstance(record.value, dict) for key in record.value}
    for name, signs in _OWN_CHECKS.items():
        if keys & signs:
            return name
    for name, sign in _SIGNS.items():
        if 3 * sum(sign.encode() in record.raw for record in sample) >= len(sample):
            return name
    fitting = plans.fitting_evaluators(sample, reading)
    is_evident = len(fitting) == 1 or not any(map(_is_bare, sample))
    return fitting[0].name if fitting and is_evident else "none"


def _is_bare(record: Record) -> bool:
    """Whether it is a text that would fill any evaluator's main field."""
    return isinstance(record.value, str) or record.answer is not None
