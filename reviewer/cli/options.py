"""Options that several commands share."""

import functools
import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import click

from reviewer.cli import terminal
from reviewer.model.errors import UnusableFileError
from reviewer.model.filters import CASE_NAMES, Filter
from reviewer.model.jsonvalue import Json, loads
from reviewer.model.read_options import ReadOptions
from reviewer.model.words import listed
from reviewer.readers import FORMATS

Command = Callable[..., Any]
PATH = click.Path(dir_okay=False, path_type=Path)
_READ_AS = f"Where the file's format is mistaken: {', '.join(FORMATS)}."

workspace = click.option(
    "-w", "--workspace", type=PATH, required=True, metavar="WS", help="The .review file."
)
standing = click.option(
    "--standing", is_flag=True, help="With --cause: decide its later cases in this way too."
)
reviewer = click.option("--reviewer", metavar="NAME", help="Who acts. Default: your own name.")
id = click.option("--id", metavar="ID", help="The case with this id.")
case = click.option("--case", type=int, metavar="N", help="The case with this number.")


def _filters(_: click.Context, __: click.Parameter, given: Sequence[str]) -> tuple[Filter, ...]:
    return tuple(map(Filter.parse, given))


filters = click.option(
    "--filter",
    "filters",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_filters,
    help=f"Also !=, ~ (contains), < and >. NAME is a field, or {listed(CASE_NAMES, 'or')}.",
)


def format(*choices: str) -> Callable[[Command], Command]:
    return click.option(
        "--format",
        type=click.Choice(choices),
        default=choices[0],
        show_default=True,
        help="What to print.",
    )


def parse_json(_: click.Context, __: click.Parameter, text: str | None) -> Json:
    try:
        return None if text is None else loads(text)
    except ValueError as error:
        raise click.BadParameter(f"this is not JSON ({error}).") from error


def parse_percent(_: click.Context, __: click.Parameter, text: str | None) -> Fraction | None:
    """Exact, so that 7 of 1,000 is not more than 0.7%."""
    if text is None:
        return None
    found = re.fullmatch(r"\s*([0-9]{1,3}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})\s*%?\s*", text)
    if not found or Fraction(found[1]) > 100:
        raise click.BadParameter(f"expected a number from 0 to 100, such as 2.5; found “{text}”.")
    return Fraction(found[1])


def _pairs(_: click.Context, option: click.Parameter, given: Sequence[str]) -> dict[str, str]:
    pairs = {}
    for pair in given:
        name, equals, value = pair.partition("=")
        if not name or not equals:
            raise click.BadParameter(f"expected {option.metavar}; found “{pair}”.")
        if name in pairs:
            raise click.BadParameter(f"“{name}” is given twice.")
        pairs[name] = value
    return pairs


def reading(command: Command) -> Command:
    """Adds the options on how to read a file, and hands them over as one `reading`."""

    @click.option(
        "-e", "--evaluator", metavar="NAME", help="An evaluator, a rule file (.toml), or none."
    )
    @click.option(
        "--map",
        "paths",
        multiple=True,
        metavar="NAME=PATH",
        callback=_pairs,
        help="Take a field, id, expected, prompt, model or target from this column or JMESPath.",
    )
    @click.option(
        "--set",
        "constants",
        multiple=True,
        metavar="NAME=TEXT",
        callback=_pairs,
        help="Give every case the same text in a field.",
    )
    @click.option("--encoding", metavar="NAME", help="Such as utf-8, utf-16 or cp1252.")
    @click.option("--sheet", metavar="NAME", help="Which sheet of a workbook.")
    @click.option("--read-as", type=click.Choice(list(FORMATS)), metavar="FORMAT", help=_READ_AS)
    @click.option(
        "--each",
        metavar="PATH",
        help="Make a record of each element, value or line here. @ is the record itself.",
    )
    @click.option("--join", metavar="FILE", help="Add the fields of this file's matching record.")
    @click.option("--on", metavar="KEY[=FILE_KEY]", help="The field that --join matches on.")
    @click.option("--where", metavar="JMESPATH", help="Keep only records for which this is true.")
    @functools.wraps(command)
    def with_reading(*arguments: Any, **given: Any) -> Any:
        names = "evaluator", "paths", "constants", "encoding", "sheet", "read_as"
        chosen = ReadOptions(*map(given.pop, (*names, "each", "join", "on", "where")))
        try:
            return command(*arguments, reading=chosen, **given)
        except UnusableFileError as error:  # here its suggestion can still name this command
            terminal.print_error(error)
            return 2

    return with_reading
