"""The cases that come with Reviewer, and the workspace that they are opened in."""

from pathlib import Path

from reviewer.model.resources import resource
from reviewer.services import workspaces

TITLES = {
    "worked-cases.jsonl": "The twelve worked cases",
    "reported-speech.jsonl": "Reported speech",
    "required-phrase.jsonl": "Required phrases",
    "csv-fence.jsonl": "Fenced CSV answers",
    "status-channel.jsonl": "Status records",
}


def path_of(name: str) -> Path:
    return resource("examples") / name


def workspace() -> Path:
    """In a folder of its own, where no user's file can be given the same name."""
    return (workspaces.default_folder() / "examples" / f"Examples{workspaces.SUFFIX}").resolve()
