"""The user's preferences: one JSON file, shared by the window and the command line."""

import logging
from typing import TypeVar

import msgspec

from reviewer.model.errors import StorageError
from reviewer.model.jsonvalue import Json, JsonObject, dumps, loads
from reviewer.services.user_data import folders
from reviewer.writers.atomic import replacing

T = TypeVar("T")


def get(name: str, kind: type[T], default: T) -> T:
    """A value that is missing or has the wrong shape gives the default."""
    try:
        return msgspec.convert(_read()[name], kind)
    except (KeyError, msgspec.ValidationError):
        return default


def put(**values: Json) -> None:
    """Other settings stay, including those that only a newer version knows."""
    folder = folders.settings_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(folder / "settings.json", durable=False) as file:
            file.write(dumps({"version": 1, **_read(), **msgspec.to_builtins(values)}))
    except (OSError, StorageError) as error:
        logging.getLogger(__name__).warning("Settings were not saved: %s", error)


def reviewer_name() -> str:
    return get("reviewer", str, "") or folders.account_name()


def is_chosen_name(name: str) -> bool:
    """False for the account's name, until the user has confirmed it."""
    return bool(get("reviewer", str, "")) or name != folders.account_name()


def keep_name(name: str) -> str:
    """An empty one stands for the account's."""
    name = name or folders.account_name()
    put(reviewer=name)
    return name


def _read() -> JsonObject:
    try:
        settings = loads((folders.settings_folder() / "settings.json").read_bytes())
    except (OSError, ValueError):
        return {}
    return settings if isinstance(settings, dict) else {}
