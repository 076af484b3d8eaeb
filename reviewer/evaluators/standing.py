"""What a standing decision gives one case. A workspace and `check --baseline` both ask here."""

from collections.abc import Sequence

from xxhash import xxh3_64_hexdigest

from reviewer.evaluators.base import Evaluator
from reviewer.evaluators.repairs import TOO_SLOW, Repairer, describe
from reviewer.evaluators.rules.rule import Rule
from reviewer.model.case import DIFFERS, TIME_LIMIT
from reviewer.model.history import Verdict
from reviewer.model.jsonvalue import JsonObject, canonical
from reviewer.model.repair import RepairAttempt
from reviewer.model.result import NOT_RUN, NOTHING_CHECKED, Finding
from reviewer.model.standing import StandingDecision

_OF_THE_WHOLE_RULE = (DIFFERS, NOT_RUN, NOTHING_CHECKED, TIME_LIMIT)
_MOST_TIMEOUTS = 3


def describe_standing(standing: StandingDecision) -> str:
    return f"{standing.scope} → {describe_action(standing)}"


def describe_action(standing: StandingDecision) -> str:
    return describe(standing.repair) if standing.repair else standing.verdict.capitalize()


def check_hash(evaluator: Evaluator, cause: str) -> str:
    """Changes when the check behind a cause is edited, or one whose payload it reads.

    A title is only wording, so it does not count.
    """
    values = []
    if isinstance(evaluator, Rule):
        checks = evaluator.checks
        wanted = {c.name for c in checks if cause.startswith(f"{evaluator.name}.{c.name}.")}
        for check in reversed(checks):  # a check reads only those before it
            if check.name in wanted or cause in _OF_THE_WHOLE_RULE:
                wanted.update(filter(None, [check.after, check.also_after]))
                values.append({key: v for key, v in check.values.items() if key != "title"})
    return xxh3_64_hexdigest(canonical([evaluator.version, values]))


class StandingRule:
    """One standing decision, for cases that have its cause and fit its group and filters."""

    def __init__(self, standing: StandingDecision) -> None:
        self.standing = standing
        self._repairer = Repairer(standing.repair) if standing.repair else None
        self._covered: dict[Evaluator, bool] = {}
        self._timeouts = 0

    @property
    def is_too_slow(self) -> bool:
        """Its pattern met the time limit so often that it is no longer tried."""
        return self._timeouts >= _MOST_TIMEOUTS

    def covers(self, evaluator: Evaluator) -> bool:
        if evaluator not in self._covered:
            judged = self.standing.checks.get(evaluator.name, ())
            self._covered[evaluator] = check_hash(evaluator, self.standing.cause) in judged
        return self._covered[evaluator]

    def decides(
        self, evaluator: Evaluator, input: JsonObject, findings: Sequence[Finding], is_invalid: bool
    ) -> RepairAttempt | bool:
        """False leaves the case open. A repair that makes it clear gives its attempt."""
        standing = self.standing
        if not self.covers(evaluator):
            return False
        if self._repairer:
            if is_invalid or self.is_too_slow:
                return False
            attempt = self._repairer.attempt(evaluator, input, findings)
            self._timeouts += attempt.obstacle == TOO_SLOW
            return attempt.is_clear and attempt
        if any(each.code != standing.cause for each in findings):
            return False
        return standing.verdict is not Verdict.ACCEPT or not (
            is_invalid  # none of its checks ran
            or standing.cause in evaluator.needs_repair
            or any(standing.group not in (None, each.group) for each in findings)
            or evaluator.has_further_fault(input, findings)
            or _kept_a_check_from_running(evaluator, input, findings)
        )


def _kept_a_check_from_running(
    evaluator: Evaluator, input: JsonObject, findings: Sequence[Finding]
) -> bool:
    failed = {each.check for each in findings}
    for check in evaluator.checks if isinstance(evaluator, Rule) else ():
        if check.after in failed or check.also_after in failed:
            try:
                if check.when is None or check.when.holds(input):
                    return True
            except (ValueError, TypeError, ArithmeticError):
                return True
    return False
