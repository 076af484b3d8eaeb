"""The window's words for views, and for a case's cause, decisions and history."""

from datetime import datetime
from typing import NamedTuple

from reviewer.evaluators import Evaluator
from reviewer.model.display import one_line
from reviewer.model.history import Action, Comment, Decision, Event, Origin
from reviewer.model.item import Item
from reviewer.model.jsonvalue import Json, differing_keys
from reviewer.model.query import View
from reviewer.model.result import Outcome, Result
from reviewer.model.words import listed

VIEW_TITLES = {
    View.QUEUE: "Review queue",
    View.OPEN: "Still open",
    View.DECIDED: "Decided",
    View.SETTLED: "Settled",
    View.ESCALATED: "Escalated",
    View.DIFFERS: "Differs from expected",
    View.ALL: "All cases",
    View.GONE: "Gone or replaced",
}
_ACTION_WORDS = {
    Action.REOPEN: "Reopened",
    Action.NOTE: "Noted",
    Action.COMMENT: "Commented on",
    Action.FLAG: "Flagged",
    Action.UNFLAG: "Unflagged",
    Action.UNDO: "Undone",
    Action.REDO: "Redone",
}
_ORIGIN_WORDS: dict[Origin | None, str] = {
    Origin.BULK: "in bulk by",
    Origin.STANDING: "by a standing decision of",
}
_CARRIED = "  (after a reload or a change of rule)"


class BannerText(NamedTuple):
    tone: str
    title: str
    text: str


def banner_text(
    result: Result, expected: Json, agrees: bool | None, by: Evaluator | None
) -> BannerText:
    keys = listed(f"“{key}”" for key in sorted(differing_keys(result.output, expected)))
    differs = f"The output is not the expected one{f' in {keys}' if keys else ''}."
    if cause := result.cause:
        tone = "bad" if result.outcome is Outcome.INVALID else "warn"
        return BannerText(tone, cause.title, cause.message + f" {differs}" * (agrees is False))
    if agrees is False:
        return BannerText("warn", "Differs from expected", differs)
    return BannerText("good", "Clear", by.caveat if by else "")


def item_banner(item: Item, by: Evaluator | None = None) -> BannerText:
    return banner_text(result_of(item), item.expected, item.agrees, by)


def result_of(item: Item) -> Result:
    return Result(item.output, item.outcome, item.cause)


def format_time(at: str) -> str:
    try:
        moment = datetime.fromisoformat(at).astimezone()
    except (ValueError, OverflowError, OSError):  # a colleague's export may say anything
        return at
    return f"{moment.day} {moment:%b %Y, %H:%M}"


def describe_decision(decision: Decision) -> str:
    return _signed(decision.verdict.past, decision)


def describe_comment(comment: Comment) -> str:
    signed = f"{one_line(comment.reviewer, 60)}, {format_time(comment.at)}"
    return f"{signed}: “{one_line(comment.text, 2000)}”"


def describe_history(item: Item) -> str:
    lines = [
        _signed(event.verdict.past if event.verdict else _ACTION_WORDS[event.action], event)
        + _CARRIED * bool(event.carried)
        for event in reversed(item.history)
    ]
    return "\n".join(lines)


def _signed(done: str, by: Decision | Event) -> str:
    note = f": “{one_line(by.note, 2000)}”" if by.note else ""
    how = _ORIGIN_WORDS.get(by.origin or None, "by")
    return f"{done} {how} {one_line(by.reviewer, 60)}, {format_time(by.at)}{note}"
