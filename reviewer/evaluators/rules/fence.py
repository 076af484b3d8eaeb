"""A text is bare, or exactly one code fence with a known label. Its content is the payload."""

from collections.abc import Iterator

from reviewer.evaluators import csv_fence
from reviewer.evaluators.characters import next_blank, trim_blanks
from reviewer.evaluators.csv_fence import FENCE, Flaw
from reviewer.evaluators.diagnosis import Subject, quote
from reviewer.evaluators.rules.check import Check, FailedError
from reviewer.evaluators.rules.options import Option, OptionError, Type
from reviewer.evaluators.rules.patterns import Budget
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.result import Span
from reviewer.model.words import listed

_TOLERANCES = {
    "ignore-case": "the label in any letter case",
    "trim": "white space around it",
    "crlf": "CRLF line ends",
}

_OTHER_LABEL = csv_fence.OTHER_LABEL._replace(title="Another label")

_Parts = tuple[Subject, str | None, int, int]  # the trimmed text, its label, its payload's bounds


class Fence(Check[_Parts]):
    kind = "fence"
    label = "Code fence"
    options = (
        Option(
            "labels",
            Type.TEXTS,
            "&Labels",
            'What may follow ```, one on each line; "" allows no label.',
            required=True,
        ),
        Option("ignore-case", Type.SWITCH, "&Ignore the label’s letter case"),
        Option("trim", Type.SWITCH, "Ignore outer &white space"),
        Option("crlf", Type.SWITCH, "All&ow CRLF line ends"),
        Option("required", Type.SWITCH, "Hold te&xt that has no fence"),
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
        return f"must {bare}be exactly one code fence with {self._wanted}{allowing}"

    def run(self, subject: Subject, input: JsonObject, budget: Budget) -> _Parts:
        lead, body = 0, subject
        if self.is_on("trim"):
            lead = len(subject.text) - len(subject.text.lstrip())
            body = subject.part(lead, lead + len(subject.text.strip()))
        if FENCE in body.text:
            if parts := self._split(body.text):
                return body, *parts
            raise FailedError(csv_fence.explain_fence(subject, body, self._label_flaws))
        if self.is_on("required"):
            what, end = f"a code fence with {self._wanted}", lead + len(body.text)
            raise FailedError(subject.expected("no-fence", "No fence", what, 0, end))
        return body, None, 0, len(body.text)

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
