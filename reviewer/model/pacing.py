"""Dividing long work, so that it tells how far it is and can be cancelled on the way."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TypeVar

from reviewer.model.report import Progress, Watch

T = TypeVar("T")

_AT_ONCE = 2000


def in_parts(whole: Sequence[T], watch: Watch, doing: str = "Saving") -> Iterator[Sequence[T]]:
    """Tells progress before each part and after the last, so that a late Cancel still holds."""
    for done in range(0, len(whole), _AT_ONCE):
        watch(Progress(doing, done, done / len(whole)))
        yield whole[done : done + _AT_ONCE]
    watch(Progress(doing, len(whole), 1.0))


def each(whole: Sequence[T], watch: Watch, doing: str = "Saving") -> Iterator[T]:
    return chain.from_iterable(in_parts(whole, watch, doing))


def stages(watch: Watch, *weights: float, doing: str = "") -> list[Watch]:
    """A Watch for each stage of a job, which fills its own share of the bar."""

    def stage(before: float, weight: float) -> Watch:
        def tell(progress: Progress) -> None:
            fraction = (before + weight * (progress.fraction or 0)) / sum(weights)
            # A count that began again at each stage would look like work that was lost.
            watch(Progress(doing or progress.doing, 0, fraction))

        return tell

    return [stage(sum(weights[:at]), weight) for at, weight in enumerate(weights)]
