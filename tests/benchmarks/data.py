"""Seeded case files, a tenth of whose cases are held."""

import csv
import json
import random

_NAMES = ["Asha", "Ben", "Cleo", "Dov", "Edda", "Finn", "Gil", "Hana", "Ira", "Jun", "Kai", "Lea"]
_VERBS = ["book", "cancel", "check", "close", "forward", "print", "renew", "return", "sign"]
_THINGS = ["voucher", "permit", "crate", "receipt", "locker", "contract", "sample", "badge"]
_DESKS = ["Front Office", "Help Desk", "Loading Bay", "Mail Room"]
_BROKEN_REPORTS = [
    "{} reports [{}: as told [{}]]",
    "{} says [{}: {}]",
    "{}ö reports [{}: {}]",
    "{} reports [{}: {}",
    "{} reports [{}: {}] please",
    "{} reports [{} {}]",
]
_BROKEN_FENCES = ["Sure:\n```csv\n{}\n```", "```csv\n{}\n```\nDone.", "```\n{}\n```", "```csv\n{}"]

RULE = r"""name = "report"

[[check]]
name = "form"
kind = "grammar"
field = "line"
pattern = '(?P<reporter>[A-Za-z]+) reports \[(?P<speaker>[A-Za-z]+): (?P<quote>[^\[\]]+)\]'
"""


def _errand(chance):
    return f"{chance.choice(_VERBS)} {chance.choice(_THINGS)} {chance.randrange(1_000_000)}"


def _report(chance, is_held):
    form = chance.choice(_BROKEN_REPORTS) if is_held else "{} reports [{}: {}]"
    return {"line": form.format(chance.choice(_NAMES), chance.choice(_NAMES), _errand(chance))}


def _draft(chance, is_held):
    term = chance.choice(_DESKS)
    slips = [term.lower(), term.replace(" ", "\u00a0"), term[:-2] + term[-1], "my colleague"]
    written = chance.choice(slips) if is_held else term
    return {"term": term, "draft": f"Could {written} {_errand(chance)} today?"}


def _table(chance, is_held, rows=None):
    lines = (
        f"{chance.choice(_NAMES)},{_errand(chance)}" for _ in range(rows or chance.randint(1, 3))
    )
    form = chance.choice(_BROKEN_FENCES) if is_held else "```csv\n{}\n```"
    return {"text": form.format("who,what\n" + "\n".join(lines))}


def _status(chance, is_held):
    statuses = ["done", "Complete", 404, None] if is_held else ["pending", "complete", "rejected"]
    return {"status": chance.choice(statuses), "data": {"note": _errand(chance)}}


def _with_fields(chance, is_held):
    fields = {"desk": chance.choice(_DESKS), "score": round(chance.random() * 100, 4)}
    return _report(chance, is_held) | fields


KINDS = {
    "with-fields": _with_fields,
    "reported-speech": _report,
    "required-phrase": _draft,
    "csv-fence": _table,
    "status-channel": _status,
    "long-answers": lambda chance, is_held: _table(chance, is_held, rows=790),  # 20 KB
}


def write(path, kind, count):
    """The file's suffix chooses JSON Lines, a JSON array or CSV."""
    chance, make = random.Random(1), KINDS[kind]
    cases = (
        {"id": f"case-{number}", "input": make(chance, chance.random() < 0.1)}
        for number in range(count)
    )
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            table = csv.writer(file)
            table.writerow(["id", *make(random.Random(), False)])
            table.writerows([case["id"], *case["input"].values()] for case in cases)
        elif path.suffix == ".json":
            file.writelines(f"{',' if n else '['}\n{json.dumps(c)}" for n, c in enumerate(cases))
            file.write("\n]\n")
        else:
            file.writelines(json.dumps(case) + "\n" for case in cases)
    return path


def write_held_answers(path, count):
    """Answers of 20 KB to a prompt. Each is fenced JSON, after a sentence that a repair cuts."""
    chance = random.Random(1)
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            errands = [{"who": chance.choice(_NAMES), "what": _errand(chance)} for _ in range(320)]
            answer = f"Here they are:\n```json\n{json.dumps(errands, indent=2)}\n```"
            prompt = " ".join(f"Somebody must {_errand(chance)}." for _ in range(20))
            file.write(json.dumps({"id": number, "prompt": prompt, "response": answer}) + "\n")
    return path


def write_held_sheet(path, count):
    """One-line cases, in a spreadsheet with four columns of its own."""
    chance = random.Random(1)
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["id", "line", "desk", "clerk", "day", "errand"])
        for number in range(count):
            own = chance.choice(_DESKS), chance.choice(_NAMES), f"2026-03-{number % 28 + 1:02}"
            table.writerow([number, _report(chance, True)["line"], *own, _errand(chance)])
    return path
