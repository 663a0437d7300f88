"""Add what the presets `evidence-*` have trained to the evidence that ships with tuneworth.

It only ever adds, and takes the finished replicates of a run that was stopped too.
"""

import argparse
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from findings import with_estimates, with_findings
from machine import add_machine_argument
from tuneworth.core.errors import UserError, exit_on_user_error
from tuneworth.core.status import Kind
from tuneworth.core.wording import counted
from tuneworth.data.sources import public_datasets
from tuneworth.evidence import shipped
from tuneworth.evidence.records import FinishedStudy, StudiedDataset
from tuneworth.pipeline.evidence_plans import plan_of_preset
from tuneworth.store.files import Row, csv_lines, slug, write_text
from tuneworth.store.records import read_if_whole, read_record, read_result, write_record
from tuneworth.tuning.analysis.rows import REPLICATE_COLUMNS, ReplicateRows, recorded_rows
from tuneworth.tuning.plan import TuningComparison, TuningPlan
from tuneworth.tuning.records import Replicate
from tuneworth.tuning.shipped import (
    FINGERPRINT_COLUMNS,
    DatasetTraces,
    IncumbentTrial,
    SearchTrace,
    replicate_rows,
    shipped_rows,
    traces_file,
)

COLUMNS = [*REPLICATE_COLUMNS, *FINGERPRINT_COLUMNS]
_DIGITS = 5  # of a trial's values. They only feed a surrogate


def pack(folder: Path, name: str, machine: str) -> int:
    """Gives the number of replicates that were added."""
    if not (on_disk := _replicates_on_disk(folder)):
        return 0
    study, plan = shipped.shipped_study(name), plan_of_preset(name, folder, on_disk).tuning
    _require_same_terms(study)
    rows: list[Row] = []
    for dataset in plan.datasets:
        comparisons = [one for one in plan.comparisons if one.dataset == dataset]
        whole = _whole_replicates(comparisons, on_disk[dataset])
        new = [(one, n) for n in range(whole) for one in comparisons if _is_new(name, one, n)]
        if new:
            results = [result for one, n in new for result in _results(plan, one, n, machine)]
            _add_traces(plan, name, dataset, results)
            rows += [one.key | one.row for one in results]
        study = _with_dataset(study, plan, dataset, whole) if whole else study
    _add_rows(name, rows)
    if rows or study.datasets != shipped.shipped_study(name).datasets:
        save(with_findings(study))
    return len({(row["dataset"], row["replicate"]) for row in rows})


def save(study: FinishedStudy) -> None:
    write_record(shipped.study_file(study.name), study)
    shipped.shipped_study.cache_clear()


def _replicates_on_disk(folder: Path) -> dict[str, int]:
    """For each public dataset that has records, one more than the last one's number."""
    found = {
        name: [
            int(one.stem) for one in folder.glob(f"tuning/records/{slug(name)}/*/*/*/[0-9]*.json")
        ]
        for name in public_datasets()
    }
    return {name: 1 + max(numbers) for name, numbers in found.items() if numbers}


def _require_same_terms(study: FinishedStudy) -> None:
    """New scores are comparable if the preset, as planned here, would repeat the shipped ones."""
    one_of_each_task = {one.task: name for name, one in study.datasets.items()}
    replicates = dict.fromkeys(one_of_each_task.values(), 1)
    for one in plan_of_preset(study.name, Path("unused"), replicates).tuning.comparisons:
        if one.algorithm in study.algorithms and not one.shipped:
            raise UserError(
                f"the study “{study.name}” has {one.algorithm} from other settings, code or "
                "libraries than these. Take back the change, and install requirements.lock."
            )


def _libraries(plan: TuningPlan) -> dict[str, str | None]:
    arms = (arm for comparison in plan.comparisons for arm in comparison.arms)
    return {name: version for arm in arms for name, version in arm.software.libraries.items()}


def _whole_replicates(comparisons: list[TuningComparison], most: int) -> int:
    """How many of the first ones every algorithm has, so that the algorithms stay paired."""

    def is_done(comparison: TuningComparison, replicate: int) -> bool:
        records = (read_if_whole(path, Replicate) for path in comparison.find(replicate))
        return bool(comparison.shipped_study(replicate)) or all(map(_holds_anywhere, records))

    return next((n for n in range(most) if not all(is_done(one, n) for one in comparisons)), most)


def _holds_anywhere(record: Replicate | None) -> bool:
    """A timeout or a crash may be this machine's alone, and a shipped row is never replaced."""
    if record is None:
        return False
    trials = [trial for search in record.metrics.values() for trial in search.trials]
    statuses = [record.status, *map(record.status_of, record.metrics), *(t.status for t in trials)]
    return not any(status.kind in (Kind.TIMEOUT, Kind.CRASH) for status in statuses)


def _is_new(study: str, comparison: TuningComparison, replicate: int) -> bool:
    return not replicate_rows(study, comparison.dataset, comparison.algorithm, replicate)


def _results(
    plan: TuningPlan, comparison: TuningComparison, replicate: int, machine: str
) -> Iterator[ReplicateRows]:
    fingerprints = {arm.name: arm.folder.name for arm in comparison.arms}
    for result in recorded_rows(plan, comparison, replicate, comparison.find(replicate)):
        arms = comparison.arms[0].name, result.key["search"]
        origin = dict(zip(FINGERPRINT_COLUMNS, map(fingerprints.get, arms), strict=True))
        yield result._replace(row=result.row | origin | {"machine": machine})


def _add_traces(plan: TuningPlan, study: str, dataset: str, results: list[ReplicateRows]) -> None:
    path = traces_file(study, dataset)
    known = read_record(path, DatasetTraces).searches if path.exists() else []
    # A packing that was killed may have left traces without their rows.
    traces = itertools.chain(known, (_trace(plan, result) for result in results))
    unique = {(one.algorithm, one.search, one.replicate, one.metric): one for one in traces}
    write_record(path, DatasetTraces(searches=list(unique.values())))


def _trace(plan: TuningPlan, result: ReplicateRows) -> SearchTrace:
    key = result.key
    comparison = plan.comparison(key["dataset"], key["algorithm"])
    path = comparison.find(key["replicate"])[1 + plan.settings.searches.index(key["search"])]
    assert path is not None  # the replicate is whole
    is_first = key["metric"] == plan.settings.metrics.of(key["task"])[0]
    search = read_result(path, Replicate).metrics.get(key["metric"]) if is_first else None
    return SearchTrace(
        **{name: key[name] for name in ("algorithm", "search", "replicate", "metric")},
        leaders=[IncumbentTrial(**row) for row in result.incumbents],
        trials=[
            ({name: _rounded(value) for name, value in one.params.items()}, _rounded(one.score))
            for one in (search.trials if search else [])
        ],
    )


def _rounded(value: Any) -> Any:
    return float(f"{value:.{_DIGITS}g}") if isinstance(value, float) else value


def _with_dataset(
    study: FinishedStudy, plan: TuningPlan, name: str, replicates: int
) -> FinishedStudy:
    dataset, known = plan.datasets[name], study.datasets.get(name)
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
