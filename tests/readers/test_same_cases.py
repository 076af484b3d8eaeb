"""However the same cases are saved, they give the same inputs, keys and results."""

import gzip
import json
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from reviewer.evaluators import BUILT_IN
from tests.readers import saving
from tests.readers.opening import cases

PIECES = [
    *"ab ,;|\t\n\r\"'\\#:-[]{}=<&é€“南😀\xa0\u2028\x85\ufeff",
    *("\r\n", "no", "null", "1.10", "007", "4e12", "TRUE", "term", "text", "_x000D_", "sep=;"),
    *("```csv\n", "\n```", "Ada reports [Bo: cancel order]", "\nconst cases = [{"),
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


@st.composite
def batches(draw):
    evaluator = BUILT_IN[draw(st.sampled_from(["reported-speech", "required-phrase", "csv-fence"]))]
    names = [field.name for field in evaluator.fields]
    inputs = draw(st.lists(st.tuples(*[TEXTS] * len(names)), min_size=1, max_size=5))
    return [
        dict(zip(["id", *names], [f"0{n}", *each], strict=True)) for n, each in enumerate(inputs)
    ]


def files_of(batch):
    rows = saving.grid(batch)
    texts = [
        ("a.jsonl", saving.jsonl(batch)),
        ("a.json", saving.jsonl(batch, end="\r\n", ascii=True)),
        ("a.json", json.dumps(batch, ensure_ascii=False)),
        ("a.json", json.dumps({"cases": batch}, ensure_ascii=False, indent=2)),
        ("a.json", "\n".join(json.dumps(case, indent=2) for case in batch)),
        ("a.csv", saving.delimited(rows)),
        ("a.csv", saving.delimited(rows, delimiter=";", quoting=1, lineterminator="\r")),
        ("a.txt", saving.delimited(rows, delimiter="\t")),
        ("a.yaml", saving.yaml_text(batch)),
    ]
    for name, text in texts:
        yield f"{name}.gz", gzip.compress(text.encode())
        for encoding in ENCODINGS:
            with suppress(UnicodeEncodeError):
                if not could_be_utf8(data := text.encode(encoding), encoding):
                    yield name, data
    for kind in ("xlsx", "xls", "ods"):
        yield f"a.{kind}", getattr(saving, kind)({"Cases": rows})


def could_be_utf8(data, encoding):
    """A few runs of Windows-1252 letters are sound UTF-8 too; only the user can tell."""
    return encoding == "cp1252" and not data.decode("utf-8", "ignore").isascii()


def facts(found):
    return [(case.id, case.input, case.key, case.result) for case in found]


@settings(max_examples=60)
@given(batches())
def test_every_format_and_encoding(batch):
    reference = cases("a.jsonl", saving.jsonl(batch, ascii=True))
    assert [{"id": case.id, **case.input} for case in reference] == batch
    for name, data in files_of(batch):
        assert facts(cases(name, data)) == facts(reference), (name, data[:400])


@given(st.lists(TEXTS.map(lambda text: "Ada " + text.replace("\n", "").rstrip("\r")), min_size=1))
def test_lines_of_text_and_bare_strings(lines):
    reference = facts(cases("a.jsonl", saving.jsonl({"line": line} for line in lines)))
    assert facts(cases("a.json", json.dumps(lines), "reported-speech")) == reference
    for encoding in ("utf-8", "utf-16"):
        data = "".join(f"{line}\r\n" for line in lines).encode(encoding)
        assert facts(cases("a.txt", data, "reported-speech", format="text")) == reference
