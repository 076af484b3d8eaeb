"""What a search matches: the same text in any letter case, and nothing merely alike."""

import re


def pattern_for(wanted: str) -> re.Pattern[str]:
    def either_case(char: str) -> str:
        return f"[{re.escape(letter_cases(char))}]"

    return re.compile("".join(map(either_case, wanted)))


def letter_cases(char: str) -> str:
    return "".join(sorted({form for form in (char, char.lower(), char.upper()) if len(form) == 1}))
