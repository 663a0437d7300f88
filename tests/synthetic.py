"""Gathered results with a known truth, made without training anything."""

import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from tuneworth import catalog
from tuneworth.core.files import csv_rows, slug
from tuneworth.core.records import fingerprint, result_path, write_record
from tuneworth.core.spaces import parse_space, sample
from tuneworth.reporting.advice import write_advice
from tuneworth.reporting.failures import write_failures
from tuneworth.reporting.page import write_report
from tuneworth.reporting.paper_figures import plot_paper_figures
from tuneworth.reporting.paper_tables import write_paper_tables
from tuneworth.reporting.parameters import write_estimates
from tuneworth.reporting.study import Study
from tuneworth.tuning.gather import LEADER_COLUMNS, REPLICATE_COLUMNS, improvement_pct
from workflow import ROOT


def dataset(task="classification", family=None, rows=1000, features=8, classes=2):
    sizes = {"rows": rows, "features": features, "classes": classes}
    return {"task": task, "family": family, "checksum": "0123abcd" * 8, **sizes}


def make_plan(folder, datasets, algorithms, **tuning):
    """`algorithms` maps built-in names, or any name with RidgeClassifier's space, to true gains."""
    config = yaml.safe_load((ROOT / "config.yaml").read_text())
    config["output_dir"], config["nn"]["datasets"] = str(folder), []
    config["tuning"] |= {"datasets": list(datasets), "replicates": 2, "trials": 12, **tuning}
    known = catalog.entries("algorithms")
    return {
        "config": config,
        "datasets": {
            name: facts | {"family": facts["family"] or name, "folder": str(folder / slug(name))}
            for name, facts in datasets.items()
        },
        "algorithms": {
            name: known.get(name, known["RidgeClassifier"]) | {"true_gain": gain}
            for name, gain in algorithms.items()
        },
        "series": [],
        "libraries": {"numpy": np.__version__},
        "version": "0",
        "snapshot": None,
    }


def write_results(plan, status=lambda key: "ok", search_bonus=None):
    """replicates.csv, leaders.csv, and one record of trials for each dataset and algorithm."""
    folder, rng = Path(plan["config"]["output_dir"], "tuning"), random.Random(0)
    settings = plan["config"]["tuning"]
    with (
        csv_rows(folder / "replicates.csv", REPLICATE_COLUMNS) as write_replicate,
        csv_rows(folder / "leaders.csv", LEADER_COLUMNS) as write_leader,
    ):
        for key, facts, default, gain in _truths(plan, rng):
            for search in settings["searches"]:
                full = key | {"search": search}
                row = full | {"task": facts["task"], "status": status(full)}
                if row["status"] == "ok":
                    bonus = (search_bonus or {}).get(search, 0)
                    row |= _scores(key["metric"], default, gain + bonus + rng.gauss(0, 0.004))
                    row |= _costs(facts["rows"], settings)
                    for leader in _leaders(row, rng):
                        write_leader(full | leader)
                    if (
                        key["replicate"] == 0
                        and key["metric"] == settings["metrics"][row["task"]][0]
                    ):
                        _write_trials(plan, full, rng)
                write_replicate(row)


def report(plan):
    """Run every reporting step, and give the output folder."""
    study = Study(json.loads(json.dumps(plan)))
    steps = write_paper_tables, write_failures, plot_paper_figures, write_estimates, write_advice
    for step in steps:
        step(study)
    write_report(study.plan)
    return study.out


def table(folder, name):
    return pd.read_csv(folder / f"tables/{name}.csv", keep_default_na=False, na_values=[""])


def _truths(plan, rng):
    settings = plan["config"]["tuning"]
    for name, facts in plan["datasets"].items():
        level = rng.uniform(0.55, 0.75)
        for algorithm, entry in plan["algorithms"].items():
            if entry["task"] != facts["task"]:
                continue
            gain, own_level = entry["true_gain"] * rng.gauss(1, 0.3), level + rng.gauss(0, 0.01)
            for replicate in range(settings["replicates"]):
                for metric in settings["metrics"][facts["task"]]:
                    key = {"dataset": name, "algorithm": algorithm, "replicate": replicate}
                    yield key | {"metric": metric}, facts, own_level + rng.gauss(0, 0.01), gain


def _scores(metric, default, gain):
    scores = {"default": default, "tuned": default + gain, "baseline": 0.5}
    scores |= {"default_validation": default, "tuned_validation": default + gain + 0.01}
    return scores | {"improvement_pct": improvement_pct(default, default + gain, metric)}


def _costs(rows, settings):
    costs = {"n_train": round(0.7 * rows), "n_test": round(0.3 * rows), "failed_trials": 0}
    fits = settings["trials"] * settings["folds"] + 1
    return costs | {"trials": settings["trials"], "fits": fits, "tuned_plain_seconds": fits / 10}


def _leaders(row, rng):
    trials = [1, *sorted(rng.sample(range(2, row["trials"] + 1), min(3, row["trials"] - 1)))]
    for index, trial in enumerate(trials, start=1):
        short = 0.01 * (len(trials) - index)
        scores = {"validation": row["tuned_validation"] - short, "test": row["tuned"] - short}
        seconds = row["tuned_plain_seconds"] * trial / (row["trials"] + 1)
        yield {"trial": trial, "plain_seconds": seconds, **scores}


def _write_trials(plan, key, rng):
    """The score depends on the space's first parameter alone."""
    space = parse_space(plan["algorithms"][key["algorithm"]]["space"])
    tried = [sample(space, rng) for _ in range(plan["config"]["tuning"]["trials"])]
    values = sorted({params[min(space)] for params in tried})
    trials = [
        {"params": params, "score": 0.7 + 0.1 * values.index(params[min(space)]) / len(values)}
        for params in tried
    ]
    record = {"settings": key, "software": {}, "status": "ok", "seconds": 1}
    record |= {"fingerprint": fingerprint(record), "metrics": {key["metric"]: {"trials": trials}}}
    folder = Path(plan["config"]["output_dir"], "records", record["fingerprint"])
    write_record(result_path(folder, 0), record)
    names = {"dataset": key["dataset"], "algorithm": key["algorithm"], "arm": key["search"]}
    plan["series"].append(names | {"folder": str(folder)})
