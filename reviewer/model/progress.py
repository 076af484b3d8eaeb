"""Dividing long work, so that it tells how far it is and can be cancelled on the way."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple, TypeAlias, TypeVar

T = TypeVar("T")

_AT_ONCE = 2000


class Progress(NamedTuple):
    doing: str
    done: int
    fraction: float | None = None
    run: int | None = None  # the unfinished run whose rows the job's owner may already show


ProgressCallback: TypeAlias = Callable[[Progress], None]
"""Called between steps of a long job. It stops the job by raising CancelledError."""


def no_progress(progress: Progress) -> None:
    """The ProgressCallback of a job that nobody follows."""


def in_parts(
    whole: Sequence[T], on_progress: ProgressCallback, doing: str = "Saving"
) -> Iterator[Sequence[T]]:
    """Tells progress before each part and after the last, so that a late Cancel still holds."""
    for done in range(0, len(whole), _AT_ONCE):
        on_progress(Progress(doing, done, done / len(whole)))
        yield whole[done : done + _AT_ONCE]
    on_progress(Progress(doing, len(whole), 1.0))


def each(whole: Sequence[T], on_progress: ProgressCallback, doing: str = "Saving") -> Iterator[T]:
    return chain.from_iterable(in_parts(whole, on_progress, doing))


def stages(
    on_progress: ProgressCallback, *weights: float, doing: str = ""
) -> list[ProgressCallback]:
    """A ProgressCallback for each stage of a job, which fills its own share of the bar."""

    def stage(before: float, weight: float) -> ProgressCallback:
        def tell(progress: Progress) -> None:
            fraction = (before + weight * (progress.fraction or 0)) / sum(weights)
            # A count that began again at each stage would look like work that was lost.
            on_progress(Progress(doing or progress.doing, 0, fraction))

        return tell

    return [stage(sum(weights[:at]), weight) for at, weight in enumerate(weights)]
