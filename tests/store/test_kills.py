import random

import pytest

from tests.benchmarks.kills import JOBS, Trial


@pytest.mark.parametrize("job", JOBS)
def test_a_kill_leaves_all_of_a_step_or_none(tmp_path, job):
    kills = Trial(tmp_path, cases=600).kills(job, random.Random(1))
    assert {next(kills), next(kills)} <= {"all", "none"}
