"""The network study's records for one dataset, as tidy frames. A missing record is `pending`."""

import math
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import pandas as pd

from tuneworth.analysis.nn_scores import with_rates
from tuneworth.core.nn_ranking import median_repeat, rank
from tuneworth.core.records import OK, Record, read_result, result_path
from tuneworth.core.seeds import canonical

PENDING = "pending: no record yet"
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
    def __init__(self, plan: Record, study: Record) -> None:
        self.plan, self.study = plan, study
        self.name: str = study["dataset"]
        self.nn: Record = plan["config"]["nn"]
        self.confidence: float = plan["config"]["analysis"]["confidence"]
        self.planned = {one["search"]: one for one in study["searches"]}
        self.records = {
            search: [record for n in range(one["repeats"]) if (record := _read(one["folder"], n))]
            for search, one in self.planned.items()
        }
        medians = {search: median_repeat(records) for search, records in self.records.items()}
        self.medians = {search: record for search, record in medians.items() if record}

    @property
    def split(self) -> Record | None:
        return next((record["split"] for group in self.records.values() for record in group), None)

    @cached_property
    def winners(self) -> dict[str, Record]:
        """The records of saved models, where the model is that of the median repeat."""
        winners = {}
        for search, median in self.medians.items():
            record = _read(self.planned[search]["winner"]["folder"], 0)
            if record and record.get("params") == median["winner"]["params"]:
                winners[search] = record
        return winners

    def model_path(self, search: str) -> str:
        """Under output_dir."""
        return f"nn/models/{self.study['slug']}/{search}.keras"

    @cached_property
    def runs(self) -> pd.DataFrame:
        rows = []
        for search, one in self.planned.items():
            found = {record["repeat"]: self._run(record) for record in self.records[search]}
            for repeat in range(one["repeats"]):
                key = {"dataset": self.name, "search": search, "repeat": repeat}
                rows.append(key | found.get(repeat, {"status": PENDING}))
        return pd.DataFrame(rows, columns=RUN_COLUMNS)

    def finished(self, search: str) -> pd.DataFrame:
        return self.runs[(self.runs["search"] == search) & (self.runs["status"] == OK)]

    def median_run(self, search: str) -> Record:
        runs = self.runs[self.runs["search"] == search].set_index("repeat", drop=False)
        if search not in self.medians:
            return {"dataset": self.name, "search": search, "status": runs["status"].iloc[0]}
        return dict(runs.loc[self.medians[search]["repeat"]])

    @cached_property
    def trials(self) -> pd.DataFrame:
        records = [record for group in self.records.values() for record in group]
        rows = [row for record in records for row in self._trials(record)]
        scores = ["validation", "brier", "test", "best_validation", "best_test"]
        return pd.DataFrame(rows, columns=TRIAL_COLUMNS).astype(dict.fromkeys(scores, float))

    def trials_of(self, search: str) -> pd.DataFrame:
        return self.trials[self.trials["search"] == search]

    @cached_property
    def baselines(self) -> pd.DataFrame:
        rows = []
        for one in self.study["baselines"]:
            record = _read(one["folder"], 0) or {"status": PENDING, "test": None}
            scores = with_rates(record["test"]) if record["test"] else {}
            warnings = ", ".join(record.get("warnings", []))
            rows.append(record | one | scores | {"dataset": self.name, "warnings": warnings})
        return pd.DataFrame(rows, columns=BASELINE_COLUMNS)

    @cached_property
    def top_rank(self) -> tuple[float, float, int] | None:
        """The rank of the last network in the grid's best hundredth, ties broken as ever."""
        if "grid" not in self.medians:
            return None
        trials = self.medians["grid"]["trials"]
        ranks = sorted((rank(one) for one in trials if one["validation"] is not None), reverse=True)
        return ranks[: math.ceil(TOP_SHARE * len(trials))][-1]

    def _run(self, record: Record) -> Record:
        settings, trials = record["settings"], record["trials"]
        row: Record = record | record["split"] | settings | {"dataset": self.name}
        row["evaluations"] = len(trials)
        if record["status"] != OK:
            return row
        best, search = trials[record["best_trial"]], settings["search"]
        is_median = record is self.medians[search]
        row |= with_rates(record["winner"]["test"]) | {
            "params": canonical(best["params"]),
            "validation_score": best["validation"],
            "network_seed": best["seed"],
            "is_median": is_median,
            "model": self.model_path(search) if is_median and search in self.winners else None,
        }
        if top := self.top_rank:
            row["regret"] = top_score(self.medians["grid"]) - best["validation"]
            reached = (number for number, one in enumerate(trials, 1) if rank(one) >= top)
            row["evaluations_to_top"] = next(reached, None)
        return row

    def _trials(self, record: Record) -> Iterator[Record]:
        key = {"dataset": self.name, "search": record["settings"]["search"]}
        leader, elapsed = record["trials"][0], 0.0
        for number, trial in enumerate(record["trials"], 1):
            leader = max(leader, trial, key=rank)
            elapsed += trial["seconds"] + trial["overhead"]
            progress = {
                "repeat": record["repeat"],
                "evaluation": number,
                "params": canonical(trial["params"]),
                "elapsed_seconds": round(elapsed, 5),
                "best_validation": leader["validation"],
                "best_test": None if leader["validation"] is None else leader["test"],
            }
            yield trial | key | progress


def load_results(plan: Record) -> list[NetworkResults]:
    return [NetworkResults(plan, study) for study in plan["nn"]["studies"]]


def top_score(record: Record) -> float:
    return float(record["trials"][record["best_trial"]]["validation"])


def _read(folder: str, number: int) -> Record | None:
    path = result_path(Path(folder), number)
    return read_result(path) if path.exists() else None
