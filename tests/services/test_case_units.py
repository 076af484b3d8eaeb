import pytest

from reviewer.model.fields import field_path
from reviewer.services.case_units import Condition, condition_in


@pytest.mark.parametrize("value", ["Ann", "", "it's", "a\\", "`x`", '"é" {y}', "7"])
@pytest.mark.parametrize("test", ["is", "is not", "contains"])
def test_a_condition_takes_any_text_as_text(test, value):
    condition = Condition('"Agent name"', test, value)
    assert condition_in(condition.expression) == condition
    assert field_path(condition.expression).search({"Agent name": value}) is (test != "is not")


def test_a_condition_compares_numbers_also_in_cells():
    above = field_path(Condition("n", "is above", "9").expression)
    assert [bool(above.search({"n": n})) for n in ("10", 10, "9", "x")] == [
        True,
        True,
        False,
        False,
    ]
    assert Condition("n", "is above", "nine").expression is None
    assert condition_in("n > `9`") is None
