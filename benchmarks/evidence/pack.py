"""Add the results of the presets `evidence-*` to the studies that ship with tuneworth.

Shipped scores are never changed or removed. The finished replicates of a stopped run are added too.
Afterwards, refresh.py renews the findings and the docs.
"""

import argparse
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from estimates import with_estimates
from machine import add_machine_argument
from tuneworth.core.errors import UserError, exit_on_user_error
from tuneworth.core.status import StatusKind
from tuneworth.core.wording import counted
from tuneworth.evidence import shipped
from tuneworth.evidence.records import FinishedStudy, StudiedDataset
from tuneworth.evidence.traces import DatasetTraces, IncumbentTrial, SearchTrace, traces_file
from tuneworth.pipeline.evidence_plans import plan_of_preset
from tuneworth.sources.catalog import public_datasets
from tuneworth.store.files import Row, csv_lines, slug, write_text
from tuneworth.store.records import read_if_whole, read_record, read_result, write_record
from tuneworth.tuning.analysis.rows import REPLICATE_COLUMNS, ReplicateRows, recorded_rows
from tuneworth.tuning.plan import TuningComparison, TuningPlan
from tuneworth.tuning.records import Replicate
from tuneworth.tuning.shipped import FINGERPRINT_COLUMNS, replicate_rows, shipped_rows

COLUMNS = [*REPLICATE_COLUMNS, *FINGERPRINT_COLUMNS]
# A trial's numbers are rounded to this many digits, since only surrogate models use them.
_SIGNIFICANT_DIGITS = 5


def pack(folder: Path, name: str, machine: str) -> int:
    """Add a run's new replicates to the shipped study, and return how many were added."""
    on_disk = _replicates_on_disk(folder)
    if not on_disk:
        return 0
    study = shipped.shipped_study(name)
    plan = plan_of_preset(name, folder, on_disk).tuning
    _require_same_setup(study)
    rows: list[Row] = []
    for dataset in plan.datasets:
        comparisons = [
            comparison for comparison in plan.comparisons if comparison.dataset == dataset
        ]
        n_complete = _count_complete_replicates(comparisons, on_disk[dataset])
        results: list[ReplicateRows] = []
        for replicate, comparison in itertools.product(range(n_complete), comparisons):
            if _is_new(name, comparison, replicate):
                results += _rows_to_ship(plan, comparison, replicate, machine)
        if results:
            _add_traces(plan, name, dataset, results)
            rows += [result.key | result.row for result in results]
        if n_complete:
            study = _with_dataset(study, plan, dataset, n_complete)
    _add_rows(name, rows)
    if rows or study.datasets != shipped.shipped_study(name).datasets:
        save(study)
    return len({(row["dataset"], row["replicate"]) for row in rows})


def save(study: FinishedStudy) -> None:
    write_record(shipped.study_file(study.name), study)
    shipped.shipped_study.cache_clear()


def _replicates_on_disk(folder: Path) -> dict[str, int]:
    """Return for each public dataset with records its highest replicate number, plus one."""
    counts = {}
    for name in public_datasets():
        paths = folder.glob(f"tuning/records/{slug(name)}/*/*/*/[0-9]*.json")
        if numbers := [int(path.stem) for path in paths]:
            counts[name] = 1 + max(numbers)
    return counts


def _require_same_setup(study: FinishedStudy) -> None:
    """Raise a UserError unless the preset has the settings, code and libraries of the study.

    They are the same if a plan of the preset accepts the shipped scores in place of training.
    """
    dataset_per_task = {dataset.task: name for name, dataset in study.datasets.items()}
    replicates = dict.fromkeys(dataset_per_task.values(), 1)
    for comparison in plan_of_preset(study.name, Path("unused"), replicates).tuning.comparisons:
        if comparison.algorithm in study.algorithms and not comparison.shipped:
            raise UserError(
                f"the study “{study.name}” has {comparison.algorithm} from other settings, code "
                "or libraries than these. Take back the change, and install requirements.lock."
            )


def _libraries(plan: TuningPlan) -> dict[str, str | None]:
    arms = (arm for comparison in plan.comparisons for arm in comparison.arms)
    return {name: version for arm in arms for name, version in arm.software.libraries.items()}


def _count_complete_replicates(comparisons: list[TuningComparison], n_started: int) -> int:
    """Return the number of replicates before the first one that some algorithm lacks.

    Only those are shipped, so that the algorithms' scores stay paired.
    """

    def is_done(comparison: TuningComparison, replicate: int) -> bool:
        if comparison.shipped_study(replicate):
            return True
        records = (read_if_whole(path, Replicate) for path in comparison.find(replicate))
        return all(map(_is_machine_independent, records))

    for replicate in range(n_started):
        if not all(is_done(comparison, replicate) for comparison in comparisons):
            return replicate
    return n_started


def _is_machine_independent(record: Replicate | None) -> bool:
    """Return whether the record exists, and holds no timeout or crash.

    Those might not happen on another machine, and a shipped row is never replaced.
    """
    if record is None:
        return False
    trials = [trial for search in record.metrics.values() for trial in search.trials]
    statuses = [
        record.status,
        *map(record.status_of, record.metrics),
        *(trial.status for trial in trials),
    ]
    return not any(status.kind in (StatusKind.TIMEOUT, StatusKind.CRASH) for status in statuses)


def _is_new(study: str, comparison: TuningComparison, replicate: int) -> bool:
    return not replicate_rows(study, comparison.dataset, comparison.algorithm, replicate)


def _rows_to_ship(
    plan: TuningPlan, comparison: TuningComparison, replicate: int, machine: str
) -> Iterator[ReplicateRows]:
    """Yield a replicate's rows, with the fingerprints of their records and the machine added."""
    fingerprints = {arm.name: arm.folder.name for arm in comparison.arms}
    for result in recorded_rows(plan, comparison, replicate, comparison.find(replicate)):
        arms = comparison.arms[0].name, result.key["search"]
        origin = dict(zip(FINGERPRINT_COLUMNS, map(fingerprints.get, arms), strict=True))
        yield result._replace(row=result.row | origin | {"machine": machine})


def _add_traces(plan: TuningPlan, study: str, dataset: str, results: list[ReplicateRows]) -> None:
    """Add the search histories of the new results to the dataset's file of traces."""
    path = traces_file(study, dataset)
    known = read_record(path, DatasetTraces).searches if path.exists() else []
    # An interrupted run of this script may have stored some of these already.
    traces = itertools.chain(known, (_trace(plan, result) for result in results))
    unique = {
        (trace.algorithm, trace.search, trace.replicate, trace.metric): trace for trace in traces
    }
    write_record(path, DatasetTraces(searches=list(unique.values())))


def _trace(plan: TuningPlan, result: ReplicateRows) -> SearchTrace:
    """Return the history of the search behind a result."""
    key = result.key
    comparison = plan.comparison(key["dataset"], key["algorithm"])
    path = comparison.find(key["replicate"])[1 + plan.settings.searches.index(key["search"])]
    assert path is not None  # Only complete replicates are shipped.
    is_main_metric = key["metric"] == plan.settings.metrics.of(key["task"])[0]
    search = read_result(path, Replicate).metrics.get(key["metric"]) if is_main_metric else None
    return SearchTrace(
        **{name: key[name] for name in ("algorithm", "search", "replicate", "metric")},
        leaders=[IncumbentTrial(**row) for row in result.incumbents],
        trials=[
            ({name: _rounded(value) for name, value in trial.params.items()}, _rounded(trial.score))
            for trial in (search.trials if search else [])
        ],
    )


def _rounded(value: Any) -> Any:
    return float(f"{value:.{_SIGNIFICANT_DIGITS}g}") if isinstance(value, float) else value


def _with_dataset(
    study: FinishedStudy, plan: TuningPlan, name: str, replicates: int
) -> FinishedStudy:
    """Return the study with a dataset added or updated, and the plan's algorithms and libraries."""
    dataset = plan.datasets[name]
    known = study.datasets.get(name)
    studied = StudiedDataset(
        identity=dataset.identity,
        task=dataset.task,
        rows=plan.settings.rows_of(dataset),
        replicates=max(replicates, known.replicates if known else 0),
    )
    return study.but(
        datasets=study.datasets | {name: studied},
        algorithms=list(dict.fromkeys([*study.algorithms, *plan.algorithms])),
        libraries=study.libraries | _libraries(plan),
    )


def _add_rows(study: str, rows: list[Row]) -> None:
    path = shipped.scores_file(study)
    write_text(path, path.read_text("utf-8") + csv_lines(rows, COLUMNS))
    shipped_rows.cache_clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the folder that holds evidence-paper")
    add_machine_argument(parser)
    parser.add_argument(
        "--estimates",
        choices=shipped.NAMES,
        help="take this study's tunability and learned defaults from a run of all its datasets",
    )
    args = parser.parse_args()
    with exit_on_user_error():
        for name in shipped.NAMES:
            added = pack(args.results / f"evidence-{name}", name, args.machine)
            print(f"{name}: {counted(added, 'replicate')} added")
        if name := args.estimates:
            save(with_estimates(shipped.shipped_study(name), args.results / f"evidence-{name}"))


if __name__ == "__main__":
    main()
