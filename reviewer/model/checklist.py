"""A case's checks paired with their findings, in the order in which a person needs them."""

from typing import NamedTuple

from reviewer.model.item import Item
from reviewer.model.result import NOT_RUN, CheckStatus, Finding, Result

_ORDER = CheckStatus.FAIL, CheckStatus.NOT_RUN, CheckStatus.PASS, CheckStatus.SKIPPED


class ChecklistLine(NamedTuple):
    title: str
    status: CheckStatus
    finding: Finding | None = None
    number: int | None = None  # of its check, from 0

    @property
    def has_place(self) -> bool:
        return self.finding is not None and self.finding.start is not None


def checklist(item: Item | Result) -> list[ChecklistLine]:
    """Empty unless the output is one entry for each check, as a rule's is."""
    entries = list(item.output.values()) if isinstance(item.output, dict) else []
    if len(entries) != len(item.checks) or not all(isinstance(each, dict) for each in entries):
        return []
    lines, left = [], list(item.findings)
    # Several checks may have one name. Their findings are in the same order.
    for number, check in enumerate(item.checks):
        own = (f for f in left if f.check == check.name and _status(f) is check.status)
        if finding := next(own, None):
            left.remove(finding)
        lines.append(ChecklistLine(check.title or check.name, check.status, finding, number))
    if lines:  # what no check found, such as a provider's stop
        lines += [ChecklistLine(each.title, _status(each), each) for each in left]
    return sorted(lines, key=lambda line: _ORDER.index(line.status))


def _status(finding: Finding) -> CheckStatus:
    return CheckStatus.NOT_RUN if finding.code == NOT_RUN else CheckStatus.FAIL
