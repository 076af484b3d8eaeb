import pytest

from tests.readers.opening import read


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_case_on_each_line_and_nothing_trimmed(end, any_chunks):
    lines = [" one, two ", "", "[note] a\u2028b\x85c\x0c\0", "  ", '"quoted"']
    found = read("a.txt", end.join(lines) + end)
    assert (found.format, found.values) == ("text", lines[::2])
    assert (found.lines, found.blank) == ([1, 3, 5], 2)


def test_a_carriage_return_within_a_line_is_content():
    assert read("a.txt", "a\rb\r\r\n").values == ["a\rb\r"]
