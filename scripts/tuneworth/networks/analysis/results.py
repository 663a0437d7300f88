"""This module loads the network study's records for one dataset, and turns them into DataFrames."""

import math
from collections.abc import Iterator
from functools import cached_property

import pandas as pd

from tuneworth.core.seeds import canonical
from tuneworth.core.status import OK, Status, StatusKind
from tuneworth.networks.analysis.rates import with_rates
from tuneworth.networks.costs import keras_overhead
from tuneworth.networks.plan import SINGLE_RECORD, DatasetPlan, NetworkPlan
from tuneworth.networks.ranking import median_repeat, ranking_key
from tuneworth.networks.records import (
    BaselineRecord,
    ExportRecord,
    NetworkTrial,
    SearchRecord,
    SplitSummary,
)
from tuneworth.networks.settings import GRID
from tuneworth.sources.summaries import as_prepared
from tuneworth.store.files import Row, slug
from tuneworth.store.records import read_result

PENDING = Status(StatusKind.PENDING, "no record yet")
TOP_SHARE = 0.01
SCORES = ["accuracy", "mse", "msle", "precision", "recall", "f1", "auc", "tp", "fp", "fn", "tn"]
MORE_SCORES = ["precision_weighted", "recall_weighted", "f1_weighted", "specificity", "one_class"]
RUN_COLUMNS = [
    "dataset", "search", "repeat", "evaluations", "seconds", "params", "validation_score",
    *SCORES, "status", *MORE_SCORES,
    "objective", "engine", "overhead_seconds", "regret", "evaluations_to_top", "is_median",
    "model", "positive", "n_train", "n_test", "split_seed", "search_seed", "network_seed",
    "plain_seconds", "epochs", "pruned", "r2", "rmse", "mae",
]  # fmt: skip
TRIAL_COLUMNS = [
    "dataset", "search", "repeat", "evaluation", "params", "status", "validation", "brier",
    "test", "one_class", "elapsed_seconds", "best_validation", "best_test",
    "epochs", "elapsed_epochs", "pruned",
]  # fmt: skip
BASELINE_COLUMNS = [
    "dataset", "sampling", "model", "status", "accuracy", "precision", "recall", "f1", "auc",
    "tp", "fp", "fn", "tn", *MORE_SCORES, "rows", "capped", "warnings", "seconds",
]  # fmt: skip


class NetworkResults:
    """This class gives the results on one dataset, and reads their records on first use.

    A repeat or a baseline that has no record yet gets a row with the status `pending`.
    """

    def __init__(self, plan: NetworkPlan, dataset_plan: DatasetPlan) -> None:
        self.plan = plan
        self.dataset_plan = dataset_plan
        self.nn = plan.settings_of(dataset_plan)
        self.name = dataset_plan.dataset.name
        self.levels = self.nn.space.levels
        self.is_regression = dataset_plan.dataset.task == "regression"
        self.confidence = plan.shared.analysis.confidence

    @cached_property
    def records(self) -> dict[str, list[SearchRecord]]:
        """Return the records of the repeats that have been run, for each search."""
        return {
            search: [read_result(path, SearchRecord) for path in export.repeats() if path]
            for search, export in self.dataset_plan.exports.items()
        }

    @cached_property
    def median_repeats(self) -> dict[str, SearchRecord]:
        """Return the median repeat of each search that has at least one successful repeat."""
        medians = {search: median_repeat(records) for search, records in self.records.items()}
        return {search: record for search, record in medians.items() if record}

    @property
    def split(self) -> SplitSummary | None:
        """Return the split that all searches share, or None if no search has been run."""
        return next((record.split for group in self.records.values() for record in group), None)

    @property
    def is_multiclass(self) -> bool:
        return bool(self.split and self.split.labels)

    @property
    def pruned_searches(self) -> list[str]:
        """Return the names of the searches that have a pruner."""
        return [
            name for name, export in self.dataset_plan.exports.items() if export.settings.prunes
        ]

    @cached_property
    def saved_models(self) -> dict[str, ExportRecord]:
        """Return each search's export record, if it is that of the median repeat's network."""
        saved = self._export_records()
        return {
            search: record
            for search, record in saved.items()
            if record.params == self.median_repeats[search].winner.params
        }

    def model_path(self, search: str) -> str | None:
        """Return the path of a search's saved model, relative to the output directory."""
        return f"nn/models/{self.dataset_plan.dataset.slug}/{slug(search)}.keras"

    @cached_property
    def runs(self) -> pd.DataFrame:
        """Return one row for each planned repeat of each search, as in nn/runs.csv."""
        rows = []
        for search, export in self.dataset_plan.exports.items():
            found = {
                record.repeat: self._run_row(search, record) for record in self.records[search]
            }
            for repeat in range(export.settings.repeats):
                key = {"dataset": self.name, "search": search, "repeat": repeat}
                rows.append(found.get(repeat, {"status": PENDING}) | key)
        return pd.DataFrame(rows, columns=RUN_COLUMNS)

    def successful_runs(self, search: str) -> pd.DataFrame:
        """Return the rows of `runs` for a search's successful repeats."""
        return self.runs[(self.runs["search"] == search) & (self.runs["status"] == OK)]

    def median_run(self, search: str) -> Row:
        """Return the row of a search's median repeat.

        If no repeat succeeded, the row has only the names and the status of the first repeat.
        """
        runs = self.runs[self.runs["search"] == search].set_index("repeat", drop=False)
        if search not in self.median_repeats:
            return {"dataset": self.name, "search": search, "status": runs["status"].iloc[0]}
        return dict(runs.loc[self.median_repeats[search].repeat])

    @cached_property
    def trials(self) -> pd.DataFrame:
        """Return one row for each trial of every repeat, as in nn/trials.csv."""
        records = [(search, record) for search, group in self.records.items() for record in group]
        rows = [row for search, record in records for row in self._trial_rows(search, record)]
        scores = ["validation", "brier", "test", "best_validation", "best_test"]
        return pd.DataFrame(rows, columns=TRIAL_COLUMNS).astype(dict.fromkeys(scores, float))

    @cached_property
    def networks(self) -> pd.DataFrame:
        """Return one trial for each distinct network, since many repeats try the same networks.

        It is a pruned trial only if no search trained that network in full.
        """
        return self.trials.sort_values("pruned", kind="stable").drop_duplicates("params")

    def trials_of(self, search: str) -> pd.DataFrame:
        return self.trials[self.trials["search"] == search]

    @cached_property
    def baselines(self) -> pd.DataFrame:
        """Return one row for each planned baseline classifier, as in nn/baselines.csv."""
        rows = []
        for baseline, record in zip(
            self.dataset_plan.baselines, self._baseline_records(), strict=True
        ):
            row = record.given() | baseline.settings.given()
            if record.test:
                row |= with_rates(record.test)
            rows.append(row | {"dataset": self.name, "warnings": ", ".join(record.warnings)})
        return pd.DataFrame(rows, columns=BASELINE_COLUMNS)

    @cached_property
    def top_threshold(self) -> tuple[float, float, int] | None:
        """Return the ranking key that a trial needs to be in the grid's top 1%, or None without a
        grid.
        """
        if GRID not in self.median_repeats:
            return None
        trials = self.median_repeats[GRID].trials
        keys = [ranking_key(trial) for trial in trials if trial.validation is not None]
        n_top = math.ceil(TOP_SHARE * len(trials))
        return min(sorted(keys, reverse=True)[:n_top])

    @property
    def optimum(self) -> float:
        """Return the best validation score in the grid, from which regret is measured."""
        return ranking_key(self.median_repeats[GRID].best)[0]

    @cached_property
    def _keras_overhead(self) -> tuple[float, float]:
        return keras_overhead(as_prepared(self.dataset_plan.dataset), self.nn)

    def _export_records(self) -> dict[str, ExportRecord]:
        """Return the export record of each search that has one."""
        paths = {
            search: self.dataset_plan.exports[search].find(SINGLE_RECORD)
            for search in self.median_repeats
        }
        return {search: read_result(path, ExportRecord) for search, path in paths.items() if path}

    def _baseline_records(self) -> list[BaselineRecord]:
        paths = [baseline.find(SINGLE_RECORD) for baseline in self.dataset_plan.baselines]
        pending = BaselineRecord(status=PENDING)
        return [read_result(path, BaselineRecord) if path else pending for path in paths]

    def _run_row(self, search: str, record: SearchRecord) -> Row:
        """Return the row of `runs` for one repeat."""
        row = dict(record) | dict(record.split) | dict(self.dataset_plan.exports[search].settings)
        epochs = sum(map(self._epochs, record.trials))
        per_network, per_epoch = self._keras_overhead
        overhead = per_network * len(record.trials) + per_epoch * epochs
        row |= {
            "evaluations": len(record.trials),
            "epochs": epochs,
            "pruned": sum(bool(trial.pruned_at) for trial in record.trials),
            "plain_seconds": round(record.seconds + overhead, 2),
            "model": None,
        }
        if record.status != OK or record.winner.test is None:
            return row
        is_median = record is self.median_repeats[search]
        is_saved = search in self.saved_models and self.saved_models[search].file
        row |= with_rates(record.winner.test) | {
            "params": canonical(record.best.params),
            "validation_score": record.best.validation,
            "network_seed": record.best.seed,
            "is_median": is_median,
            "model": self.model_path(search) if is_median and is_saved else None,
        }
        if threshold := self.top_threshold:
            row["regret"] = self.optimum - ranking_key(record.best)[0]
            reached = (
                number
                for number, trial in enumerate(record.trials, 1)
                if ranking_key(trial) >= threshold
            )
            row["evaluations_to_top"] = next(reached, None)
        return row

    def _trial_rows(self, search: str, record: SearchRecord) -> Iterator[Row]:
        """Yield a row for each trial of a repeat, with the cost and the best score so far."""
        key = {"dataset": self.name, "search": search, "repeat": record.repeat}
        incumbent = record.trials[0]
        elapsed = 0.0
        elapsed_epochs = 0
        for number, trial in enumerate(record.trials, 1):
            incumbent = max(incumbent, trial, key=ranking_key)
            elapsed += trial.seconds + trial.overhead
            elapsed_epochs += (epochs := self._epochs(trial))
            has_best = incumbent.validation is not None and not incumbent.pruned_at
            progress = {
                "evaluation": number,
                "params": canonical(trial.params),
                "elapsed_seconds": round(elapsed, 5),
                "best_validation": incumbent.validation if has_best else None,
                "best_test": incumbent.test if has_best else None,
                "epochs": epochs,
                "elapsed_epochs": elapsed_epochs,
                "pruned": bool(trial.pruned_at),
            }
            yield vars(trial) | key | progress

    def _epochs(self, trial: NetworkTrial) -> int:
        """Return the epochs that a trial cost. One that failed counts as trained in full."""
        return trial.pruned_at or self.dataset_plan.training.settings.epochs_of(trial.params)


def load_results(plan: NetworkPlan) -> list[NetworkResults]:
    """Return the results of each dataset in the plan."""
    return [NetworkResults(plan, dataset_plan) for dataset_plan in plan.parts]
