"""The samples that lm-evaluation-harness writes with --log_samples."""

from reviewer.model.jsonvalue import JsonObject, as_text
from reviewer.model.record import Fact
from reviewer.model.turns import list_at, value_at
from reviewer.readers.logs.entry import Answer, LogEntry, scorer

_OWN_KEYS = {
    *("doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics"),
    *("doc_hash", "prompt_hash", "target_hash"),
}
_REPEATS = (
    "Some samples have several responses, and only the first is the answer. "
    "To check them all, split each record at resps[0]."
)


def is_sample(row: JsonObject) -> bool:
    return {"doc_id", "resps", "filtered_resps"} <= row.keys()


def sample_entry(row: JsonObject) -> LogEntry:
    """The answer is what the model wrote. A scorer saw what a filter took out of that."""
    responses = list_at(row, "resps", 0)
    # A multiple-choice task stores likelihoods in place of a text.
    text = first if isinstance(first := value_at(responses, 0), str) else None
    filtered = None if text is None else value_at(row, "filtered_resps", 0)
    filtered = None if filtered == text else filtered
    names = list_at(row, "metrics") or [key for key in row if key not in _OWN_KEYS]
    scorers = [scorer(name, row.get(as_text(name)), answer=filtered) for name in names]
    id = row.get("doc_id")
    if id is not None and row.get("filter") not in (None, "none"):  # a line for each filter
        id = f"{as_text(id)}/{as_text(row['filter'])}"
    arguments = row.get("arguments")
    return LogEntry(
        id,
        [Answer(text)],
        value_at(arguments, "gen_args_0", "arg_0") or value_at(arguments, 0, 0),
        target=row.get("target"),
        facts={Fact.SCORERS: scorers or None},
        notice=_REPEATS if text is not None and len(responses) > 1 else None,
    )
