"""This module writes the forecast of a run's time and disk use as a table and a summary."""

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
    "This is the cost of training everything that does not ship with tuneworth, from scratch, on "
    "cores like this machine's. It is based on a few timed fits, so expect it to be right within "
    "a factor of about 2."
)


@dataclass(frozen=True)
class CostEstimate:
    """A cost estimate gives the expected time and disk use of some of a study's training."""

    part: str  # Estimates with the same `part` are added up in one row of the table.
    seconds: float  # This is the CPU time of all the jobs together.
    longest_job: float  # This is in seconds too.
    bytes: float
    jobs: float  # This is a fraction if the work shares a job with other work.


def write_forecast(
    output_dir: Path, estimates: list[CostEstimate], omissions: list[str], cores: int
) -> str:
    """Write `tables/forecast`, and return a summary with its notes for printing.

    `omissions` are sentences that name the work which could not be timed.
    """
    by_part: dict[str, list[CostEstimate]] = {}
    for estimate in estimates:
        by_part.setdefault(estimate.part, []).append(estimate)
    rows = [_sum_estimates(part, group, cores) for part, group in by_part.items()]
    total = _sum_estimates("Total", estimates, cores)
    rows.append(total)
    summary = (
        f"Forecast: {total['cpu_hours']:,.2f} CPU hours in {counted(total['jobs'], 'job')}, about "
        f"{duration(3600 * total['wall_hours'])} on {counted(cores, 'core')}, and "
        f"{total['disk_mb']:,.1f} MB of records."
    )
    notes = [summary, METHOD, *omissions]
    header = ["Part", "Jobs", "CPU hours", f"Hours on {counted(cores, 'core')}", "Disk (MB)"]
    cells = [
        [
            row["part"],
            number(row["jobs"], 0),
            number(row["cpu_hours"]),
            number(row["wall_hours"]),
            number(row["disk_mb"], 1),
        ]
        for row in rows
    ]
    formatted = Layout("Forecast", header, cells, notes)
    write_table(output_dir / "tables/forecast", pd.DataFrame(rows), formatted)
    clear_outdated(output_dir / "tables/forecast.csv")
    return "\n".join(notes)


def _sum_estimates(part: str, estimates: list[CostEstimate], cores: int) -> Row:
    """Return one row of the forecast table, with the totals of these estimates.

    The cores share the work, but a job cannot be split, so the wall time is at least that of the
    longest job.
    """
    seconds = sum(estimate.seconds for estimate in estimates)
    wall_seconds = max([seconds / cores, *(estimate.longest_job for estimate in estimates)])
    return {
        "part": part,
        "jobs": math.ceil(round(sum(estimate.jobs for estimate in estimates), 6)),
        "cpu_hours": seconds / 3600,
        "wall_hours": wall_seconds / 3600,
        "disk_mb": sum(estimate.bytes for estimate in estimates) / 1e6,
        "cores": cores,
    }
