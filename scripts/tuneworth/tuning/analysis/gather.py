"""Write replicates.csv and leaders.csv, reading only the records that are new since last time."""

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
    with (
        text_file(plan.out / "tuning/replicates.csv") as replicates,
        text_file(plan.out / "tuning/leaders.csv") as leaders,
    ):
        replicates.write(",".join(REPLICATE_COLUMNS) + "\n")
        leaders.write(",".join(INCUMBENT_COLUMNS) + "\n")
        for comparison in plan.comparisons:
            gathered = _gathered(plan, comparison)
            replicates.write(gathered.replicates)
            leaders.write(gathered.leaders)


def _gathered(plan: TuningPlan, comparison: TuningComparison) -> GatheredRows:
    name = f"{slug(comparison.dataset)}/{slug(comparison.algorithm)}.json"
    path, made_from = plan.out / "workflow/gathered" / name, _inputs_digest(plan, comparison)
    with suppress(FileNotFoundError, DamagedRecord):
        if (saved := read_record(path, GatheredRows)).made_from == made_from:
            return saved
    rows = list(comparison_rows(plan, comparison))
    gathered = GatheredRows(
        made_from=made_from,
        replicates=csv_lines((key | row for key, row, _ in rows), REPLICATE_COLUMNS),
        leaders=csv_lines((key | one for key, _, all_ in rows for one in all_), INCUMBENT_COLUMNS),
    )
    if plan.to_train(comparison):  # shipped rows are quicker to read than to store
        write_record(path, gathered)
    return gathered


def _inputs_digest(plan: TuningPlan, comparison: TuningComparison) -> str:
    """Of all that decides a comparison's rows. It is taken before the records are read."""
    arms = [
        {
            "planned": arm.as_json(),
            "current": list(map(str, arm.folders(outdated_too=False))),
            "files": [(str(one), _state_of(one)) for one in arm.folders(outdated_too=True)],
        }
        for arm in comparison.arms
    ]
    dataset = plan.datasets[comparison.dataset]
    layout = [plan.replicates[dataset.name], plan.settings.metrics.of(dataset.task)]
    shipped = comparison.shipped and comparison.shipped.as_json()
    return digest([workflow_digest(), bool(plan.snapshot), layout, arms, shipped])


def _state_of(folder: Path) -> dict[str, str]:
    files = list(os.scandir(folder)) if folder.exists() else []
    # A hidden file is a running job's draft, which may be gone in a moment.
    return {one.name: file_state(one.stat()) for one in files if not one.name.startswith(".")}
