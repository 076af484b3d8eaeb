import re
from collections import Counter

import pytest

from reviewer.gui.commands import ALTERNATE_KEYS, MENUS, Command


def test_no_two_commands_have_one_key():
    keys = Counter([*(command.key for command in Command if command.key), *ALTERNATE_KEYS.values()])
    assert [key for key, uses in keys.items() if uses > 1] == []


@pytest.mark.parametrize("menu", [None, *MENUS])
def test_each_entry_of_a_menu_has_a_letter_of_its_own(menu):
    titles = [command.title for command in MENUS[menu]] if menu else list(MENUS)
    letters = {letter.lower() for title in titles for letter in re.findall(r"&(\w)", title)}
    assert len(letters) == len(titles)
