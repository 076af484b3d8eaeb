"""A text must have all, any or none of some phrases."""

import re
import unicodedata

from msgspec.structs import replace

from reviewer.evaluators.base import Field
from reviewer.evaluators.characters import Bounds, Folded, find_utf16
from reviewer.evaluators.diagnosis import Subject, quote
from reviewer.evaluators.required_phrase import ABSENT, explain_near_miss
from reviewer.evaluators.rules.check import Check, FailedError, UncheckableError, tag
from reviewer.evaluators.rules.options import Option, OptionError, Type
from reviewer.evaluators.rules.patterns import Budget
from reviewer.model.jsonvalue import JsonObject, kind_of
from reviewer.model.result import Finding, Span
from reviewer.model.words import listed

_EMPTY = "empty-phrase"
_MOST_EXPLAINED = 20
_TOLERANCES = {
    "ignore-case": "in any letter case",
    "whole-word": "as whole words",
    "whole-field": "with no other text",
}
_NOT_LINE_FEED = re.compile("[^\n]")

_Found = tuple[dict[str, Bounds], list[str]]  # the phrases that the text has, and the others


class Phrase(Check[_Found]):
    kind = "phrase"
    label = "Phrase"
    options = (
        Option("phrases", Type.TEXTS, "&Phrases", "One on each line."),
        Option("phrases-from", Type.PATH, "&Or from field", "A field with a text or a list."),
        Option("require", Type.CHOICE, "Re&quire", choices=("all", "any", "none")),
        Option("ignore-case", Type.SWITCH, "&Ignore letter case"),
        Option("whole-word", Type.SWITCH, "&Whole words only"),
        Option("whole-field", Type.SWITCH, "The phrase is the whole te&xt"),
    )
    needs_repair = (_EMPTY,)
    outputs = ("found", "missing")

    def __init__(self, values: JsonObject) -> None:
        super().__init__(values)
        self._require: str = values.get("require", "all")
        self._source: str | None = values.get("phrases-from")
        if ("phrases" in values) == ("phrases-from" in values):
            raise OptionError("phrases", "give either “phrases” or “phrases-from”.")
        if "" in values.get("phrases", ()):
            raise OptionError("phrases", f"entry {values['phrases'].index('') + 1} is empty.")
        if self._source:
            meaning = f"The phrase or list of phrases for “{self.name}”."
            self.other_fields = (Field(self._source, meaning, is_text=False, is_path=True),)

    def demand(self) -> str:
        own = listed(map(quote, self.values.get("phrases", ())))
        phrases = own or f"the phrases in “{self._source}”"
        how = "".join(f", {words}" for key, words in _TOLERANCES.items() if self.is_on(key))
        return f"must have {self._require} of {phrases}{how}"

    def run(self, subject: Subject, input: JsonObject, budget: Budget) -> _Found:
        phrases = self._phrases(input)
        if "" in phrases or not (phrases or self._require == "none"):
            what = "an empty one" if phrases else "an empty list"
            message = f"Expected phrases in “{self._source}”; found {what}. Repair the answer key."
            raise FailedError(Finding(_EMPTY, "Empty phrase", message, self._source))
        text = _SearchText(subject.text, self.is_on("ignore-case"))
        search = text.find_word if self.is_on("whole-word") else text.find
        search = text.find_whole if self.is_on("whole-field") else search
        found = {phrase: bounds for phrase in phrases if (bounds := search(phrase))}
        missing = [phrase for phrase in dict.fromkeys(phrases) if phrase not in found]
        if self._require == "none":
            if found:
                raise FailedError(self._forbidden(subject, found), found=list(found))
        elif missing and (self._require == "all" or not found):
            finding = self._missing(subject, text, missing)
            raise FailedError(finding, found=list(found), missing=missing)
        return found, missing

    def details(self, match: _Found) -> JsonObject:
        found, missing = match
        return {"found": list(found)} | ({} if self._require == "none" else {"missing": missing})

    def spans(self, subject: Subject, match: _Found) -> list[Span]:
        return [subject.span(*bounds, "phrase") for bounds in match[0].values()]

    def _phrases(self, input: JsonObject) -> list[str]:
        if self._source is None:
            return list(self.values["phrases"])
        expected = f"Expected a text or a list of texts in “{self._source}”"
        if self._source not in input:
            message = f"{expected}; the record has no such field."
            finding = Finding("no-phrases", "No phrases given", message, self._source)
            raise UncheckableError(finding)
        value = input[self._source]
        phrases = value if isinstance(value, list) else [value]
        for phrase in phrases:
            if not isinstance(phrase, str):
                message = f"{expected}; found {kind_of(phrase)}."
                title = "Phrases are not text"
                raise UncheckableError(Finding("phrases-not-text", title, message, self._source))
        return phrases

    def _forbidden(self, subject: Subject, found: dict[str, Bounds]) -> Finding:
        phrase, *others = found
        what = f"no {quote(phrase)}"
        finding = subject.expected("forbidden", "Forbidden phrase", what, *found[phrase])
        return self._named(_with_others(finding, "Also there", others), phrase)

    def _missing(self, subject: Subject, text: "_SearchText", missing: list[str]) -> Finding:
        whole_field = self.is_on("whole-field")
        if self._require == "all":
            phrase, *others = missing
            finding = _near(subject, text, phrase, whole_field) or _absent(subject, [phrase])
            return self._named(_with_others(finding, "Also missing", others), phrase)
        for phrase in missing[:_MOST_EXPLAINED]:
            if near := _near(subject, text, phrase, whole_field):
                return self._named(near, phrase)
        return _absent(subject, missing)

    def _named(self, finding: Finding, phrase: str) -> Finding:
        """Give each of the rule's own phrases its own code. Phrases from records are too many."""
        if self._source:
            return finding
        code, title = f"{finding.code}.{tag(phrase)}", f"{finding.title} ({quote(phrase)})"
        return replace(finding, code=code, title=title)


class _SearchText:
    """A text in which phrases are looked up. Bounds count the original's code points."""

    def __init__(self, text: str, ignore_case: bool) -> None:
        self._original = text
        self._fold = str.casefold if ignore_case else str
        self._text = self._fold(text)

    def find(self, phrase: str) -> Bounds | None:
        bounds = find_utf16(self._text, self._fold(phrase))
        return self._origin(*bounds) if bounds else None

    def find_word(self, phrase: str) -> Bounds | None:
        wanted = self._fold(phrase)
        start = self._text.find(wanted)
        while start >= 0:
            if not (self._splits_word(start) or self._splits_word(start + len(wanted))):
                return self._origin(start, start + len(wanted))
            start = self._text.find(wanted, start + 1)
        return None

    def find_whole(self, phrase: str) -> Bounds | None:
        return (0, len(self._original)) if self._text == self._fold(phrase) else None

    def _splits_word(self, at: int) -> bool:
        return 0 < at < len(self._text) and all(
            char == "_" or unicodedata.category(char)[0] in "LMN"
            for char in self._text[at - 1 : at + 1]
        )

    def _origin(self, start: int, end: int) -> Bounds:
        if len(self._text) == len(self._original):
            return start, end
        return Folded(self._original, self._fold).origin(start, end)


def _near(subject: Subject, text: _SearchText, phrase: str, whole_field: bool) -> Finding | None:
    """What the text has that comes close to a missing phrase."""
    if bounds := text.find(phrase):
        start, end = bounds
        if whole_field:
            extra = (0, start) if start else (end, len(subject.text))
            what = f"only {quote(phrase)}"
            return subject.expected("extra-text", "Other text with the phrase", what, *extra)
        around = quote(subject.text[max(start - 8, 0) : end + 8])
        message = f"Expected {quote(phrase)} as whole words; found it inside {around}"
        message += f" at {subject.location(start)}."
        return subject.finding("inside-word", "Only inside a word", message, start, end)
    # Blanks stand in for what precedes a payload, so that positions count in the raw text.
    lead = _NOT_LINE_FEED.sub("\0", subject.raw[: subject.offset])
    near = explain_near_miss(phrase, lead + subject.text)
    is_inside = near and (near.start or 0) >= subject.offset
    return replace(near, field=subject.field) if near and is_inside else None


def _absent(subject: Subject, phrases: list[str]) -> Finding:
    message = f"Expected {listed(map(quote, phrases), 'or', most=5)}; found nothing close."
    return subject.finding(ABSENT.code, ABSENT.title, message)


def _with_others(finding: Finding, lead: str, others: list[str]) -> Finding:
    if not others:
        return finding
    phrases = listed(map(quote, others), most=5)
    return replace(finding, message=f"{finding.message} {lead}: {phrases}.")
