"""The time and memory of a merge, and how both grow with its size."""

from itertools import islice

from tests.benchmarks import actions, programs

_SPEECH = "reported-speech"


def measure(cases, folder, count):
    """`count` cases, of which the held tenth are decided, against a tenth of that."""
    small, large = (_sizes(cases, folder / str(size), size) for size in (count // 10, count))
    growth = {
        f"Growth: {label.removesuffix(' (s)').replace(' (MiB)', '’s memory')} (×)": value / before
        for (label, value), before in zip(large.items(), small.values(), strict=True)
    }
    return large | growth


def _sizes(cases, folder, count):
    folder.mkdir()
    file, ours, export = cases(_SPEECH, count), folder / "a.review", folder / "a.json"
    theirs, new = folder / "b.review", folder / "new.review"
    for workspace in (ours, theirs):
        programs.reviewer("import", "import", file, "-w", workspace)
    actions.reject_the_queue(theirs)
    programs.reviewer("export", "export", "-w", theirs, "--scope", "all", "-o", export)
    return {
        **programs.reviewer("merge into a new workspace", "merge", export, "-w", new),
        **programs.reviewer("undo that", "undo", "-w", new),
        **programs.reviewer("merge beside the same file", "merge", export, "-w", ours),
        **_files_after_their_export(file, folder, max(1, count // 500)),
    }


def _files_after_their_export(file, folder, count):
    files, export = folder / "files", folder / "files.json"
    first, second = folder / "first.review", folder / "second.review"
    files.mkdir()
    with file.open("rb") as lines:
        for number in range(count):
            (files / f"{number}.jsonl").write_bytes(b"".join(islice(lines, 10)))
    programs.reviewer("import", "import", files, "-w", first)
    actions.reject_the_queue(first)
    programs.reviewer("export", "export", "-w", first, "--scope", "all", "-o", export)
    programs.reviewer("merge", "merge", export, "-w", second)
    return programs.reviewer("import a folder after its export", "import", files, "-w", second)
