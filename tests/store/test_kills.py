import random

import pytest

from tests.benchmarks.kills import JOBS, Trial


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    return Trial(tmp_path_factory.mktemp("kills"), cases=600)


@pytest.mark.parametrize("job", JOBS)
def test_a_kill_leaves_all_of_a_step_or_none(trial, job):
    kills = trial.kills(job, random.Random(1))
    assert {next(kills), next(kills)} <= {"all", "none"}
