"""Commands that need no workspace."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from itertools import chain
from pathlib import Path

import click

from reviewer.cli import options, terminal
from reviewer.cli.terminal import echo
from reviewer.model.display import one_line, preview
from reviewer.model.errors import UnusableFileError
from reviewer.model.item import Item
from reviewer.model.jsonvalue import dumps_text
from reviewer.model.read_options import ReadOptions, Source
from reviewer.model.report import Report
from reviewer.model.summary import percent
from reviewer.model.words import common_prefix_length, count
from reviewer.pipeline import sources
from reviewer.services.file_check import FileCheck, Summary


@click.command()
@click.argument("files", nargs=-1, required=True)
@options.reading
@options.format("text", "jsonl", "junit")
@click.option("--fail-on-held", is_flag=True, help="Exit with 1 for a held case too.")
@click.option(
    "--max-held",
    metavar="PERCENT",
    callback=options.parse_percent,
    help="Exit with 1 if more than this share of all cases is held.",
)
@click.option(
    "--baseline",
    type=options.PATH,
    metavar="WORKSPACE_OR_EXPORT",
    help="Exit with 1 for a held case that this has not accepted, rejected or fixed.",
)
def check(
    files: Sequence[str],
    reading: ReadOptions,
    format: str,
    fail_on_held: bool,
    max_held: Fraction | None,
    baseline: Path | None,
) -> int:
    """Evaluate files, folders or standard input (-) and report.

    Exits with 1 if a case differs from its expected value, is invalid, or has an empty term that
    was not expected.

    \b
    Examples:
      reviewer check monday.jsonl
      reviewer check answers.json -e csv-fence --map text=output --format jsonl
      reviewer check test-cases --format junit --fail-on-held > report.xml
      reviewer check test-cases --baseline week.review
    """
    found = named_sources(files, reading)
    named = list(zip(found, sources.short_names(found), strict=True))
    unusable: list[UnusableFileError] = []
    with terminal.progress() as on_progress, ExitStack() as stack:
        known = None
        if baseline:  # it brings in the whole store, which is slow to import
            from reviewer.services.baseline import open_baseline

            known = stack.enter_context(open_baseline(baseline, on_progress))
        run = FileCheck(reading, on_progress, known)

        def items() -> Iterator[Item]:
            for source, name in named:
                with collect_unusable(unusable):
                    yield from run.items(source, name)

        def over_the_limit() -> Iterator[UnusableFileError]:
            if max_held is not None and run.summary.holds_more_than(max_held):
                yield UnusableFileError.at("--max-held", _against_limit(run.summary, max_held))

        if format == "jsonl":
            terminal.json_lines(item.to_json() for item in items())
        elif format == "junit":
            from reviewer.writers.junit import write_junit

            write_junit(
                terminal.data_output(),
                items(),
                lambda item: run.fails(item) or (fail_on_held and item.cause is not None),
                chain(_unfinished(run.reports), over_the_limit(), unusable),
            )
        else:
            for source, name in named:
                with collect_unusable(unusable):
                    run.count(source, name, parallel=True)
    for report in run.reports:
        terminal.print_warnings(report)
    has_failed = bool(run.summary.failed or (fail_on_held and run.summary.held))
    has_failed |= any(report.is_unfinished for report in run.reports)
    if max_held is not None and run.summary.holds_more_than(max_held):
        has_failed = True
        if format != "text":
            terminal.echo_stderr(f"Failed: {_against_limit(run.summary, max_held)}.")
    if format == "text" and run.reports:
        for report in run.reports:
            echo(str(report))
        if len(run.by_file) > 1:
            echo("", "By file:")
            rows = [(name, *_outcomes(each)) for name, each in run.by_file]
            terminal.table(rows, indent="  ", right=range(1, 6))
        _print_summary(run.summary)
        held, settled = run.summary.held, run.summary.settled
        if baseline:
            new = f"{held - settled:,} new"
            echo("", f"Of {count(held, 'held case')}, {baseline.name} settles {settled:,}; {new}.")
        if max_held is not None:
            echo("", f"{_against_limit(run.summary, max_held)}.")
        is_unlimited = held > settled and max_held is None
        passed = "Passed." + " Held cases fail only with --fail-on-held." * is_unlimited
        echo("", "Failed." if has_failed or unusable else passed)
    for error in unusable:
        terminal.print_error(error)
    return 2 if unusable else int(has_failed)


def _held_share(summary: Summary) -> str:
    return f"{percent(summary.held / (summary.cases or 1), summary.cases)}%"


def _against_limit(summary: Summary, limit: Fraction) -> str:
    side = "more than" if summary.holds_more_than(limit) else "within"
    held = f"{summary.held:,} of {count(summary.cases, 'case')} held ({_held_share(summary)})"
    return f"{held}, which is {side} the limit of {float(limit):g}%"


def _outcomes(summary: Summary) -> list[str]:
    clear = summary.cases - summary.held - summary.invalid
    held = f"{summary.held:,} held", f"({_held_share(summary)})"
    return [count(summary.cases, "case"), f"{clear:,} clear", *held, f"{summary.invalid:,} invalid"]


def _unfinished(reports: Iterable[Report]) -> Iterator[UnusableFileError]:
    for report in reports:
        if report.is_unfinished:
            yield UnusableFileError.at(report.file, " ".join(report.warnings).removesuffix("."))


def named_sources(names: Sequence[str], reading: ReadOptions) -> list[Source]:
    found, notices = sources.sources_of(names, reading)
    for notice in notices:
        terminal.echo_stderr(f"Warning: {notice}")
    return found


@contextmanager
def collect_unusable(unusable: list[UnusableFileError]) -> Iterator[None]:
    """One unusable file does not keep the others from being read."""
    try:
        yield
    except UnusableFileError as error:
        unusable.append(error)


def _print_summary(summary: Summary) -> None:
    clear = summary.cases - summary.held - summary.invalid
    outcomes = f"{clear:,} clear, {summary.held:,} held, {summary.invalid:,} invalid"
    echo("", f"{count(summary.cases, 'case')}: {outcomes}")
    if compared := summary.agree + summary.differ:
        agreement = f"{summary.agree:,} agree, {summary.differ:,} differ"
        echo(f"{compared:,} with an expected value: {agreement}")
    if summary.causes:
        echo("", "By cause:")
        rows = [(f"{n:,}", code, title) for (code, title), n in summary.causes.most_common()]
        terminal.table(rows, indent="  ", right=[0])
    examples = summary.first_failed or summary.first_held
    if examples:
        total = f"{summary.failed:,} failed" if summary.failed else f"{summary.held:,} held"
        echo("", f"First {len(examples)} of {total}:")
    for item in examples:
        echo("", f"  {one_line(item.label, 60)} ({item.source})")
        echo(f"    {preview(item.input, item.cause, item.raw, 110)}")
        if item.cause:
            echo(f"    {item.cause.title}. {item.cause.message}")
        if item.agrees is False:
            expected, output = dumps_text(item.expected), dumps_text(item.output)
            first_difference = common_prefix_length(expected, output)
            echo(f"    expected {one_line(expected, 120, first_difference)}")
            echo(f"    output   {one_line(output, 120, first_difference)}")
