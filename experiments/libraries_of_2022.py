"""Repeat a run's splits with the libraries of 2022, to see why the run differs from the paper.

Run this script in an environment built from requirements-2022.txt. It shares no code with the
workflow, and it resumes from its output file.

On each split it fits the old library's default model and a tuned model. The tuned model has the
configuration that the run chose or, with --search, the best one of a search done as in the paper.
That search draws new folds for every trial, and uses adjusted R² even where its sign flips.
"""

import argparse
import importlib
import inspect
import json
import os
import warnings
from pathlib import Path
from typing import Any

# The numbers of threads must be set before numpy is imported.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import numpy as np
import optuna
import pandas as pd
import yaml
from sklearn import metrics, model_selection, preprocessing

CATALOG = Path(__file__).parents[1] / "scripts/tuneworth/models/algorithms.yaml"
FOLDS = 5
KEY = ["dataset", "algorithm", "replicate", "metric", "search_trials"]
Split = list[Any]  # A split is X_train, X_test, y_train and y_test, as from train_test_split.


def read_algorithms() -> dict[str, tuple[str, dict[str, Any]]]:
    """Return each algorithm's module and its space in Table 1, by its class name of 2022."""
    algorithms = {}
    for entry in yaml.safe_load(CATALOG.read_bytes()).values():
        if "tuning" not in entry:
            continue
        for task, class_path in entry["classes"].items():
            module, _, class_name = class_path.rpartition(".")
            for_task = entry["tuning"].get(task, {})
            space = entry["tuning"].get("space", {}) | for_task.get("space", {})
            algorithms[for_task.get("name", class_name)] = (module, space)
    return algorithms


ALGORITHMS = read_algorithms()


def load_split(row: pd.Series, cache: Path) -> Split:
    """Return the scaled training and test rows of the replicate that a row describes."""
    name = row["dataset"].removeprefix("pmlb/")
    table = pd.read_csv(cache / name / f"{name}.tsv.gz", sep="\t").dropna()
    X, y = table.drop(columns="target").to_numpy(float), table["target"].to_numpy()
    X_train, X_test, y_train, y_test = model_selection.train_test_split(
        X, y, test_size=0.3, random_state=int(row["split_seed"])
    )
    scaler = preprocessing.MinMaxScaler().fit(X_train)
    return [scaler.transform(X_train), scaler.transform(X_test), y_train, y_test]


def fit_and_score(row: pd.Series, params: dict[str, Any], seed: int, split: Split) -> float:
    """Fit the row's algorithm to the split's training rows, and return its test score."""
    X_train, X_test, y_train, y_test = split
    module, _ = ALGORITHMS[row["algorithm"]]
    estimator_class = getattr(importlib.import_module(module), row["algorithm"])
    if module == "xgboost" or "random_state" in inspect.signature(estimator_class).parameters:
        params = params | {"random_state": seed}
    model = estimator_class(**params)
    if row["task"] == "classification":
        labels, codes = np.unique(y_train, return_inverse=True)
        return compute_metric(
            row["metric"], y_test, labels[model.fit(X_train, codes).predict(X_test)], 0
        )
    return compute_metric(
        row["metric"], y_test, model.fit(X_train, y_train).predict(X_test), X_train.shape[1]
    )


def compute_metric(name: str, y_true: Any, y_pred: Any, n_features: int) -> float:
    if name == "adjusted_r2":
        inflation = np.divide(len(y_true) - 1, len(y_true) - n_features - 1)
        return float(1 - (1 - metrics.r2_score(y_true, y_pred)) * inflation)
    if name == "complement_rmse":
        return float(1 - np.sqrt(metrics.mean_squared_error(y_true, y_pred)))
    if name == "f1_macro":
        return float(metrics.f1_score(y_true, y_pred, average="macro"))
    return float(getattr(metrics, f"{name}_score")(y_true, y_pred))


def search(row: pd.Series, split: Split) -> dict[str, Any]:
    """Return the best parameters of a TPE search on the training rows, done as in the paper."""
    X, _, y, _ = split
    seed = int(row["tuned_seed"])
    _, space = ALGORITHMS[row["algorithm"]]

    def objective(trial: optuna.Trial) -> float:
        params = {name: suggest(trial, name, values) for name, values in space.items()}
        folds = model_selection.KFold(FOLDS, shuffle=True, random_state=trial.number).split(X)
        scores = [
            fit_and_score(row, params, seed, [X[train], X[test], y[train], y[test]])
            for train, test in folds
        ]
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


def repeat_replicate(row: pd.Series, cache: Path) -> dict[str, Any]:
    """Return a row's scores together with the scores that the old libraries give."""
    split = load_split(row, cache)
    seed = int(row["tuned_seed"])
    result = dict(row[[*KEY, "default", "tuned", "improvement_pct"]])
    try:
        params = search(row, split) if row["search_trials"] else json.loads(row["params"])
        old = {
            "tuned_2022": fit_and_score(row, params, seed, split),
            "default_2022": fit_and_score(row, {}, int(row["default_seed"]), split),
            # The paper's code refits the default model without a seed, so its choice among 50 seeds
            # has no effect.
            "unselected_2022": fit_and_score(row, {}, seed, split),
        }
    except ValueError as error:
        failed = dict.fromkeys(("tuned_2022", "default_2022", "unselected_2022"), np.nan)
        return result | failed | {"status": f"error: {error}"}
    return result | old | {"status": "ok"}


def improvement(tuned: pd.Series, default: pd.Series) -> pd.Series:
    return 100 * (tuned - default) / default.abs().mask(default.abs() < 1e-9, 0.001)


def summarise(results: pd.DataFrame) -> pd.DataFrame:
    """Summarise the percent improvement of each algorithm, measured in three ways.

    `today` is the run's own, `old` uses the old libraries, and `unselected` also compares with a
    default model whose seed was not selected.
    """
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
            f"{statistic}_{variant}": (variant, statistic)
            for variant in ("today", "old", "unselected")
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
            result = pd.DataFrame([repeat_replicate(row, args.pmlb_cache)])
            result.to_csv(args.output, mode="a", header=not args.output.exists(), index=False)
    summary = summarise(pd.read_csv(args.output).merge(rows[KEY])).round(2)
    summary.to_csv(args.output.with_suffix(".summary.csv"))
    print(summary.to_string())


if __name__ == "__main__":
    main()
