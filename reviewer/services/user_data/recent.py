"""The workspaces that were open lately, and where the user was in each."""

import os
from contextlib import suppress
from pathlib import Path

from msgspec import Struct, ValidationError

from reviewer.model.jsonvalue import JsonObject
from reviewer.model.query import Query
from reviewer.services.user_data import settings

_MOST = 12


class Visit(Struct, frozen=True):
    path: str
    identity: str  # another workspace may come to have the same path
    query: JsonObject | None = None
    row: int | None = None

    @property
    def last_query(self) -> Query | None:
        with suppress(ValidationError):
            return None if self.query is None else Query.from_json(self.query)
        return None


def workspaces() -> list[Path]:
    return [Path(visit.path) for visit in _visits() if os.path.isfile(visit.path)]  # noqa: PTH113


def last_visit(path: Path, identity: str) -> Visit | None:
    return next((v for v in _visits() if (v.path, v.identity) == (str(path), identity)), None)


def note(visit: Visit) -> None:
    others = [each for each in _visits() if each.path != visit.path]
    settings.put(recent=[visit, *others][:_MOST], resume=True)


def to_resume() -> Path | None:
    """The workspace that was open when the window last closed."""
    latest = [Path(visit.path) for visit in _visits()[:1]]
    is_wanted = settings.get("resume", bool, False)
    return next(iter(latest), None) if is_wanted and latest == workspaces()[:1] else None


def do_not_resume() -> None:
    settings.put(resume=False)


def folder() -> Path:
    """Where a file dialog starts."""
    last = Path(settings.get("folder", str, "") or Path.cwd())
    return last if os.path.isdir(last) and last != Path(last.anchor) else Path.home()  # noqa: PTH112


def note_folder(path: Path) -> None:
    settings.put(folder=str(path))


def _visits() -> list[Visit]:
    return settings.get("recent", list[Visit], [])
