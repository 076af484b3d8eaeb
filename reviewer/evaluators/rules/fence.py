"""A text is bare, or exactly one code fence with a known label. Its content is the payload."""

from collections.abc import Iterator
from itertools import islice

from reviewer.evaluators import blanks
from reviewer.evaluators import fence_faults as faults
from reviewer.evaluators.fault import Fault
from reviewer.evaluators.rules.budget import Budget
from reviewer.evaluators.rules.check import Check, Finding, Mark, Subject, Verdict
from reviewer.evaluators.rules.options import Option, OptionError, Type
from reviewer.evaluators.wording import quote
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.result import Role
from reviewer.model.words import listed

_FENCE = "```"
_TOLERANCES = {
    "ignore-case": "the label in any letter case",
    "trim": "white space around it",
    "crlf": "CRLF line ends",
}

_Finding = tuple[Fault, str, int, int]  # what was expected, and the span of what stood there


class Fence(Check):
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

    def run(self, subject: Subject, input: JsonObject, budget: Budget) -> Verdict:
        lead, body = 0, subject
        if self.is_on("trim"):
            lead = len(subject.text) - len(subject.text.lstrip())
            body = subject.part(lead, lead + len(subject.text.strip()))
        length = len(body.text)
        if _FENCE not in body.text:
            if self.is_on("required"):
                what = f"a code fence with {self._wanted}"
                return Verdict({}, subject.expected("no-fence", "No fence", what, 0, lead + length))
            return _unwrapped(None, body, [Mark(lead, lead + length, "payload")])
        parts = self._split(body.text)
        if parts is None:
            return Verdict({}, self._explain(subject, body, lead))
        label, start, end = parts
        marks = [
            Mark(lead, lead + start, "opening fence", Role.WRAPPER),
            Mark(lead + start, lead + end, "payload"),
            Mark(lead + end, lead + length, "closing fence", Role.WRAPPER),
        ]
        return _unwrapped(label, body.part(start, end), marks)

    def _split(self, text: str) -> tuple[str, int, int] | None:
        """The label and the payload's span, if the text is one fence."""
        if not (text.startswith(_FENCE) and text.endswith(f"\n{_FENCE}")):
            return None
        start, end = text.index("\n") + 1, len(text) - len(_FENCE) - 1
        label = text[len(_FENCE) : start - 1]
        if self.is_on("crlf"):
            label = label.removesuffix("\r")
            end -= text[end - 1] == "\r"
        if self._fold(label) not in self._labels or _FENCE in text[start:end]:
            return None
        return label, start, max(start, end)

    def _explain(self, subject: Subject, body: Subject, lead: int) -> Finding:
        """The gravest fault, as for the built-in evaluator; the sentence lists the others."""
        findings = list(self._findings(body))
        findings.sort(key=lambda finding: faults._BY_GRAVITY.index(finding[0]))
        fault, what, start, end = findings[0]
        finding = subject.expected(fault.code, _title(fault), what, lead + start, lead + end)
        others = dict.fromkeys(_title(other).lower() for other, *_ in findings if other != fault)
        also = f" Also: {', '.join(others)}." if others else ""
        return finding._replace(message=finding.message + also.replace("only a final", "a final"))

    def _findings(self, body: Subject) -> Iterator[_Finding]:
        text = body.text
        opening, *later = islice(faults._find_fences(text), 3)
        if extra := faults._extra_fence(text, later):
            yield faults.SEVERAL, "one opening and one closing ```, and no other", *extra.span()
        elif not later and faults._is_stray(text, opening):
            yield faults.STRAY, "``` only as part of a whole fence", *opening.span()
        else:
            if start := opening.start():
                fault = faults.BLANKS if blanks.skip(text, 0) == start else faults.BEFORE
                yield fault, "the text to start with ```", 0, start
            yield from faults._length_findings(opening)
            yield from self._label_findings(text, opening.end())
            if later:
                yield from faults._closing_findings(text, later[0])
            else:
                what = f"``` to close the fence from {body.place(start)}"
                yield faults.UNCLOSED, what, len(text), len(text)

    def _label_findings(self, text: str, start: int) -> Iterator[_Finding]:
        end = faults._line_end(text, start)
        first, last = blanks.trim(text, start, end)
        word_end = blanks.next_blank(text, start, end)
        if self._fold(text[start:end]) in self._labels:
            pass
        elif text[first:last].casefold() in {label.casefold() for label in self._labels}:
            yield faults.LABEL_SPELLING, f"exactly {self._wanted}", start, end
        elif first == last:
            yield faults.NO_LABEL, self._wanted, start, end
        elif word_end > start and self._fold(text[start:word_end]) in self._labels:
            yield faults.CROWDED, "a line feed after the label", word_end, end
        else:
            yield faults.OTHER_LABEL, self._wanted, first, last
        if text.startswith("\r", end) and not (self.is_on("crlf") and text.startswith("\r\n", end)):
            yield faults.RETURNS, "a line feed alone to end the opening line", end, end + 1


def _unwrapped(label: str | None, payload: Subject, marks: list[Mark]) -> Verdict:
    lines = payload.text.count("\n") + 1 if payload.text else 0
    return Verdict({"label": label, "payload": payload.text, "lines": lines}, None, marks, payload)


def _title(fault: Fault) -> str:
    return "Another label" if fault == faults.OTHER_LABEL else fault.title
