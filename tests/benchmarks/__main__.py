"""Time the product and its baselines in turn, and print medians and ratios as Markdown.

python -m tests.benchmarks [PART...] [--cases N] [--runs N]

The parts `plain mapped rule-file` give the speed targets of `check` and `import` in a few minutes.
"""

import argparse
import math
import os
import platform
import shutil
import statistics
from collections import defaultdict
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks import (
    actions,
    backups,
    data,
    merging,
    programs,
    repairing,
    standing,
    summary,
    window,
)

SPEECH = "reported-speech"
SMALL = 1000
_AGAINST_THE_ORACLE = ("check", "import", "export", "reload", "Python json", "VisiData")


def _check_and_import(file, folder, *reading):
    return {
        **programs.reviewer("check", "check", file, *reading),
        **_imported(file, folder / "a.review", *reading),
    }


def _imported(file, workspace, *reading):
    return programs.reviewer("import", "import", file, "-w", workspace, *reading)


def _exported(workspace, label="export of the queue"):
    return programs.reviewer(label, "export", "-w", workspace, "-o", workspace.with_suffix(".json"))


def main_path(cases, folder, count):
    file, workspace = cases(SPEECH, count), folder / "a.review"
    return {
        **programs.oracle(SPEECH, file),
        **programs.json_loop(file),
        **programs.visidata(file),
        **_check_and_import(file, folder),
        "Workspace on disk (MiB)": workspace.stat().st_size / (1 << 20),
        **_exported(workspace),
        **actions.browsing(workspace),
        **actions.first_rows(file, folder / "b.review"),
        **actions.decide_during_import(file, folder / "c.review"),
    }


def in_the_window(cases, folder, count):
    return window.measure(cases(SPEECH, count), folder)


def decided(cases, folder, count):
    file, workspace = cases(SPEECH, count), folder / "a.review"
    _imported(file, workspace)
    return {
        **programs.oracle(SPEECH, file),
        **actions.with_decisions(workspace),
        **_exported(workspace),
        **programs.reviewer("reload", "import", file, "-w", workspace),
    }


def other_evaluator(name, cases, folder, count):
    file = cases(name, count)
    return programs.oracle(name, file) | _check_and_import(file, folder, "-e", name)


def other_format(suffix, cases, folder, count):
    baseline = programs.oracle(SPEECH, cases(SPEECH, count))
    return baseline | _check_and_import(cases(SPEECH, count, suffix), folder)


def rule_file(cases, folder, count):
    file, rule = cases(SPEECH, count), folder / "rule.toml"
    rule.write_text(data.RULE)
    return programs.oracle(SPEECH, file) | _check_and_import(file, folder, "-e", rule)


def mapped(cases, folder, count):
    file, options = cases(SPEECH, count), ("-e", SPEECH, "--map", "line=input.line")
    return programs.oracle(SPEECH, file) | _check_and_import(file, folder, *options)


def joined(cases, folder, count):
    """Each case's partner is in a second file of as many records, in the opposite order."""
    file, prompts = cases(SPEECH, count), folder / "prompts.jsonl"
    with prompts.open("w") as lines:
        for number in reversed(range(count)):
            lines.write(f'{{"id": "case-{number}", "prompt": "Report errand {number} as told."}}\n')
    options = "--join", prompts, "--on", "id"
    return programs.oracle(SPEECH, file) | _check_and_import(file, folder, *options)


def by_field(cases, folder, count):
    file, workspace = cases("with-fields", count), folder / "a.review"
    figures = _imported(file, workspace, "-e", SPEECH) | actions.using_fields(workspace)
    first = figures["First filter on a field (s)"] / figures["import (s)"]
    return figures | {"First filter, to the import (×)": first}


def long_answers(cases, folder, count):
    file = cases("long-answers", count // 50)
    figures = programs.oracle("csv-fence", file) | _check_and_import(file, folder)
    return figures | _exported(folder / "a.review")


def many_files(cases, folder, count):
    (files := folder / "files").mkdir()
    with cases(SPEECH, count).open("rb") as lines:
        for number in range(count // 1000):
            (files / f"{number}.jsonl").write_bytes(b"".join(islice(lines, 10)))
    return _check_and_import(files, folder)


def tenfold(cases, folder, count):
    """The smaller size is measured before and after, since the machine's pace drifts."""

    def measured(size, name):
        figures = _imported(cases(SPEECH, size), folder / name) | actions.browsing(folder / name)
        (folder / name).unlink()
        return figures

    before, many = measured(count, "a.review"), measured(10 * count, "b.review")
    after = measured(count, "c.review")
    figures = {label: many[label] for label in ("import (s)", "import (MiB)")}
    for label, value in many.items():
        action = label.removesuffix(" (s)").replace(" (MiB)", "’s memory")
        figures[f"Growth: {action} (×)"] = value / statistics.mean([before[label], after[label]])
    return figures


PARTS = {
    "main": main_path,
    "plain": partial(other_evaluator, SPEECH),
    "window": in_the_window,
    "decided": decided,
    **{n: partial(other_evaluator, n) for n in ("required-phrase", "csv-fence", "status-channel")},
    "mapped": mapped,
    "fields": by_field,
    "joined": joined,
    "rule-file": rule_file,
    "csv": partial(other_format, ".csv"),
    "json-array": partial(other_format, ".json"),
    "long-answers": long_answers,
    "folder": many_files,
    "backups": backups.measure,
    "merge": merging.measure,
    "repair": repairing.measure,
    "standing": standing.measure,
    "summary": summary.measure,
    "tenfold": tenfold,
}


def medians(part, cases, folder, count, runs):
    """A ratio is taken within each run, where both sides met the same machine."""
    found = defaultdict(list)
    for _ in range(runs):
        (work := folder / "work").mkdir()
        os.environ["REVIEWER_HOME"] = str(work / "home")
        figures = part(cases, work, count)
        for label, value in figures.items():
            found[label].append(value)
            is_compared = label.startswith(_AGAINST_THE_ORACLE) and label.endswith("(s)")
            if is_compared and "Oracle (s)" in figures:
                found[label, "ratio"].append(value / figures["Oracle (s)"])
        shutil.rmtree(work)
    return {label: statistics.median(values) for label, values in found.items()}


def print_rows(name, large, small):
    """A program's time and memory share a row."""
    for label in (label for label in large if isinstance(label, str)):
        action, _, unit = label.removesuffix(")").rpartition(" (")
        if unit == "MiB" and f"{action} (s)" in large:
            continue
        ratio, memory = large.get((label, "ratio")), large.get(f"{action} (MiB)")
        cells = [
            *(name, action, _spelled(large[label], unit), _spelled(ratio, "×")),
            *(_spelled(memory, "MiB") if unit == "s" else "", _spelled(small.get(label), unit)),
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
        name = ""


def _spelled(value, unit):
    if value is None or math.isnan(value):
        return ""
    if unit == "s":
        return f"{value:.2f} s" if value >= 1 else f"{value * 1000:.{int(value < 0.01)}f} ms"
    return f"{value:.2f}×" if unit == "×" else f"{value:,.{int(value < 10)}f} {unit}"


def main():
    parser = argparse.ArgumentParser(
        "python -m tests.benchmarks", description=__doc__.split("\n")[0]
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"default: {' '.join(PARTS)}")
    parser.add_argument("--cases", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    asked = parser.parse_args()
    if unknown := set(asked.parts) - PARTS.keys():
        parser.error(f"there is no part {min(unknown)}. Choose from {', '.join(PARTS)}.")
    if asked.cases < SMALL or asked.runs < 1:
        parser.error(f"it takes at least {SMALL:,} cases and one run.")
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print(f"| Part | Action | {asked.cases:,} cases | To the oracle | Memory | {SMALL:,} cases |")
    print("|---|---|--:|--:|--:|--:|")
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)

        def cases(kind, count, suffix=".jsonl"):
            path = folder / f"{kind}-{count}{suffix}"
            return path if path.exists() else data.write(path, kind, count)

        # An installed program starts from compiled modules, whatever this shell has set.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(folder / "compiled")
        for name in asked.parts or PARTS:
            measure = partial(medians, PARTS[name], cases, folder)
            measure(SMALL, 1)  # compiles what the part uses
            print_rows(name, measure(asked.cases, asked.runs), measure(SMALL, asked.runs))


if __name__ == "__main__":
    main()
