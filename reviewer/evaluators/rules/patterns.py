"""Users' patterns. Matching has a time limit; compiling cannot have one, so size is capped."""

import re
from collections.abc import Callable
from time import monotonic, thread_time
from typing import TYPE_CHECKING, TypeVar

from msgspec import Struct

if TYPE_CHECKING:
    from regex import Pattern

_T = TypeVar("_T")

PATTERN_SECONDS = 1.0
_MOMENT = 0.001
_LARGEST_SIZE = 50_000
_GROUP_SIZE = 10  # a group costs far more to compile than a character

_CLASS = r"\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\]"
_TOKEN = re.compile(rf"\\.|{_CLASS}|\{{\s*(\d+)\s*(?:,\s*\d*\s*)?\}}|.", re.DOTALL)
_ESCAPE = re.compile(r"\\.", re.DOTALL)

_ASCII_SETS = {r"\d": "0-9", r"\w": "0-9A-Za-z_"}
_AS_IN_JAVASCRIPT = {
    "$": r"\Z",
    ".": r"[^\n\r\u2028\u2029]",
    r"\b": r"(?a:\b)",
    r"\B": r"(?a:\B)",
    **{escape: f"[{members}]" for escape, members in _ASCII_SETS.items()},
    **{escape.upper(): f"[^{members}]" for escape, members in _ASCII_SETS.items()},
}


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

    if _unrolled_size(pattern) > _LARGEST_SIZE:
        raise ValueError("its repeats make it too large to compile")
    try:
        flags = regex.IGNORECASE if ignore_case else 0
        return regex.compile(pattern, flags, cache_pattern=False)
    except regex.error as error:
        reason, at = vars(error)["msg"], vars(error)["pos"]
        raise ValueError(reason if at is None else f"{reason} at character {at + 1}") from None
    except RecursionError:
        raise ValueError("its groups are nested too deeply") from None
    except Exception as error:  # the parser lets others escape, as for contradictory flags
        raise ValueError(f"it cannot be compiled ({error})") from None


def compile_schema_pattern(pattern: str) -> "Pattern[str]":
    r"""JSON Schema's patterns are JavaScript's: `$` takes no final newline, and `\d` is ASCII."""

    def translate(token: re.Match[str]) -> str:
        if token[0].startswith("["):
            return _ESCAPE.sub(lambda escape: _ASCII_SETS.get(escape[0], escape[0]), token[0])
        return _AS_IN_JAVASCRIPT.get(token[0], token[0])

    compile_pattern(pattern)  # so that an error's position is that in the user's own spelling
    return compile_pattern(_TOKEN.sub(translate, pattern))


def _unrolled_size(pattern: str) -> int:
    """`regex` copies what is repeated once for each required repetition, and once more."""
    size, last = 0, 0
    group_starts = []
    for token in _TOKEN.finditer(pattern):
        if token[1] or token[0] == "+":
            size += last * int(token[1][:9] if token[1] else 1)
            last = 0
        elif token[0] == "(":
            group_starts.append(size)
            size += _GROUP_SIZE
        elif token[0] == ")" and group_starts:
            last = size - group_starts.pop()
        else:
            size += 1
            # In verbose mode, a repeat reaches over white space.
            last = max(last, 1) if token[0].isspace() else 1
        if size > _LARGEST_SIZE:
            break
    return size
