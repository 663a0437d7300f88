"""These functions return the shipped scores, trials and network grids as DataFrames."""

import json
from collections.abc import Iterator

import pandas as pd

from tuneworth.core.errors import UserError, match_name
from tuneworth.evidence import long_rows, shipped
from tuneworth.evidence.locations import grid_file
from tuneworth.evidence.long_searches import read_long_searches
from tuneworth.evidence.traces import dataset_traces
from tuneworth.sources.catalog import public_datasets
from tuneworth.store.files import Row

_TRIAL_COLUMNS = [
    "dataset", "algorithm", "search", "replicate", "metric", "task", "family", "trial", "params",
    "validation", "test",
]  # fmt: skip


def load_scores(study: str) -> pd.DataFrame:
    """Return the default and the tuned score of every search in a shipped study.

    Parameters
    ----------
    study : str
        One of "paper", "practical", "catboost", "searches" and "long".

    Returns
    -------
    pandas.DataFrame
        The table has a row for each search and metric. Its columns are those of replicates.csv,
        and `family`, a name that related datasets share. The study "long" also has `space`, which
        is "narrow" or "wide". It has no seeds or estimators.

    Examples
    --------
    >>> from tuneworth.evidence import load_scores
    >>> scores = load_scores("paper").query("dataset == 'pmlb/sonar' and metric == 'accuracy'")
    >>> boosting = scores.query("algorithm == 'GradientBoostingClassifier' and replicate == 0")
    >>> print(boosting[["default", "tuned"]].round(3).to_string(index=False))
     default  tuned
        0.73   0.81
    """
    study = _study_name(study)
    if study == shipped.LONG:
        columns = pd.read_csv(shipped.scores_file(shipped.PAPER), nrows=0).columns
        rows = map(long_rows.score_row, read_long_searches())
        scores = pd.DataFrame(rows, columns=[*columns, "family", "space"])
    else:
        scores = pd.read_csv(shipped.scores_file(study))
        scores["family"] = scores["dataset"].map(_family)
    return scores.loc[:, ~scores.columns.str.endswith("_fingerprint")]


def load_trials(study: str) -> pd.DataFrame:
    """Return every trial that a shipped study has stored.

    Parameters
    ----------
    study : str
        Either "paper", which has the trials for accuracy and R², or "long". The other studies ship
        no trials, and raise an error.

    Returns
    -------
    pandas.DataFrame
        The table has a row for each trial. The columns `dataset`, `algorithm`, `search`,
        `replicate` and `metric` identify its search, as in `load_scores`. The other columns are
        `task`, `family`, `trial` (from 0), `params` (as JSON), `validation` and `test`. A failed
        trial has no validation score. Only a trial that beat all earlier ones has a test score.

    Examples
    --------
    >>> from tuneworth.evidence import load_trials
    >>> trials = load_trials("paper")
    >>> search = trials.query("dataset == 'pmlb/sonar' and algorithm == 'XGBClassifier'")
    >>> print(search[["trial", "validation", "test"]].head(3).round(3).to_string(index=False))
     trial  validation  test
         0       0.821 0.794
         1       0.786   NaN
         2       0.786   NaN
    """
    study = _study_name(study)
    if study == shipped.LONG:
        rows = [row for search in read_long_searches() for row in long_rows.trial_rows(search)]
    else:
        rows = list(_trial_rows(study))
    if not rows:
        raise UserError(
            f"the study “{study}” ships its scores, but not its trials. "
            f"“{shipped.PAPER}” and “{shipped.LONG}” have theirs."
        )
    return pd.DataFrame(rows, columns=_TRIAL_COLUMNS)


def load_grid(dataset: str) -> pd.DataFrame:
    """Return every network of a shipped grid.

    Parameters
    ----------
    dataset : str
        "pmlb/wdbc", "pmlb/spambase" and "pmlb/coil2000" have the 28,800 networks of Alibrahim and
        Ludwig (2021). "pmlb/phoneme", "pmlb/satimage" and "pmlb/wine_quality_white" have the 864 of
        presets/hyperband.yaml. The prefix may be left out.

    Returns
    -------
    pandas.DataFrame
        The table has a row for each network, with `dataset`, `family`, `seed`, `status` and
        `seconds`. Its hyperparameters are `hidden_layers`, `optimizer`, `loss`, `activation`,
        `dropout` and `validation_split`. Its scores are `accuracy`, `auc`, `mse`, `msle`, `tp`,
        `fp`, `fn` and `tn`, each with the prefixes `validation_` and `test_`. The scores are
        missing if the network diverged.

        The smaller grids also have `learning_rate`, and lists with a number for each epoch in
        `curve_accuracy`, `curve_auc` and `curve_seconds`. With more than two classes, averages of
        `precision`, `recall` and `f1` replace the four counts and `msle`.

    Examples
    --------
    >>> from tuneworth.evidence import load_grid
    >>> grid = load_grid("spambase")
    >>> accuracy = grid.groupby("optimizer")["test_accuracy"].median()
    >>> accuracy[["adam", "sgd"]].round(3).to_dict()
    {'adam': 0.912, 'sgd': 0.705}
    """
    known = [name for name in public_datasets() if grid_file(name).exists()]
    name = match_name(dataset if "/" in dataset else f"pmlb/{dataset}", known, "shipped grid")
    grid = pd.read_csv(grid_file(name), dtype={"hidden_layers": str})
    for column in grid.filter(regex="^curve_"):
        grid[column] = grid[column].map(json.loads)
    for part in ("validation", "test") if "test_tp" in grid else ():
        right = grid[f"{part}_tp"] + grid[f"{part}_tn"]
        grid[f"{part}_accuracy"] = right / (right + grid[f"{part}_fp"] + grid[f"{part}_fn"])
    return grid.assign(dataset=name, family=_family(name))


def _study_name(name: str) -> str:
    return match_name(name, [*shipped.NAMES, shipped.LONG], "shipped study")


def _family(dataset: str) -> str | None:
    return public_datasets()[dataset].family


def _trial_rows(study: str) -> Iterator[Row]:
    """Yield a row for each stored trial of a study that the workflow ran."""
    for name, dataset in shipped.shipped_study(study).datasets.items():
        for trace in dataset_traces(study, name):
            key = trace.model_dump(include={"algorithm", "search", "replicate", "metric"})
            key |= {"dataset": name, "task": dataset.task, "family": _family(name)}
            # The stored incumbents count their trials from 1.
            test_scores = {incumbent.trial - 1: incumbent.test for incumbent in trace.leaders}
            for number, (params, score) in enumerate(trace.trials):
                scores = {"validation": score, "test": test_scores.get(number)}
                yield key | {"trial": number, "params": json.dumps(params)} | scores
