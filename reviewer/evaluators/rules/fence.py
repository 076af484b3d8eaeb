"""A text is bare, or exactly one code fence with a known label. Its content is the payload."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reviewer.evaluators import csv_fence, groups
from reviewer.evaluators.characters import next_blank, trim_blanks
from reviewer.evaluators.csv_fence import FENCE, Flaw
from reviewer.evaluators.diagnosis import Subject, quote
from reviewer.evaluators.rules.check import Check, FailedError
from reviewer.evaluators.rules.markdown_fences import fence_marks
from reviewer.evaluators.rules.options import Option, OptionError, Type
from reviewer.evaluators.rules.patterns import Budget
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.result import Span
from reviewer.model.words import listed

_TOLERANCES = {
    "ignore-case": "the label in any letter case",
    "trim": "white space around it",
    "crlf": "CRLF line ends",
    "commonmark": "any fence that Markdown knows",
    "inside": "text around it",
}

_OTHER_LABEL = csv_fence.OTHER_LABEL._replace(title="Another label")

_LABEL_LINE = re.compile(r"([^\r\n]*+)(\r\n|\n)")

_Parts = tuple[Subject, str | None, int, int]  # the trimmed text, its label, its payload's bounds


class Fence(Check[_Parts]):
    kind = "fence"
    label = "Code fence"
    options = (
        Option(
            "labels",
            Type.TEXTS,
            "Labels",
            'What may follow ```, one on each line; "" allows no label.',
            required=True,
        ),
        Option("ignore-case", Type.SWITCH, "Ignore the label’s letter case"),
        Option("trim", Type.SWITCH, "Ignore outer white space"),
        Option("crlf", Type.SWITCH, "Allow CRLF line ends"),
        Option("required", Type.SWITCH, "Hold text that has no fence"),
        Option("commonmark", Type.SWITCH, "Find fences as Markdown does"),
        Option("inside", Type.SWITCH, "Allow text around the fence"),
    )
    outputs = ("label", "lines")

    def __init__(self, values: JsonObject) -> None:
        super().__init__(values)
        labels = values["labels"]
        for label in labels:
            if any(char in label for char in "`\r\n"):
                raise OptionError("labels", f"{quote(label)} has a backtick or a line end.")
        self._fold = str.casefold if self.is_on("ignore-case") else str
        self._labels = {self._fold(label) for label in labels}
        named = [f"the label {quote(label)}" if label else "no label" for label in labels]
        self._wanted = listed(named, "or")

    def demand(self) -> str:
        bare = "" if self.is_on("required") else "have no ```, or "
        allowed = listed(words for key, words in _TOLERANCES.items() if self.is_on(key))
        allowing = f", allowing {allowed}" if allowed else ""
        wanted = self.spelled("labels", self._wanted)
        return f"must {bare}be exactly one code fence with {wanted}{allowing}"

    def run(self, subject: Subject, input: JsonObject, budget: Budget) -> _Parts:
        body = subject.trimmed() if self.is_on("trim") else subject
        if self.is_on("commonmark"):
            if marks := fence_marks(body):
                return self._markdown_parts(subject, body, marks)
        elif FENCE in body.text:
            if self.is_on("inside") and body.text.count(FENCE) > 1:
                body = body.part(body.text.index(FENCE), body.text.rindex(FENCE) + len(FENCE))
            if parts := self._split(body.text):
                return body, *parts
            raise self._failure(subject, body)
        if self.is_on("required"):
            what, end = f"a code fence with {self._wanted}", body.offset - subject.offset
            finding = subject.expected("no-fence", "No fence", what, 0, end + len(body.text))
            raise FailedError(replace(finding, group=groups.other_content(body.text)))
        return body, None, 0, len(body.text)

    def _markdown_parts(
        self, subject: Subject, body: Subject, marks: list[re.Match[str]]
    ) -> _Parts:
        text, start = body.text, marks[0].start()
        if len(marks) == 1 and (crowded := re.compile(r"[^`](```+)\s*+\Z").search(text, start)):
            marks = [*marks, *re.compile("`+").finditer(text, crowded.start(1))]
            is_one = False
        else:
            is_one = len(marks) == 2
        if self.is_on("inside"):
            end = marks[-1].end() if len(marks) > 1 else len(text)
            body = body.part(start, end)
            text, runs = body.text, re.compile("`+|~+")
            marks = [run for each in marks if (run := runs.match(text, each.start() - start))]
        line = _LABEL_LINE.match(text, marks[0].end())
        if is_one and line and (marks[0].start(), marks[1].end()) == (0, len(text)):
            label, crlf = line[1].strip(" \t"), self.is_on("crlf")
            above = text[: marks[1].start()].rstrip(" \t")
            is_known = not self._labels.isdisjoint(map(self._fold, (label, line[1])))
            if is_known and above.endswith("\n") and (crlf or line[2] == "\n"):
                end = len(above) - (2 if crlf and above.endswith("\r\n") else 1)
                return body, label, line.end(), max(line.end(), end)
        raise self._failure(subject, body, marks)

    def _failure(
        self, subject: Subject, body: Subject, marks: Sequence[re.Match[str]] = ()
    ) -> FailedError:
        finding = csv_fence.explain_fence(subject, body, self._label_flaws, marks=marks)
        return FailedError(replace(finding, group=csv_fence.fence_group(finding, subject.raw)))

    def details(self, match: _Parts) -> JsonObject:
        body, label, start, end = match
        payload = body.text[start:end]
        return {"label": label, "payload": payload, "lines": csv_fence.count_lines(payload)}

    def spans(self, subject: Subject, match: _Parts) -> list[Span]:
        return csv_fence.payload_spans(match[0], *match[2:])

    def payload(self, subject: Subject, match: _Parts) -> Subject:
        return match[0].part(*match[2:])

    def _split(self, text: str) -> tuple[str, int, int] | None:
        """The label and the payload's span, if the text is one fence."""
        if not (text.startswith(FENCE) and text.endswith(f"\n{FENCE}")):
            return None
        start, end = text.index("\n") + 1, len(text) - len(FENCE) - 1
        label = text[len(FENCE) : start - 1]
        if self.is_on("crlf"):
            label = label.removesuffix("\r")
            end -= text[end - 1] == "\r"
        if self._fold(label) not in self._labels or FENCE in text[start:end]:
            return None
        return label, start, max(start, end)

    def _label_flaws(self, text: str, start: int, end: int) -> Iterator[Flaw]:
        first, last = trim_blanks(text, start, end)
        word_end = next_blank(text, start, end)
        if self._fold(text[start:end]) in self._labels:
            pass
        elif text[first:last].casefold() in {label.casefold() for label in self._labels}:
            yield csv_fence.LABEL_SPELLING, f"exactly {self._wanted}", start, end
        elif first == last:
            yield csv_fence.NO_LABEL, self._wanted, start, end
        elif word_end > start and self._fold(text[start:word_end]) in self._labels:
            yield csv_fence.CROWDED, "a line feed after the label", word_end, end
        else:
            yield _OTHER_LABEL, self._wanted, first, last
        if text.startswith("\r", end) and not (self.is_on("crlf") and text.startswith("\r\n", end)):
            yield csv_fence.RETURNS, "a line feed alone to end the opening line", end, end + 1
