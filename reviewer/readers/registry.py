"""The formats that can be read. A new one is a module and a line here."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from reviewer.model.jsonvalue import JsonObject
from reviewer.model.record import Record
from reviewer.readers import (
    delimited,
    inspect_eval,
    json_document,
    jsonl,
    rule_sheet,
    text,
    yaml_document,
)
from reviewer.readers.content import Content
from reviewer.readers.logs import anthropic_batch, inspect_ai, label_studio, openai_batch, promptfoo
from reviewer.readers.logs.entry import LogEntry
from reviewer.readers.sheets import ods, xls, xlsx


class Reader(Protocol):
    def recognises(self, content: Content, /) -> bool: ...
    def read(self, content: Content, /) -> Iterator[Record]: ...


class LogReader(Protocol):
    def recognises(self, row: JsonObject, /) -> bool: ...
    def entry(self, row: JsonObject, /) -> LogEntry: ...


class Format(NamedTuple):
    title: str
    reader: Reader
    suffixes: tuple[str, ...] = ()


class Log(NamedTuple):
    """A kind of record, which any format may hold."""

    title: str
    reader: LogReader


# Within each table, the first that recognises a file reads it.
BINARY = {
    "xlsx": Format("Excel workbook", xlsx, (".xlsx", ".xlsm")),
    "xls": Format("Excel 97–2003 workbook", xls, (".xls",)),
    "ods": Format("OpenDocument spreadsheet", ods, (".ods",)),
    "inspect": Format("Inspect AI log", inspect_eval, (".eval",)),
}
TEXTUAL = {
    "jsonl": Format("JSON Lines", jsonl, jsonl.SUFFIXES),
    "json": Format("JSON", json_document, (".json",)),
    "yaml": Format("YAML", yaml_document, yaml_document.SUFFIXES),
    "rule-sheet": Format("Rule sheet", rule_sheet),
    "csv": Format("CSV or TSV", delimited, delimited.SUFFIXES),
    "text": Format("Plain text", text, (".txt",)),
}
LOGS = {
    "inspect": Log("Inspect AI log", inspect_ai),
    "promptfoo": Log("promptfoo results", promptfoo),
    "openai-batch": Log("OpenAI batch output", openai_batch),
    "anthropic-batch": Log("Anthropic batch results", anthropic_batch),
    "label-studio": Log("Label Studio tasks", label_studio),
}

CONTAINERS = TEXTUAL | BINARY
FORMATS = {key: each.title for table in (CONTAINERS, LOGS) for key, each in table.items()}
SUFFIXES = tuple(suffix for each in CONTAINERS.values() for suffix in each.suffixes)
