"""Errors that a user can act on. Anything else that is raised is a bug."""

from typing import Self

from reviewer.model.read_options import ReadOptions


class ReviewerError(Exception):
    """The message names the file, the place and the cause, and is fit to show as it is."""


class UnusableFileError(ReviewerError):
    """A file cannot be read as cases. Nothing was changed."""

    file = "input"
    line: int | None = None
    suggestion: ReadOptions | None = None  # options that would probably work

    @classmethod
    def at(cls, file: str, cause: str, line: int | None = None) -> Self:
        """The error “FILE, line N: cause.”, which keeps the file and line for reports."""
        error = cls(f"{file}, line {line}: {cause}." if line else f"{file}: {cause}.")
        error.file, error.line = file, line
        return error


class UnclearFieldsError(UnusableFileError):
    """A file can be read, but which evaluator or fields it is meant for is not evident."""

    shape: str | None = None  # of its records, so that one answer can serve the files like it


class StorageError(ReviewerError):
    """A workspace or export cannot be opened or written: locked, full, damaged or too new."""


class DamagedError(StorageError):
    """A workspace cannot be read. It is left as it is."""


class RefusedError(ReviewerError):
    """A request makes no sense for these cases. Nothing was changed."""


class StillHeldError(RefusedError):
    """A fix does not clear its case, and was not confirmed."""


class CancelledError(ReviewerError):
    """The user stopped a long job."""
