"""What a sample's fields look like: for messages, and for choices that a person confirms."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from itertools import islice

from xxhash import xxh3_64_hexdigest

from reviewer.model.fields import ELEMENT, JOINED, PARENT, fields_of, opened, quoted
from reviewer.model.jsonvalue import Json, dumps
from reviewer.model.record import Record, Shape
from reviewer.model.words import listed

_RECORDS, _FIELDS_OF_A_RECORD, _NAMED = 100, 400, 24
_LISTS_DEEP = 3
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_ANSWER_WORDS = {
    **dict.fromkeys(("response", "output", "completion", "reply", "generation", "generated"), 4),
    **dict.fromkeys(("answer", "prediction", "sampled", "draft", "assistant", "solution"), 3),
    **dict.fromkeys(("text", "content", "message", "result", "value", "line", "summary"), 2),
}
_OTHER_WORDS = frozenset(
    {
        *("id", "prompt", "question", "instruction", "input", "query", "request", "system", "user"),
        *("expected", "target", "reference", "gold", "truth", "ideal", "correct"),
        *("role", "type", "reason", "format", "name", "date", "time", "url", "status", "error"),
        *(PARENT, ELEMENT, JOINED),
    }
)


def sample_fields(sample: Sequence[Record]) -> dict[str, list[Json]]:
    """The values at each path, in the order first seen. A list also shows one of its elements."""
    found = defaultdict(list)
    for record in sample[:_RECORDS]:
        keys = record.value if isinstance(record.value, dict) else {}
        for path, value in islice(fields_of(record).items(), _FIELDS_OF_A_RECORD):
            found[path].append(value)
            for inner, each in _in_list(quoted(path) if path in keys else path, value, _LISTS_DEEP):
                found[inner].append(each)
    return dict(found)


def _in_list(path: str, value: Json, levels: int) -> Iterator[tuple[str, Json]]:
    elements = opened(value)
    if not (levels and isinstance(elements, list) and elements):
        return
    is_chat = isinstance(elements[0], dict) and ("role" in elements[0] or "from" in elements[0])
    at = -1 if is_chat else 0
    for name, each in fields_of(Record(None, b"", {"_": elements[at]})).items():
        yield (inner := f"{path}[{at}]{name[1:]}"), each
        yield from _in_list(inner, each, levels - 1)


def likely_answers(sample: Sequence[Record]) -> list[str]:
    """The paths that hold text, with the likeliest answer first: by name, and then by length."""
    ranks = {}
    for path, values in sample_fields(sample).items():
        texts = [value for value in values if isinstance(value, str) and value.strip()]
        if not texts:
            continue
        words = [word.lower() for word in _WORD.findall(path)]
        name = max((_ANSWER_WORDS.get(word, 0) for word in words), default=0)
        name -= 5 * any(word in _OTHER_WORDS for word in words)
        name -= 3 * (words[-1:] == ["model"])
        name -= 6 * (10 * len(texts) < min(len(sample), _RECORDS))  # hardly any record has it
        is_wrapper = all(isinstance(v, dict) and _has_answer_key(v) for v in map(opened, texts))
        is_prose = any(" " in text or "\n" in text for text in texts)
        named_last = bool(words) and words[-1] in _ANSWER_WORDS
        ranks[path] = name - is_wrapper + is_prose + named_last / 2, sum(map(len, texts))
    return sorted(ranks, key=ranks.__getitem__, reverse=True)


def _has_answer_key(value: dict[str, Json]) -> bool:
    return any(isinstance(value.get(key), str) for key in ("content", "text"))


def describe_fields(sample: Sequence[Record], wanted: Iterable[str] = ()) -> str:
    """Of many fields, those that are like the `wanted` ones or like an answer are named first."""
    paths = [path for path in sample_fields(sample) if path != "@"]
    if len(paths) > _NAMED:
        near = [path for name in wanted for path in nearest(name, paths)]
        first = sorted([*near, *likely_answers(sample)[:3]], key=_depth)
        paths = list(dict.fromkeys([*first, *sorted(paths, key=_depth)]))
    if not paths:
        return "Its records have no named fields"
    return f"Its fields are {listed(paths, most=_NAMED)}"


def _depth(path: str) -> int:
    return path.count(".") + path.count("[")


def nearest(name: str, paths: Iterable[str]) -> list[str]:
    """The paths that end in this name, and then those that are spelled much like it."""
    folded, wanted = {path.strip().casefold(): path for path in paths}, name.casefold()
    ending = [key for key in folded if key.rpartition(".")[2] == wanted]
    return [folded[key] for key in ending or get_close_matches(wanted, folded, 3, 0.75)][:3]


def splittable_paths(sample: Sequence[Record]) -> list[str]:
    """What --each could name: lists first, and then texts of several lines."""
    lists, texts = ["@"] if is_keyed_by_id(sample) else [], []
    for path, values in sample_fields(sample).items():
        if any(isinstance(inner := opened(value), list) and inner for value in values):
            lists.append(path)
        elif any(isinstance(value, str) and "\n" in value.strip() for value in values):
            texts.append(path)
    return lists + texts


def is_keyed_by_id(sample: Sequence[Record]) -> bool:
    """Whether a file is one object whose values look like records, or are all texts."""
    value = sample[0].value if len(sample) == 1 else None
    if not isinstance(value, dict) or len(value) < 2 or sample[0].shape is Shape.ROW:
        return False
    values = list(islice(value.values(), _RECORDS))
    if all(isinstance(each, str) for each in values):
        return all(re.search(r"\d", key) for key in value)
    if not all(isinstance(each, dict) for each in values):
        return False
    return len(values) in Counter(key for each in values for key in each).values()


def shape_of(sample: Sequence[Record]) -> str | None:
    """The same for files with the same columns or keys. None where records have no named fields."""
    names = {
        name.strip().casefold() if record.shape is Shape.ROW else name
        for record in sample
        if isinstance(record.value, dict)
        for name in record.value
    }
    if is_keyed_by_id(sample):
        inner = (each for each in sample[0].value.values() if isinstance(each, dict))
        names = {"@", *(f"@.{key}" for each in inner for key in each)}
    return xxh3_64_hexdigest(dumps(sorted(names))) if names else None
