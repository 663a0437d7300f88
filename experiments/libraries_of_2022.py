"""Repeat a run's splits with the libraries of 2022, to see why it differs from the paper.

Run it in an environment of requirements-2022.txt. It shares no code with the workflow. It fits the
old default, and either the run's chosen configuration or the winner of the paper's own search: new
folds for every trial, and adjusted R² even where its sign flips. It resumes from its output.
"""

import argparse
import importlib
import inspect
import json
import os
import warnings
from pathlib import Path
from typing import Any

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # before numpy loads

import numpy as np
import optuna
import pandas as pd
import yaml
from sklearn import metrics, model_selection, preprocessing

CATALOG = Path(__file__).parents[1] / "scripts/tuneworth/models/algorithms.yaml"
ALGORITHMS = {  # their modules and Table 1's spaces, by the names that they had in 2022
    own.get("name", name): (module, entry["tuning"].get("space", {}) | own.get("space", {}))
    for entry in yaml.safe_load(CATALOG.read_bytes()).values()
    if "tuning" in entry
    for task, path in entry["classes"].items()
    for own, (module, _, name) in [(entry["tuning"].get(task, {}), path.rpartition("."))]
}
FOLDS = 5
KEY = ["dataset", "algorithm", "replicate", "metric", "search_trials"]
Split = list[Any]  # as train_test_split returns it


def split_of(row: pd.Series, cache: Path) -> Split:
    name = row["dataset"].removeprefix("pmlb/")
    table = pd.read_csv(cache / name / f"{name}.tsv.gz", sep="\t").dropna()
    X, y = table.drop(columns="target").to_numpy(float), table["target"].to_numpy()
    X, X_new, y, y_new = model_selection.train_test_split(
        X, y, test_size=0.3, random_state=int(row["split_seed"])
    )
    scaler = preprocessing.MinMaxScaler().fit(X)
    return [scaler.transform(X), scaler.transform(X_new), y, y_new]


def score(row: pd.Series, params: dict[str, Any], seed: int, split: Split) -> float:
    X, X_new, y, y_new = split
    module, _ = ALGORITHMS[row["algorithm"]]
    kind = getattr(importlib.import_module(module), row["algorithm"])
    seeded = module == "xgboost" or "random_state" in inspect.signature(kind).parameters
    model = kind(**params, **({"random_state": seed} if seeded else {}))
    if row["task"] == "classification":
        labels, codes = np.unique(y, return_inverse=True)
        return metric_of(row["metric"], y_new, labels[model.fit(X, codes).predict(X_new)], 0)
    return metric_of(row["metric"], y_new, model.fit(X, y).predict(X_new), X.shape[1])


def metric_of(name: str, y: Any, predicted: Any, features: int) -> float:
    if name == "adjusted_r2":
        inflation = np.divide(len(y) - 1, len(y) - features - 1)
        return float(1 - (1 - metrics.r2_score(y, predicted)) * inflation)
    if name == "complement_rmse":
        return float(1 - np.sqrt(metrics.mean_squared_error(y, predicted)))
    if name == "f1_macro":
        return float(metrics.f1_score(y, predicted, average="macro"))
    return float(getattr(metrics, f"{name}_score")(y, predicted))


def search(row: pd.Series, split: Split) -> dict[str, Any]:
    X, _, y, _ = split
    seed, (_, space) = int(row["tuned_seed"]), ALGORITHMS[row["algorithm"]]

    def objective(trial: optuna.Trial) -> float:
        params = {name: suggest(trial, name, values) for name, values in space.items()}
        folds = model_selection.KFold(FOLDS, shuffle=True, random_state=trial.number).split(X)
        scores = [score(row, params, seed, [X[a], X[b], y[a], y[b]]) for a, b in folds]
        return float(np.mean(scores))

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(objective, int(row["search_trials"]), catch=(ValueError,))
    return dict(study.best_params)


def suggest(trial: optuna.Trial, name: str, values: Any) -> Any:
    if isinstance(values, list):
        return trial.suggest_categorical(name, values)
    if "int" in values:
        return trial.suggest_int(name, *values["int"], log=values.get("log", False))
    return trial.suggest_float(name, *values["float"], log=values.get("log", False))


def repeat(row: pd.Series, cache: Path) -> dict[str, Any]:
    split, seed = split_of(row, cache), int(row["tuned_seed"])
    result = dict(row[[*KEY, "default", "tuned", "improvement_pct"]])
    try:
        params = search(row, split) if row["search_trials"] else json.loads(row["params"])
        old = {
            "tuned_2022": score(row, params, seed, split),
            "default_2022": score(row, {}, int(row["default_seed"]), split),
            # The paper's code refits an unseeded default, so its 50 seeds select nothing.
            "unselected_2022": score(row, {}, seed, split),
        }
    except ValueError as error:
        failed = dict.fromkeys(("tuned_2022", "default_2022", "unselected_2022"), np.nan)
        return result | failed | {"status": f"error: {error}"}
    return result | old | {"status": "ok"}


def improvement(tuned: pd.Series, default: pd.Series) -> pd.Series:
    return 100 * (tuned - default) / default.abs().mask(default.abs() < 1e-9, 0.001)


def summarise(results: pd.DataFrame) -> pd.DataFrame:
    """Percent improvement: today, with the old libraries, and with an unselected default too."""
    results = results.assign(
        failed=results["status"] != "ok",
        default_moved=(results["default"] - results["default_2022"]).abs() > 1e-6,
        today=results["improvement_pct"],
        old=improvement(results["tuned_2022"], results["default_2022"]),
        unselected=improvement(results["tuned_2022"], results["unselected_2022"]),
    )
    columns = {"splits": ("dataset", "size")}
    columns |= {count: (count, "sum") for count in ("failed", "default_moved")}
    for statistic in ("median", "mean"):
        columns |= {
            f"{statistic}_{arm}": (arm, statistic) for arm in ("today", "old", "unselected")
        }
    return results.groupby(["algorithm", "metric"]).agg(**columns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("replicates", type=Path, help="a run's tuning/replicates.csv")
    parser.add_argument("--output", type=Path, required=True, help="a CSV file")
    parser.add_argument("--pmlb-cache", type=Path, default=Path("pmlb_cache"))
    parser.add_argument("--metrics", nargs="+", default=["accuracy", "r2"])
    parser.add_argument("--algorithms", nargs="+", choices=ALGORITHMS, default=list(ALGORITHMS))
    parser.add_argument("--datasets", nargs="+", help="only these, without pmlb/")
    parser.add_argument(
        "--search", type=int, default=0, metavar="TRIALS", help="search again; the paper used 50"
    )
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    rows = pd.read_csv(args.replicates).query(
        "status == 'ok' and metric in @args.metrics and algorithm in @args.algorithms"
    )
    rows = rows.assign(search_trials=args.search)
    if args.datasets:
        rows = rows[rows["dataset"].str.removeprefix("pmlb/").isin(args.datasets)]
    done = set(pd.read_csv(args.output).set_index(KEY).index) if args.output.exists() else set()
    for _, row in rows.iterrows():
        if tuple(row[KEY]) not in done:
            result = pd.DataFrame([repeat(row, args.pmlb_cache)])
            result.to_csv(args.output, mode="a", header=not args.output.exists(), index=False)
    summary = summarise(pd.read_csv(args.output).merge(rows[KEY])).round(2)
    summary.to_csv(args.output.with_suffix(".summary.csv"))
    print(summary.to_string())


if __name__ == "__main__":
    main()
