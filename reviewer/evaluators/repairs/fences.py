"""Edits to a text that has exactly one whole code fence."""

import re
from collections.abc import Collection

from reviewer.evaluators import csv_fence
from reviewer.evaluators.characters import is_blank
from reviewer.evaluators.diagnosis import Subject
from reviewer.evaluators.repairs import spelling
from reviewer.evaluators.repairs.json_values import is_inside_reasoning
from reviewer.evaluators.repairs.spelling import Edit
from reviewer.evaluators.rules.markdown_fences import fence_marks

_BACKTICKS = re.compile("```+")
_LABEL = re.compile(r"[^\r\n`]*+")
# Another fence, or JSON, may be the answer just as well as what the fence holds.
_find_rival = re.compile(
    r'(?m)```|^ {0,3}~~~|\{\s*+"|\[[^\[\]\n]{0,200}"|^[ \t]*+[\[{][-\d\s,.]*+(?:[\[{"]|\]\r?$|\Z)'
).search
_OUTSIDE = {
    fault.code
    for fault in (csv_fence.BEFORE, csv_fence.AFTER, csv_fence.BLANKS, csv_fence.FINAL_NEWLINE)
}


def fence_edit(
    subject: Subject, code: str, labels: Collection[str], commonmark: bool = False
) -> Edit | None:
    """`code` is that of the gravest fault, so the fence is closed unless the code says not."""
    text = subject.text
    if code == csv_fence.RETURNS.code:
        return Edit(spelling.with_line_feeds(text).removesuffix("\r"), spelling.LINE_ENDS)
    if code not in _OUTSIDE and code != csv_fence.LABEL_SPELLING.code:
        return None
    marks = fence_marks(subject) if commonmark else list(_BACKTICKS.finditer(text))
    if len(marks) != 2:
        return None
    opening, closing = marks
    if code in _OUTSIDE:
        return _unwrapped(text, opening.start(), closing)
    written = _LABEL.match(text, opening.end())
    if not written or (label := spelling.meant(written[0], labels)) is None:
        return None
    edited = text[: written.start()] + label + text[written.end() :]
    return Edit(edited, "Correct the label’s letter case or padding")


def _unwrapped(text: str, start: int, closing: re.Match[str]) -> Edit | None:
    before, after = text[:start], text[closing.end() :]
    if not (before or after):
        line = text.rfind("\n", 0, closing.start()) + 1
        is_indented = is_blank(text[line : closing.start()])
        return Edit(text[:line] + closing[0], spelling.SPACING) if is_indented else None
    if _find_rival(before) or _find_rival(after) or is_inside_reasoning(before, after):
        return None
    if _has_rows_outside(text[start : closing.start()], before, after):
        return None
    if is_blank(before + after):
        is_newline = (before, after) == ("", "\n")
        words = spelling.FINAL_NEWLINE if is_newline else "Remove the blanks around the fence"
    else:
        side = "after" if is_blank(before) else "before" if is_blank(after) else "around"
        words = f"Remove the text {side} the fence"
    return Edit(text[start : closing.end()], words)


def _has_rows_outside(fenced: str, before: str, after: str) -> bool:
    """Whether a line beside the fence is as wide as the table in it, which is then only a part."""
    header = fenced.partition("\n")[2].partition("\n")[0]
    lines = before.rstrip().rpartition("\n")[2], after.lstrip().partition("\n")[0]
    return any(
        line.count(mark) == header.count(mark) > 0 and not re.search(f"{mark}(?: |\\r?$)", line)
        for line in lines
        for mark in ",;\t"
        if not header.lstrip().startswith(("{", "[", "<"))
    )
