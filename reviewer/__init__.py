"""Check machine-written text against exact rules, and triage what fails.

The names in `__all__` are the public API. Everything else may change.
"""

from typing import TYPE_CHECKING, Any

from reviewer.model.errors import ReviewerError
from reviewer.model.version import __version__

if TYPE_CHECKING:
    from reviewer.api import Workspace, check, compare, evaluate, list_evaluators, summary
    from reviewer.model.item import Item

__all__ = [
    "Item",
    "ReviewerError",
    "Workspace",
    "__version__",
    "check",
    "compare",
    "evaluate",
    "list_evaluators",
    "summary",
]


def __getattr__(name: str) -> Any:
    # On first use, so that worker processes and `--help` do not pay for the store.
    if name not in __all__:
        raise AttributeError(f"module 'reviewer' has no attribute '{name}'")
    from reviewer import api

    return getattr(api, name)
