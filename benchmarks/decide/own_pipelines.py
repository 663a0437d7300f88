"""The verdict on tuning five pipelines, each against a plain Optuna search of that pipeline.

The search has spaces of its own, and none of tuneworth's code. Both are scored on the truth.
"""

import argparse
import contextlib
import io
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
from cuts import JUDGED, Cut
from decided import Decided
from tuneworth.decisions.records import Step

PACKED = Path(__file__).parents[2] / "docs/results/decide/own_pipelines.csv"
MINUTES, TRIALS = 0.5, 45
CUTS = {cut.name: cut for cut in JUDGED}
Space = dict[str, BaseDistribution]


@dataclass(frozen=True)
class Job:
    kind: str
    cut: Cut
    scorer: str
    pipeline: Pipeline
    plain_space: Space
    given_space: Space = field(default_factory=dict)  # what `decide` is told of the preprocessing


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
    CUTS["birds-1500"],
    task="classification",
    target="phase_of_flt",
    drop=["opid", "date", "height", "speed"],
)
JOBS = [
    Job(
        "TF-IDF and logistic regression",
        _STRIKES,
        "d2_brier_score",
        pipeline(linear_model.LogisticRegression(), ("words", TfidfVectorizer(), "remarks")),
        _WORDS | {"model__C": log_range(0.01, 100.0)},
        _WORDS,
    ),
    Job(
        "A random forest",
        CUTS["credit_data-1000"],
        "roc_auc",
        pipeline(ensemble.RandomForestClassifier(random_state=0)),
        {"model__max_features": log_range(0.05, 1.0), "model__min_samples_leaf": log_range(1, 50)},
    ),
    Job(
        "Poisson regression of counts",
        CUTS["NMES1988-1000"],
        "r2",
        pipeline(linear_model.PoissonRegressor()),
        {"model__alpha": log_range(1e-4, 100.0)},
    ),
    Job(
        "An SVM on a log target",
        CUTS["scorecard-1000"],
        "r2",
        pipeline(compose.TransformedTargetRegressor(svm.SVR(), func=np.log, inverse_func=np.exp)),
        {
            "model__regressor__C": log_range(0.01, 100.0),
            "model__regressor__gamma": log_range(1e-4, 1.0),
            "model__regressor__epsilon": log_range(0.01, 1.0),
        },
    ),
    Job(
        "LightGBM",
        CUTS["gss_wages-2000"],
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


def rows_of(job: Job, pmlb_cache: Path) -> list[pd.DataFrame]:
    """The table and its truth. A vectorizer takes no gap."""
    return [part.fillna({"remarks": ""}) for part in job.cut.parts(pmlb_cache)]


def true_score(job: Job, params: dict[str, Any], table: pd.DataFrame, truth: pd.DataFrame) -> float:
    model = (
        clone(job.pipeline).set_params(**params).fit(table.drop(columns="target"), table["target"])
    )
    return float(get_scorer(job.scorer)(model, truth.drop(columns="target"), truth["target"]))


def plain_search(job: Job, table: pd.DataFrame, truth: pd.DataFrame) -> float:
    """The true gain of the best trial, or 0 if the user's own values validate best."""
    warnings.simplefilter("ignore")
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    X, y, folds = (
        table.drop(columns="target"),
        table["target"],
        KFold(3, shuffle=True, random_state=0),
    )

    def validate(params: dict[str, Any]) -> float:
        model = clone(job.pipeline).set_params(**params)
        return float(cross_val_score(model, X, y, scoring=job.scorer, cv=folds).mean())

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
    for _ in range(TRIALS):
        study.tell(trial := study.ask(job.plain_space), validate(trial.params))
    best = study.best_params if study.best_value > validate({}) else {}
    return true_score(job, best, table, truth) - true_score(job, {}, table, truth)


def decide(job: Job, table: pd.DataFrame, truth: pd.DataFrame, folder: Path) -> dict[str, Any]:
    options: dict[str, Any] = {
        "task": job.cut.task,
        "group": "none",
        "time": "none",
        "keep": "target",
    }
    options |= {"baseline": job.pipeline, "space": job.given_space or None, "minutes": MINUTES}
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        answer = tuneworth.decide(table, "target", folder=folder, **options)
        saved = get_scorer(job.scorer)(answer.model, truth.drop(columns="target"), truth["target"])
        decision = Decided.read(folder).decision
        tuned, own = decision.steps[Step.BASELINE_TUNED], true_score(job, {}, table, truth)
        ours = true_score(job, tuned.recipe.members[0].params, table, truth) - own
    row = {"pipeline": job.kind, "table": job.cut.name, "metric": job.scorer, "own_score": own}
    row |= {"verdict": str(tuned.verdict), "chance": tuned.chance, **tuned.gain.as_json()}
    return row | {"true_gain": ours, "recommended": decision.recommended, "saved_gain": saved - own}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pmlb-cache", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True)
    args = parser.parse_args()
    jobs = [(job, *rows_of(job, args.pmlb_cache)) for job in JOBS]
    rows = pd.DataFrame(
        decide(job, table, truth, args.output / job.cut.name) for job, table, truth in jobs
    )
    rows["plain_gain"] = joblib.Parallel(-1)(joblib.delayed(plain_search)(*one) for one in jobs)
    rows.to_csv(PACKED, index=False, float_format="%.4f")
    print(rows.to_string(index=False))


if __name__ == "__main__":
    main()
