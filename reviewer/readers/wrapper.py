"""Whether a document is one record, or holds its records in a list under some key."""

from reviewer.model.jsonvalue import Json, JsonObject
from reviewer.model.words import listed
from reviewer.readers import jsonl
from reviewer.readers.content import Content
from reviewer.readers.names import CASE_FIELDS, USUAL_COLUMNS, asked_for

USUAL_KEYS = (
    *("cases", "test_cases", "testCases", "tests", "records", "items", "examples", "samples"),
    *("rows", "results", "outputs", "responses", "answers", "lines", "data"),
)


def find_records(document: JsonObject, content: Content) -> tuple[str, ...]:
    """The keys that lead to the list of records; none where the document is itself the record."""
    if isinstance(document.get("eval"), dict) and "task" in document["eval"]:
        content.log = "inspect"
        return ("samples",)
    results = document.get("results")
    if isinstance(results, dict) and isinstance(results.get("results"), list):
        content.log = "promptfoo" if "version" in results else None
        return ("results", "results")
    lists = [key for key, value in document.items() if _holds_records(key, value)]
    if not lists and (path := _one_level_down(document, content)):
        content.notices.append(f"The records are those under “{'.'.join(path)}”.")
        return path
    if content.reading.sheet in lists:
        chosen = content.reading.sheet
    elif not lists or ("cases" not in lists and _is_record(document, lists, content)):
        return ()
    else:
        chosen = next((key for key in USUAL_KEYS if key in lists), lists[0])
    notice = f"The records are those under “{chosen}”."
    if len(lists) > 1:
        content.sheet, content.sheets = chosen, lists
        others = listed(f"“{key}”" for key in lists if key != chosen)
        notice += f" To read {others} instead, choose it as the sheet."
    content.notices.append(notice)
    return (chosen,)


def _one_level_down(document: JsonObject, content: Content) -> tuple[str, ...]:
    """As in {"suite": {"cases": [...]}}, so long as there is just one such list."""
    found = [
        (outer, key)
        for outer, inner in document.items()
        if isinstance(inner, dict)
        for key, value in inner.items()
        if _holds_records(key, value)
    ]
    if len(found) != 1 or found[0][1] not in USUAL_KEYS:
        return ()
    names = (USUAL_COLUMNS - {"data"}) | asked_for(content.reading)
    return () if names & document.keys() or content.suffix in jsonl.SUFFIXES else found[0]


def _holds_records(key: str, value: Json) -> bool:
    if not isinstance(value, list):
        return False
    return isinstance(value[0], dict | str) if value else key in USUAL_KEYS


def _is_record(document: JsonObject, lists: list[str], content: Content) -> bool:
    own = document.keys() & (CASE_FIELDS - {"data", "evaluator"} | asked_for(content.reading))
    usual = set(lists).intersection(USUAL_KEYS)
    if own == {"status"}:  # a service's reply has one beside its list, a status case beside `data`
        return not usual - {"data"}
    if own:
        return True
    # A list of tags or of chat messages does not make a wrapper of an object with an answer.
    has_answer = bool(USUAL_COLUMNS & (document.keys() - lists))
    return not usual and (has_answer or content.suffix in jsonl.SUFFIXES)
