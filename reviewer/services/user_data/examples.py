"""The cases that come with Reviewer, and the workspaces that they are opened in."""

import shutil
from pathlib import Path
from typing import NamedTuple

from reviewer.model.errors import RefusedError, StorageError
from reviewer.model.read_options import ReadOptions, Source
from reviewer.model.resources import resource
from reviewer.services import workspaces


class Example(NamedTuple):
    title: str
    files: tuple[str, ...]  # within the resources
    reading: ReadOptions = ReadOptions()
    workspace_name: str = "Examples"

    @property
    def sources(self) -> list[Source]:
        return [Source(path.name, path) for path in map(resource, self.files)]

    @property
    def workspace(self) -> Path:
        return folder() / f"{self.workspace_name}{workspaces.SUFFIX}"


# Each has a workspace of its own, so that its summary is about it alone.
WALKTHROUGH = (
    Example(
        "A support team's spreadsheet",
        ("walkthrough/support-replies.csv",),
        ReadOptions("required-phrase", {"draft": "Reply", "term": "Service", "id": "Ticket"}),
        "Example spreadsheet",
    ),
    Example(
        "Two models' answers",
        tuple(f"walkthrough/model-answers/{name}.jsonl" for name in ("large", "small")),
        ReadOptions("json-answer"),
        "Example answers",
    ),
)
BUILT_IN = (
    Example("The twelve worked cases", ("examples/worked-cases.jsonl",)),
    Example("Reported speech", ("examples/reported-speech.jsonl",)),
    Example("Required phrases", ("examples/required-phrase.jsonl",)),
    Example("Fenced CSV answers", ("examples/csv-fence.jsonl",)),
    Example("Status records", ("examples/status-channel.jsonl",)),
)


def folder() -> Path:
    """Of their workspaces, where no user's file can be given the same name."""
    return (workspaces.default_folder() / "examples").resolve()


def copy_walkthrough(parent: Path) -> Path:
    """Copies the walk-through's files into a new folder, and returns that."""
    target = parent / "Reviewer examples"
    if target.exists():
        raise RefusedError(f"{target} is there already. Open its files, or choose another folder.")
    source = resource("walkthrough")
    try:
        for path in filter(Path.is_file, source.rglob("*")):
            copy = target / path.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)  # without an installation's read-only permissions
    except OSError as error:
        raise StorageError(
            f"The examples could not be copied to {target}: {error.strerror}."
        ) from error
    return target
