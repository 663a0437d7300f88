"""This module computes a shipped study's finding on each algorithm, from the study's scores."""

import math
import shutil
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from tuneworth.core.errors import UserError
from tuneworth.evidence import shipped
from tuneworth.evidence.records import AlgorithmFinding, FinishedStudy, GainBySize, MeanGain
from tuneworth.evidence.sentences import MIN_GAIN
from tuneworth.pipeline.evidence_plans import plan_of_study
from tuneworth.report.tables import read_csv
from tuneworth.sources.catalog import public_datasets
from tuneworth.stats.gains import family_means, with_gains
from tuneworth.stats.intervals import MIN_FAMILIES, over_families
from tuneworth.store.on_request import outdated_notes
from tuneworth.tuning.analysis.results import TEXT_COLUMNS, UNUSED_COLUMNS
from tuneworth.tuning.analysis.verdicts import dataset_verdicts, overall_verdicts
from tuneworth.tuning.finished import SCORES_FILE
from tuneworth.tuning.shipped import traces_file

CONFIDENCE = 0.95
SIZE_LIMITS = [200, 1000]  # Datasets are grouped by size at these numbers of rows.
FAMILIES = {name: str(facts.family) for name, facts in public_datasets().items()}
_ESTIMATE_FIELDS = ("tunability", "learned_default", "learned_gain")


def shipped_scores(name: str) -> pd.DataFrame:
    """Return a shipped study's scores and gains, in the first metric of each task."""
    main_metrics = [metrics[0] for metrics in shipped.shipped_study(name).metrics.values()]
    rows = read_csv(shipped.scores_file(name), TEXT_COLUMNS, UNUSED_COLUMNS)
    return with_gains(rows[rows["metric"].isin(main_metrics)].reset_index(drop=True))


def mean_gain(by_dataset: pd.Series) -> MeanGain:
    """Return the mean of one gain per dataset, with each family of datasets counting once."""
    means = family_means(by_dataset.dropna(), FAMILIES)
    estimate = over_families(means, CONFIDENCE)
    return _rounded_gain(estimate.value, *estimate.ends, len(means))


def with_findings(study: FinishedStudy) -> FinishedStudy:
    """Return the study with its findings recomputed from its scores.

    Tunability and learned defaults are kept as they are, since renewing them takes a run on all
    datasets.
    """
    # The algorithms of the study of searches have their findings in the practical study.
    if study.name == shipped.SEARCHES:
        return study
    by_dataset = dataset_verdicts(shipped_scores(study.name), MIN_GAIN, CONFIDENCE)
    algorithms = plan_of_study(study, Path("unused")).tuning.algorithms
    earlier = {finding.algorithm: finding.given() for finding in study.findings}
    findings = []
    for row in overall_verdicts(by_dataset, FAMILIES, MIN_GAIN, CONFIDENCE).itertuples():
        gains = by_dataset[by_dataset["algorithm"] == row.algorithm].set_index("dataset")["gain"]
        estimates = {
            field: value
            for field, value in earlier.get(row.algorithm, {}).items()
            if field in _ESTIMATE_FIELDS
        }
        findings.append(
            AlgorithmFinding(
                task=row.task,
                algorithm=row.algorithm,
                metric=row.metric,
                space=algorithms[row.algorithm].space,
                gain=_rounded_gain(row.gain, row.low, row.high, row.n),
                verdict=row.verdict,
                chance=round(row.chance, 4),
                by_size=_gains_by_size(gains.dropna(), study),
                harm_rate=round(row.harm_rate, 4),
                seconds=round(row.seconds, 2),
                missing=row.missing,
                **estimates,
            )
        )
    return study.but(findings=findings)


def with_estimates(study: FinishedStudy, folder: Path) -> FinishedStudy:
    """Return the study with the tunability and learned defaults of the run in `folder`.

    That run must have made the targets `tuning` and `defaults`. Its estimates are also copied into
    the package.
    """
    _require_whole_study(study, folder)
    for part in ("tunability", "algorithms"):
        target = shipped.estimates_folder(study.name) / part
        shutil.copytree(folder / "tuning" / part, target, dirs_exist_ok=True)
    return study.but(
        findings=[finding.but(**_read_estimates(finding, folder)) for finding in study.findings]
    )


def _require_whole_study(study: FinishedStudy, folder: Path) -> None:
    """Raise a UserError unless the folder holds an up-to-date run of exactly these datasets."""
    if not all(traces_file(study.name, name).exists() for name in study.datasets):
        raise UserError(f"the study “{study.name}” lacks the trials of some of its datasets.")
    run_datasets = (
        set(pd.read_csv(folder / SCORES_FILE)["dataset"])
        if (folder / SCORES_FILE).exists()
        else set()
    )
    needed = [folder / "tables/tunability.csv", folder / "defaults/learned.yaml"]
    if (
        run_datasets != set(study.datasets)
        or outdated_notes(folder)
        or not all(file.exists() for file in needed)
    ):
        raise UserError(f"{folder} holds no finished run of just the study's datasets.")


def _read_estimates(finding: AlgorithmFinding, folder: Path) -> dict[str, Any]:
    """Return the fields of a finding that come from the run's surrogate models."""

    def rows(table: str) -> pd.DataFrame:
        all_rows = pd.read_csv(folder / f"tables/{table}.csv")
        return all_rows[all_rows["algorithm"] == finding.algorithm]

    parameters = rows("tunability").query("reliable").set_index("parameter")
    (learned,) = rows("learned_defaults").itertuples()
    values = yaml.safe_load((folder / "defaults/learned.yaml").read_bytes())
    return {
        "tunability": parameters["tunability"].round(5).to_dict(),
        "learned_default": values[finding.algorithm],
        "learned_gain": _rounded_gain(
            learned.default_gain, learned.low, learned.high, learned.families
        ),
    }


def _rounded_gain(mean: float, low: float, high: float, families: int) -> MeanGain:
    ends = [None if math.isnan(end) else round(end, 6) for end in (low, high)]
    return MeanGain(mean=round(mean, 6), low=ends[0], high=ends[1], families=families)


def _gains_by_size(gains: pd.Series, study: FinishedStudy) -> list[GainBySize]:
    """Return the mean gain in each range of dataset sizes.

    If the largest datasets have too few families for an interval, they join the range below.
    """
    rows = gains.index.map(lambda name: study.datasets[name].rows).to_series(index=gains.index)
    limits = [
        limit
        for limit in SIZE_LIMITS
        if gains.index[rows > limit].map(FAMILIES).nunique() >= MIN_FAMILIES
    ]
    return [
        GainBySize(fewest_rows=band.min(), most_rows=band.max(), gain=mean_gain(gains[band.index]))
        for _, band in rows.groupby(pd.cut(rows, [0, *limits, math.inf]))
    ]
