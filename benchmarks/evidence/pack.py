"""Pack the results of the presets `evidence-*` into the files that ship with tuneworth."""

import argparse
import json
import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from tuneworth.data.sources import public_datasets
from tuneworth.evidence import shipped
from tuneworth.evidence.records import Finding, Gain, SizeGain, Study
from tuneworth.stats.gains import family_means
from tuneworth.stats.intervals import MIN_FAMILIES, over_families
from tuneworth.store.records import write_record
from tuneworth.tuning.finished import SCORES, read_study

COLUMNS = [
    *("dataset", "algorithm", "search", "replicate", "metric", "task", "status"),
    *("default", "tuned", "baseline", "default_validation", "tuned_validation", "improvement_pct"),
    *("params", "estimator", "default_estimator", "split_seed", "n_train", "n_test", "trials"),
    *("failed_trials", "tuned_plain_seconds", "default_plain_seconds"),
]
SIZE_LIMITS = [200, 1000]  # rows
FAMILIES = {name: str(facts.family) for name, facts in public_datasets().items()}


def mean_gain(by_dataset: pd.Series) -> Gain:
    means = family_means(by_dataset.dropna(), FAMILIES)
    found = over_families(means, 0.95)
    return _gain(found.value, *found.ends, len(means))


def _gain(mean: float, low: float, high: float, families: int) -> Gain:
    ends = [None if math.isnan(end) else round(end, 6) for end in (low, high)]
    return Gain(mean=round(mean, 6), low=ends[0], high=ends[1], families=families)


def by_size(gains: pd.Series, study: Study) -> list[SizeGain]:
    """The largest tables join those below them while they are too few for an interval."""
    rows = gains.index.map(lambda name: study.datasets[name].rows).to_series(index=gains.index)
    limits = [
        limit
        for limit in SIZE_LIMITS
        if gains.index[rows > limit].map(FAMILIES).nunique() >= MIN_FAMILIES
    ]
    return [
        SizeGain(fewest_rows=band.min(), most_rows=band.max(), gain=mean_gain(gains[band.index]))
        for _, band in rows.groupby(pd.cut(rows, [0, *limits, math.inf]))
    ]


@dataclass(frozen=True)
class Results:
    folder: Path
    study: Study

    def table(self, name: str, algorithm: str) -> pd.DataFrame:
        table = pd.read_csv(self.folder / f"tables/{name}.csv")
        return table[table["algorithm"] == algorithm]

    @cached_property
    def learned_defaults(self) -> Any:
        return yaml.safe_load((self.folder / "defaults/learned.yaml").read_bytes())

    def finding(self, algorithm: str) -> Finding:
        (verdict,) = self.table("verdict", algorithm).itertuples()
        (learned,) = self.table("learned_defaults", algorithm).itertuples()
        gains = self.table("verdict_by_dataset", algorithm).set_index("dataset")["gain"].dropna()
        space = self.table("table1", algorithm).set_index("parameter")["space"]
        parameters = self.table("tunability", algorithm).query("reliable").set_index("parameter")
        return Finding(
            task=verdict.task,
            algorithm=algorithm,
            metric=verdict.metric,
            space=space.map(json.loads).to_dict(),
            gain=_gain(verdict.gain, verdict.low, verdict.high, verdict.n),
            verdict=verdict.verdict,
            chance=round(verdict.chance, 4),
            by_size=by_size(gains, self.study),
            harm_rate=round(verdict.harm_rate, 4),
            seconds=round(verdict.seconds, 2),
            missing=verdict.missing,
            tunability=parameters["tunability"].round(5).to_dict(),
            learned_default=self.learned_defaults[algorithm],
            learned_gain=_gain(learned.default_gain, learned.low, learned.high, learned.families),
        )


def pack(folder: Path, name: str) -> None:
    study = read_study(folder, name)
    if name != shipped.SEARCHES:  # its algorithms have their findings in the practical study
        study = study.but(findings=list(map(Results(folder, study).finding, study.algorithms)))
    write_record(shipped.FOLDER / f"{name}.json", study)
    scores = pd.read_csv(folder / SCORES, dtype=str, keep_default_na=False)
    scores[COLUMNS].to_csv(shipped.scores_file(name), index=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the folder that holds evidence-paper")
    results = parser.parse_args().results
    for name in shipped.NAMES:
        pack(results / f"evidence-{name}", name)


if __name__ == "__main__":
    main()
