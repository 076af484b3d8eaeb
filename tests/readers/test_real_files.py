"""Files that other tools wrote."""

import json
import re

from tests.readers.opening import read
from tests.support import cli

ANY_FIELDS = ("-e", "csv-fence", "--set", "text=x", "--format", "jsonl")
LOGS = {
    "inspect/zstd_retry.eval": ("inspect", "1_epoch_1", "ok"),
    "inspect/log_formats.json": ("inspect", "1_epoch_1", "No"),
    "promptfoo/provider-replicate_output.json": ("promptfoo", "", "Bananas"),
    "promptfoo/simple-cli_output.json": (
        "promptfoo",
        "test-1/prompt-0/openai:gpt-4.1-mini",
        "J'ai",
    ),
    "langbatch/openai_batch_output.jsonl": ("openai-batch", "req-1", "Hello!"),
    "curator/anthropic_batch_results_thinking.jsonl": ("anthropic-batch", "0", "# Proof"),
    "label-studio/export_colliding_keys.json": ("label-studio", "1", "Annotated"),
}


def test_every_file_has_its_published_number_of_records(shared):
    table = (shared / "real" / "SOURCES.md").read_text(encoding="utf-8")
    counts = {name: int(n) for name, n in re.findall(r"^\| (\S+) \| (\d+) \|", table, re.MULTILINE)}
    assert len(counts) == 17
    assert {name: len(read(shared / "real" / name).records) for name in counts} == counts
    for name, count in counts.items():
        assert len(cli("check", shared / "real" / name, *ANY_FIELDS, status=None).lines) == count


def test_logs_need_no_mapping(shared):
    for name, (format, id, opening) in LOGS.items():
        found = read(shared / "real" / name)
        first = found.records[0]
        assert (found.format, first.id, first.answer[: len(opening)]) == (format, id, opening)


def test_csv_spectrum(shared):
    folder = shared / "real" / "csv-spectrum"
    found = {
        path.stem: [item["columns"] for item in cli("check", path, *ANY_FIELDS).lines]
        for path in (folder / "csvs").iterdir()
    }
    assert len(found) == 11
    assert found == {
        path.stem: json.loads(path.read_bytes()) for path in (folder / "json").iterdir()
    }
