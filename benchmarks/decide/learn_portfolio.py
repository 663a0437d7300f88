"""Learn the portfolio of `decide`, on the PMLB families that its benchmark does not use.

Random configurations are each fitted once on one table of each family. Then the portfolio is grown
greedily, by what a configuration adds for its cost to the best model and to the blend (after
Salinas and Erickson 2024). A second run takes up the fits of the first.
"""

import argparse
import random
import time
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from tables import SIZES
from tuneworth.core.struct import Params
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.sources import public_datasets
from tuneworth.data.summary import Column
from tuneworth.decisions.blending import blend_weights
from tuneworth.decisions.catalog import PORTFOLIO_FILE, built_in_learners
from tuneworth.decisions.settings import Portfolio, PortfolioEntry
from tuneworth.decisions.train.fitting import Configuration, fit_configuration
from tuneworth.search.spaces import parse_space, sample

DRAWS = {
    "Linear": 8,
    "LightGBM": 26,
    "XGBoost": 14,
    "SVM": 30,
    "ExtraTrees": 7,
    "RandomForest": 4,
    "HistGradientBoosting": 4,
}
SIZE = 20
FEWEST_ROWS, FITTED_ROWS, SCORED_ROWS = 480, 1200, 2000
MOST_FEATURES, MOST_CLASSES = 90, 7  # beyond these, one table would cost as much as ten others
HEADER = "# Written by `make portfolio`. docs/decide-method.md says how it is learned.\n"


@dataclass(frozen=True)
class Fits:
    """Every configuration on one table. Residuals are scaled so that the constant's error is 1."""

    residuals: Array
    seconds: Array

    def error(self, chosen: list[int]) -> float:
        """The mean of the best model's error and the blend's."""
        residuals = self.residuals[chosen]
        blended = blend_weights(residuals) @ residuals
        return float((residuals**2).sum(axis=1).min() + blended @ blended) / 2


def configurations() -> list[tuple[str, Params]]:
    """The defaults, and then the draws. A draw has the dimensions of both tasks."""
    rng, drawn = random.Random(0), []
    by_task = built_in_learners("classification"), built_in_learners("regression")
    for name, count in DRAWS.items():
        space = parse_space(by_task[0][name].space | by_task[1][name].space)
        drawn += [(name, _rounded(sample(space, rng))) for _ in range(count)]
    return [*((name, {}) for name in DRAWS), *drawn]


def _rounded(params: Params) -> Params:
    return {k: float(f"{v:.2g}") if isinstance(v, float) else v for k, v in params.items()}


def datasets_by_family(cache: Path) -> dict[str, str]:
    """The largest dataset of each family that is in the cache."""
    index = {name.removeprefix("pmlb/"): facts for name, facts in public_datasets().items()}
    judged = {index[name].family for name in SIZES}
    return {
        str(facts.family): name
        for name, facts in sorted(index.items(), key=lambda item: item[1].rows)
        if (cache / name).is_dir()
        and facts.family not in judged
        and facts.rows >= FEWEST_ROWS
        and facts.features <= MOST_FEATURES
        and (facts.task == "regression" or facts.classes <= MOST_CLASSES)
    }


def read(cache: Path, name: str) -> Dataset:
    frame = pd.read_csv(cache / name / f"{name}.tsv.gz", sep="\t").drop_duplicates()
    frame = frame.sample(frac=1, random_state=0)[: FITTED_ROWS + SCORED_ROWS]
    target, X = frame.pop("target").to_numpy(), frame.to_numpy(float)
    columns = [Column(kind="number")] * X.shape[1]
    if public_datasets()[f"pmlb/{name}"].task == "regression":
        return Dataset(X, target.astype(float), "regression", columns, [])
    labels, y = np.unique(target, return_inverse=True)
    return Dataset(X, y, "classification", columns, labels.tolist())


def fit_all(dataset: Dataset) -> Fits:
    fitted, scored = np.split(np.arange(len(dataset.y)), [min(FITTED_ROWS, len(dataset.y) // 2)])
    y = dataset.y[scored]
    truth = np.eye(len(dataset.labels))[y] if dataset.labels else y[:, None]
    learners, residuals, seconds = built_in_learners(dataset.task), [], []
    for name, params in configurations():
        started = time.process_time()
        configuration = Configuration(learners[name], learners[name].active(params), seed=0)
        output = fit_configuration(configuration, dataset, fitted).output(dataset, scored)
        seconds.append(time.process_time() - started)
        residuals.append((output - truth).ravel() / np.linalg.norm(truth - truth.mean(axis=0)))
    return Fits(np.array(residuals), np.array(seconds))


def grow(tables: list[Fits]) -> list[PortfolioEntry]:
    every, defaults = configurations(), list(range(len(DRAWS)))
    # Each table counts by the share of its own room for gain, unless that room is negligible.
    rooms = [max(one.error(defaults) - one.error(list(range(len(every)))), 0.02) for one in tables]
    seconds = np.array([one.seconds for one in tables])
    costs = np.median(seconds / seconds[:, defaults].sum(axis=1, keepdims=True), axis=0)

    def regret(chosen: list[int]) -> float:
        return sum(one.error(chosen) / room for one, room in zip(tables, rooms, strict=True))

    chosen = list(defaults)
    while untried := _eligible(chosen, [name for name, _ in every]):
        before = regret(chosen)
        chosen.append(max(untried, key=lambda n: (before - regret([*chosen, n])) / costs[n] ** 0.5))
    entries = []
    for number in chosen[len(defaults) :]:
        name, params = every[number]
        cost = np.median(seconds[:, number] / seconds[:, list(DRAWS).index(name)])
        entries.append(PortfolioEntry(algorithm=name, params=params, cost=round(float(cost), 1)))
    return entries


def _eligible(chosen: list[int], algorithms: list[str]) -> list[int]:
    """Past its size, the portfolio takes one entry for each algorithm that has none."""
    entries = [algorithms[number] for number in chosen[len(DRAWS) :]]
    return [
        number
        for number, name in enumerate(algorithms)
        if number not in chosen and (len(entries) < SIZE or name not in entries)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pmlb-cache", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True, help="a folder for the fits")
    args = parser.parse_args()
    args.output.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore")
    datasets, tables = datasets_by_family(args.pmlb_cache), []
    for name in datasets.values():
        if not (path := args.output / f"{name}.npz").exists():
            np.savez(path, **vars(fit_all(read(args.pmlb_cache, name))))
        tables.append(Fits(**np.load(path)))
        print(f"{name}: {tables[-1].seconds.sum():.0f} CPU s", flush=True)
    learned = Portfolio(families=sorted(datasets), entries=grow(tables))
    text = yaml.safe_dump(learned.as_json(), default_flow_style=None, sort_keys=False, width=100)
    PORTFOLIO_FILE.write_text(HEADER + text)


if __name__ == "__main__":
    main()
