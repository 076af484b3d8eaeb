"""The formats that can be read. A new one is a module, or two functions in logs/, and a line."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

from reviewer.model.jsonvalue import JsonObject
from reviewer.model.record import Record
from reviewer.readers import (
    delimited,
    json_document,
    jsonl,
    parquet,
    rule_sheet,
    text,
    whole,
    yaml_document,
)
from reviewer.readers.content import Content
from reviewer.readers.logs import batches, chat, inspect_ai, label_studio, lm_eval, promptfoo
from reviewer.readers.logs.entry import LogEntry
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
    entry: Callable[[JsonObject], LogEntry]
    # Such files were first read as plain records, and those readings keep their ids and inputs.
    is_fallback: bool = False


# Within each table, the first that recognises a file reads it.
BINARY = {
    "xlsx": Format("Excel workbook", xlsx, (".xlsx", ".xlsm")),
    "xls": Format("Excel 97–2003 workbook", xls, (".xls",)),
    "ods": Format("OpenDocument spreadsheet", ods, (".ods",)),
    "parquet": Format("Parquet table", parquet, parquet.SUFFIXES),
    "inspect": Format("Inspect AI log", inspect_ai, (".eval",)),
}
TEXTUAL = {
    "jsonl": Format("JSON Lines", jsonl, jsonl.SUFFIXES),
    "json": Format("JSON", json_document, json_document.SUFFIXES),
    "yaml": Format("YAML", yaml_document, yaml_document.SUFFIXES),
    "rule-sheet": Format("Rule sheet", rule_sheet),
    "csv": Format("CSV or TSV", delimited, delimited.SUFFIXES),
    "text": Format("Plain text", text, (".txt",)),
    "whole": Format("The whole file as one case", whole),
}
LOGS = {
    "inspect": Log("Inspect AI log", inspect_ai.is_sample, inspect_ai.sample_entry),
    "promptfoo": Log("promptfoo results", promptfoo.is_row, promptfoo.row_entry),
    "gemini-batch": Log("Gemini batch results", batches.is_gemini, batches.gemini_entry, True),
    "openai-batch": Log("OpenAI batch output", batches.is_openai, batches.openai_entry),
    "anthropic-batch": Log(
        "Anthropic batch results", batches.is_anthropic, batches.anthropic_entry
    ),
    "label-studio": Log("Label Studio tasks", label_studio.is_task, label_studio.task_entry),
    "lm-eval": Log("lm-eval samples", lm_eval.is_sample, lm_eval.sample_entry, True),
    "chat": Log("Conversations", chat.is_chat, chat.chat_entry, True),
}

CONTAINERS = TEXTUAL | BINARY
FORMATS = {key: each.title for table in (CONTAINERS, LOGS) for key, each in table.items()}
SUFFIXES = tuple(suffix for each in CONTAINERS.values() for suffix in each.suffixes)
