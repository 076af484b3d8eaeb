"""The user's own find-and-replace."""

from collections.abc import Iterator, Mapping, Sequence

from reviewer.evaluators.diagnosis import quote
from reviewer.evaluators.rules.matching import all_matches
from reviewer.evaluators.rules.patterns import Budget, compile_pattern
from reviewer.model.errors import RefusedError
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.repair import Repair
from reviewer.model.result import Finding


class Replacement:
    def __init__(self, repair: Repair) -> None:
        self._old, self._new, self._at_fault = repair.old or "", repair.new, repair.at_fault
        try:
            self._pattern = compile_pattern(self._old) if repair.regex else None
        except ValueError as error:
            raise RefusedError(f"The pattern {quote(self._old)} cannot be used: {error}.") from None
        if self._pattern:
            self._check_template(self._pattern.groups, self._pattern.groupindex)

    def _check_template(self, groups: int, numbers: Mapping[str, int]) -> None:
        """Expand it once, against empty groups of the same names, before any case is read."""
        import regex

        names = {number: f"?P<{name}>" for name, number in numbers.items()}
        empty = "".join(f"({names.get(number, '')})" for number in range(1, groups + 1))
        try:
            next(regex.finditer(empty, "")).expand(self._new)
        except (regex.error, IndexError, ValueError) as error:
            message = f"The replacement {quote(self._new)} cannot be used: {error}."
            raise RefusedError(message) from None

    def applied(
        self, input: JsonObject, findings: Sequence[Finding], fields: Sequence[str]
    ) -> JsonObject | None:
        """Edits the checked texts that have a fault. None if none changes. Raises TimeoutError."""
        edited, budget = {}, Budget()
        for field in fields:
            own = [each for each in findings if each.field in (field, None)]
            if own or len(fields) == 1:
                text = self._replaced(input[field], own, budget)
                if text != input[field]:
                    edited[field] = text
        return {**input, **edited} if edited else None

    def _replaced(self, text: str, findings: Sequence[Finding], budget: Budget) -> str:
        faults = [(each.start, each.end or 0) for each in findings if each.start is not None]
        parts: list[str] = []
        done = 0
        for start, end, new in self._matches(text, budget):
            if not self._at_fault or any(start <= last and first <= end for first, last in faults):
                parts += text[done:start], new
                done = end
        return "".join(parts) + text[done:]

    def _matches(self, text: str, budget: Budget) -> Iterator[tuple[int, int, str]]:
        if self._pattern:
            matches = all_matches(self._pattern, text, budget)
            # The flag (?r) makes a pattern search from the end.
            yield from sorted((*match.span(), match.expand(self._new)) for match in matches)
            return
        start = text.find(self._old)
        while start >= 0:
            yield start, start + len(self._old), self._new
            start = text.find(self._old, start + len(self._old))
