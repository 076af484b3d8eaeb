"""From a file's records to those that become cases: --each, then --join, then --where."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, islice

from msgspec.structs import replace

from reviewer.model.display import one_line
from reviewer.model.errors import RefusedError, UnusableFileError
from reviewer.model.fields import PARENT, field_path, key_for, value_with_facts
from reviewer.model.jsonvalue import Json, as_text
from reviewer.model.progress import Progress, ProgressCallback
from reviewer.model.read_options import ReadOptions
from reviewer.model.record import Record, Shape
from reviewer.model.words import listed
from reviewer.pipeline import field_hints
from reviewer.pipeline.field_hints import describe_fields, nearest
from reviewer.pipeline.joining import Joiner, keys_of, likely_keys
from reviewer.pipeline.splitting import NOTHING_TO_SPLIT, Splitter

_SAMPLED, _BETWEEN_REPORTS = 100, 8192


class Reshaper:
    """An option that fits no record refuses the file, once all of it has been read."""

    def __init__(
        self, name: str, reading: ReadOptions, resources: ExitStack, on_progress: ProgressCallback
    ) -> None:
        self._name, self._reading = name, reading
        self._resources, self._on_progress = resources, on_progress
        self._splitter = Splitter(reading.each) if reading.each else None
        self._joiner: Joiner | None = None
        self._notices: list[str] = []
        self.left_out = 0
        if reading.on and not reading.join:
            raise RefusedError("--on names the key for --join, which is not given.")
        if reading.where and (error := field_path(reading.where).error):
            raise RefusedError(
                f"--where “{reading.where}” is not a JMESPath ({error}). "
                "Write it as in type == 'answer' or score > `3`."
            )

    @property
    def blank(self) -> int:
        return self._splitter.blank if self._splitter else 0

    @property
    def notices(self) -> list[str]:
        steps = [step.notices for step in (self._splitter, self._joiner) if step is not None]
        return list(chain(*steps, self._notices))

    def records(self, records: Iterator[Record]) -> Iterator[Record]:
        if self._splitter:
            records = self._split(self._splitter, records)
        if self._reading.join:
            records = self._join(self._reading.join, records)
        return self._keep(self._reading.where, records) if self._reading.where else records

    def _refusal(self, cause: str, **instead: str | None) -> UnusableFileError:
        error = UnusableFileError.at(self._name, cause)
        if any(instead.values()):
            error.suggestion = replace(self._reading, **instead)
        return error

    def _split(self, splitter: Splitter, records: Iterator[Record]) -> Iterator[Record]:
        sample: list[Record] = []
        yield from splitter.records(_sampled(records, sample))
        if splitter.unsplit and not splitter.split:
            path, paths = self._reading.each or "", field_hints.splittable_paths(sample)
            cause = f"no record has a list, an object or a text in “{path}” for --each. "
            cause += f"These can be split: {listed(paths)}. " if paths else ""
            likely = next(iter(nearest(path, paths) + paths), None)
            raise self._refusal(cause + describe_fields(sample, [path]), each=likely)

    def _join(self, path: str, records: Iterator[Record]) -> Iterator[Record]:
        on, sample = self._reading.on or "", list[Record]()
        joiner = self._joiner = Joiner(path, on, self._resources, self._on_progress)
        own, other = keys_of(on)
        if on and joiner.has_keys:
            yield from joiner.records(_sampled(records, sample))
            if joiner.keyed and not joiner.matched:
                self._notices.append(f"No “{own}” is the same as a “{other}” of {joiner.name}.")
            if joiner.keyed or not joiner.keyless:
                return
            cause = f"no record has the key “{own}” to join on. {describe_fields(sample, [own])}"
        else:
            sample = list(islice(records, _SAMPLED))
            fault = f"no record of {joiner.name} has the key “{other}”"
            fault = fault if on else f"joining {joiner.name} needs a key, given with --on"
            cause = f"{fault}. {describe_fields(joiner.sample, [other])}"
        raise self._refusal(cause, on=next(iter(likely_keys(sample, joiner.sample)), None))

    def _keep(self, expression: str, records: Iterator[Record]) -> Iterator[Record]:
        where, sample = field_path(expression), list[Record]()
        unseen, kept, gap, failure = set(where.roots), 0, 0, ""
        for record in _sampled(records, sample):
            # Only its outer record can say that a record with no elements is not wanted.
            if record.fault and (record.fault.code != NOTHING_TO_SPLIT or where.roots != {PARENT}):
                yield record
                continue
            value, is_row = value_with_facts(record, typed=True), record.shape is Shape.ROW
            if unseen and isinstance(value, dict):
                headers = tuple(value) if is_row else None
                unseen = {name for name in unseen if key_for(name, headers) not in value}
            if not where.roots and record.shape is Shape.OTHER and record.answer is not None:
                value = record.answer  # `@` is a line or a text of a list
            try:
                is_kept = _is_true(where.search(value, is_row=is_row))
            except (ValueError, TypeError, ArithmeticError) as error:
                is_kept, failure = False, failure or one_line(str(error), 160)
            if is_kept:
                kept, gap = kept + 1, 0
                yield record
                continue
            self.left_out, gap = self.left_out + 1, gap + 1
            if gap % _BETWEEN_REPORTS == 0:
                self._on_progress(Progress(f"Reading {self._name}", kept))
        missing = listed(f"“{name}”" for name in sorted(unseen))
        missing = missing and f"No record has {missing}; a text to compare with goes in 'quotes'. "
        values = field_hints.sample_fields(sample).values() if unseen else ()
        # A text without its quotes is null, and so equals any field that a record lacks.
        lacks_quotes = any(name in each for name in unseen for each in values)
        if lacks_quotes or (self.left_out and not kept):
            failure = failure and f"It could not be worked out: {failure.removesuffix('.')}. "
            found = _describe_values(sample, where.roots) + describe_fields(sample, unseen)
            fault = "names a field that is not there" if lacks_quotes else "keeps no record"
            cause = f"--where “{expression}” {fault}. {missing}{failure}{found}"
            raise self._refusal(cause, where=_with_quotes(expression, unseen, sample))
        if missing and kept:
            self._notices.append(f"--where: {missing}{describe_fields(sample, unseen)}.")
        if failure:
            self._notices.append(f"--where left out records that it cannot judge: {failure}")


def _sampled(records: Iterator[Record], sample: list[Record]) -> Iterator[Record]:
    """The same records. The first are also added to `sample`, to say what the file has."""
    for record in records:
        if len(sample) < _SAMPLED:
            sample.append(record)
        yield record


def _is_true(value: Json) -> bool:
    """As JMESPath has it: the number 0 is true."""
    return value is not False and value not in (None, "", [], {})


def _describe_values(sample: Sequence[Record], roots: frozenset[str]) -> str:
    folded, sentences = {root.casefold() for root in roots}, []
    for path, values in field_hints.sample_fields(sample).items():
        if path.partition(".")[0].strip().casefold() in folded:
            shown = (f"'{v}'" if isinstance(v, str) else f"`{as_text(v)}`" for v in values)
            distinct = dict.fromkeys(one_line(each, 40) for each in shown)
            sentences.append(f"“{path}” has {listed(distinct, most=6)}. ")
    return "".join(sentences[:4])


def _with_quotes(expression: str, unseen: set[str], sample: Sequence[Record]) -> str | None:
    """The expression with an unknown name as the text that some field holds, or as a near name."""
    fields, mended = field_hints.sample_fields(sample), expression
    for name in sorted(unseen):
        spelled = f'"{name}"' if f'"{name}"' in mended else name
        if any(name in values for values in fields.values()):
            mended = mended.replace(spelled, f"'{name}'")
        elif near := nearest(name, fields):
            mended = mended.replace(spelled, near[0])
    return None if mended == expression or field_path(mended).error else mended
