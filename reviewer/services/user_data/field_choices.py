"""The fields that the user has put in the table, the sidebar and the search of each workspace."""

from enum import StrEnum

from reviewer.services.user_data import settings

_MOST_WORKSPACES = 50


class FieldUse(StrEnum):
    COLUMN = "column"
    FACET = "facet"
    SEARCH = "search"


FieldChoices = dict[FieldUse, dict[str, bool]]
"""For each use, the names that were turned on or off. The others follow the workspace."""


def of_workspace(identity: str) -> FieldChoices:
    return {use: {} for use in FieldUse} | _all().get(identity, {})


def remember(identity: str, choices: FieldChoices) -> None:
    others = [each for each in _all().items() if each[0] != identity]
    settings.put(fields=dict([(identity, choices), *others][:_MOST_WORKSPACES]))


def _all() -> dict[str, FieldChoices]:
    return settings.get("fields", dict[str, FieldChoices], {})
