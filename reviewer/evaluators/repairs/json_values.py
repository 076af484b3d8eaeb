"""Edits to a text that has exactly one whole JSON object or list."""

import re
from collections.abc import Iterator

from reviewer.evaluators.characters import is_blank
from reviewer.evaluators.groups import REASONING_TAGS
from reviewer.evaluators.repairs.spelling import Edit

_TOKEN = re.compile(
    r'"(?:[^"\\]++|\\.)*+"?|(?P<comment>//[^\r\n]*+|(?<!\S)# [^\r\n]*+|/\*.*?(?:\*/|\Z))'
    r'|[\[\]{},:]|[^\s\[\]{},:"/]++|/',
    re.DOTALL,
)
# Words in square brackets, as in “for [Company Name]”, are prose and start no value.
_PLACEHOLDER = r"\[(?!true\b|false\b|null\b)[^\W\d][\w '’/-]*+\]"
_BRACKET = re.compile(rf"{_PLACEHOLDER}|(?P<bracket>[\[\]{{}}])")
_TAG = re.compile(rf"<(/?)(?:{REASONING_TAGS})>", re.IGNORECASE)
_is_scalar = re.compile(r'\s*+(?:"[^"]*+"?|-?\d[\d.eE+-]*+|true|false|null)\s*+').fullmatch
_ends_as_data = re.compile(r"""(?:["']\s?:|[(="'])\Z""").search
_starts_as_data = re.compile(r"""\s*+(?:,\s*+(?:["'\d]|\Z)|[)"':]|\.\.\.|…)""").match
_is_bare = re.compile(r"[\[{][\d\s,]*+[\]}]").fullmatch
_find_ellipsis = re.compile(r"\.\.\.|…").search
_find_more = re.compile(
    r"(?i)\b(?:more|additional|others?|further|remaining|rest|same|similar|repeat|continued?|etc"
    r"|omitted|truncated)\b"
).search
_closes = re.compile(r"\s*+[\]}]").match

_Token = re.Match[str]


def is_inside_reasoning(before: str, after: str) -> bool:
    """What stands in a reasoning block is a draft, and no answer."""
    opened, closed = _TAG.findall(before), _TAG.findall(after)
    return opened[-1:] == [""] or closed[:1] == ["/"]


def json_edit(text: str) -> Edit | None:
    start = _first_bracket(text, 0)
    if start is None or not (tokens := _whole_value(text, start)):
        return None
    end = tokens[-1].end()
    before, after = text[:start], text[end:]
    if (before + after).strip(" \t\r\n"):
        if _first_bracket(text, end) is not None or not _stands_alone(
            before, text[start:end], after
        ):
            return None
        side = "after" if is_blank(before) else "before" if is_blank(after) else "around"
        return Edit(text[start:end], f"Remove the text {side} the JSON")
    if comments := [token for token in tokens if token["comment"]]:
        if any(_stands_for_data(comment) for comment in comments):
            return None
        return Edit(_without_comments(text, comments), "Remove the comments")
    if commas := list(_trailing_commas(tokens)):
        bounds = zip([-1, *commas], [*commas, len(text)], strict=True)
        return Edit("".join(text[a + 1 : b] for a, b in bounds), "Remove the trailing commas")
    return None


def _first_bracket(text: str, start: int) -> int | None:
    brackets = (each for each in _BRACKET.finditer(text, start) if each["bracket"])
    return next((each.start() for each in brackets), None)


def _whole_value(text: str, start: int) -> list[_Token] | None:
    """The tokens up to the bracket that closes the first. A value that is cut off has none."""
    tokens, depth = [], 0
    for token in _TOKEN.finditer(text, start):
        tokens.append(token)
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if depth <= 0:
            return None if depth else tokens
    return None


def _stands_alone(before: str, value: str, after: str) -> bool:
    """Whether the rest is prose, rather than more data or something that the value is part of."""
    fences = before.count("```"), after.count("```")
    if fences not in ((0, 0), (1, 1)) or is_inside_reasoning(before, after):
        return False
    if _is_scalar(before) or _is_scalar(after) or _starts_as_data(after):
        return False
    lead, rest = before.rpartition("\n")[2].strip(), after.partition("\n")[0].strip()
    if is_blank(lead + rest):
        return not _ends_as_data(before.rstrip()[-3:]) or before.rstrip()[-1] in "\"'"
    if _ends_as_data(lead[-3:]):
        return False
    if _is_bare(value) and not (lead.endswith(":") and rest in ("", ".")):
        return False  # “[1]” in a sentence is a footnote
    # A list on one line among others may belong to YAML or code.
    return value[0] == "{" or "\n" in value or "\n" not in (before + after).strip()


def _stands_for_data(comment: _Token) -> bool:
    """As “// 980 more rows” does at the end of a list, which would look whole without it."""
    text, start = comment.string, comment.start()
    if _find_ellipsis(comment[0]):
        return True
    is_last = _closes(text, comment.end()) and _find_more(comment[0])
    return bool(is_last) and is_blank(text[text.rfind("\n", 0, start) + 1 : start])


def _without_comments(text: str, comments: list[_Token]) -> str:
    parts, done = [], 0
    for comment in comments:
        kept, done = text[done : comment.start()], comment.end()
        if text[done] not in "\r\n":
            parts.append(kept if kept[-1:].isspace() else f"{kept} ")  # “1/**/2” is not 12
            continue
        kept = kept.rstrip(" \t")
        parts.append(kept[:-1].removesuffix("\r") if kept.endswith("\n") else kept)
    return "".join(parts) + text[done:]


def _trailing_commas(tokens: list[_Token]) -> Iterator[int]:
    for value, comma, bracket in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if comma[0] == "," and bracket[0] in ("]", "}") and value[0] not in ("[", "{", ",", ":"):
            yield comma.start()
