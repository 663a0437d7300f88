"""Compare the verdict on tuning each of five pipelines with a plain Optuna search of that pipeline.

The search has its own spaces, and uses none of tuneworth's code. Both are scored on the test set.
"""

import argparse
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import optuna
import pandas as pd
from lightgbm import LGBMRegressor
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from sklearn import compose, ensemble, impute, linear_model, preprocessing, svm
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import get_scorer
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline

import tuneworth
from cuts import EVALUATION_TABLES, BenchmarkTable
from decided import TABLE_OPTIONS, stored_decision
from tuneworth.decisions.records import Step

RESULTS = Path(__file__).parents[2] / "docs/results/decide/own_pipelines.csv"
MINUTES, TRIALS = 0.5, 45
TABLES = {table.name: table for table in EVALUATION_TABLES}
Space = dict[str, BaseDistribution]


@dataclass(frozen=True)
class Case:
    description: str
    table: BenchmarkTable
    scorer: str
    pipeline: Pipeline
    plain_space: Space
    given_space: Space = field(default_factory=dict)  # `decide` gets this as its `space`.


def pipeline(model: Any, *text: Any) -> Pipeline:
    numbers = make_pipeline(impute.SimpleImputer(), preprocessing.StandardScaler())
    levels = preprocessing.OneHotEncoder(
        handle_unknown="ignore", max_categories=20, sparse_output=False
    )
    columns = [
        ("numbers", numbers, compose.make_column_selector(dtype_include="number")),
        ("levels", levels, compose.make_column_selector("^(?!remarks)", dtype_exclude="number")),
    ]
    return Pipeline([("columns", compose.ColumnTransformer([*columns, *text])), ("model", model)])


def log_range(low: float, high: float) -> BaseDistribution:
    kind: Callable[..., BaseDistribution] = (
        IntDistribution if isinstance(low, int) else FloatDistribution
    )
    return kind(low, high, log=True)


_WORDS: Space = {
    "columns__words__min_df": log_range(1, 10),
    "columns__words__sublinear_tf": CategoricalDistribution([False, True]),
}
_STRIKES = replace(
    TABLES["birds-1500"],
    task="classification",
    target="phase_of_flt",
    drop=["opid", "date", "height", "speed"],
)
CASES = [
    Case(
        "TF-IDF and logistic regression",
        _STRIKES,
        "d2_brier_score",
        pipeline(linear_model.LogisticRegression(), ("words", TfidfVectorizer(), "remarks")),
        _WORDS | {"model__C": log_range(0.01, 100.0)},
        _WORDS,
    ),
    Case(
        "A random forest",
        TABLES["credit_data-1000"],
        "roc_auc",
        pipeline(ensemble.RandomForestClassifier(random_state=0)),
        {"model__max_features": log_range(0.05, 1.0), "model__min_samples_leaf": log_range(1, 50)},
    ),
    Case(
        "Poisson regression of counts",
        TABLES["NMES1988-1000"],
        "r2",
        pipeline(linear_model.PoissonRegressor()),
        {"model__alpha": log_range(1e-4, 100.0)},
    ),
    Case(
        "An SVM on a log target",
        TABLES["scorecard-1000"],
        "r2",
        pipeline(compose.TransformedTargetRegressor(svm.SVR(), func=np.log, inverse_func=np.exp)),
        {
            "model__regressor__C": log_range(0.01, 100.0),
            "model__regressor__gamma": log_range(1e-4, 1.0),
            "model__regressor__epsilon": log_range(0.01, 1.0),
        },
    ),
    Case(
        "LightGBM",
        TABLES["gss_wages-2000"],
        "r2",
        pipeline(LGBMRegressor(verbose=-1, n_jobs=1)),
        {
            "model__learning_rate": log_range(0.005, 0.3),
            "model__n_estimators": log_range(20, 500),
            "model__num_leaves": log_range(2, 64),
            "model__min_child_samples": log_range(2, 100),
        },
    ),
]


def rows_of(case: Case, pmlb_cache: Path) -> list[pd.DataFrame]:
    """Return the training and the test set, with empty texts where a vectorizer would get NaN."""
    return [part.fillna({"remarks": ""}) for part in case.table.parts(pmlb_cache)]


def test_score(
    case: Case, params: dict[str, Any], train: pd.DataFrame, test: pd.DataFrame
) -> float:
    model = (
        clone(case.pipeline).set_params(**params).fit(train.drop(columns="target"), train["target"])
    )
    return float(get_scorer(case.scorer)(model, test.drop(columns="target"), test["target"]))


def plain_search(case: Case, train: pd.DataFrame, test: pd.DataFrame) -> float:
    """Return the best trial's test gain, or 0 if the pipeline validates best as it is."""
    warnings.simplefilter("ignore")
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    X, y = train.drop(columns="target"), train["target"]
    folds = KFold(3, shuffle=True, random_state=0)

    def validate(params: dict[str, Any]) -> float:
        model = clone(case.pipeline).set_params(**params)
        return float(cross_val_score(model, X, y, scoring=case.scorer, cv=folds).mean())

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
    for _ in range(TRIALS):
        study.tell(trial := study.ask(case.plain_space), validate(trial.params))
    best = study.best_params if study.best_value > validate({}) else {}
    return test_score(case, best, train, test) - test_score(case, {}, train, test)


def decide(case: Case, train: pd.DataFrame, test: pd.DataFrame, folder: Path) -> dict[str, Any]:
    options: dict[str, Any] = {"task": case.table.task, **TABLE_OPTIONS}
    options |= {"baseline": case.pipeline, "space": case.given_space or None, "minutes": MINUTES}
    with warnings.catch_warnings(action="ignore"):
        answer = tuneworth.decide(train, "target", folder=folder, verbose=False, **options)
        saved = get_scorer(case.scorer)(answer.model, test.drop(columns="target"), test["target"])
        decision = stored_decision(folder)
        tuned, own = decision.steps[Step.BASELINE_TUNED], test_score(case, {}, train, test)
        ours = test_score(case, tuned.recipe.members[0].params, train, test) - own
    row = {
        "pipeline": case.description,
        "table": case.table.name,
        "metric": case.scorer,
        "own_score": own,
    }
    row |= {"verdict": str(tuned.verdict), "chance": tuned.chance, **tuned.gain.as_json()}
    return row | {"true_gain": ours, "recommended": decision.recommended, "saved_gain": saved - own}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pmlb-cache", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True)
    args = parser.parse_args()
    cases = [(case, *rows_of(case, args.pmlb_cache)) for case in CASES]
    rows = pd.DataFrame(
        decide(case, train, test, args.output / case.table.name) for case, train, test in cases
    )
    rows["plain_gain"] = joblib.Parallel(-1)(
        joblib.delayed(plain_search)(*arguments) for arguments in cases
    )
    rows.to_csv(RESULTS, index=False, float_format="%.4f")
    print(rows.to_string(index=False))


if __name__ == "__main__":
    main()
