"""The payload of an answer that is bare text or exactly one csv code fence."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from msgspec.structs import replace

from reviewer.evaluators import groups
from reviewer.evaluators.base import BuiltIn, Field
from reviewer.evaluators.characters import is_blank, skip_blanks, trim_blanks
from reviewer.evaluators.diagnosis import Fault, Subject
from reviewer.model.jsonvalue import Json, JsonObject
from reviewer.model.result import Finding, Role, Span

SEVERAL = Fault("several-fences", "Several or inner fences", "text")
STRAY = Fault("stray-fence", "Stray fence", "text")
OTHER_LABEL = Fault("other-fence-label", "Another label than “csv”", "text")
UNCLOSED = Fault("unclosed-fence", "Fence never closed", "text")
NO_LABEL = Fault("unlabelled-fence", "Fence has no label", "text")
BEFORE = Fault("text-before-fence", "Text before the fence", "text")
AFTER = Fault("text-after-fence", "Text after the fence", "text")
CROWDED = Fault("fence-not-alone", "Fence shares its line", "text")
TOO_LONG = Fault("fence-too-long", "More than three backticks", "text")
LABEL_SPELLING = Fault("label-case-or-padding", "Label case or padding", "text")
RETURNS = Fault("carriage-returns", "Carriage returns", "text")
BLANKS = Fault("blanks-around-fence", "Blanks around the fence", "text")
FINAL_NEWLINE = Fault("final-newline", "Only a final newline", "text")

_GRAVEST_FIRST = [
    fault.code
    for fault in (
        *(SEVERAL, STRAY, OTHER_LABEL, UNCLOSED, NO_LABEL, BEFORE, AFTER),
        *(CROWDED, TOO_LONG, LABEL_SPELLING, RETURNS, BLANKS, FINAL_NEWLINE),
    )
]
_AS_FURTHER_FAULT = {FINAL_NEWLINE: "a final newline"}  # where the title would not fit

FENCE = "```"
_LABEL = "csv"
_OPENING = "```csv\n"
_CLOSING = "\n```"

_find_fences = re.compile("```+").finditer
_find_line_end = re.compile("[\r\n]|```|\\Z").search
_opens_block = re.compile(r"\w++ *+[\r\n]").match

_Match = re.Match[str]
Flaw = tuple[Fault, str, int, int]  # with what was expected, and the bounds of what stood there
LabelFlaws = Callable[[str, int, int], Iterator[Flaw]]  # given a text and its label's bounds


class CsvFence(BuiltIn[str]):
    name = "csv-fence"
    title = "CSV fence"
    rule = (
        "The “payload” is the data to pass on. "
        "Text with no ``` is the payload as it stands. Otherwise the first line must be exactly "
        "```csv, the last line exactly ```, and the lines between them, which hold no ```, are "
        "the payload. Only a line feed ends a line."
    )
    when_held = "Read the raw answer. Where the data starts or ends is never guessed."
    caveat = "The data is not shown to be valid CSV. A note outside any fence stays in it."
    fields = (Field("text", "The whole answer, with its fence if it has one."),)
    main_field = "text"
    output_fields = ("payload", "lines", "error")
    text_outputs = frozenset({"payload"})

    def matches(self, inputs: Sequence[JsonObject]) -> list[str | None]:
        texts = [input["text"] for input in inputs]
        start, end = len(_OPENING), -len(_CLOSING)
        payloads = [
            text[start:end] if text.startswith(_OPENING) and text.endswith(_CLOSING) else text
            for text in texts
        ]
        return [None if FENCE in payload else payload for payload in payloads]

    def output(self, input: JsonObject, match: str | None) -> Json:
        if match is None:
            return {"error": "wrapper"}
        return {"payload": match, "lines": count_lines(match)}

    def spans(self, input: JsonObject, match: str) -> list[Span]:
        text = input["text"]
        start = 0 if len(match) == len(text) else len(_OPENING)
        return payload_spans(Subject("text", text, text), start, start + len(match))

    def explain(self, input: JsonObject) -> Finding:
        subject = Subject("text", input["text"], input["text"])
        return explain_fence(subject, subject, _label_flaws, _LABEL)

    def group(self, input: JsonObject, finding: Finding) -> str | None:
        return fence_group(finding, input["text"])


def count_lines(payload: str) -> int:
    return payload.count("\n") + 1 if payload else 0


def payload_spans(body: Subject, start: int, end: int) -> list[Span]:
    """A payload, and the fence around it unless it is bare."""
    payload = body.span(start, end, "data")
    if not start:
        return [payload]
    opening = body.span(0, start, "opening fence", Role.WRAPPER)
    return [opening, payload, body.span(end, len(body.text), "closing fence", Role.WRAPPER)]


def explain_fence(
    subject: Subject,
    body: Subject,
    label_flaws: LabelFlaws,
    label: str = "",
    marks: Sequence[_Match] = (),
) -> Finding:
    """Why `body`, a part of the subject with backticks, is not one fence.

    The finding is the gravest fault, not the leftmost, and its message lists the others. JSON
    after an introduction must not be decided in bulk with CSV that only has an introduction.
    `marks` are the fences as Markdown finds them, which may have any length.
    """
    flaws = _flaws(body, label_flaws, label, marks)
    if marks:
        flaws = (flaw for flaw in flaws if flaw[0] != TOO_LONG)
    (fault, what, start, end), *rest = sorted(flaws, key=lambda f: _GRAVEST_FIRST.index(f[0].code))
    lead = body.offset - subject.offset
    finding = subject.expected(fault.code, fault.title, what, lead + start, lead + end)
    others = dict.fromkeys(other for other, *_ in rest if other != fault)
    also = ", ".join(_AS_FURTHER_FAULT.get(other, other.title.lower()) for other in others)
    message = f"{finding.message} Also: {also}."
    return replace(finding, message=message, has_more=True) if also else finding


def _flaws(
    body: Subject, label_flaws: LabelFlaws, label: str, marks: Sequence[_Match]
) -> Iterator[Flaw]:
    text = body.text
    opening, *later = islice(marks or _find_fences(text), 3)
    start, after = opening.span()
    if extra := _extra_fence(text, later):
        yield SEVERAL, "one opening and one closing ```, and no other", *extra.span()
    elif not later and _is_stray(text, opening):
        fence = f"{label} fence" if label else "fence"
        yield STRAY, f"``` only as part of a whole {fence}", start, after
    else:
        if start:
            fault = BLANKS if skip_blanks(text, 0) == start else BEFORE
            yield fault, f"the text to start with ```{label}", 0, start
        yield from _length_flaws(opening)
        yield from label_flaws(text, after, _line_end(text, after))
        if later:
            yield from _closing_flaws(text, later[0])
        else:
            what = f"``` to close the fence from {body.location(start)}"
            yield UNCLOSED, what, len(text), len(text)


def _extra_fence(text: str, later: list[_Match]) -> _Match | None:
    if not later:
        return None
    second = later[0]
    starts_line = text[second.start() - 1] in "\r\n"
    ends_line = is_blank(text[second.end() : _line_end(text, second.end())])
    if len(later) > 1:
        return later[1] if starts_line and ends_line else second
    if _opens_block(text, second.end()) or not (starts_line or ends_line):
        return second
    return None


def _is_stray(text: str, only: _Match) -> bool:
    """Whether a single fence ends the text or sits in a sentence, and so opens nothing."""
    if skip_blanks(text, 0) == only.start() or _opens_block(text, only.end()):
        return False
    return text[only.start() - 1] not in "\r\n" or skip_blanks(text, only.end()) == len(text)


def _label_flaws(text: str, after: int, end: int) -> Iterator[Flaw]:
    first, last = trim_blanks(text, after, end)
    label = text[after:end]
    if first == last:
        yield NO_LABEL, "the label “csv”", after, end
    elif text[first:last].lower() == _LABEL:
        if label != _LABEL:
            wrong = after + len(_LABEL) if label.startswith(_LABEL) else after
            yield LABEL_SPELLING, "exactly “csv” and then a line feed", wrong, end
    elif label.startswith(_LABEL) and is_blank(label[len(_LABEL)]):
        yield CROWDED, "a line feed after ```csv", after + len(_LABEL), end
    else:
        yield OTHER_LABEL, "the label “csv”", first, last
    if text.startswith("\r", end):
        yield RETURNS, "a line feed alone to end the opening line", end, end + 1


def _closing_flaws(text: str, fence: _Match) -> Iterator[Flaw]:
    start, after = fence.span()
    if text[start - 1] == "\r":
        yield RETURNS, "a line feed before the closing ```", start - 1, start
    elif text[start - 1] != "\n":
        line = text.rfind("\n", 0, start) + 1
        if skip_blanks(text, line) == start:
            yield BLANKS, "the closing ``` to start its line", line, start
        else:
            yield CROWDED, "a line feed before the closing ```", start, start
    yield from _length_flaws(fence)
    rest, expected = text[after:], "the text to end at the closing ```"
    if rest == "\n":
        yield FINAL_NEWLINE, expected, after, len(text)
    elif rest in ("\r", "\r\n"):
        yield RETURNS, expected, after, len(text)
    elif rest:
        yield BLANKS if is_blank(rest) else AFTER, expected, after, len(text)


def fence_group(finding: Finding, text: str) -> str | None:
    """The group of a finding of `explain_fence` in `text`, the whole field."""
    marked = text[finding.start : finding.end]
    if finding.code in (BEFORE.code, SEVERAL.code, STRAY.code) and groups.has_reasoning(text):
        return groups.REASONING
    if finding.code == BEFORE.code:
        is_closed = text.rstrip().endswith((FENCE, "~~~"))
        return groups.PROSE_BEFORE if is_closed else groups.PROSE_AROUND
    if finding.code in (OTHER_LABEL.code, LABEL_SPELLING.code):
        return groups.found(marked)
    if finding.code == BLANKS.code:
        return groups.found(marked.strip(" \n")[:1] or marked[:1])
    return {AFTER.code: groups.PROSE_AFTER, UNCLOSED.code: groups.CUT_OFF}.get(finding.code)


def _length_flaws(fence: _Match) -> Iterator[Flaw]:
    if fence.end() - fence.start() > len(FENCE):
        yield TOO_LONG, "only three backticks", fence.start() + len(FENCE), fence.end()


def _line_end(text: str, start: int) -> int:
    """Where the line ends, or the next fence on it starts."""
    end = _find_line_end(text, start)
    return end.start() if end else len(text)
