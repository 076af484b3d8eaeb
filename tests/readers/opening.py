"""Reading a whole source, for tests to look at."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from reviewer.evaluators import BUILT_IN
from reviewer.model.errors import UnusableFileError
from reviewer.model.jsonvalue import dumps, loads
from reviewer.model.read_options import ReadOptions, Source
from reviewer.model.record import Shape, raw_text
from reviewer.pipeline.evaluation import Evaluation
from reviewer.pipeline.plans import choose_plan
from reviewer.readers import open_records


def source_of(name, data=None):
    if isinstance(name, Path):
        return Source(name.name, name)
    return Source(name, data=data.encode() if isinstance(data, str) else data)


def read(name, data=None, **choices):
    """Also holds every record to what the store relies on."""
    with open_records(source_of(name, data), ReadOptions(**choices)) as stream:
        records = list(stream)
    for record in records:
        if record.shape is Shape.JSON:
            assert dumps(loads(record.raw)) == dumps(record.value)
        if record.shape is Shape.TEXT:
            assert raw_text(record.raw) == record.value
    names = ("format", "encoding", "sheet", "sheets", "blank")
    return SimpleNamespace(
        records=records,
        values=[record.value for record in records],
        lines=[record.line for record in records],
        faults=[record.fault and record.fault.code for record in records],
        notices=" ".join(stream.notices),
        **{name: getattr(stream, name) for name in names},
    )


def refusal(name, data=None, **choices):
    with pytest.raises(UnusableFileError) as caught:
        read(name, data, **choices)
    assert str(caught.value).startswith(getattr(name, "name", name))
    return str(caught.value)


def cases(name, data=None, evaluator=None, **choices):
    records = read(name, data, **choices).records
    plan = choose_plan("file", records, ReadOptions(**choices), BUILT_IN.get(evaluator))
    return list(Evaluation(plan).cases(records)) if records else []
