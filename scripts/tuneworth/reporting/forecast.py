"""The forecast as a table, and as a sentence."""

import math
from pathlib import Path

import pandas as pd

from tuneworth.analysis.forecast import Load, network_load, tuning_loads, wall_seconds
from tuneworth.core.records import OK, Record
from tuneworth.reporting.tables import Layout, number, write_table
from tuneworth.reporting.wording import counted, duration, listed

METHOD = (
    "Training alone, from scratch, on cores like this machine's. It rests on a few timed fits, so "
    "expect it to be right within a factor of about 2."
)


def write_forecast(plan: Record, timings: Record, cores: int) -> str:
    """`timings` joins the records of time_tuning and time_networks. Returns the summary."""
    estimates = plan["forecast"]["nn"]
    loads = tuning_loads(plan, timings)
    loads += [network_load(estimates[name], timings["networks"][name]) for name in estimates]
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
    notes = [summary, METHOD, *_gaps(plan, timings)]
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
    stem = Path(plan["config"]["output_dir"], "tables/forecast")
    write_table(stem, pd.DataFrame(rows), Layout("Forecast", header, cells, notes))
    return "\n".join(notes)


def _row(part: str, loads: list[Load], cores: int) -> Record:
    return {
        "part": part,
        "jobs": math.ceil(round(sum(load.jobs for load in loads), 6)),
        "cpu_hours": sum(load.seconds for load in loads) / 3600,
        "wall_hours": wall_seconds(loads, cores) / 3600,
        "disk_mb": sum(load.bytes for load in loads) / 1e6,
        "cores": cores,
    }


def _gaps(plan: Record, timings: Record) -> list[str]:
    absent = [
        name for name in plan["config"]["nn"]["datasets"] if name not in plan["forecast"]["nn"]
    ]
    notes = (
        [f"Left out, for lack of data: the network study on {listed(absent)}."] if absent else []
    )
    return notes + [
        f"{algorithm} could not be timed on {dataset} ({fit['status']}), so it may be far off."
        for algorithm, timing in timings.get("algorithms", {}).items()
        for dataset, fit in timing["fits"].items()
        if fit["status"] != OK
    ]
