"""This module collects the study's records into replicates.csv and leaders.csv.

The lines of each algorithm and dataset are cached, and their records are read again only after
something has changed.
"""

import os
from contextlib import suppress
from pathlib import Path

from tuneworth.core.seeds import digest
from tuneworth.store.code_digests import workflow_digest
from tuneworth.store.files import csv_lines, file_state, slug, text_file
from tuneworth.store.records import DamagedRecord, read_record, write_record
from tuneworth.tuning.analysis.rows import INCUMBENT_COLUMNS, REPLICATE_COLUMNS, comparison_rows
from tuneworth.tuning.plan import TuningComparison, TuningPlan
from tuneworth.tuning.records import GatheredRows


def gather_tuning(plan: TuningPlan) -> None:
    """Write the test scores to replicates.csv, and each search's incumbents to leaders.csv."""
    with (
        text_file(plan.out / "tuning/replicates.csv") as replicates_file,
        text_file(plan.out / "tuning/leaders.csv") as incumbents_file,
    ):
        replicates_file.write(",".join(REPLICATE_COLUMNS) + "\n")
        incumbents_file.write(",".join(INCUMBENT_COLUMNS) + "\n")
        for comparison in plan.comparisons:
            gathered = _gather_comparison(plan, comparison)
            replicates_file.write(gathered.replicates)
            incumbents_file.write(gathered.leaders)


def _gather_comparison(plan: TuningPlan, comparison: TuningComparison) -> GatheredRows:
    """Return the comparison's CSV lines, from the cache if that is still valid."""
    name = f"{slug(comparison.dataset)}/{slug(comparison.algorithm)}.json"
    path = plan.out / "workflow/gathered" / name
    # The digest is taken first, so that a record written during the reading invalidates the cache.
    inputs_digest = _inputs_digest(plan, comparison)
    with suppress(FileNotFoundError, DamagedRecord):
        cached = read_record(path, GatheredRows)
        if cached.made_from == inputs_digest:
            return cached
    results = list(comparison_rows(plan, comparison))
    replicates = (result.key | result.row for result in results)
    incumbents = (result.key | row for result in results for row in result.incumbents)
    gathered = GatheredRows(
        made_from=inputs_digest,
        replicates=csv_lines(replicates, REPLICATE_COLUMNS),
        leaders=csv_lines(incumbents, INCUMBENT_COLUMNS),
    )
    # If all rows are shipped, reading them again is faster than caching them.
    if plan.to_train(comparison):
        write_record(path, gathered)
    return gathered


def _inputs_digest(plan: TuningPlan, comparison: TuningComparison) -> str:
    """Return a digest of the code, settings and files on which the comparison's rows depend."""
    records = [
        {
            "planned": arm.as_json(),
            "current": list(map(str, arm.folders(outdated_too=False))),
            "files": [
                (str(folder), _file_states(folder)) for folder in arm.folders(outdated_too=True)
            ],
        }
        for arm in comparison.arms
    ]
    dataset = plan.datasets[comparison.dataset]
    layout = [plan.replicates[dataset.name], plan.settings.metrics.of(dataset.task)]
    shipped = comparison.shipped and comparison.shipped.as_json()
    return digest([workflow_digest(), bool(plan.snapshot), layout, records, shipped])


def _file_states(folder: Path) -> dict[str, str]:
    files = list(os.scandir(folder)) if folder.exists() else []
    # Hidden files are skipped, because they are temporary files of running jobs and may vanish.
    return {file.name: file_state(file.stat()) for file in files if not file.name.startswith(".")}
