"""Signs in a file's first records that it is not read as its author meant."""

import re
from collections.abc import Iterator, Sequence

from reviewer.model.fields import ABSENT, member
from reviewer.model.read_options import Plan, Source
from reviewer.model.record import Record
from reviewer.model.words import listed
from reviewer.pipeline.field_hints import describe_fields
from reviewer.pipeline.mapping import Mapper

_SAMPLED = 100
_PYTHON_LIST = re.compile(r"\s*\[\s*'.*\]\s*", re.DOTALL)


def notices_of(plan: Plan, sample: Sequence[Record]) -> Iterator[str]:
    mapper, readable = Mapper(plan), [record for record in sample if record.fault is None]
    if not readable:
        return
    for name, path in plan.reading.paths.items():
        if not mapper.finds(name, readable):
            records = "No record has" if len(sample) < _SAMPLED else "The first records lack"
            found = describe_fields(sample, [path])
            yield f"{records} “{path}”, which is mapped to {name}. {found}."
    first = readable[:_SAMPLED]
    mapped = mapper.map(first)
    is_reference = any(not isinstance(each, dict | None) for each in mapped.expected) or any(
        fault.code == "expected-not-json"
        and member(first[at], "expected") is not ABSENT
        and not str(member(first[at], "expected")).lstrip().startswith("{")
        for at, fault in mapped.faults.items()
    )
    outputs = mapper.evaluator.output_fields
    is_chosen = "expected" in plan.reading.paths or "expected" in plan.reading.constants
    if is_reference and outputs and not is_chosen:
        yield (
            f"“expected” looks like a reference answer, not an output of {mapper.evaluator.name}, "
            f"which has {listed(outputs)}. To read it as the target, use --map target=expected."
        )
    for name in sorted(mapper.evaluator.list_fields):
        cells = (input.get(name) for input in mapper.map(readable).inputs)
        if cell := next((c for c in cells if isinstance(c, str) and _PYTHON_LIST.fullmatch(c)), ""):
            yield (
                f"“{name}” has a list as Python prints it, {cell[:60]}, which is read as one text. "
                "Write it as JSON, with double quotes."
            )


def is_one_answer(source: Source, format: str, sample: Sequence[Record]) -> bool:
    """Whether it looks like one of a folder of answers: a text file that is no list of records."""
    is_text_file = source.name.lower().endswith((".txt", ".md"))
    return bool(source.within) and (format == "text" or (is_text_file and len(sample) <= 1))


def whole_file_notice(
    source: Source, sample: Sequence[Record], main_field: str | None
) -> list[str]:
    """For plain text that was read by lines, although it looks like one answer."""
    has_fence = any(record.raw.startswith(b"```") for record in sample)
    if len(sample) > 1 and (has_fence or (source.within and main_field != "line")):
        return ["Each line is a case. If the file is one answer, use --read-as whole."]
    return []
