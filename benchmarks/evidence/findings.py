"""What a shipped study says of each algorithm, from its scores."""

import math
import shutil
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from tuneworth.core.errors import UserError
from tuneworth.data.sources import public_datasets
from tuneworth.evidence import shipped
from tuneworth.evidence.records import AlgorithmFinding, FinishedStudy, GainBySize, MeanGain
from tuneworth.evidence.sentences import MIN_GAIN
from tuneworth.pipeline.evidence_plans import plan_of_study
from tuneworth.report.tables import read_csv
from tuneworth.stats.gains import family_means, with_gains
from tuneworth.stats.intervals import MIN_FAMILIES, over_families
from tuneworth.store.on_request import outdated_notes
from tuneworth.tuning.analysis.results import TEXT_COLUMNS, UNUSED_COLUMNS
from tuneworth.tuning.analysis.verdicts import dataset_verdicts, overall_verdicts
from tuneworth.tuning.finished import SCORES_FILE
from tuneworth.tuning.shipped import traces_file

CONFIDENCE = 0.95
SIZE_LIMITS = [200, 1000]  # rows
FAMILIES = {name: str(facts.family) for name, facts in public_datasets().items()}
_ESTIMATES = ("tunability", "learned_default", "learned_gain")


def scores(name: str) -> pd.DataFrame:
    """In the first metric of each task."""
    firsts = [metrics[0] for metrics in shipped.shipped_study(name).metrics.values()]
    rows = read_csv(shipped.scores_file(name), TEXT_COLUMNS, UNUSED_COLUMNS)
    return with_gains(rows[rows["metric"].isin(firsts)].reset_index(drop=True))


def mean_gain(by_dataset: pd.Series) -> MeanGain:
    means = family_means(by_dataset.dropna(), FAMILIES)
    found = over_families(means, CONFIDENCE)
    return _gain(found.value, *found.ends, len(means))


def with_findings(study: FinishedStudy) -> FinishedStudy:
    """The estimates stay as they are, since new ones take a run of all the datasets."""
    if study.name == shipped.SEARCHES:  # its algorithms have their findings in the practical study
        return study
    by_dataset = dataset_verdicts(scores(study.name), MIN_GAIN, CONFIDENCE)
    algorithms = plan_of_study(study, Path("unused")).tuning.algorithms
    earlier = {one.algorithm: one.given() for one in study.findings}
    findings = []
    for row in overall_verdicts(by_dataset, FAMILIES, MIN_GAIN, CONFIDENCE).itertuples():
        gains = by_dataset[by_dataset["algorithm"] == row.algorithm].set_index("dataset")["gain"]
        kept = {k: v for k, v in earlier.get(row.algorithm, {}).items() if k in _ESTIMATES}
        findings.append(
            AlgorithmFinding(
                task=row.task,
                algorithm=row.algorithm,
                metric=row.metric,
                space=algorithms[row.algorithm].space,
                gain=_gain(row.gain, row.low, row.high, row.n),
                verdict=row.verdict,
                chance=round(row.chance, 4),
                by_size=_by_size(gains.dropna(), study),
                harm_rate=round(row.harm_rate, 4),
                seconds=round(row.seconds, 2),
                missing=row.missing,
                **kept,
            )
        )
    return study.but(findings=findings)


def with_estimates(study: FinishedStudy, folder: Path) -> FinishedStudy:
    """From the targets `tuning` and `defaults`."""
    _require_whole_study(study, folder)
    for part in ("tunability", "algorithms"):
        target = shipped.estimates_folder(study.name) / part
        shutil.copytree(folder / "tuning" / part, target, dirs_exist_ok=True)
    return study.but(findings=[one.but(**_estimates(one, folder)) for one in study.findings])


def _require_whole_study(study: FinishedStudy, folder: Path) -> None:
    if not all(traces_file(study.name, name).exists() for name in study.datasets):
        raise UserError(f"the study “{study.name}” lacks the trials of some of its datasets.")
    ran = (
        set(pd.read_csv(folder / SCORES_FILE)["dataset"])
        if (folder / SCORES_FILE).exists()
        else set()
    )
    needed = [folder / "tables/tunability.csv", folder / "defaults/learned.yaml"]
    if (
        ran != set(study.datasets)
        or outdated_notes(folder)
        or not all(file.exists() for file in needed)
    ):
        raise UserError(f"{folder} holds no finished run of just the study's datasets.")


def _estimates(finding: AlgorithmFinding, folder: Path) -> dict[str, Any]:
    def rows(table: str) -> pd.DataFrame:
        whole = pd.read_csv(folder / f"tables/{table}.csv")
        return whole[whole["algorithm"] == finding.algorithm]

    parameters = rows("tunability").query("reliable").set_index("parameter")
    (learned,) = rows("learned_defaults").itertuples()
    values = yaml.safe_load((folder / "defaults/learned.yaml").read_bytes())
    return {
        "tunability": parameters["tunability"].round(5).to_dict(),
        "learned_default": values[finding.algorithm],
        "learned_gain": _gain(learned.default_gain, learned.low, learned.high, learned.families),
    }


def _gain(mean: float, low: float, high: float, families: int) -> MeanGain:
    ends = [None if math.isnan(end) else round(end, 6) for end in (low, high)]
    return MeanGain(mean=round(mean, 6), low=ends[0], high=ends[1], families=families)


def _by_size(gains: pd.Series, study: FinishedStudy) -> list[GainBySize]:
    """The largest tables join those below them while they are too few for an interval."""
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
