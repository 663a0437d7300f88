"""The tuning study's gathered results, as every table and figure reads them."""

from functools import cache, cached_property

import pandas as pd

from tuneworth.core.status import OK, Status
from tuneworth.core.wording import counted
from tuneworth.models.catalog import built_in_algorithms
from tuneworth.report.tables import read_csv
from tuneworth.stats.gains import with_gains
from tuneworth.tuning.analysis.improvement import summarise_improvement
from tuneworth.tuning.analysis.models import rank_models
from tuneworth.tuning.analysis.standing import compared_study_rows
from tuneworth.tuning.analysis.verdicts import dataset_verdicts, overall_verdicts
from tuneworth.tuning.plan import TuningPlan
from tuneworth.tuning.shipped import FINGERPRINT_COLUMNS

TEXT_COLUMNS = [
    *("task", "dataset", "algorithm", "search", "metric"),
    *("status", "selected_by", "engine", "first_trial_error"),
    *("default_jackknife", "tuned_jackknife", "machine"),
]
FEW_DATASETS = 4  # up to this many, each gets sentences and a table of its own
UNUSED_COLUMNS = ["params", "estimator", "default_estimator", *FINGERPRINT_COLUMNS]


class TuningResults:
    def __init__(self, plan: TuningPlan) -> None:
        self.plan, self.settings, self.out = plan, plan.settings, plan.out
        self.min_gain = plan.shared.analysis.min_gain
        self.confidence = plan.shared.analysis.confidence
        self.search = plan.settings.searches[0]
        self.families, self.tasks = plan.families, plan.tasks

    def main_metric(self, task: str) -> str:
        """The metric that sentences and figures speak of: the task's first."""
        return self.settings.metrics.of(task)[0]

    def subject(self, task: str) -> str:
        """What the results rest on: fewer datasets than planned, if some have no score."""
        names, rows = self.plan.datasets_of(task), self.replicates
        if len(names) == 1:
            return names[0]
        scored = rows.loc[(rows["task"] == task) & (rows["status"] == OK), "dataset"].nunique()
        planned = counted(len(names), f"{task} dataset")
        return planned if scored == len(names) else f"{scored} of {planned}"

    @property
    def studied_datasets(self) -> list[str]:
        """Those of a task that some algorithm has."""
        return [name for name, one in self.plan.datasets.items() if one.task in self.tasks]

    @property
    def has_few_datasets(self) -> bool:
        return len(self.studied_datasets) <= FEW_DATASETS

    def has_paper_space(self, algorithm: str) -> bool:
        published = built_in_algorithms().get(algorithm)
        return published is not None and self.plan.algorithms[algorithm].space == published.space

    @cached_property
    def all_searches(self) -> pd.DataFrame:
        rows = with_gains(
            read_csv(self.out / "tuning/replicates.csv", TEXT_COLUMNS, UNUSED_COLUMNS)
        )
        rows["status"] = rows["status"].map(cache(Status.parse))
        position = rows["algorithm"].map(list(self.plan.algorithms).index)
        return rows.iloc[position.argsort(kind="stable")].reset_index(drop=True)

    @cached_property
    def replicates(self) -> pd.DataFrame:
        """The rows of the first search, which all tables but the searches' own rest on."""
        return self.all_searches[self.all_searches["search"] == self.search]

    @cached_property
    def compared(self) -> pd.DataFrame:
        """The rows of the study that `compare_with` names."""
        assert self.plan.joined is not None
        return read_csv(self.plan.joined.scores, TEXT_COLUMNS, UNUSED_COLUMNS)

    @cached_property
    def table2(self) -> pd.DataFrame:
        """Under `compare_with` it has the other study's algorithms too, and the column `own`."""
        ours = summarise_improvement(self.replicates)
        if self.plan.joined is None:
            return ours
        theirs = summarise_improvement(compared_study_rows(self.replicates, self.compared))
        return pd.concat([ours.assign(own=True), theirs.assign(own=False)], ignore_index=True)

    @cached_property
    def models(self) -> pd.DataFrame:
        return rank_models(self.replicates, self.dataset_verdicts, self.min_gain, self.confidence)

    @cached_property
    def dataset_verdicts(self) -> pd.DataFrame:
        return dataset_verdicts(self.replicates, self.min_gain, self.confidence)

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        return overall_verdicts(
            self.dataset_verdicts, self.families, self.min_gain, self.confidence
        )

    @cached_property
    def leaders(self) -> pd.DataFrame:
        rows = read_csv(self.out / "tuning/leaders.csv", TEXT_COLUMNS)
        return rows[rows["search"] == self.search]
