"""Gathered results with a known truth, made without training anything."""

import random
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from tuneworth.core.status import OK
from tuneworth.metrics.settings import improvement_pct
from tuneworth.models.catalog import built_in_algorithms
from tuneworth.pipeline.page import build_report
from tuneworth.pipeline.plan import Plan, make_plan
from tuneworth.report.declarations import read_sections
from tuneworth.report.writing import write_sections
from tuneworth.search.spaces import parse_space, sample
from tuneworth.store.files import csv_rows
from tuneworth.store.records import numbered
from tuneworth.tuning.analysis.results import TuningResults
from tuneworth.tuning.analysis.rows import INCUMBENT_COLUMNS, REPLICATE_COLUMNS
from tuneworth.tuning.analysis.tunability import write_tunability
from tuneworth.tuning.records import MetricTrials, Replicate


class Planted(NamedTuple):
    plan: Plan
    gains: dict  # each algorithm's true one

    @property
    def results(self):
        return TuningResults(self.plan.tuning)


def dataset(task="classification", family=None):
    return {"path": "absent.csv", "target": "y", "task": task, "family": family}


def plant(folder, datasets, algorithms, **tuning):
    """`algorithms` maps built-in names, or any name with RidgeClassifier's space, to true gains."""
    ridge = built_in_algorithms()["RidgeClassifier"].as_json()
    own = {key: ridge[key] for key in ("class", "task", "space")}
    config = {
        "output_dir": str(folder),
        "datasets": datasets,
        "algorithms": {name: own for name in algorithms if name not in built_in_algorithms()},
        "tuning": {"datasets": list(datasets), "algorithms": list(algorithms), "replicates": 2}
        | tuning,
        "nn": {"datasets": []},
    }
    return Planted(make_plan(config, [Path("unread.yaml")]), algorithms)


def write_results(planted, status=lambda key: "ok", search_bonus=None):
    """replicates.csv, leaders.csv, and one record of trials for each dataset and algorithm."""
    plan, rng = planted.plan.tuning, random.Random(0)
    folder, settings = plan.out / "tuning", plan.settings
    with (
        csv_rows(folder / "replicates.csv", REPLICATE_COLUMNS) as write_replicate,
        csv_rows(folder / "leaders.csv", INCUMBENT_COLUMNS) as write_leader,
    ):
        for key, facts, default, gain in _truths(plan, planted.gains, rng):
            for search in settings.searches:
                full = key | {"search": search}
                row = full | {"task": facts.task, "status": status(full)}
                if row["status"] == "ok":
                    bonus = (search_bonus or {}).get(search, 0)
                    row |= _scores(key["metric"], default, gain + bonus + rng.gauss(0, 0.004))
                    row |= _costs(1000, settings)
                    for leader in _leaders(row, rng):
                        write_leader(full | leader)
                    if (
                        key["replicate"] == 0
                        and key["metric"] == settings.metrics.of(facts.task)[0]
                    ):
                        _write_trials(plan, full, rng)
                write_replicate(row)


def sections(planted, *rules):
    """Run these rules' functions, and give the sections that they saved, by title."""
    plan = planted.plan.tuning
    for algorithm in plan.algorithms.values():
        write_tunability(plan, algorithm)
    for rule in rules:
        write_sections(plan, rule, planted.results)
    return {section.title: section for _, section in read_sections(plan, *rules)}


def report(planted):
    """Run every reporting step, and give the output folder."""
    sections(planted, "write_tuning_tables", "plot_tuning", "write_advice")
    build_report(planted.plan)
    return planted.plan.out


def tidy(section, name):
    return next(block.tidy for block in section.blocks if getattr(block, "name", "") == name)


def table(folder, name):
    return pd.read_csv(folder / f"tables/{name}.csv", keep_default_na=False, na_values=[""])


def _truths(plan, gains, rng):
    settings = plan.settings
    for name, facts in plan.datasets.items():
        level = rng.uniform(0.55, 0.75)
        for algorithm in plan.algorithms_of(facts.task):
            gain, own_level = gains[algorithm] * rng.gauss(1, 0.3), level + rng.gauss(0, 0.01)
            for replicate in range(settings.replicates):
                for metric in settings.metrics.of(facts.task):
                    key = {"dataset": name, "algorithm": algorithm, "replicate": replicate}
                    yield key | {"metric": metric}, facts, own_level + rng.gauss(0, 0.01), gain


def _scores(metric, default, gain):
    scores = {"default": default, "tuned": default + gain, "baseline": 0.5}
    scores |= {"default_validation": default, "tuned_validation": default + gain + 0.01}
    return scores | {"improvement_pct": improvement_pct(default, default + gain, metric)}


def _costs(rows, settings):
    costs = {"n_train": round(0.7 * rows), "n_test": round(0.3 * rows), "failed_trials": 0}
    fits = settings.trials * settings.folds + 1
    return costs | {"trials": settings.trials, "fits": fits, "tuned_plain_seconds": fits / 10}


def _leaders(row, rng):
    trials = [1, *sorted(rng.sample(range(2, row["trials"] + 1), min(3, row["trials"] - 1)))]
    for index, trial in enumerate(trials, start=1):
        short = 0.01 * (len(trials) - index)
        scores = {"validation": row["tuned_validation"] - short, "test": row["tuned"] - short}
        seconds = row["tuned_plain_seconds"] * trial / (row["trials"] + 1)
        yield {"trial": trial, "plain_seconds": seconds, **scores}


def _write_trials(plan, key, rng):
    """The score depends on the space's first parameter alone."""
    space = parse_space(plan.algorithms[key["algorithm"]].space)
    tried = [sample(space, rng) for _ in range(plan.settings.trials)]
    values = sorted({params[min(space)] for params in tried})
    trials = [
        {
            "params": params,
            "score": 0.7 + 0.1 * values.index(params[min(space)]) / len(values),
            "seconds": 1,
        }
        for params in tried
    ]
    result = MetricTrials(status=OK, selected_by=key["metric"], trials=trials, paths=[])
    arms = plan.comparison(key["dataset"], key["algorithm"]).arms
    (arm,) = (arm for arm in arms if arm.name == key["search"])
    arm.write(numbered(0), Replicate(status=OK, replicate=0, metrics={key["metric"]: result}))


def with_replicates(planted, change):
    write_results(planted)
    path = planted.plan.out / "tuning/replicates.csv"
    change(pd.read_csv(path)).to_csv(path, index=False)
    return planted.results
