"""This module gives the report's tables and figures their access to the study's results."""

from functools import cache, cached_property

import pandas as pd

from tuneworth.core.status import OK, Status
from tuneworth.core.wording import counted
from tuneworth.evidence.records import BestModelFinding, SearchSetup
from tuneworth.models.catalog import built_in_algorithms
from tuneworth.report.tables import read_csv
from tuneworth.stats.gains import with_gains
from tuneworth.stats.intervals import MIN_FAMILIES
from tuneworth.stats.table_sizes import ANY_SIZE, HEADLINE_SIZE, SizeRange
from tuneworth.tuning.analysis.best_models import compare_best_models
from tuneworth.tuning.analysis.improvement import summarise_improvement
from tuneworth.tuning.analysis.models import rank_models
from tuneworth.tuning.analysis.standing import compared_study_rows
from tuneworth.tuning.analysis.summaries import summarise_best_models
from tuneworth.tuning.analysis.verdicts import dataset_verdicts, of_size, overall_verdicts
from tuneworth.tuning.plan import TuningPlan
from tuneworth.tuning.shipped import FINGERPRINT_COLUMNS

# These columns of replicates.csv are read as text.
TEXT_COLUMNS = [
    "task",
    "dataset",
    "algorithm",
    "search",
    "metric",
    "status",
    "selected_by",
    "engine",
    "first_trial_error",
    "default_jackknife",
    "tuned_jackknife",
    "machine",
]
# These columns are not read, since no statistic needs them.
UNUSED_COLUMNS = ["params", "estimator", "default_estimator", *FINGERPRINT_COLUMNS]
FEW_DATASETS = 4  # With up to this many datasets, each gets its own sentences and table.


class TuningResults:
    """A TuningResults reads the gathered scores, and computes shared statistics on first use."""

    def __init__(self, plan: TuningPlan, search_study: "TuningResults | None" = None) -> None:
        self.plan = plan
        # The section on search methods shows this study, which is normally the same one.
        self.search_study = search_study or self
        self.settings = plan.settings
        self.out = plan.out
        self.min_gain = plan.shared.analysis.min_gain
        self.confidence = plan.shared.analysis.confidence
        self.search = plan.settings.searches[0]
        self.families = plan.families
        self.tasks = plan.tasks

    def main_metric(self, task: str) -> str:
        """Return the task's first metric, which the report's sentences and figures use."""
        return self.settings.metrics.of(task)[0]

    def datasets_phrase(self, task: str) -> str:
        """Return a phrase for the task's datasets, such as “2 of 3 classification datasets”.

        Only datasets with a score are counted. A task's only dataset is called by its name.
        """
        names = self.plan.datasets_of(task)
        if len(names) == 1:
            return names[0]
        rows = self.replicates
        n_scored = rows.loc[(rows["task"] == task) & (rows["status"] == OK), "dataset"].nunique()
        planned = counted(len(names), f"{task} dataset")
        return planned if n_scored == len(names) else f"{n_scored} of {planned}"

    def headline_size(self, task: str) -> SizeRange:
        """Return the size of the datasets for which the task's advice across datasets speaks.

        Very small datasets are left out if the others have enough families for a verdict.
        """
        names = [name for name in self.plan.datasets_of(task) if name in self.dataset_rows]
        larger = [name for name in names if HEADLINE_SIZE.holds(self.dataset_rows[name])]
        has_enough = len({self.families[name] for name in larger}) >= MIN_FAMILIES
        return HEADLINE_SIZE if has_enough and len(larger) < len(names) else ANY_SIZE

    def for_headlines(self, table: pd.DataFrame) -> pd.DataFrame:
        """Return a table without the datasets that are too small for their task's headlines."""
        too_small = [
            name
            for task, size in zip(self.tasks, map(self.headline_size, self.tasks), strict=True)
            for name in self.plan.datasets_of(task)
            if name in self.dataset_rows and not size.holds(self.dataset_rows[name])
        ]
        return table[~table["dataset"].isin(too_small)]

    def headline_phrase(self, task: str) -> str:
        """Return a phrase for the datasets on which the task's headlines rest."""
        size = self.headline_size(task)
        if size == ANY_SIZE:
            return self.datasets_phrase(task)
        rows = of_size(self.replicates[self.replicates["task"] == task], self.dataset_rows, size)
        return f"{counted(rows['dataset'].nunique(), f'{task} dataset')} of {size.phrase}"

    @cached_property
    def dataset_rows(self) -> dict[str, float]:
        """This maps each dataset that has a score to the rows that one of its splits uses."""
        scored = self.replicates.dropna(subset="gain")
        return dict((scored["n_train"] + scored["n_test"]).groupby(scored["dataset"]).max())

    @property
    def setup(self) -> SearchSetup:
        """This names the search spaces and the budget for which the verdicts hold."""
        has_paper_spaces = all(map(self.has_paper_space, self.plan.algorithms))
        return SearchSetup(
            spaces="paper" if has_paper_spaces else "config",
            search=self.search,
            trials=self.settings.trials,
        )

    @property
    def studied_datasets(self) -> list[str]:
        """These are the datasets for whose task the study has an algorithm."""
        return [name for name, dataset in self.plan.datasets.items() if dataset.task in self.tasks]

    @property
    def has_few_datasets(self) -> bool:
        return len(self.studied_datasets) <= FEW_DATASETS

    def has_paper_space(self, algorithm: str) -> bool:
        """Return whether the algorithm is tuned in the search space of Sipper (2022)."""
        published = built_in_algorithms().get(algorithm)
        return published is not None and self.plan.algorithms[algorithm].space == published.space

    @cached_property
    def all_searches(self) -> pd.DataFrame:
        """These are all rows of replicates.csv with their gains, in the order of the algorithms."""
        rows = with_gains(
            read_csv(self.out / "tuning/replicates.csv", TEXT_COLUMNS, UNUSED_COLUMNS)
        )
        rows["status"] = rows["status"].map(cache(Status.parse))
        position = rows["algorithm"].map(list(self.plan.algorithms).index)
        return rows.iloc[position.argsort(kind="stable")].reset_index(drop=True)

    @cached_property
    def replicates(self) -> pd.DataFrame:
        """These are the rows of the first search method, on which most tables are based."""
        return self.all_searches[self.all_searches["search"] == self.search]

    @cached_property
    def compared(self) -> pd.DataFrame:
        """These are the rows of replicates.csv in the study that `compare_with` names."""
        assert self.plan.joined is not None
        return read_csv(self.plan.joined.scores, TEXT_COLUMNS, UNUSED_COLUMNS)

    @cached_property
    def table2(self) -> pd.DataFrame:
        """This is Table 2 of Sipper (2022), computed for this run.

        With `compare_with` it includes the other study's algorithms, and the column `own` marks
        those of this run.
        """
        ours = summarise_improvement(self.replicates)
        if self.plan.joined is None:
            return ours
        theirs = summarise_improvement(compared_study_rows(self.replicates, self.compared))
        return pd.concat([ours.assign(own=True), theirs.assign(own=False)], ignore_index=True)

    @cached_property
    def models(self) -> pd.DataFrame:
        """This table ranks the algorithms on each dataset."""
        return rank_models(
            self.replicates, self.dataset_verdicts, self.best_models, self.min_gain, self.confidence
        )

    @cached_property
    def best_model_findings(self) -> dict[str, BestModelFinding]:
        """This maps each task that has scores to the finding on its best models across datasets."""
        rows = self.for_headlines(self.replicates)
        findings = {
            task: summarise_best_models(
                rows[rows["metric"] == self.main_metric(task)],
                self.families,
                self.headline_size(task),
                self.setup,
                self.plan.shared.analysis,
            )
            for task in self.tasks
        }
        return {task: finding for task, finding in findings.items() if finding}

    @cached_property
    def best_models(self) -> pd.DataFrame:
        """This table says whether each dataset's best tuned model beats its best default model."""
        return compare_best_models(self.replicates, self.min_gain, self.confidence)

    @cached_property
    def dataset_verdicts(self) -> pd.DataFrame:
        """This table says whether tuning pays, for each algorithm, metric and dataset."""
        return dataset_verdicts(self.replicates, self.min_gain, self.confidence)

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """This table says whether tuning pays across datasets, for each algorithm and metric."""
        by_dataset = self.for_headlines(self.dataset_verdicts)
        return overall_verdicts(by_dataset, self.families, self.min_gain, self.confidence)

    @cached_property
    def incumbents(self) -> pd.DataFrame:
        """These are the first search method's trials that beat all before them on validation."""
        rows = read_csv(self.out / "tuning/leaders.csv", TEXT_COLUMNS)
        return rows[rows["search"] == self.search]
