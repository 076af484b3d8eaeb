"""The summary in the window, until it is drawn, and a report from the command line."""

from tests.benchmarks import programs, window


def measure(cases, folder, count):
    file, workspace = cases("with-fields", count), folder / "a.review"
    programs.reviewer("import", "import", file, "-w", workspace, "-e", "reported-speech")
    for field in ("input.desk", "input.score"):
        programs.reviewer("index", "list", "-w", workspace, "--filter", f"{field}=none")
    report = programs.reviewer("report", "summary", "-w", workspace, "-o", folder / "report.html")
    return window.measure_summary(workspace, folder) | report
