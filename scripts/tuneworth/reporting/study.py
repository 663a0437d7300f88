"""The tuning study's plan and gathered results, as every table and figure reads them."""

from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from tuneworth import catalog
from tuneworth.analysis.gains import with_gains
from tuneworth.core.records import OK, Record, read_record
from tuneworth.reporting.style import save_figure
from tuneworth.reporting.tables import Layout, read_csv, write_table
from tuneworth.reporting.wording import counted, listed

TEXT = [
    *("task", "dataset", "algorithm", "search", "metric"),
    *("status", "selected_by", "engine", "first_trial_error"),
]
UNUSED = ["params", "estimator", "default_estimator"]
PAPER_PROTOCOL = {
    "replicates": (30, "replicate"),
    "trials": (50, "trial"),
    "default_trials": (50, "default model"),
    "folds": (5, "fold"),
}


def dataset_facts(dataset: Record) -> Record:
    """A planned dataset with the counts of its prepared copy, where there is one."""
    path = Path(dataset["folder"]) / "summary.json"
    if not path.exists():
        return dataset
    summary = read_record(path, "rows", "features", "labels")
    return dataset | summary | {"classes": len(summary["labels"])}


class Study:
    def __init__(self, plan: Record) -> None:
        config = plan["config"]
        self.plan = plan
        self.out = Path(config["output_dir"])
        self.settings: dict[str, Any] = config["tuning"]
        self.min_gain: float = config["analysis"]["min_gain"]
        self.confidence: float = config["analysis"]["confidence"]
        self.search: str = self.settings["searches"][0]
        self.families = {name: entry["family"] for name, entry in plan["datasets"].items()}
        self.tasks = [
            task
            for task in ("classification", "regression")
            if self.datasets(task) and self.algorithms(task)
        ]

    def datasets(self, task: str) -> list[str]:
        return [n for n in self.settings["datasets"] if self.plan["datasets"][n]["task"] == task]

    def algorithms(self, task: str) -> list[str]:
        return [name for name, entry in self.plan["algorithms"].items() if entry["task"] == task]

    def metrics(self, task: str) -> list[str]:
        return list(self.settings["metrics"][task])

    def main_metric(self, task: str) -> str:
        """The metric that sentences and figures speak of: the task's first."""
        return self.metrics(task)[0]

    def subject(self, task: str) -> str:
        """What the results rest on: fewer datasets than planned, if some have no score."""
        names, rows = self.datasets(task), self.replicates
        if len(names) == 1:
            return names[0]
        scored = rows.loc[(rows["task"] == task) & (rows["status"] == OK), "dataset"].nunique()
        planned = counted(len(names), f"{task} dataset")
        return planned if scored == len(names) else f"{scored} of {planned}"

    def has_paper_space(self, algorithm: str) -> bool:
        published = catalog.entries("algorithms").get(algorithm, {}).get("space")
        return bool(self.plan["algorithms"][algorithm]["space"] == published)

    @cached_property
    def all_searches(self) -> pd.DataFrame:
        rows = with_gains(read_csv(self.out / "tuning/replicates.csv", TEXT, UNUSED))
        order = {name: index for index, name in enumerate(self.plan["algorithms"])}
        position = rows["algorithm"].map(order)
        return rows.iloc[position.argsort(kind="stable")].reset_index(drop=True)

    @cached_property
    def replicates(self) -> pd.DataFrame:
        """The rows of the first search, which all tables but the searches' own rest on."""
        return self.all_searches[self.all_searches["search"] == self.search]

    @cached_property
    def leaders(self) -> pd.DataFrame:
        rows = read_csv(self.out / "tuning/leaders.csv", TEXT)
        return rows[rows["search"] == self.search]

    def reduced_protocol(self) -> list[str]:
        """A sentence on where the protocol falls short of the paper's, if it does."""
        short = [
            f"{counted(self.settings[key], noun)} (the paper has {full})"
            for key, (full, noun) in PAPER_PROTOCOL.items()
            if self.settings[key] < full
        ]
        return [f"Reduced protocol: {listed(short)}."] if short else []

    def write_table(self, name: str, tidy: pd.DataFrame, *layouts: Layout) -> None:
        """A table of results. Its last part carries the caveats of the whole run."""
        *others, last = layouts
        snapshot = [self.plan["snapshot"]] if self.plan.get("snapshot") else []
        notes = [*last.notes, *self.reduced_protocol(), *snapshot]
        noted = Layout(last.title, last.header, last.rows, notes)
        write_table(self.out / "tables" / name, tidy, *others, noted)

    def save_figure(self, name: str, figure: Figure) -> None:
        save_figure(figure, self.out / "figures" / name)
