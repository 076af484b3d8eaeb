"""A text must have all, any or none of some phrases."""

import re

from msgspec.structs import replace

from reviewer.evaluators import groups
from reviewer.evaluators.base import Field
from reviewer.evaluators.characters import Bounds, is_blank
from reviewer.evaluators.diagnosis import Subject, quote
from reviewer.evaluators.required_phrase import ABSENT, explain_near_miss, near_group
from reviewer.evaluators.rules.check import Check, FailedError, UncheckableError, tag
from reviewer.evaluators.rules.options import Option, OptionError, Type
from reviewer.evaluators.rules.patterns import Budget
from reviewer.evaluators.rules.phrase_search import SearchText
from reviewer.model.jsonvalue import JsonObject, as_text, kind_of
from reviewer.model.result import Finding, Span
from reviewer.model.words import listed

_EMPTY = "empty-phrase"
_MOST_EXPLAINED = 20
_TOLERANCES = {
    "ignore-case": "in any letter case",
    "whole-word": "as whole words",
    "whole-field": "with no other text",
    "trim": "apart from outer white space",
    "look-alikes": "counting look-alikes",
}
_NOT_LINE_FEED = re.compile("[^\n]")

_Found = tuple[dict[str, Bounds], list[str]]  # the phrases that the text has, and the others


class Phrase(Check[_Found]):
    kind = "phrase"
    label = "Phrase"
    options = (
        Option("phrases", Type.TEXTS, "Phrases", "Words or phrases, one on each line."),
        Option("phrases-from", Type.PATH, "Phrases column", "A column with a text or a list."),
        Option("require", Type.CHOICE, "Require", choices=("all", "any", "none")),
        Option("ignore-case", Type.SWITCH, "Ignore letter case"),
        Option("whole-word", Type.SWITCH, "Whole words only"),
        Option("whole-field", Type.SWITCH, "The phrase is the whole text"),
        Option("at", Type.CHOICE, "Place", choices=("anywhere", "start", "end")),
        Option("trim", Type.SWITCH, "Ignore outer white space"),
        Option("look-alikes", Type.SWITCH, "Look-alikes too, such as “e” and “é”"),
        Option("as-text", Type.SWITCH, "Take the column’s numbers as text"),
    )
    needs_repair = (_EMPTY,)
    outputs = ("found", "missing")

    def __init__(self, values: JsonObject) -> None:
        super().__init__(values)
        self._require: str = values.get("require", "all")
        self._source: str | None = values.get("phrases-from")
        if ("phrases" in values) == ("phrases-from" in values):
            problem = "give either “phrases” or “phrases-from”."
            raise OptionError("phrases", problem, "phrases", "phrases-from")
        self._own = self._trimmed(values.get("phrases", []))
        if "" in self._own:
            raise OptionError("phrases", f"entry {self._own.index('') + 1} is empty.")
        self._at: str = "whole" if self.is_on("whole-field") else values.get("at", "anywhere")
        if self._source:
            meaning = f"The phrase or list of phrases for “{self.name}”."
            self.other_fields = (Field(self._source, meaning, is_text=False, is_path=True),)

    def demand(self) -> str:
        own = listed(map(quote, self.values.get("phrases", ())))
        phrases = own or f"the phrases in “{self._source}”"
        how = "".join(f", {words}" for key, words in _TOLERANCES.items() if self.is_on(key))
        place = f" at its {self._at}" if self._at in ("start", "end") else ""
        return f"must have {self._require} of {phrases}{place}{how}"

    def run(self, subject: Subject, input: JsonObject, budget: Budget) -> _Found:
        phrases = self.phrases(input)
        if "" in phrases or not (phrases or self._require == "none"):
            what = "an empty one" if phrases else "an empty list"
            message = f"Expected phrases in “{self._source}”; found {what}. Repair the answer key."
            raise FailedError(Finding(_EMPTY, "Empty phrase", message, self._source))
        subject = subject.trimmed() if self.is_on("trim") else subject
        case, word = self.is_on("ignore-case"), self.is_on("whole-word")
        text = SearchText(subject.text, ignore_case=case)
        found = {each: bounds for each in phrases if (bounds := text.find(each, self._at, word))}
        if self.is_on("look-alikes") and len(found) < len(phrases):
            exact, loose = found, SearchText(subject.text, ignore_case=case, look_alikes=True)
            places = (
                (each, exact.get(each) or loose.find(each, self._at, word)) for each in phrases
            )
            found = {phrase: bounds for phrase, bounds in places if bounds}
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
        subject = subject.trimmed() if self.is_on("trim") else subject
        return [subject.span(*bounds, "phrase") for bounds in match[0].values()]

    def phrases(self, input: JsonObject) -> list[str]:
        if self._source is None:
            return self._own
        expected = f"Expected a text or a list of texts in “{self._source}”"
        if self._source not in input:
            message = f"{expected}; the record has no such field."
            finding = Finding("no-phrases", "No phrases given", message, self._source)
            raise UncheckableError(finding)
        value = input[self._source]
        phrases = value if isinstance(value, list) else [value]
        if self.is_on("as-text"):
            phrases = [as_text(each) if isinstance(each, int | float) else each for each in phrases]
        for phrase in phrases:
            if not isinstance(phrase, str):
                message = f"{expected}; found {kind_of(phrase)}."
                title = "Phrases are not text"
                raise UncheckableError(Finding("phrases-not-text", title, message, self._source))
        return self._trimmed(phrases)

    def _trimmed(self, phrases: list[str]) -> list[str]:
        return [phrase.strip() for phrase in phrases] if self.is_on("trim") else phrases

    def _forbidden(self, subject: Subject, found: dict[str, Bounds]) -> Finding:
        phrase, *others = found
        what = f"no {quote(phrase)}" + f" at the {self._at}" * (self._at in ("start", "end"))
        finding = subject.expected("forbidden", "Forbidden phrase", what, *found[phrase])
        finding = replace(finding, group=groups.found(phrase))
        return self._named(_with_others(finding, "Also there", others), phrase)

    def _missing(self, subject: Subject, text: SearchText, missing: list[str]) -> Finding:
        whole_field = self.is_on("whole-field")
        if self._at in ("start", "end"):
            finding = _wrong_edge(subject, text, missing, self._at, self._require)
            return self._named(finding, missing[0]) if self._require == "all" else finding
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
        if finding.code == ABSENT.code and finding.group != groups.EMPTY:
            finding = replace(finding, group=groups.found(phrase))
        return replace(finding, code=code, title=title)


def _near(subject: Subject, text: SearchText, phrase: str, whole_field: bool) -> Finding | None:
    """What the text has that comes close to a missing phrase."""
    if bounds := text.find(phrase):
        start, end = bounds
        if whole_field:
            extra = (0, start) if start else (end, len(subject.text))
            what = f"only {quote(phrase)}"
            finding = subject.expected("extra-text", "Other text with the phrase", what, *extra)
            other = subject.text[:start] + subject.text[end:]
            side = "before" if start else "after"
            return replace(
                finding, group=groups.found(other) if len(other) == 1 else f"text {side}"
            )
        around = quote(subject.text[max(start - 8, 0) : end + 8])
        message = f"Expected {quote(phrase)} as whole words; found it inside {around}"
        message += f" at {subject.location(start)}."
        return subject.finding("inside-word", "Only inside a word", message, start, end)
    # Blanks stand in for what precedes a payload, so that positions count in the raw text.
    lead = _NOT_LINE_FEED.sub("\0", subject.raw[: subject.offset])
    near = explain_near_miss(phrase, lead + subject.text)
    is_inside = near and (near.start or 0) >= subject.offset
    if not (near and is_inside):
        return None
    group = near_group(phrase, subject.raw[near.start : near.end], near.code)
    return replace(near, field=subject.field, group=group)


def _wrong_edge(
    subject: Subject, text: SearchText, missing: list[str], at: str, require: str
) -> Finding:
    phrase, length = missing[0], len(subject.text)
    wanted = listed(map(quote, missing), "and" if require == "all" else "or", most=5)
    size = min(len(phrase), length)
    bounds, group = (0, size) if at == "start" else (length - size, length), "another text"
    edge = subject.text.strip().casefold()
    if is_blank(subject.text):
        group = groups.EMPTY
    elif place := text.find(phrase):
        other = subject.text[: place[0]] if at == "start" else subject.text[place[1] :]
        bounds = (0, place[0]) if at == "start" else (place[1], length)
        group = f"text {'before' if at == 'start' else 'after'} the phrase"
        group = "white space" if other and is_blank(other) else group
    elif (edge.startswith if at == "start" else edge.endswith)(phrase.casefold()):
        group = "letter case"
    what = f"the text to {at} with {wanted}"
    finding = subject.expected(f"wrong-{at}", f"Does not {at} with the phrase", what, *bounds)
    return replace(finding, group=group, has_more=require == "all" and len(missing) > 1)


def _absent(subject: Subject, phrases: list[str]) -> Finding:
    message = f"Expected {listed(map(quote, phrases), 'or', most=5)}; found nothing close."
    group = groups.EMPTY if is_blank(subject.text) else "nothing close"
    return replace(subject.finding(ABSENT.code, ABSENT.title, message), group=group)


def _with_others(finding: Finding, lead: str, others: list[str]) -> Finding:
    if not others:
        return finding
    phrases = listed(map(quote, others), most=5)
    return replace(finding, message=f"{finding.message} {lead}: {phrases}.", has_more=True)
