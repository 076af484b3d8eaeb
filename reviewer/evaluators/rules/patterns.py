"""Users' patterns. Matching has a time limit; compiling cannot have one, so size is capped."""

from bisect import bisect_right
from collections.abc import Callable
from functools import cache
from importlib import import_module
from math import comb, inf, prod
from time import monotonic, thread_time
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import Struct

if TYPE_CHECKING:
    from regex import Pattern

_T = TypeVar("_T")

PATTERN_SECONDS = 1.0
_MOMENT = 0.001
LONGEST_PATTERN = 400_000  # characters
_LARGEST_SIZE = 50_000
_GROUP_SIZE = 10  # a group costs far more to compile than a character
_LONGEST_LITERAL = 128
_MEMBERS_A_UNIT = 16
_FOLDED_SET_SIZE = 300  # under full case folding, a set gains a branch for each letter like “ß”
_UNTIMED_WAYS, _UNTIMED_STEPS = 100_000, 5_000_000  # either takes a millisecond or two
_LONGEST_UNTIMED = 1000  # beyond this, the clock is a small part of a match
_ONE_CHARACTER = {"Character", "Any", "AnyAll", "Range", "Property", "SetUnion"}
_POSITIONS = {"StartOfString", "EndOfString", "EndOfStringLine", "Boundary"}
_REPEATS = {"GreedyRepeat", "LazyRepeat", "PossessiveRepeat"}


class Budget(Struct, gc=False):
    """One case's time for patterns. Neither other work nor a busy machine uses it up."""

    left: float = PATTERN_SECONDS

    def run(
        self, match: Callable[..., _T], text: str, end: int | None = None, partial: bool = False
    ) -> _T:
        """Call `search` or `fullmatch` of a `regex` pattern. Raises TimeoutError."""
        if self.left <= 0:
            raise TimeoutError
        # The CPU clock costs more than most matches. So a match first gets a moment by the wall
        # clock, and only one that needs longer starts again, with the interpreter released.
        started = monotonic()
        try:  # by position (pos, endpos, concurrent, partial, timeout), since keywords are slow
            return match(text, None, end, False, partial, _MOMENT)
        except (TimeoutError, MemoryError):
            return self._run_slowly(match, text, end, partial)
        finally:
            took = monotonic() - started
            self.left -= took if took < _MOMENT else _MOMENT

    def _run_slowly(
        self, match: Callable[..., _T], text: str, end: int | None, partial: bool
    ) -> _T:
        started = thread_time()
        try:
            return match(text, endpos=end, concurrent=True, partial=partial, timeout=self.left)
        except MemoryError:  # some runaway patterns fill the engine's stack first
            raise TimeoutError from None
        finally:
            self.left -= thread_time() - started


def compile_pattern(pattern: str, *, ignore_case: bool = False) -> "Pattern[str]":
    """Raises ValueError with the reason."""
    import regex

    if len(pattern) > LONGEST_PATTERN:
        raise ValueError("it is too large to compile")
    try:
        flags = regex.IGNORECASE if ignore_case else 0
        if _unrolled_size(_parsed(pattern, flags)) <= _LARGEST_SIZE:
            return regex.compile(pattern, flags, cache_pattern=False)
    except regex.error as error:
        reason, at = vars(error)["msg"], vars(error)["pos"]
        raise ValueError(reason if at is None else f"{reason} at character {at + 1}") from None
    except RecursionError:
        raise ValueError("its groups are nested too deeply") from None
    except Exception as error:  # the parser lets others escape, as for contradictory flags
        raise ValueError(f"it cannot be compiled ({error})") from None
    raise ValueError("its repeats make it too large to compile")


def longest_untimed(pattern: "Pattern[str]") -> int:
    """The length up to which no text can make `fullmatch` slow, or else -1.

    A time limit asks the system for the CPU time, which takes five times as long as a short match.
    """
    import regex

    tree = _parsed(pattern.pattern, pattern.flags & regex.IGNORECASE)
    (choices, repeats), size = _branching(tree), _unrolled_size(tree)
    most = min(_UNTIMED_WAYS, _UNTIMED_STEPS / max(size, 1)) / choices
    # At worst, the engine tries every way to share the text out among the repeats.
    return bisect_right(range(_LONGEST_UNTIMED), most, key=lambda n: comb(n + repeats, n)) - 1


def _branching(node: Any) -> tuple[float, int]:
    """The ways through a pattern's alternatives, and its repeats of one character.

    Whatever is not known to be harmless, such as a repeated group, has infinitely many ways.
    """
    kind = type(node).__name__
    if kind in _POSITIONS or _is_one_character(node):
        return 1.0, 0
    if kind == "Group":
        return _branching(node.subpattern)
    if kind in _REPEATS and _is_one_character(node.subpattern):
        return 1.0, 1
    if kind in ("Sequence", "Branch"):
        parts = list(map(_branching, node.items if kind == "Sequence" else node.branches))
        ways = [choices for choices, _ in parts]
        return prod(ways) if kind == "Sequence" else sum(ways), sum(count for _, count in parts)
    return inf, 0


def _is_one_character(node: Any) -> bool:
    import regex

    is_folded = getattr(node, "case_flags", 0) & regex.FULLCASE  # then “ß” matches “ss”
    return type(node).__name__ in _ONE_CHARACTER and not is_folded


@cache
def _engine() -> Any:
    """The parser of `regex`, set to keep long literals in pieces.

    It prepares to search for a literal in cubic time, and no timeout stops that.
    """
    core = import_module("regex._regex_core")
    flush = core.Sequence._flush_characters

    def flush_in_pieces(info: Any, characters: list[int], flags: int, items: list[Any]) -> None:
        for start in range(0, len(characters), _LONGEST_LITERAL):
            flush(info, characters[start : start + _LONGEST_LITERAL], flags, items)
        characters.clear()

    core.Sequence._flush_characters = staticmethod(flush_in_pieces)
    return core


def _parsed(pattern: str, flags: int) -> Any:
    """The tree that `regex` itself reads. Comments and flags would mislead any other reading."""
    core = _engine()
    while True:
        source = core.Source(pattern)
        info = core.Info(flags, source.char_type, {})
        info.guess_encoding = core.UNICODE
        source.ignore_space = bool(info.flags & core.VERBOSE)
        try:
            return core._parse_pattern(source, info)
        except core._UnscopedFlagSet:
            flags = info.global_flags


def _unrolled_size(node: Any) -> int:
    """`regex` copies what is repeated once for each required repetition, and once more."""
    import regex

    kind, values = type(node).__name__, vars(node)
    parts = [
        part
        for name, value in values.items()
        if name != "_key"  # it repeats the others
        for part in (value if isinstance(value, list | tuple) else [value])
        if hasattr(part, "fix_groups")
    ]
    size = 0
    for part in parts:
        size += _unrolled_size(part)
    if "min_count" in values:
        return max(size, 1) * (int(values["min_count"]) + 1)
    if kind.startswith("Set") or kind == "Range":
        is_folded = values["case_flags"] & regex.FULLCASE
        return 1 + size // _MEMBERS_A_UNIT + (_FOLDED_SET_SIZE if is_folded else 0)
    if kind == "Sequence":
        return size
    return size + (len(parts) if kind == "Branch" else _GROUP_SIZE) if parts else 1
