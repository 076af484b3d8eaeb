"""Give each reader damaged files. Only cases or a clear error may come out.

    python -m tests.benchmarks.fuzz --seconds 120 [--seed N] [READER...]

A file that crashes `reviewer check`, or takes too long, is kept in --out. Needs a Unix system.
"""

import argparse
import gzip
import io
import json
import random
import re
import resource
import signal
import sys
import tempfile
import time
import traceback
import zipfile
from collections import Counter
from pathlib import Path

from tests.readers import saving
from tests.readers.opening import read
from tests.support import cli

PATIENCE_SECONDS = 10
CASES = [
    {"id": "007", "text": '```csv\na,"é"\n```', "expected": '{"lines": 1}'},
    {"id": "b", "text": "南门 😀\r\n\t_x000D_", "expected": ""},
    {"id": "c", "text": "no", "expected": "null"},
]
TOKENS = [
    *(bytes([byte]) for byte in b"\0\xff\xc3\r\n\t ,;|\"'\\[]{}:-#&*!<>=%?"),
    *(b"\xef\xbb\xbf", b"\xed\xa0\x80", b"\\ud800", b"\\U0000d800", b"_xD800_", b"NaN", b"1e999"),
    *(b"null", b"sep=", b"---\n", b"<<: ", b"&a ", b"*a ", b"```", b"[" * 2000, b"9" * 5000),
]
WORDS = [b"", b"0", b"-1", b"1e308", b"1e-320", b"nan", b"inf", b"1.5", b"4294967296", b"9" * 400]
VALUES = [None, True, 0, -1.5, "", "\ud800", "attachment://k", [], [None], [[]], {}, {"type": []}]
MESSAGE = {"content": [{"type": "text", "text": "attachment://k"}], "model": "m", "role": "user"}
BODY = {"model": "m", "choices": [{"message": MESSAGE}], "completion": ""}
SAMPLE = {"id": 1, "epoch": 1, "input": [MESSAGE], "target": "", "output": BODY}
SAMPLE |= {"attachments": {"k": "long"}, "error": None}
PROMPTFOO = {"success": True, "vars": {}, "prompt": {"raw": "p"}, "provider": {"id": "m"}}
PROMPTFOO |= {"testIdx": 0, "promptIdx": 0, "response": {"output": "a"}, "error": None}
LOGS = [
    {"eval": {"task": "t"}, "samples": [SAMPLE, SAMPLE]},
    {"results": {"version": 3, "results": [PROMPTFOO, PROMPTFOO]}},
    [{"custom_id": "a", "error": None, "response": {"status_code": 200, "body": BODY}}] * 2,
    [{"custom_id": "a", "result": {"type": "succeeded", "message": MESSAGE, "error": None}}] * 2,
    [{"id": 1, "annotations": [], "data": {"reply": "a"}}] * 2,
]
CALL = {"function": {"name": "f", "arguments": "{}"}}
CHOICE = {"message": {"content": "a", "tool_calls": [CALL], "refusal": None}, "finish_reason": "x"}
CANDIDATE = {"content": {"parts": [{"text": "a"}, {"functionCall": {}}]}, "finishReason": "SAFETY"}
GEMINI = {"key": "k", "request": {"contents": [{"role": "user", "parts": [{"text": "q"}]}]}}
GEMINI |= {"response": {"candidates": [CANDIDATE] * 2, "promptFeedback": {}}, "status": ""}
LM_EVAL = {"doc_id": 0, "target": "3", "resps": [["a", "b"]], "filtered_resps": ["a"], "em": 0.0}
LM_EVAL |= {"metrics": ["em"], "filter": "none", "arguments": [["q", {}]]}
GRADING = {"pass": False, "componentResults": [{"pass": False, "assertion": {"type": "equals"}}]}
SCORED = SAMPLE | {"scores": {"m": {"value": "I", "explanation": "e"}}, "messages": [MESSAGE]}
RUN = {"task": "t", "dataset": {"samples": 3, "sample_ids": [1]}, "config": {"epochs": 2}}
TURNS = [MESSAGE, {"role": "assistant", "content": "a", "tool_calls": [CALL]}]
ANSWERS = [[{"custom_id": "a", "response": {"body": {"choices": [CHOICE] * 2}}}] * 2, [GEMINI] * 2]
CHATS = [[{"messages": TURNS}] * 2, {"conversations": [{"from": "gpt", "value": "a"}]}]
SCORES = [
    [LM_EVAL] * 2,
    {"status": "error", "error": {"message": "m"}, "eval": RUN, "samples": [SCORED] * 2},
    [PROMPTFOO | {"gradingResult": GRADING, "testCase": {"assert": [{}]}}] * 2,
]
TABLES = [
    {"id": {"0": "a", "1": "b"}, "text": {"0": "é", "1": None}},
    {"text": {"x": "a", "y": "b"}},
    {"columns": ["id", "text"], "index": [3, 4], "data": [["a", "x"], ["b", "y"]]},
]
BY_VALUE = {"logs": LOGS, "answers": ANSWERS, "chats": CHATS, "scores": SCORES, "pandas": TABLES}


def sound_files():
    """For each reader, its suffix and some files that it reads."""
    rows = [["Title"], [], *saving.grid(CASES)]
    formats = ("0.00%", "#,##0;(#,##0)", "d-mmm-yy h:mm:ss.0 AM/PM", "##0.0E+0", "[h]:mm", '"x"000')
    sheets = {"A": rows + [[True, (45000.5, code)] for code in formats], "B": [["cover"]]}
    members = {"header.json": "{}", "samples/1.json": json.dumps(SAMPLE)}
    pretty = json.dumps(CASES, indent=1, ensure_ascii=False)
    commented = "// cases\n" + pretty.replace(",\n", ', // "[\n').replace("{\n", "{ /* } */\n")
    merged = "base: &a {text: x}\ncases:\n- *a\n- <<: *a\n  expected: {lines: 1}\n- text: |\n   b\n"
    wrapped = [f'{{"n": [1], "cases": {pretty}}}', f'{{"suite": {{"cases": {pretty}}}}}']
    return {
        "jsonl": (".jsonl", [saving.jsonl(CASES), saving.jsonl(CASES, "\r\n", ascii=True)]),
        "json": (".json", [pretty, *wrapped, json.dumps(CASES[0], indent=1) * 3, '["a", "b"]']),
        "csv": (".csv", [saving.delimited(rows, delimiter=each) for each in ",;\t"]),
        "yaml": (".yaml", [saving.yaml_text(CASES), merged, "---\ntext: a\n---\ntext: b\n"]),
        "text": (".txt", ["one, two\r\n\r\nthré\n", f"```json\n{pretty}\n```\n"]),
        "rule-sheet": (".md", [f"Règle\nconst cases = {pretty};\nrun();\n"]),
        **{name: (".json", list(map(json.dumps, each))) for name, each in BY_VALUE.items()},
        "jsonc": (".jsonc", [commented, f'/* a */ {{"cases": {commented}, // b\n}}']),
        "parquet": (".parquet", [saving.parquet(CASES, compression=c) for c in (None, "snappy")]),
        "xlsx": (".xlsx", [saving.xlsx(sheets)]),
        "xls": (".xls", [saving.xls(sheets)]),
        "ods": (".ods", [saving.ods({"A": rows, "B": [["a  b"]]}), repeating_ods()]),
        "eval": (".eval", [saving.zipped(members), saving.zstd_zipped(list(members.items()))]),
    }


def repeating_ods():
    cell = '<table:table-cell table:number-columns-repeated="2" office:value="7"/>'
    rows = f"<table:table-row>{saving.ods_cell('text')}</table:table-row>"
    rows += f'<table:table-row table:number-rows-repeated="2">{cell}</table:table-row>'
    return saving.ods_of_markup(f'<table:table table:name="A">{rows}</table:table>')


def damage_bytes(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice((1, 1, 2, 4, 8))):
        at, other, size = *(chance.randint(0, len(data)) for _ in "ab"), chance.randint(1, 30)
        match chance.randrange(10):
            case 0 | 1 | 2:
                data[at : at + 1] = chance.randbytes(1)
            case 3 | 4 | 5:
                data[at:at] = chance.choice(TOKENS)
            case 6:
                del data[at : at + size]
            case 7 | 8:
                data[at:at] = data[other : other + size]
            case 9:
                del data[at:]
    return bytes(data)


def damage_in_place(data, chance):
    """Offsets stay true, so a binary reader gets past the file's start."""
    data = bytearray(data)
    places = [at for at, byte in enumerate(data) if byte]
    for at in chance.sample(places, chance.randint(1, 4)):
        data[at] = chance.choice((0, 1, 255, chance.randrange(256)))
    return bytes(data)


def damage_markup(data, chance):
    """The XML mostly stays well formed, so the damage reaches what interprets it."""
    spots = list(re.finditer(rb'(?<==")[^"]*|(?<=>)[^<]+|<[^<>]+/>', data))
    if not spots or chance.random() < 0.2:
        return damage_bytes(data, chance)
    spot = chance.choice(spots)
    code = bytes(chance.choices(b"0#?.,;%Ee+-dmyhs[]/\\_*@ ", k=chance.randint(1, 8)))
    new = chance.choice([chance.choice(WORDS), chance.choice(spots)[0], code])
    return data[: spot.start()] + new + data[spot.end() :]


def damage_value(value, chance):
    if chance.random() < 0.04:
        return chance.choice(VALUES)
    if isinstance(value, dict):
        return {key: damage_value(each, chance) for key, each in value.items()}
    return [damage_value(each, chance) for each in value] if isinstance(value, list) else value


def damage_members(data, chance):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if archive.infolist()[0].compress_type != zipfile.ZIP_DEFLATED:
            return damage_in_place(data, chance)
        members = {name: archive.read(name) for name in archive.namelist()}
    read_parts = [name for name in members if not re.search("theme|docProps|Types|mime", name)]
    for name in chance.choices(read_parts, k=chance.randint(1, 3)):
        members[name] = damage_markup(members[name], chance)
    return saving.zipped(members)


def damaged(reader, sound, chance):
    if isinstance(sound, bytes):
        if sound.startswith(b"PK") and chance.random() < 0.7:
            return damage_members(sound, chance)
        return chance.choice((damage_bytes, damage_in_place, damage_in_place))(sound, chance)
    if reader in BY_VALUE and chance.random() < 0.7:
        return json.dumps(damage_value(json.loads(sound), chance)).encode()
    encoding = chance.choice(["utf-8"] * 6 + ["utf-16", "utf-16-be", "cp1252"])
    data = damage_bytes(sound.encode(encoding, "replace"), chance)
    return damage_in_place(gzip.compress(data, mtime=0), chance) if chance.random() < 0.03 else data


def outcome_of(path, evaluator):
    ran = cli("check", path, "-e", evaluator, "--format", "jsonl", status=None)
    if ran.status == 2:
        assert path.name in ran.err, ran.err
        assert "not enough memory" not in ran.err, ran.err
        return "refused"
    assert ran.data
    read(path)
    return "read"


class TooSlow(BaseException):
    """Not an Exception, so that no reader takes it for damage."""


def give_up(*_):
    raise TooSlow


def fuzz(reader, suffix, files, options):
    chance, counts, seen = random.Random(options.seed), Counter(), set()
    deadline = time.monotonic() + options.seconds
    while time.monotonic() < deadline:
        is_nameless = chance.random() < 0.2
        path = options.out / ("file" if is_nameless else f"file{suffix}")
        path.write_bytes(damaged(reader, chance.choice(files), chance))
        signal.alarm(PATIENCE_SECONDS)
        try:
            counts[outcome_of(path, "scores" if reader == "scores" else "csv-fence")] += 1
        except (Exception, TooSlow) as error:
            counts["failed"] += 1
            place = traceback.extract_tb(error.__traceback__)[-1]
            if (kind := (type(error), place.filename, place.lineno)) not in seen:
                seen.add(kind)
                kept = path.rename(options.out / f"{reader}-{len(seen)}{path.suffix}")
                print(f"  {kept}: {error!r:.200} at {place.filename}:{place.lineno}")
        signal.alarm(0)
    print(f"{reader}: {counts.total():,} files, {dict(counts)}", flush=True)
    return counts["failed"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*")
    parser.add_argument("--seconds", type=float, default=120, help="for each reader")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
    options.out = options.out or Path(tempfile.mkdtemp(prefix="fuzz-"))
    options.out.mkdir(exist_ok=True)
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    signal.signal(signal.SIGALRM, give_up)
    files = sound_files()
    return any([fuzz(name, *files[name], options) for name in options.readers or files])  # noqa: C419


if __name__ == "__main__":
    sys.exit(main())
