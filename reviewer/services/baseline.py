"""What a workspace or an export has decided, for checking files that it has never seen."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Protocol

from reviewer.evaluators import Evaluator
from reviewer.evaluators.standing import StandingRule
from reviewer.model.case import Case
from reviewer.model.errors import UnusableFileError
from reviewer.model.history import Decision, DecisionHistory, Event, Origin, State
from reviewer.model.jsonvalue import JsonObject, canonical
from reviewer.model.progress import ProgressCallback, no_progress
from reviewer.model.read_options import Plan
from reviewer.model.result import Outcome
from reviewer.model.standing import StandingDecision, was_reopened
from reviewer.services.export_reader import read_export
from reviewer.services.exports import is_database
from reviewer.services.standing_rulings import fix_of
from reviewer.store import case_filters, events
from reviewer.store import standing as stored
from reviewer.store.database import Database


class _Histories(Protocol):
    def __call__(self, keys: Sequence[bytes], /) -> Mapping[bytes, list[Event]]: ...


class Baseline:
    def __init__(self, histories: _Histories, standing: Sequence[StandingDecision]) -> None:
        self._histories = histories
        self._rules = defaultdict[str | None, list[StandingRule]](list)
        for each in sorted(standing, key=lambda each: each.after_repairs):
            self._rules[each.cause].append(StandingRule(each))

    def decisions(
        self, cases: Sequence[Case], file: str, plan: Plan, evaluators: Mapping[str, Evaluator]
    ) -> dict[int, Decision]:
        """By position, what an import of these cases would find decided or would decide."""
        keys, found = [case.key for case in cases], {}
        histories = self._histories(keys)
        for case, key in zip(cases, keys, strict=True):
            past = histories.get(key, [])
            history = DecisionHistory(past, case.result_hash)
            decision = history.decision
            if history.state is State.OPEN and not was_reopened(past):
                decision = self._standing(case, file, plan, evaluators[case.evaluator])
            if decision:
                found[case.position] = decision
        return found

    def _standing(self, case: Case, file: str, plan: Plan, evaluator: Evaluator) -> Decision | None:
        result, made = case.result, list[Decision]()
        facts = case.input, result.all_findings(), result.outcome is Outcome.INVALID
        for rule in self._rules.get(case.reason, ()):
            own = rule.standing
            if own.after_repairs and any(each.fix for each in made):
                break
            fits = all(case_filters.holds(f, case, file, plan) for f in own.all_filters)
            if fits and (found := rule.decides(evaluator, *facts)):
                signed = own.note, own.reviewer, own.at, Origin.STANDING
                made.append(Decision(own.verdict, fix_of(found), *signed))
        return made[0] if len({canonical([d.verdict, d.fix]) for d in made}) == 1 else None


@contextmanager
def open_baseline(
    path: Path | None, on_progress: ProgressCallback = no_progress
) -> Iterator[Baseline | None]:
    if path is None:
        yield None
    elif path.suffix == ".review" or is_database(path):
        with Database(path) as db:
            yield Baseline(partial(events.histories, db), stored.in_force(db))
    else:
        listed: list[JsonObject] = []
        exported = read_export(path, on_progress, listed)
        histories = {item.key: item.history for item in exported if item.history}
        try:
            standing = list(map(StandingDecision.from_json, listed))
        except ValueError as error:
            cause = f"a standing decision is not as Reviewer exports it ({error})"
            raise UnusableFileError.at(str(path), cause) from error
        yield Baseline(lambda _: histories, standing)
