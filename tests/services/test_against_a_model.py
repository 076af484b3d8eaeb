"""Several reviewers and copies do anything in any order, beside a model made of plain sets."""

import os
import shutil
import tempfile
from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count, permutations
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from reviewer import ReviewerError, Workspace
from reviewer.services import browse, workspaces
from tests.services.test_carrying import BANG, COMMA, OTHER_FIELD, PASSING, RENAMED, write_rule
from tests.support import Site, assert_sound, write_records

IDS = ["a", "b"]
CAUSE = "other-verb"
COMMENTS = "comments"
# A second wording is another key. An expected value is the same key, judged anew.
VERSIONS = [("go", None), ("stop", None), ("go", "grammar")]


@dataclass(frozen=True, eq=False)
class Made:
    """A verdict, or with None a reopening. A comment is one on a case of its own."""

    case: tuple
    verdict: str | None
    replaced: frozenset  # what it took the place of, and what that had replaced
    knew: frozenset

    def __deepcopy__(self, _):
        return self  # the same fact in every copy


@dataclass(eq=False)
class Step:
    number: int
    made: list = field(default_factory=list)
    merged: set | None = None  # every fact of the export
    keys: set = field(default_factory=set)  # those for which the export brought something new
    shelved: dict = field(default_factory=dict)


class Copy:
    """A fact is (made, turn): turn 0 made it, 1 undid it, 2 redid it, and so on."""

    def __init__(self):
        self.facts = {}  # to the step that brought each, in order of arrival
        self.done = {"ada": [], "bo": []}
        self.undone = {"ada": [], "bo": []}
        self.file = {}

    def turn(self, made):
        return max((turn for each, turn in self.facts if each is made), default=None)

    def known(self, case):
        return {made for made, _ in self.facts if made.case == case}

    def in_force(self, case):
        live = {made for made in self.known(case) if self.turn(made) % 2 == 0}
        return live - {earlier for made in live for earlier in made.replaced}

    def state(self, case):
        verdicts = {made.verdict for made in self.in_force(case)} - {None}
        return "conflict" if len(verdicts) > 1 else next(iter(verdicts), "open")

    def begin(self, who, step):
        self.undone[who].clear()
        self.done[who].append(step)

    def make(self, who, step, cases, verdict):
        self.begin(who, step)
        for case in cases:
            now = self.in_force(case)
            replaced = now.union(*(made.replaced for made in now))
            step.made.append(Made(case, verdict, frozenset(replaced), frozenset(self.known(case))))
            self.facts[step.made[-1], 0] = step

    def comment(self, who, step, case, text):
        self.begin(who, step)
        step.made.append(Made((*case[:2], COMMENTS), (who, text), frozenset(), frozenset()))
        self.facts[step.made[-1], 0] = step

    def comments(self, case):
        return {made.verdict for made in self.in_force((*case[:2], COMMENTS))}

    def undo(self, who):
        self.undone[who].append(step := self.done[who].pop())
        for made in step.made:
            if made in self.in_force(made.case):
                self.facts[made, self.turn(made) + 1] = step
        if step.merged is not None:
            self.forget(step)

    def forget(self, merge):
        steps = list(self.facts.values())
        first = steps.index(merge) if merge in steps else len(steps)
        kept = {
            made.case[:2]
            for at, ((made, turn), step) in enumerate(self.facts.items())
            if step is not merge and (step.number > merge.number or at > first)
            if step.merged is not None or (turn == 0 and self.turn(made) % 2 == 0)
        }
        for fact, step in list(self.facts.items()):
            if step.number >= merge.number and fact[0].case[:2] in merge.keys - kept:
                del self.facts[fact]
                if step is not merge:
                    merge.shelved[fact] = step

    def redo(self, who):
        self.done[who].append(step := self.undone[who].pop())
        for made in step.made:
            is_undone = self.facts.get((made, 0)) is step and self.turn(made) % 2
            if is_undone and not any(made in other.knew for other in self.in_force(made.case)):
                self.facts[made, self.turn(made) + 1] = step
        if step.merged is not None:
            self.learn(step, {fact for fact in step.merged if fact[0].case[:2] in step.keys})
            self.facts |= {fact: by for fact, by in step.shelved.items() if fact not in self.facts}
            step.shelved.clear()

    def learn(self, step, facts):
        new = facts - self.facts.keys()
        step.keys = {made.case[:2] for made, _ in new}
        self.facts |= dict.fromkeys(new, step)


sites = st.integers(0, 1)
people = st.sampled_from(["ada", "bo"])
ids = st.sampled_from(IDS)
verdicts = st.sampled_from(["accept", "reject"])


class Team(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.copies, self.numbers, self.exports = [Copy(), Copy()], count(), []
        self.open, self.names, self.older = {}, {}, {}
        for site in range(2):
            self.restart(site)
            # Each copy has seen every key, so that a merge brings events and no rows.
            for version in (VERSIONS[1], VERSIONS[0]):
                self.load(site, dict.fromkeys(IDS, version))
            self.keep_a_copy(site)

    def path(self, site):
        return self.folder / f"{self.names.get(site, site)}.review"

    def close(self, site):
        for who in ("ada", "bo"):
            if old := self.open.pop((site, who), None):
                old.close()

    @rule(site=sites)
    def restart(self, site):
        self.close(site)
        for who in ("ada", "bo"):
            self.open[site, who] = Site(self.path(site), reviewer=who)
        assert self.open[site, "ada"].count_missing() == 0

    @rule(site=sites, while_open=st.booleans())
    def rename(self, site, while_open):
        if not while_open or os.name != "posix":
            self.close(site)
        old, self.names[site] = self.path(site), f"renamed-{next(self.numbers)}"
        old.rename(self.path(site))
        self.restart(site)

    @rule(site=sites)
    def keep_a_copy(self, site):
        self.close(site)
        self.older[site] = self.path(site).read_bytes(), deepcopy(self.copies[site])
        self.restart(site)

    @rule(site=sites, who=people, id=ids, verdict=st.none() | verdicts)
    def copy_back_and_restore(self, site, who, id, verdict):
        """A decision may come in between, which also makes a backup of the older copy."""
        self.close(site)
        (data, older), facts = self.older[site], set(self.copies[site].facts)
        self.path(site).write_bytes(data)
        copy = self.copies[site] = deepcopy(older)
        for each in ("ada", "bo"):
            self.open[site, each] = Site(self.path(site), reviewer=each)
        lacking = {made.case[:2] for made, _ in facts - copy.facts.keys()}
        if verdict:
            self.decide(site, who, id, verdict)
        assert self.open[site, who].count_missing() == len(lacking)
        self.open[site, who].ws.back_up()
        if lacking:
            self.open[site, who].restore()
            copy.begin(who, step := Step(next(self.numbers), merged=facts))
            copy.learn(step, facts)

    @rule(site=sites, file=st.dictionaries(ids, st.sampled_from(VERSIONS), min_size=1))
    def load(self, site, file):
        records = [
            {"id": id, "line": f"Ada says [Bo: {word}]", "expected": error and {"error": error}}
            for id, (word, error) in file.items()
        ]
        self.open[site, "ada"].load(write_records(self.folder / f"{site}.jsonl", records))
        self.copies[site].file = {id: (id, *version) for id, version in file.items()}

    @rule(site=sites, who=people, id=ids, verdict=verdicts)
    def decide(self, site, who, id, verdict):
        copy = self.copies[site]
        if id in copy.file:
            self.open[site, who].decide(verdict, id=id)
            copy.make(who, Step(next(self.numbers)), [copy.file[id]], verdict)

    @rule(site=sites, who=people, id=ids)
    def comment(self, site, who, id):
        copy, step = self.copies[site], Step(next(self.numbers))
        if id in copy.file:
            self.open[site, who].comment(text := f"remark {step.number}", id=id)
            copy.comment(who, step, copy.file[id], text)

    @rule(site=sites, who=people, verdict=verdicts)
    def bulk(self, site, who, verdict):
        copy = self.copies[site]
        cases = [case for case in copy.file.values() if copy.state(case) == "open"]
        if self.tried(cases, lambda: self.open[site, who].decide(verdict, cause=CAUSE)):
            copy.make(who, Step(next(self.numbers)), cases, verdict)

    @rule(site=sites, who=people, id=ids)
    def reopen(self, site, who, id):
        copy = self.copies[site]
        if case := copy.file.get(id):
            is_decided = copy.state(case) != "open"
            if self.tried(is_decided, lambda: self.open[site, who].reopen(id=id)):
                copy.make(who, Step(next(self.numbers)), [case], None)

    @rule(site=sites, who=people, times=st.integers(1, 3))
    def undo(self, site, who, times):
        for _ in range(times):
            if self.tried(self.copies[site].done[who], self.open[site, who].undo):
                self.copies[site].undo(who)
            self.states_match()

    @rule(site=sites, who=people, times=st.integers(1, 3))
    def redo(self, site, who, times):
        for _ in range(times):
            if self.tried(self.copies[site].undone[who], self.open[site, who].redo):
                self.copies[site].redo(who)
            self.states_match()

    @rule(site=sites, who=people, old=st.none() | st.integers(0, 20))
    def merge(self, site, who, old):
        if old is None or not self.exports:
            self.exports.append(self.export(1 - site))
        paths, facts = self.exports[-1 if old is None else old % len(self.exports)]
        copy = self.copies[site]
        said = self.open[site, who].merge(*paths)
        assert "new case" not in said
        if facts - copy.facts.keys():
            copy.begin(who, step := Step(next(self.numbers), merged=facts))
            copy.learn(step, facts)

    def export(self, site):
        name = next(self.numbers)
        paths = [self.folder / f"{name}.json", self.folder / f"{name}-gone.jsonl"]
        for path, scope in zip(paths, ("queue", "gone"), strict=True):
            self.open[site, "ada"].export(path, scope=scope)
        return paths, set(self.copies[site].facts)

    def tried(self, is_possible, act):
        if is_possible:
            return act()
        with pytest.raises(ReviewerError):
            act()
        return None

    @invariant()
    def states_match(self):
        for site, copy in enumerate(self.copies):
            wanted = {id: (copy.state(case), copy.comments(case)) for id, case in copy.file.items()}
            items = self.open[site, "bo"].items()
            assert {i.id: (shown(i), comments(i)) for i in items} == wanted

    @invariant()
    def counts_match(self):
        for site, copy in enumerate(self.copies):
            states = Counter(map(copy.state, copy.file.values()))
            total = browse.count_cases(self.open[site, "bo"].ws)
            found = Counter(open=total.open, conflict=total.conflicts, **total.verdicts)
            assert found == states

    def teardown(self):
        try:
            self.any_order_of_merging_agrees()
            for site in range(2):
                assert_sound(self.path(site))
        finally:
            for workspace in self.open.values():
                workspace.close()
            shutil.rmtree(self.folder)

    def any_order_of_merging_agrees(self):
        results = []
        for number, order in enumerate(permutations([self.export(0)[0], self.export(1)[0]])):
            with Workspace(self.path(f"merged-{number}")) as merged:
                for paths in (*order, order[0]):
                    merged.merge(*paths)
                items = [*merged.items("all"), *merged.items("gone")]
            results.append(Counter(repr([i.key, i.gone, shown(i), i.history]) for i in items))
        assert results[0] == results[1]


# With the faults that each has in "one, two!". The names and the passing checks must not matter.
RULES = [
    ([COMMA], ","),
    ([RENAMED], ","),
    ([COMMA, PASSING], ","),
    ([RENAMED, OTHER_FIELD], ","),
    ([COMMA, BANG], ",!"),
    ([RENAMED, BANG, OTHER_FIELD], ",!"),
]
TEXTS = {"a": "one, two", "b": "one, two!"}


class RuleEdits(RuleBasedStateMachine):
    """A verdict belongs to a text and its faults, through any edits of the rule."""

    def __init__(self):
        super().__init__()
        self.folder, self.numbers = Path(tempfile.mkdtemp()), count()
        records = [{"id": id, "text": text, "title": "T"} for id, text in TEXTS.items()]
        self.source = write_records(self.folder / "a.jsonl", records)
        self.path, self.number = self.folder / "a.review", None
        # Which of two rules' decisions is the later is told by their times, in whole seconds.
        times = (f"2026-03-04T{n // 3600:02}:{n // 60 % 60:02}:{n % 60:02}Z" for n in count())
        self.clock = patch.object(workspaces, "utc_now", times.__next__)
        self.clock.start()
        self.decided, self.remarks = {}, {id: set() for id in IDS}
        self.edit(0)
        self.keep_a_copy()

    def case(self, id, number=None):
        forbidden = RULES[self.number if number is None else number][1]
        return id, frozenset(forbidden) & frozenset(TEXTS[id])

    def reopened_by(self, number):
        return sum(
            self.case(id) in self.decided and self.case(id, number) not in self.decided
            for id in IDS
        )

    @rule(number=st.integers(0, len(RULES) - 1))
    def edit(self, number):
        file = write_rule(self.folder / "house.toml", *RULES[number][0])
        with Workspace(self.path) as workspace:
            if self.number is not None:
                [impact] = workspace.preview_rule(file).values()
                assert impact.reopened == self.reopened_by(number)
            workspace.load(self.source, file)
        self.number = number

    @rule(which=st.integers(0, len(RULES) - 1))
    def bring_back(self, which):
        with Workspace(self.path) as workspace:
            version = (versions := workspace.rules())[which % len(versions)]
            names = [check["name"] for check in version.definition["options"]["check"]]
            number = [[check["name"] for check in checks] for checks, _ in RULES].index(names)
            if number != self.number:
                workspace.restore_rule("house", number=version.number)
        self.number = number

    def items(self, workspace):
        """A restore also brings back the cases of rules that read other fields."""
        reads_title = OTHER_FIELD in RULES[self.number][0]
        found = [item for item in workspace.items() if ("title" in item.input) == reads_title]
        assert [item.id for item in found] == IDS
        return dict(zip(IDS, found, strict=True))

    @rule(who=people, id=ids, verdict=verdicts)
    def decide(self, who, id, verdict):
        with Workspace(self.path, reviewer=who) as workspace:
            workspace.decide(verdict, case=self.items(workspace)[id].case)
        self.decided[self.case(id)] = verdict, who

    @rule(who=people, id=ids)
    def reopen(self, who, id):
        if self.decided.pop(self.case(id), None):
            with Workspace(self.path, reviewer=who) as workspace:
                workspace.reopen(case=self.items(workspace)[id].case)

    @rule(who=people, id=ids)
    def comment(self, who, id):
        with Workspace(self.path, reviewer=who) as workspace:
            text = f"remark {next(self.numbers)}"
            workspace.comment(text, case=self.items(workspace)[id].case)
        self.remarks[id].add((who, text))

    @rule()
    def rename(self):
        self.path = self.path.rename(self.folder / f"{next(self.numbers)}.review")

    @rule()
    def keep_a_copy(self):
        self.older = self.path.read_bytes()

    @rule()
    def copy_back_and_restore(self):
        """The older copy has the rule of its day, so the latest one is run again."""
        self.path.write_bytes(self.older)
        with Workspace(self.path) as workspace:
            if workspace.count_missing():
                workspace.restore()
            file = write_rule(self.folder / "house.toml", *RULES[self.number][0])
            workspace.load(self.source, file)

    @invariant()
    def reviews_match(self):
        with Workspace(self.path) as workspace:
            for item in self.items(workspace).values():
                decision = item.decision and (item.decision.verdict, item.decision.reviewer)
                assert decision == self.decided.get(self.case(item.id))
                assert comments(item) == self.remarks[item.id]

    def teardown(self):
        try:
            assert_sound(self.path)
        finally:
            self.clock.stop()
            shutil.rmtree(self.folder)


def comments(item):
    return {(comment.reviewer, comment.text) for comment in item.comments}


def shown(item):
    return item.decision.verdict if item.decision else item.state


TestTeam = Team.TestCase
TestTeam.settings = settings(max_examples=20, stateful_step_count=40)
TestRuleEdits = RuleEdits.TestCase
TestRuleEdits.settings = settings(max_examples=12, stateful_step_count=20)
