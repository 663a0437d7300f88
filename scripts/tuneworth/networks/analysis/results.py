"""The network study's records for one dataset, as tidy frames. A missing record is `pending`."""

import math
from collections.abc import Iterator
from functools import cached_property

import pandas as pd

from tuneworth.core.seeds import canonical
from tuneworth.core.status import OK, Kind, Status
from tuneworth.data.summary import as_prepared
from tuneworth.networks.analysis.rates import with_rates
from tuneworth.networks.costs import keras_overhead
from tuneworth.networks.plan import ONLY, DatasetPlan, NetworkPlan
from tuneworth.networks.ranking import median_repeat, rank
from tuneworth.networks.records import BaselineRecord, ExportRecord, SearchRecord, SplitFacts
from tuneworth.networks.settings import GRID
from tuneworth.store.files import Row, slug
from tuneworth.store.records import read_result

PENDING = Status(Kind.PENDING, "no record yet")
TOP_SHARE = 0.01
SCORES = ["accuracy", "mse", "msle", "precision", "recall", "f1", "auc", "tp", "fp", "fn", "tn"]
MORE_SCORES = ["precision_weighted", "recall_weighted", "f1_weighted", "specificity", "one_class"]
RUN_COLUMNS = [
    *("dataset", "search", "repeat", "evaluations", "seconds", "params", "validation_score"),
    *SCORES,
    "status",
    *MORE_SCORES,
    *("objective", "engine", "overhead_seconds", "regret", "evaluations_to_top", "is_median"),
    *("model", "positive", "n_train", "n_test", "split_seed", "search_seed", "network_seed"),
    "plain_seconds",
]
TRIAL_COLUMNS = [
    *("dataset", "search", "repeat", "evaluation", "params", "status", "validation", "brier"),
    *("test", "one_class", "elapsed_seconds", "best_validation", "best_test"),
]
BASELINE_COLUMNS = [
    *("dataset", "sampling", "model", "status", "accuracy", "precision", "recall", "f1", "auc"),
    *("tp", "fp", "fn", "tn", *MORE_SCORES, "rows", "capped", "warnings", "seconds"),
]


class NetworkResults:
    def __init__(self, plan: NetworkPlan, part: DatasetPlan) -> None:
        self.plan, self.part, self.nn = plan, part, plan.settings
        self.name, self.levels = part.dataset.name, plan.settings.space.levels
        self.confidence = plan.shared.analysis.confidence

    @cached_property
    def records(self) -> dict[str, list[SearchRecord]]:
        return {
            search: [read_result(path, SearchRecord) for path in export.repeats() if path]
            for search, export in self.part.exports.items()
        }

    @cached_property
    def medians(self) -> dict[str, SearchRecord]:
        medians = {search: median_repeat(records) for search, records in self.records.items()}
        return {search: record for search, record in medians.items() if record}

    @property
    def split(self) -> SplitFacts | None:
        return next((record.split for group in self.records.values() for record in group), None)

    @cached_property
    def winners(self) -> dict[str, ExportRecord]:
        """The records of saved models, where the model is that of the median repeat."""
        saved = self._saved_winners()
        return {s: one for s, one in saved.items() if one.params == self.medians[s].winner.params}

    def model_path(self, search: str) -> str | None:
        """Under output_dir."""
        return f"nn/models/{self.part.dataset.slug}/{slug(search)}.keras"

    @cached_property
    def runs(self) -> pd.DataFrame:
        rows = []
        for search, export in self.part.exports.items():
            found = {record.repeat: self._run(search, record) for record in self.records[search]}
            for repeat in range(export.settings.repeats):
                key = {"dataset": self.name, "search": search, "repeat": repeat}
                rows.append(found.get(repeat, {"status": PENDING}) | key)
        return pd.DataFrame(rows, columns=RUN_COLUMNS)

    def finished(self, search: str) -> pd.DataFrame:
        return self.runs[(self.runs["search"] == search) & (self.runs["status"] == OK)]

    def median_run(self, search: str) -> Row:
        runs = self.runs[self.runs["search"] == search].set_index("repeat", drop=False)
        if search not in self.medians:
            return {"dataset": self.name, "search": search, "status": runs["status"].iloc[0]}
        return dict(runs.loc[self.medians[search].repeat])

    @cached_property
    def trials(self) -> pd.DataFrame:
        records = [(search, record) for search, group in self.records.items() for record in group]
        rows = [row for search, record in records for row in self._trials(search, record)]
        scores = ["validation", "brier", "test", "best_validation", "best_test"]
        return pd.DataFrame(rows, columns=TRIAL_COLUMNS).astype(dict.fromkeys(scores, float))

    @cached_property
    def networks(self) -> pd.DataFrame:
        """Each distinct one once, since the searches and their repeats share them."""
        return self.trials.drop_duplicates("params")

    def trials_of(self, search: str) -> pd.DataFrame:
        return self.trials[self.trials["search"] == search]

    @cached_property
    def baselines(self) -> pd.DataFrame:
        rows = []
        for baseline, record in zip(self.part.baselines, self._baseline_records(), strict=True):
            row = record.given() | baseline.settings.given()
            row |= with_rates(record.test) if record.test else {}
            rows.append(row | {"dataset": self.name, "warnings": ", ".join(record.warnings)})
        return pd.DataFrame(rows, columns=BASELINE_COLUMNS)

    @cached_property
    def top_rank(self) -> tuple[float, float, int] | None:
        """The rank of the last network in the grid's best hundredth, ties broken as ever."""
        if GRID not in self.medians:
            return None
        trials = self.medians[GRID].trials
        ranks = sorted((rank(one) for one in trials if one.validation is not None), reverse=True)
        return ranks[: math.ceil(TOP_SHARE * len(trials))][-1]

    @property
    def optimum(self) -> float:
        """The grid's best validation score."""
        return rank(self.medians[GRID].best)[0]

    @cached_property
    def _keras_overhead(self) -> float:
        return keras_overhead(as_prepared(self.part.dataset), self.nn)

    def _saved_winners(self) -> dict[str, ExportRecord]:
        paths = {search: self.part.exports[search].find(ONLY) for search in self.medians}
        return {search: read_result(path, ExportRecord) for search, path in paths.items() if path}

    def _baseline_records(self) -> list[BaselineRecord]:
        paths = [baseline.find(ONLY) for baseline in self.part.baselines]
        pending = BaselineRecord(status=PENDING)
        return [read_result(path, BaselineRecord) if path else pending for path in paths]

    def _run(self, search: str, record: SearchRecord) -> Row:
        row = dict(record) | dict(record.split) | dict(self.part.exports[search].settings)
        row["evaluations"] = len(record.trials)
        row["plain_seconds"] = round(record.seconds + self._keras_overhead * len(record.trials), 2)
        if record.status != OK or record.winner.test is None:
            return row
        is_median = record is self.medians[search]
        row |= with_rates(record.winner.test) | {
            "params": canonical(record.best.params),
            "validation_score": record.best.validation,
            "network_seed": record.best.seed,
            "is_median": is_median,
            "model": self.model_path(search) if is_median and search in self.winners else None,
        }
        if top := self.top_rank:
            row["regret"] = self.optimum - rank(record.best)[0]
            reached = (number for number, one in enumerate(record.trials, 1) if rank(one) >= top)
            row["evaluations_to_top"] = next(reached, None)
        return row

    def _trials(self, search: str, record: SearchRecord) -> Iterator[Row]:
        key = {"dataset": self.name, "search": search, "repeat": record.repeat}
        leader, elapsed = record.trials[0], 0.0
        for number, trial in enumerate(record.trials, 1):
            leader = max(leader, trial, key=rank)
            elapsed += trial.seconds + trial.overhead
            progress = {
                "evaluation": number,
                "params": canonical(trial.params),
                "elapsed_seconds": round(elapsed, 5),
                "best_validation": leader.validation,
                "best_test": None if leader.validation is None else leader.test,
            }
            yield vars(trial) | key | progress


def load_results(plan: NetworkPlan) -> list[NetworkResults]:
    return [NetworkResults(plan, part) for part in plan.parts]
