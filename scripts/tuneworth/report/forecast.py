"""The forecast as a table, and as a sentence."""

import math
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from tuneworth.core.wording import counted, duration, number
from tuneworth.report.layout import Layout
from tuneworth.report.tables import write_table
from tuneworth.store.files import Row
from tuneworth.store.on_request import clear_outdated

METHOD = (
    "Training all that does not ship with tuneworth, from scratch, on cores like this machine's. "
    "It rests on a few timed fits, so expect it to be right within a factor of about 2."
)


@dataclass(frozen=True)
class Load:
    """What some of a study's training is expected to cost."""

    part: str
    seconds: float
    longest_job: float
    bytes: float
    jobs: float  # a fraction, if it shares its job


def write_forecast(out: Path, loads: list[Load], gaps: list[str], cores: int) -> str:
    """Returns the summary. `gaps` are sentences on what could not be timed."""
    parts: dict[str, list[Load]] = {}
    for load in loads:
        parts.setdefault(load.part, []).append(load)
    rows = [_row(part, group, cores) for part, group in (parts | {"Total": loads}).items()]
    total = rows[-1]
    summary = (
        f"Forecast: {total['cpu_hours']:,.2f} CPU hours in {counted(total['jobs'], 'job')}, about "
        f"{duration(3600 * total['wall_hours'])} on {counted(cores, 'core')}, and "
        f"{total['disk_mb']:,.1f} MB of records."
    )
    notes = [summary, METHOD, *gaps]
    header = ["Part", "Jobs", "CPU hours", f"Hours on {counted(cores, 'core')}", "Disk (MB)"]
    cells = [
        [
            row["part"],
            number(row["jobs"], 0),
            *map(number, (row["cpu_hours"], row["wall_hours"])),
            number(row["disk_mb"], 1),
        ]
        for row in rows
    ]
    write_table(
        out / "tables/forecast", pd.DataFrame(rows), Layout("Forecast", header, cells, notes)
    )
    clear_outdated(out / "tables/forecast.csv")
    return "\n".join(notes)


def _row(part: str, loads: list[Load], cores: int) -> Row:
    # The cores share the work, but no job is split between them.
    seconds = sum(load.seconds for load in loads)
    wall = max([seconds / cores, *(load.longest_job for load in loads)])
    return {
        "part": part,
        "jobs": math.ceil(round(sum(load.jobs for load in loads), 6)),
        "cpu_hours": seconds / 3600,
        "wall_hours": wall / 3600,
        "disk_mb": sum(load.bytes for load in loads) / 1e6,
        "cores": cores,
    }
