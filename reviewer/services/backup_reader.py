"""Reading backup files of any size: one pass to index their lines, then only what is needed."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from msgspec import convert

from reviewer.model.audit import Audit, SampledCase
from reviewer.model.errors import UnusableFileError
from reviewer.model.jsonvalue import Json, JsonObject, dumps, loads_own
from reviewer.model.progress import Progress, ProgressCallback, stages
from reviewer.model.share import Share
from reviewer.model.standing import StandingDecision
from reviewer.services import backup_folders
from reviewer.store import location
from reviewer.store.backup_index import BackupIndex, LinePlace, Withdrawal
from reviewer.store.connections import size_of
from reviewer.store.encoding import blob

_REPORTS_FOR_A_FILE = 100
# These follow from a history, and were written when it was shorter.
_DERIVED = "decision", "conflict", "earlier", "comments"


def files_in(folder: Path) -> list[Path]:
    """The newest generation, after any older ones that have something else."""
    found = backup_folders.generations(folder)
    return [old for old in found[:-1] if not is_covered(old, found[-1])] + found[-1:]


def is_covered(old: Path, newest: Path) -> bool:
    with suppress(OSError):
        return location.begins_with(newest, old)
    return False


class BackupReader:
    def __init__(self, index: BackupIndex, files: Sequence[BinaryIO]) -> None:
        self.index, self._files = index, files
        self._definitions: dict[bytes, int] = {b"null": 0}
        self.standing: dict[str, StandingDecision] = {}  # those in force, by id
        self.audits: dict[str, tuple[Audit, list[SampledCase]]] = {}  # likewise
        self.shares: dict[tuple[str, str], tuple[Share, list[bytes]]] = {}

    def scan(self, number: int, size: int, on_progress: ProgressCallback) -> None:
        stated: dict[str, int] = {}  # a definition holds until the next one of its name
        offset = due = 0
        for text in self._files[number]:
            if offset >= due:
                on_progress(Progress("Reading backups", 0, min(1.0, offset / (size or 1))))
                due = offset + size // _REPORTS_FOR_A_FILE
            # A line that a crash tore was written again, and the blank ones follow such lines.
            with suppress(ValueError, RecursionError, KeyError, TypeError, AttributeError):
                self._add(loads_own(text), LinePlace(number, offset), stated)
            offset += len(text)

    def _add(self, line: JsonObject, place: LinePlace, stated: dict[str, int]) -> None:
        if "in_force" in line:
            standing = StandingDecision.from_json(line["standing"])
            self.standing[standing.id] = standing
            if not line["in_force"]:
                del self.standing[standing.id]
            return
        if "sample" in line:
            audit = Audit.from_json(line["audit"])
            self.audits[audit.id] = audit, [*map(SampledCase.from_json, line["sample"] or ())]
            if not line["sample"]:
                del self.audits[audit.id]
            return
        if "shared" in line:
            share = convert([line["share"][name] for name in Share._fields], Share)
            self.shares[share.identity] = share, [*map(bytes.fromhex, line["shared"])]
            return
        key = bytes.fromhex(line["key"])
        if "withdrawn" in line:
            self.index.withdraw(Withdrawal(key, blob(line["withdrawn"]), int(line["token"])))
            return
        if "evaluator" in line:
            if definition := line.get("definition"):
                known = self._definitions
                stated[line["evaluator"]] = known.setdefault(dumps(definition), len(known))
            self.index.add_case(key, place, stated.get(line["evaluator"], 0))
        self.index.add_events(key, [blob(event["event"]) for event in line["history"]], place)

    def missing_items(self, cases: int, on_progress: ProgressCallback) -> Iterator[Json]:
        """The `cases` that the index found missing, each as one item with its whole history."""
        definitions, stated = list(self._definitions), dict[str, int]()
        for done, case in enumerate(self.index.missing()):
            if done % (cases // _REPORTS_FOR_A_FILE + 1) == 0:
                on_progress(Progress("Restoring", done, done / cases))
            item, history = self._line(case.line), []
            for place, ids in case.events.items():
                line = item if place == case.line else self._line(place)
                history += [event for event in line["history"] if blob(event["event"]) in ids]
            for name in (*_DERIVED, "definition"):
                item.pop(name, None)
            if case.definition and stated.get(item["evaluator"]) != case.definition:
                stated[item["evaluator"]] = case.definition
                item["definition"] = loads_own(definitions[case.definition])
            yield item | {"history": history}

    def rules(self) -> list[JsonObject]:
        """Every version of a rule that the files have."""
        found = map(loads_own, self._definitions)
        return [each for each in found if isinstance(each, dict) and each.get("options")]

    def _line(self, place: LinePlace) -> JsonObject:
        self._files[place.file].seek(place.offset)
        return dict(loads_own(self._files[place.file].readline()))


@contextmanager
def reading(paths: Sequence[Path], on_progress: ProgressCallback) -> Iterator[BackupReader]:
    """Give the oldest first."""
    with ExitStack() as resources:
        try:
            files = [resources.enter_context(path.open("rb")) for path in paths]
            reader = BackupReader(resources.enter_context(BackupIndex()), files)
            sizes = list(map(size_of, paths))
            for number, stage in enumerate(stages(on_progress, *(size + 1 for size in sizes))):
                reader.scan(number, sizes[number], stage)
        except OSError as error:
            raise UnusableFileError(f"{error.filename or paths[-1]}: {error.strerror}.") from error
        yield reader
