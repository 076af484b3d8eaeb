"""The formats that can be read. A new one is a module, or two functions in logs.py, and a line."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

from reviewer.model.jsonvalue import JsonObject
from reviewer.model.record import Record
from reviewer.readers import (
    delimited,
    inspect_ai,
    json_document,
    jsonl,
    logs,
    rule_sheet,
    text,
    whole,
    yaml_document,
)
from reviewer.readers.content import Content
from reviewer.readers.sheets import ods, xls, xlsx


class Reader(Protocol):
    def recognises(self, content: Content, /) -> bool: ...
    def read(self, content: Content, /) -> Iterator[Record]: ...


class Format(NamedTuple):
    title: str
    reader: Reader
    suffixes: tuple[str, ...] = ()


class Log(NamedTuple):
    """A kind of record, which any format may hold."""

    title: str
    recognises: Callable[[JsonObject], bool]
    entry: Callable[[JsonObject], logs.LogEntry]


# Within each table, the first that recognises a file reads it.
BINARY = {
    "xlsx": Format("Excel workbook", xlsx, (".xlsx", ".xlsm")),
    "xls": Format("Excel 97–2003 workbook", xls, (".xls",)),
    "ods": Format("OpenDocument spreadsheet", ods, (".ods",)),
    "inspect": Format("Inspect AI log", inspect_ai, (".eval",)),
}
TEXTUAL = {
    "jsonl": Format("JSON Lines", jsonl, jsonl.SUFFIXES),
    "json": Format("JSON", json_document, (".json",)),
    "yaml": Format("YAML", yaml_document, yaml_document.SUFFIXES),
    "rule-sheet": Format("Rule sheet", rule_sheet),
    "csv": Format("CSV or TSV", delimited, delimited.SUFFIXES),
    "text": Format("Plain text", text, (".txt",)),
    "whole": Format("The whole file as one case", whole),
}
LOGS = {
    "inspect": Log("Inspect AI log", inspect_ai.is_sample, inspect_ai.sample_entry),
    "promptfoo": Log("promptfoo results", logs.is_promptfoo, logs.promptfoo_entry),
    "openai-batch": Log("OpenAI batch output", logs.is_openai_batch, logs.openai_batch_entry),
    "anthropic-batch": Log(
        "Anthropic batch results", logs.is_anthropic_batch, logs.anthropic_batch_entry
    ),
    "label-studio": Log("Label Studio tasks", logs.is_label_studio, logs.label_studio_entry),
}

CONTAINERS = TEXTUAL | BINARY
FORMATS = {key: each.title for table in (CONTAINERS, LOGS) for key, each in table.items()}
SUFFIXES = tuple(suffix for each in CONTAINERS.values() for suffix in each.suffixes)
