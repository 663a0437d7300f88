"""Learn the portfolio of `decide` on real tables and on PMLB's, without the evaluation families.

Each candidate is fitted once on one table of each family. The portfolio then grows greedily: it
takes the candidate that most improves the best model and the ensemble, relative to its cost (after
Salinas and Erickson 2024). The winners of the shipped searches take part only if they are shown to
help on held-out families. A second run reuses the fits of the first.
"""

import argparse
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import yaml

import cuts
from candidates import DRAWS, candidates
from tuneworth.data.dataset import Array, Dataset, Split
from tuneworth.data.reading.readers import table_from_frame
from tuneworth.data.settings import DatasetOptions
from tuneworth.data.summary import Column
from tuneworth.data.tables import build_dataset
from tuneworth.decisions.catalog import PORTFOLIO_FILE, built_in_learners
from tuneworth.decisions.configuration import ModelConfiguration
from tuneworth.decisions.ensembling import ensemble_bounds, ensemble_weights, residuals_of
from tuneworth.decisions.settings import Portfolio, PortfolioEntry
from tuneworth.decisions.train.boosting import find_stages
from tuneworth.decisions.train.fitting import fit_configuration
from tuneworth.sources.catalog import public_datasets
from tuneworth.stats.intervals import over_families

SIZE = 24
MIN_ROWS, TRAINING_ROWS, TEST_ROWS = 1000, 1000, 2000
FIT_LIMIT = 2  # As in a short decision, a booster's rounds must fit into this many seconds.
MAX_FEATURES, MAX_CLASSES = 60, 5  # A larger table would cost as much as ten others.
EVALUATION_FAMILIES = {table.family for table in cuts.EVALUATION_TABLES}
REAL_TABLES = [table for table in cuts.DEVELOPMENT_TABLES if not table.source.startswith("pmlb/")]
CANDIDATES = candidates(EVALUATION_FAMILIES)
# These three lists hold positions in CANDIDATES.
DEFAULTS, TUNED = list(range(len(DRAWS))), list(range(len(DRAWS), len(CANDIDATES)))
DRAWN = [number for number in TUNED if CANDIDATES[number].won_on is None]
FOLDS = 5  # The portfolio is evaluated by cross-validation over families.
HEADER = "# Written by `make portfolio`. docs/decide-method.md says how it is learned.\n"


@dataclass(frozen=True)
class Fits:
    """This holds each candidate's residuals and time on one table. A constant has an error of 1."""

    residuals: Array
    seconds: Array

    def error(self, chosen: list[int]) -> float:
        """Return the mean of the best chosen model's squared error and that of their ensemble."""
        residuals = self.residuals[chosen]
        ensemble = ensemble_weights(residuals) @ residuals
        return float((residuals**2).sum(axis=1).min() + ensemble @ ensemble) / 2

    @property
    def possible_gain(self) -> float:
        """The gain of all candidates over the defaults, with a floor for negligible gains."""
        return max(self.error(DEFAULTS) - self.error([*DEFAULTS, *TUNED]), 0.02)


def datasets_by_family(cache: Path) -> dict[str, str]:
    """Return each family's largest suitable dataset in the cache."""
    index = {name.removeprefix("pmlb/"): facts for name, facts in public_datasets().items()}
    return {
        str(facts.family): name
        for name, facts in sorted(index.items(), key=lambda item: item[1].rows)
        if (cache / name).is_dir()
        and facts.family not in EVALUATION_FAMILIES
        and facts.rows >= MIN_ROWS
        and facts.features <= MAX_FEATURES
        and (facts.task == "regression" or facts.classes <= MAX_CLASSES)
    }


def read_real(table: cuts.BenchmarkTable, cache: Path) -> Dataset:
    """Read a real table as `decide` does, with its categories and missing values."""
    frame = pd.concat(table.parts(cache), ignore_index=True)[: TRAINING_ROWS + TEST_ROWS]
    options = DatasetOptions(target="target", task=table.task, keep=["target"])
    return build_dataset(table_from_frame(frame), options)[0]


def read_pmlb(name: str, cache: Path) -> Dataset:
    frame = pd.read_csv(cache / name / f"{name}.tsv.gz", sep="\t").drop_duplicates()
    frame = frame.sample(frac=1, random_state=0)[: TRAINING_ROWS + TEST_ROWS]
    target, X = frame.pop("target").to_numpy(), frame.to_numpy(float)
    columns = [Column(kind="number")] * X.shape[1]
    if public_datasets()[f"pmlb/{name}"].task == "regression":
        return Dataset(X, target.astype(float), "regression", columns, [])
    labels, y = np.unique(target, return_inverse=True)
    return Dataset(X, y, "classification", columns, labels.tolist())


def fit_all(dataset: Dataset) -> Fits:
    train, test = np.split(np.arange(len(dataset.y)), [min(TRAINING_ROWS, len(dataset.y) // 2)])
    y = dataset.y[test]
    target = np.eye(len(dataset.labels))[y] if dataset.labels else y[:, None]
    learners, residuals, seconds = built_in_learners(dataset.task), [], []
    for name, params, _ in CANDIDATES:
        started = time.process_time()
        configuration = ModelConfiguration(learners[name], learners[name].active(params), seed=0)
        output = _output(configuration, dataset, (train, test))
        seconds.append(time.process_time() - started)
        # An ensemble's output is clipped too. Otherwise one extreme row could dominate the error.
        output = output.clip(*((0, 1) if dataset.labels else ensemble_bounds(dataset, train)))
        residuals.append((output - target).ravel() / np.linalg.norm(target - target.mean(axis=0)))
    # Errors depend only on the residuals' inner products, which this small factor keeps.
    return Fits(np.linalg.qr(np.array(residuals).T).R.T, np.array(seconds))


def _output(configuration: ModelConfiguration, dataset: Dataset, split: Split) -> Array:
    """Return the output for the test rows. A tuned booster has its best number of rounds."""
    if not configuration.is_staged:
        return fit_configuration(configuration, dataset, split[0]).output(dataset, split[1])
    outputs = find_stages(configuration, dataset, split, FIT_LIMIT).outputs
    return min(outputs, key=lambda output: (residuals_of(dataset, split[1], output) ** 2).sum())


def fits_on(family: str, read: Callable[[], Dataset], output: Path) -> Fits:
    warnings.simplefilter("ignore")
    # New shipped searches can change the candidates, and the stored fits then no longer apply.
    path = output / f"{family}-{joblib.hash(CANDIDATES)}.npz"
    if not path.exists():
        np.savez(path, **vars(fits := fit_all(read())))
        print(f"{family}: {fits.seconds.sum():.0f} CPU s", flush=True)
    return Fits(**np.load(path))


def grow(tables: list[Fits], allowed: list[int]) -> list[int]:
    """Return the positions of the selected candidates, in the order in which to try them."""
    possible_gains = [fits.possible_gain for fits in tables]
    seconds = np.array([fits.seconds for fits in tables])
    costs = np.median(seconds / seconds[:, DEFAULTS].sum(axis=1, keepdims=True), axis=0)

    def regret(chosen: list[int]) -> float:
        errors = (fits.error([*DEFAULTS, *chosen]) for fits in tables)
        return sum(error / gain for error, gain in zip(errors, possible_gains, strict=True))

    chosen: list[int] = []
    while untried := _eligible(chosen, allowed):
        before = regret(chosen)
        chosen.append(max(untried, key=lambda n: (before - regret([*chosen, n])) / costs[n] ** 0.5))
    return chosen


def _eligible(chosen: list[int], allowed: list[int]) -> list[int]:
    """Return the candidates that may be added. A full portfolio takes only a missing algorithm."""
    entered = {CANDIDATES[number].algorithm for number in chosen}
    return [
        number
        for number in allowed
        if number not in chosen
        and (len(chosen) < SIZE or CANDIDATES[number].algorithm not in entered)
    ]


def entry_of(number: int, tables: list[Fits]) -> PortfolioEntry:
    algorithm, params, _ = CANDIDATES[number]
    default = list(DRAWS).index(algorithm)
    cost = np.median([fits.seconds[number] / fits.seconds[default] for fits in tables])
    return PortfolioEntry(algorithm=algorithm, params=params, cost=round(float(cost), 1))


def held_out_shares(tables: dict[str, Fits], allowed: list[int]) -> pd.Series:
    """Return the share of each family's possible gain that is reached when it is held out."""
    shares, families = {}, sorted(tables)
    for held_out in (families[fold::FOLDS] for fold in range(FOLDS)):
        fair = [number for number in allowed if CANDIDATES[number].won_on not in held_out]
        chosen = grow([tables[name] for name in families if name not in held_out], fair)
        for family in held_out:
            fits = tables[family]
            shares[family] = (
                fits.error(DEFAULTS) - fits.error([*DEFAULTS, *chosen])
            ) / fits.possible_gain
    return pd.Series(shares)


def winners_help(tables: dict[str, Fits]) -> bool:
    without, with_winners = joblib.Parallel(-1)(
        joblib.delayed(held_out_shares)(tables, allowed) for allowed in (DRAWN, TUNED)
    )
    reached, added = over_families(without, 0.95), over_families(with_winners - without, 0.95)
    for label, share in [
        ("Possible gain reached without winners", reached),
        ("Winners add", added),
    ]:
        print(f"{label}: {share.value:.1%} ({share.low:.1%} to {share.high:.1%})")
    return added.ends[0] > 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pmlb-cache", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True, help="a folder for the fits")
    args = parser.parse_args()
    args.output.mkdir(parents=True, exist_ok=True)
    cache = args.pmlb_cache
    datasets = {
        family: partial(read_pmlb, name, cache)
        for family, name in datasets_by_family(cache).items()
    }
    datasets |= {table.family: partial(read_real, table, cache) for table in REAL_TABLES}
    tables = joblib.Parallel(-1)(
        joblib.delayed(fits_on)(family, read, args.output) for family, read in datasets.items()
    )
    allowed = TUNED if winners_help(dict(zip(datasets, tables, strict=True))) else DRAWN
    chosen = grow(tables, allowed)
    won_on = [family for number in chosen if (family := CANDIDATES[number].won_on)]
    learned = Portfolio(
        families=sorted({*datasets, *won_on}), entries=[entry_of(n, tables) for n in chosen]
    )
    text = yaml.safe_dump(learned.as_json(), default_flow_style=None, sort_keys=False, width=100)
    PORTFOLIO_FILE.write_text(HEADER + text)
    print(f"{len(chosen)} entries of {len(allowed)} candidates, {len(won_on)} of them winners")


if __name__ == "__main__":
    main()
