"""One check while it is being edited: a sentence, what fills its blanks, and its other options."""

from collections.abc import Sequence

from reviewer.evaluators.diagnosis import quote
from reviewer.evaluators.rules.options import Option, Type, is_default
from reviewer.model.jsonvalue import Json, JsonObject, as_text
from reviewer.model.words import listed
from reviewer.services.rule_conditions import read_condition
from reviewer.services.rule_sentences import (
    FENCED,
    GENERAL,
    SENTENCES,
    Sentence,
    options_of,
    sentence_for,
)

LINKS = ("after", "value-after")  # their values are checks, so that renaming one breaks nothing
COMMON = {
    option.key: option
    for option in (
        Option("title", Type.TEXT, "Title", "Shown with its results."),
        Option("name", Type.NAME, "Check name", "Part of its cause codes, for scripts."),
        Option("field", Type.PATH, "Field", "A column or path. Empty is the main text."),
        Option("when", Type.TEXT, "Condition", "A JMESPath, in place of “Only when”."),
    )
}
_ONLY_WHEN = Option("when", Type.CHOICE, "Only when")
_OF_MATCHES = {"pattern", "ignore-case"}
_SHARED = (*COMMON, "after")
_OF_LEAD = ("field", "after", "when")


class CheckDraft:
    def __init__(self, values: JsonObject, sentence: Sentence) -> None:
        self.values, self.sentence = values, sentence
        self._is_new = False
        self._earlier: dict[Sentence, JsonObject] = {}  # so that changing back loses nothing
        # A title that only repeats the sentence follows it as it is edited.
        self._is_titled_by_sentence = values.get("title") == self._as_title()

    @classmethod
    def new(cls, sentence: Sentence, name: str, reads: JsonObject) -> "CheckDraft":
        check = cls({"name": name, **sentence.first_values(), **reads}, sentence)
        check.set("title", check._as_title())
        check._is_new = True
        return check

    @property
    def name(self) -> str:
        return str(self.values.get("name") or "")

    @property
    def kind(self) -> str:
        return self.sentence.kind

    @property
    def after(self) -> "CheckDraft | None":
        return self.values.get("after")

    def has_given_name(self) -> bool:
        """Whether it is new and still has the name that the editor gave it."""
        return self._is_new and self.name.rstrip("-0123456789") == self.sentence.name

    def is_untouched(self) -> bool:
        blanks = [self.values.get(key) for key in self.sentence.blanks]
        return self._is_new and self.sentence is SENTENCES[0] and not any(blanks)

    def needs(self, other: "CheckDraft") -> bool:
        return any(self.values.get(key) is other for key in LINKS)

    def set(self, key: str, value: Json) -> None:
        self.values[key] = None if value in ("", []) else value
        self.values.pop(f"{key}-files", None)  # the copies were of the earlier file
        if not self.sentence.is_true_of(self.values):
            self.sentence = sentence_for(self.values)
        if key == "title":
            self._is_titled_by_sentence = value == self._as_title()
        self._retitle()

    def say(self, sentence: Sentence) -> None:
        """Become another sentence, with the blanks that both have still filled."""
        self._earlier[self.sentence] = old = self.values
        self.values = self._earlier.get(sentence, sentence.first_values()).copy()
        shared = [key for key in sentence.blanks if key in self.sentence.blanks]
        self.values |= {key: old.get(key) for key in (*_SHARED, *shared)}
        self.sentence = sentence
        self._retitle()

    def _retitle(self) -> None:
        if self._is_titled_by_sentence:
            self.values["title"] = self._as_title()

    def unfilled(self) -> Option | None:
        empty = (key for key in self.sentence.blanks if self.values.get(key) is None)
        when = self.values.get("when")
        condition = read_condition(when) if when else None
        # Left like that, it would skip the check for nearly every case.
        is_open = condition and not condition.is_complete and condition.expression() == when
        return next(map(self.sentence.option, empty), _ONLY_WHEN if is_open else None)

    def more_options(self) -> list[str]:
        """The keys that the sentence leaves open, but for other ways to fill its blanks."""
        said = {*self.sentence.blanks, *self.sentence.switches}
        filled = {_stem(key) for key in self.sentence.blanks}
        filled |= _OF_MATCHES if "unit" in self.sentence.blanks else set()
        own = [
            key
            for key, option in options_of(self.kind).items()
            if key not in said and option.type is not Type.FILES
            if _stem(key) not in filled or self.values.get(key) is not None
        ]
        return own + [key for key in COMMON if key != "field" or not self.after]

    def says_less_than_it_does(self) -> bool:
        unsaid = self._own_values().keys() & self.more_options() - self.sentence.fixed.keys()
        return bool(unsaid) or self.sentence is GENERAL[self.kind]

    def subject(self) -> str:
        if self.after:
            return result_of(self.after)
        return f"“{self.values['field']}”" if self.values.get("field") else "The text"

    def __str__(self) -> str:
        text = f"{self.subject()} {self._demand()}"
        if when := self.values.get("when"):
            text += f", only when {read_condition(when) or when}"
        return text + " (with more options)" * self.says_less_than_it_does()

    def tables(self) -> list[JsonObject]:
        """As a rule file has it: one [[check]], or two where the sentence needs one first."""
        table = {"name": self.name, "kind": self.kind}
        for key in ("title", "when", "after" if self.after else "field"):
            if self.values.get(key):
                table[key] = self.values[key]
        table = {key: _named(value) for key, value in (table | self._own_values()).items()}
        lead = self.sentence.lead
        if not lead or (FENCED in self.sentence.switches and not self.values.get(FENCED)):
            return [table]
        name = f"{self.name}-{lead['kind']}"
        reads = {key: table.pop(key) for key in _OF_LEAD if key in table}
        return [{"name": name, **lead, **reads}, table | {"after": name}]

    def _own_values(self) -> JsonObject:
        return {
            key: value
            for key, option in options_of(self.kind).items()
            if (value := self.values.get(key)) is not None and not is_default(option, value)
        }

    def _demand(self) -> str:
        parts = self.sentence.parts()
        return "".join(part if isinstance(part, str) else self._filled(part) for part in parts)

    def _filled(self, option: Option) -> str:
        value = _named(self.values.get(option.key))
        if value is None:
            return "…"
        if option.type is Type.TEXTS:
            every = self.sentence.fixed.get("require") == "all"
            return listed(map(quote, value), "and" if every else "or", most=4)
        return str(value) if option.type in (Type.COUNT, Type.CHOICE) else quote(as_text(value))

    def _as_title(self) -> str:
        return f"M{self._demand()[1:]}"  # each starts with “must” or “may”


def result_of(check: CheckDraft) -> str:
    return f"The result of “{check.name}”"


def _stem(key: str) -> str:
    return key.removesuffix("-from").removesuffix("-after")


def _named(value: Json) -> Json:
    return value.name if isinstance(value, CheckDraft) else value


def drafts_of(tables: Sequence[JsonObject]) -> list[CheckDraft]:
    """A rule's checks. Two become one sentence where that would write the same two again."""
    drafts: dict[str, CheckDraft] = {}
    links = [table.get(key) for table in tables for key in LINKS]

    def draft(table: JsonObject, lead: JsonObject | None = None) -> CheckDraft:
        values = table | {key: drafts.get(table[key]) for key in LINKS if key in table}
        return CheckDraft(values, sentence_for(values, lead))

    left = list(tables)
    while left:
        first = left.pop(0)
        check = draft(first)
        if left and left[0].get("after") == first["name"] and links.count(first["name"]) == 1:
            lead = {key: value for key, value in first.items() if key not in ("name", *_OF_LEAD)}
            reads = {key: first[key] for key in _OF_LEAD if key in first}
            both = draft(left[0] | {FENCED: True} | reads, lead)
            if both.tables() == [first, left[0]]:
                check = both
                left.pop(0)
        drafts[check.name] = check
    return list(drafts.values())
