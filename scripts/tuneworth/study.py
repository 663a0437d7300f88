"""What the plan of every study provides: its jobs' records, its progress and its caveats."""

from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import ClassVar, NamedTuple

from tuneworth.config.shared import SharedSettings
from tuneworth.core.extensions import Registry
from tuneworth.core.status import OK, Status
from tuneworth.core.struct import Struct
from tuneworth.core.wording import counted, listed
from tuneworth.sources.settings import PlannedDataset
from tuneworth.store.changes import Changes
from tuneworth.store.work import Work

SMALLER_THAN_THE_PAPER = "the run is smaller than the published study"


class Counts(NamedTuple):
    done: int
    failed: int
    remaining: int


class Caveat(NamedTuple):
    brief: str  # a clause, for the page's opening
    text: str


class PlannedRecord(NamedTuple):
    work: Work
    name: str
    path: Path | None  # of the record that counts, if there is one yet


class StudyPlan(Struct):
    key: ClassVar[str]  # its section of the config, and its folder under output_dir
    title: ClassVar[str]
    sections: ClassVar[Registry]  # the modules that declare its tables and figures

    shared: SharedSettings
    datasets: dict[str, PlannedDataset]
    snapshot: str | None = None  # set by `tuneworth report`: how far the run had come

    @abstractmethod
    def records(self) -> Iterator[PlannedRecord]: ...

    @abstractmethod
    def progress(self) -> dict[str, Counts]:
        """By kind of work, from the records on disk alone."""

    @abstractmethod
    def placeholders(self) -> dict[str, list[str]]:
        """The values that each placeholder in the name of a figure takes."""

    @property
    def out(self) -> Path:
        return Path(self.shared.output_dir)

    def caveats(self) -> list[Caveat]:
        """What a reader of any of its tables must know."""
        notes = self.notes_on_earlier_records() if self.shared.keep_outdated else []
        caveats = [Caveat("the page rests on the records so far", self.snapshot or "")]
        caveats += [Caveat("some records are of earlier code or settings", one) for one in notes]
        return [caveat for caveat in caveats if caveat.text]

    def notes_on_earlier_records(self) -> list[str]:
        """How many records exist but do not count, or count only on some condition, and why."""
        causes: dict[str, Counter[str]] = defaultdict(Counter)
        total = 0
        for work, name, path in self.records():
            total += 1
            changes = work.changes_for(name, path)
            if changes and (template := self._note_template(changes, counts=path is not None)):
                causes[template][", and ".join(changes.causes[:3]) or "the reader changed"] += 1
        return [
            f"In the {self.title}, {tally.total():,} of {total:,} records "
            + template.format(causes=_with_counts(tally))
            for template, tally in causes.items()
        ]

    def note_on_outdated_shipped(self, count: int, noun: str) -> list[str]:
        note = (
            f"In the {self.title}, the scores of {counted(count, noun)} ship with tuneworth, but "
            "other versions of the code or its libraries made them. To take them in place of "
            "training, pass --keep-outdated or set `keep_outdated: true`."
        )
        return [note] * bool(count)

    def _note_template(self, changes: Changes, counts: bool) -> str | None:
        if counts and changes.causes:
            return "are kept from an earlier version of the code or its libraries: {causes}."
        if counts and changes.awaits_reading:
            return "count only if the next run reads the same values from the data: {causes}."
        if counts or not changes.causes:
            return None
        if changes.to_settings_or_data:
            return "exist but do not count: {causes}."
        if self.shared.keep_outdated:
            return "exist but cannot be kept, since what they are compared with is newer: {causes}."
        return (
            "exist but do not count: {causes}. To keep them, pass --keep-outdated or set "
            "`keep_outdated: true`."
        )


def shipped_caveat(what: str, machines: Iterable[str], is_outdated: bool) -> Caveat:
    text = (
        f"The scores of {what} ship with tuneworth, and were not computed here. They were timed "
        f"on {listed(sorted(machines))}."
    )
    outdated = " Other versions of the code or its libraries than this run's made them."
    return Caveat("results that ship with tuneworth count as done", text + outdated * is_outdated)


def count_statuses(statuses: Iterable[Status | None]) -> Counts:
    """None stands for a record that is still to make."""
    tally = Counter(status and status == OK for status in statuses)
    return Counts(tally[True], tally[False], tally[None])


def _with_counts(causes: Counter[str]) -> str:
    if len(causes) == 1:
        return next(iter(causes))
    named = [f"{cause} ({count:,})" for cause, count in causes.most_common(4)]
    return "; ".join([*named, *["and other changes"] * (len(causes) > len(named))])
