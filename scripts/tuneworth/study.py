"""Every study's plan derives from `StudyPlan`, which reports its records, progress and caveats."""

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
from tuneworth.store.changes import RecordDifferences
from tuneworth.store.work import RecordSet

SMALLER_THAN_THE_PAPER = "this run is smaller than the published study"


class RecordCounts(NamedTuple):
    """These counts say how many records of one kind have succeeded, failed or are still to do."""

    done: int
    failed: int
    remaining: int


class Caveat(NamedTuple):
    """A caveat tells the reader of a report about a limit of its results."""

    brief: str  # The report's opening shows this clause in place of the full text.
    text: str


class PlannedRecord(NamedTuple):
    """A planned record is one file of results that a study needs."""

    work: RecordSet
    name: str
    path: Path | None  # This is None until a usable record exists.


class StudyPlan(Struct):
    """A study's plan holds its settings and datasets, and lists the records that it needs."""

    key: ClassVar[str]  # This names the study's config section and its folder in output_dir.
    title: ClassVar[str]
    sections: ClassVar[Registry]  # These modules declare the study's tables and figures.

    shared: SharedSettings
    datasets: dict[str, PlannedDataset]
    snapshot: str | None = None  # `tuneworth report` notes here how far the run had come.

    @abstractmethod
    def records(self) -> Iterator[PlannedRecord]:
        """Yield every record that the study needs, whether or not it exists yet."""

    @abstractmethod
    def progress(self) -> dict[str, RecordCounts]:
        """Return the counts for each kind of work, judged only by the records on disk."""

    @abstractmethod
    def placeholders(self) -> dict[str, list[str]]:
        """Return the values that each placeholder in a figure's file name takes."""

    @property
    def out(self) -> Path:
        """This is the config's `output_dir`."""
        return Path(self.shared.output_dir)

    def caveats(self) -> list[Caveat]:
        """Return the caveats that apply to all of the study's tables."""
        notes = self.notes_on_earlier_records() if self.shared.keep_outdated else []
        caveats = [Caveat("this report covers only the results so far", self.snapshot or "")]
        caveats += [
            Caveat(("some results come from earlier code or settings"), note) for note in notes
        ]
        return [caveat for caveat in caveats if caveat.text]

    def notes_on_earlier_records(self) -> list[str]:
        """Return notes on how many stored records are unusable or outdated, and why."""
        causes: dict[str, Counter[str]] = defaultdict(Counter)
        total = 0
        for work, name, path in self.records():
            total += 1
            changes = work.changes_for(name, path)
            if changes and (template := self._note_template(changes, is_used=path is not None)):
                cause = ", and ".join(changes.causes[:3]) or "the reader changed"
                causes[template][cause] += 1
        return [
            f"In the {self.title}, {cause_counts.total():,} of {total:,} records "
            + template.format(causes=_with_counts(cause_counts))
            for template, cause_counts in causes.items()
        ]

    def note_on_outdated_shipped(self, count: int, noun: str) -> list[str]:
        """Return a note that `count` shipped results are outdated, or no note if none is."""
        if not count:
            return []
        note = (
            f"In the {self.title}, the scores of {counted(count, noun)} ship with tuneworth, but "
            "other versions of the code or its libraries made them. To take them in place of "
            "training, pass --keep-outdated or set `keep_outdated: true`."
        )
        return [note]

    def _note_template(self, changes: RecordDifferences, is_used: bool) -> str | None:
        """Return the end of the note on records with these changes, if they need one."""
        if is_used and changes.causes:
            return "are kept from an earlier version of the code or its libraries: {causes}."
        if is_used and changes.awaits_reading:
            return "count only if the next run reads the same values from the data: {causes}."
        if is_used or not changes.causes:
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
    """Return the caveat that some scores ship with tuneworth and were not computed here."""
    text = (
        f"The scores of {what} ship with tuneworth, and were not computed here. They were timed "
        f"on {listed(sorted(machines))}."
    )
    if is_outdated:
        text += " They were made with other versions of the code or its libraries."
    return Caveat("some results ship with tuneworth, and were not computed here", text)


def count_statuses(statuses: Iterable[Status | None]) -> RecordCounts:
    """Count records by their status, where None stands for a record that does not exist yet."""
    counts = Counter(statuses)
    done, remaining = counts[OK], counts[None]
    return RecordCounts(done=done, failed=counts.total() - done - remaining, remaining=remaining)


def _with_counts(causes: Counter[str]) -> str:
    """List the most common causes, each with its count if there are several."""
    if len(causes) == 1:
        return next(iter(causes))
    named = [f"{cause} ({count:,})" for cause, count in causes.most_common(4)]
    if len(causes) > len(named):
        named.append("and other changes")
    return "; ".join(named)
