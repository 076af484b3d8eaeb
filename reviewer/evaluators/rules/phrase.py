"""A text must have all, any or none of some phrases."""

import re
import unicodedata

from reviewer.evaluators import phrase_faults, utf16
from reviewer.evaluators.base import Field
from reviewer.evaluators.folding import Folded
from reviewer.evaluators.rules.budget import Budget
from reviewer.evaluators.rules.check import (
    Check,
    Finding,
    Mark,
    Subject,
    UncheckableError,
    Verdict,
    tag,
)
from reviewer.evaluators.rules.options import Option, OptionError, Type
from reviewer.evaluators.wording import quote
from reviewer.model.jsonvalue import JsonObject, kind_of
from reviewer.model.words import listed

_EMPTY = "empty-phrase"
_MOST_EXPLAINED = 20
_TOLERANCES = {
    "ignore-case": "in any letter case",
    "whole-word": "as whole words",
    "whole-field": "with no other text",
}
_NOT_LINE_FEED = re.compile("[^\n]")

_Stretch = tuple[int, int]


class Phrase(Check):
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

    def run(self, subject: Subject, input: JsonObject, budget: Budget) -> Verdict:
        phrases = self._phrases(input)
        if "" in phrases or not (phrases or self._require == "none"):
            what = "an empty one" if phrases else "an empty list"
            message = f"Expected phrases in “{self._source}”; found {what}. Repair the answer key."
            return Verdict({}, Finding(_EMPTY, "Empty phrase", message, None, self._source))
        text = _Searched(subject.text, self.is_on("ignore-case"))
        search = text.find_word if self.is_on("whole-word") else text.find
        search = text.find_whole if self.is_on("whole-field") else search
        places = {phrase: search(phrase) for phrase in phrases}
        found = {phrase: place for phrase, place in places.items() if place}
        missing = [phrase for phrase in places if phrase not in found]
        details = {"found": list(found), "missing": missing}
        if self._require == "none":
            finding = self._forbidden(subject, found) if found else None
            return Verdict({"found": list(found)}, finding)
        if missing and (self._require == "all" or not found):
            return Verdict(details, self._missing(subject, text, missing))
        return Verdict(details, None, [Mark(*place, "phrase") for place in found.values()])

    def _phrases(self, input: JsonObject) -> list[str]:
        if self._source is None:
            return list(self.values["phrases"])
        expected = f"Expected a text or a list of texts in “{self._source}”"
        if self._source not in input:
            message = f"{expected}; the record has no such field."
            finding = Finding("no-phrases", "No phrases given", message, None, self._source)
            raise UncheckableError(finding)
        value = input[self._source]
        phrases = value if isinstance(value, list) else [value]
        for phrase in phrases:
            if not isinstance(phrase, str):
                message = f"{expected}; found {kind_of(phrase)}."
                title = "Phrases are not text"
                raise UncheckableError(
                    Finding("phrases-not-text", title, message, None, self._source)
                )
        return phrases

    def _forbidden(self, subject: Subject, found: dict[str, _Stretch]) -> Finding:
        phrase, *others = found
        what = f"no {quote(phrase)}"
        finding = subject.expected("forbidden", "Forbidden phrase", what, *found[phrase])
        return self._named(_with_others(finding, "Also there", others), phrase)

    def _missing(self, subject: Subject, text: "_Searched", missing: list[str]) -> Finding:
        if self._require == "all":
            phrase, *others = missing
            finding = _near(subject, text, phrase, self.is_on("whole-field")) or _absent([phrase])
            return self._named(_with_others(finding, "Also missing", others), phrase)
        for phrase in missing[:_MOST_EXPLAINED]:
            if near := _near(subject, text, phrase, self.is_on("whole-field")):
                return self._named(near, phrase)
        return _absent(missing)

    def _named(self, finding: Finding, phrase: str) -> Finding:
        """A rule's own phrases are few, so each has its own group. Those of the cases are not."""
        if self._source:
            return finding
        code, title = f"{finding.code}.{tag(phrase)}", f"{finding.title} ({quote(phrase)})"
        return finding._replace(code=code, title=title)


class _Searched:
    """A text in which phrases are looked up. Places count the original's code points."""

    def __init__(self, text: str, ignore_case: bool) -> None:
        self._original = text
        self._fold = str.casefold if ignore_case else str
        self._text = self._fold(text)

    def find(self, phrase: str) -> _Stretch | None:
        place = utf16.find(self._text, self._fold(phrase))
        return self._origin(*place) if place else None

    def find_word(self, phrase: str) -> _Stretch | None:
        wanted = self._fold(phrase)
        start = self._text.find(wanted)
        while start >= 0:
            if not (self._splits_word(start) or self._splits_word(start + len(wanted))):
                return self._origin(start, start + len(wanted))
            start = self._text.find(wanted, start + 1)
        return None

    def find_whole(self, phrase: str) -> _Stretch | None:
        return (0, len(self._original)) if self._text == self._fold(phrase) else None

    def _splits_word(self, at: int) -> bool:
        return 0 < at < len(self._text) and all(
            char == "_" or unicodedata.category(char)[0] in "LMN"
            for char in self._text[at - 1 : at + 1]
        )

    def _origin(self, start: int, end: int) -> _Stretch:
        if len(self._text) == len(self._original):
            return start, end
        return Folded(self._original, self._fold).origin(start, end)


def _near(subject: Subject, text: _Searched, phrase: str, whole_field: bool) -> Finding | None:
    """What the text has that comes close to a missing phrase."""
    if place := text.find(phrase):
        start, end = place
        if whole_field:
            extra = (0, start) if start else (end, len(subject.text))
            what = f"only {quote(phrase)}"
            return subject.expected("extra-text", "Other text with the phrase", what, *extra)
        around = quote(subject.text[max(start - 8, 0) : end + 8])
        message = f"Expected {quote(phrase)} as whole words; found it inside {around}"
        message += f" at {subject.place(start)}."
        return Finding("inside-word", "Only inside a word", message, place)
    # Blanks stand in for what precedes a payload, so that the sentence names the raw text's place.
    lead = _NOT_LINE_FEED.sub("\0", subject.raw[: subject.offset])
    near = Finding.of(phrase_faults.closest_fault(phrase, lead + subject.text))
    if near.span is None or near.span[0] < len(lead):
        return None
    return near._replace(span=(near.span[0] - len(lead), near.span[1] - len(lead)))


def _absent(phrases: list[str]) -> Finding:
    message = f"Expected {listed(map(quote, phrases), 'or', most=5)}; found nothing close."
    return Finding(phrase_faults.ABSENT.code, phrase_faults.ABSENT.title, message)


def _with_others(finding: Finding, lead: str, others: list[str]) -> Finding:
    if not others:
        return finding
    return finding._replace(
        message=f"{finding.message} {lead}: {listed(map(quote, others), most=5)}."
    )
