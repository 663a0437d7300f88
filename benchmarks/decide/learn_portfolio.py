"""Learn the portfolio of `decide`, on real tables and PMLB's, of families that it is not judged on.

The candidates are each fitted once on one table of each family. Then the portfolio is grown
greedily, by what a configuration adds for its cost to the best model and to the blend (after
Salinas and Erickson 2024). The winners of the shipped searches take part if that is shown to help
on held-out families. A second run takes up the fits of the first.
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
from tuneworth.decisions.blending import blend_weights, bounds_of_blend, residuals_of

import cuts
from candidates import DRAWS, candidates
from tuneworth.data.dataset import Array, Dataset, Split
from tuneworth.data.reading.readers import table_from_frame
from tuneworth.data.settings import DatasetOptions
from tuneworth.data.summary import Column
from tuneworth.data.tables import build_dataset
from tuneworth.decisions.catalog import PORTFOLIO_FILE, built_in_learners
from tuneworth.decisions.configuration import Configuration
from tuneworth.decisions.settings import Portfolio, PortfolioEntry
from tuneworth.decisions.train.boosting import find_stages
from tuneworth.decisions.train.fitting import fit_configuration
from tuneworth.sources.planning import public_datasets
from tuneworth.stats.intervals import over_families

SIZE = 24
FEWEST_ROWS, FITTED_ROWS, SCORED_ROWS = 1000, 1000, 2000
FIT_LIMIT = 2  # seconds, as in a short decision. It bounds a booster's rounds
MOST_FEATURES, MOST_CLASSES = 60, 5  # beyond these, one table would cost as much as ten others
JUDGED = {cut.family for cut in cuts.JUDGED}
REAL = [cut for cut in cuts.FOR_LEARNING if not cut.source.startswith("pmlb/")]
CANDIDATES = candidates(JUDGED)
DEFAULTS, TUNED = list(range(len(DRAWS))), list(range(len(DRAWS), len(CANDIDATES)))  # positions
DRAWN = [number for number in TUNED if CANDIDATES[number].won_on is None]
FOLDS = 5  # of families, to judge the portfolio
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

    @property
    def room(self) -> float:
        """What all candidates gain over the defaults. A negligible gain must not count in full."""
        return max(self.error(DEFAULTS) - self.error([*DEFAULTS, *TUNED]), 0.02)


def datasets_by_family(cache: Path) -> dict[str, str]:
    """The largest dataset of each family that is in the cache."""
    index = {name.removeprefix("pmlb/"): facts for name, facts in public_datasets().items()}
    return {
        str(facts.family): name
        for name, facts in sorted(index.items(), key=lambda item: item[1].rows)
        if (cache / name).is_dir()
        and facts.family not in JUDGED
        and facts.rows >= FEWEST_ROWS
        and facts.features <= MOST_FEATURES
        and (facts.task == "regression" or facts.classes <= MOST_CLASSES)
    }


def read_real(cut: cuts.Cut, cache: Path) -> Dataset:
    """As `decide` reads it, with its categories and gaps."""
    frame = pd.concat(cut.parts(cache), ignore_index=True)[: FITTED_ROWS + SCORED_ROWS]
    options = DatasetOptions(target="target", task=cut.task, keep=["target"])
    return build_dataset(table_from_frame(frame), options)[0]


def read_pmlb(name: str, cache: Path) -> Dataset:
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
    for name, params, _ in CANDIDATES:
        started = time.process_time()
        configuration = Configuration(learners[name], learners[name].active(params), seed=0)
        output = _output(configuration, dataset, (fitted, scored))
        seconds.append(time.process_time() - started)
        # As a blend's output is, so that one wild row does not rule a candidate's error.
        output = output.clip(*bounds_of_blend(dataset, fitted) or (0, 1))
        residuals.append((output - truth).ravel() / np.linalg.norm(truth - truth.mean(axis=0)))
    # Errors depend only on the residuals' inner products, which this small factor keeps.
    return Fits(np.linalg.qr(np.array(residuals).T).R.T, np.array(seconds))


def _output(configuration: Configuration, dataset: Dataset, split: Split) -> Array:
    """A tuned booster's is that after its best number of rounds, as a decision would choose it."""
    if not configuration.is_staged:
        return fit_configuration(configuration, dataset, split[0]).output(dataset, split[1])
    outputs = find_stages(configuration, dataset, split, FIT_LIMIT).outputs
    return min(outputs, key=lambda output: (residuals_of(dataset, split[1], output) ** 2).sum())


def fits_on(family: str, read: Callable[[], Dataset], output: Path) -> Fits:
    warnings.simplefilter("ignore")
    # New evidence brings other candidates, whose fits these are not.
    path = output / f"{family}-{joblib.hash(CANDIDATES)}.npz"
    if not path.exists():
        np.savez(path, **vars(fits := fit_all(read())))
        print(f"{family}: {fits.seconds.sum():.0f} CPU s", flush=True)
    return Fits(**np.load(path))


def grow(tables: list[Fits], allowed: list[int]) -> list[int]:
    """The positions of the chosen candidates, in the order in which to try them."""
    rooms = [one.room for one in tables]
    seconds = np.array([one.seconds for one in tables])
    costs = np.median(seconds / seconds[:, DEFAULTS].sum(axis=1, keepdims=True), axis=0)

    def regret(chosen: list[int]) -> float:
        errors = (one.error([*DEFAULTS, *chosen]) for one in tables)
        return sum(error / room for error, room in zip(errors, rooms, strict=True))

    chosen: list[int] = []
    while untried := _eligible(chosen, allowed):
        before = regret(chosen)
        chosen.append(max(untried, key=lambda n: (before - regret([*chosen, n])) / costs[n] ** 0.5))
    return chosen


def _eligible(chosen: list[int], allowed: list[int]) -> list[int]:
    """Past its size, the portfolio takes one entry for each algorithm that has none."""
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
    cost = np.median([one.seconds[number] / one.seconds[default] for one in tables])
    return PortfolioEntry(algorithm=algorithm, params=params, cost=round(float(cost), 1))


def held_out_shares(tables: dict[str, Fits], allowed: list[int]) -> pd.Series:
    """By family, the share of its room that a portfolio closes if it was learned without it."""
    shares, families = {}, sorted(tables)
    for held_out in (families[fold::FOLDS] for fold in range(FOLDS)):
        fair = [number for number in allowed if CANDIDATES[number].won_on not in held_out]
        chosen = grow([tables[one] for one in families if one not in held_out], fair)
        for family in held_out:
            fits = tables[family]
            shares[family] = (fits.error(DEFAULTS) - fits.error([*DEFAULTS, *chosen])) / fits.room
    return pd.Series(shares)


def winners_help(tables: dict[str, Fits]) -> bool:
    without, with_winners = joblib.Parallel(-1)(
        joblib.delayed(held_out_shares)(tables, allowed) for allowed in (DRAWN, TUNED)
    )
    closed, added = over_families(without, 0.95), over_families(with_winners - without, 0.95)
    for label, found in [("Room closed without the winners", closed), ("They add", added)]:
        print(f"{label}: {found.value:.1%} ({found.low:.1%} to {found.high:.1%})")
    return added.ends[0] > 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pmlb-cache", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True, help="a folder for the fits")
    args = parser.parse_args()
    args.output.mkdir(parents=True, exist_ok=True)
    cache = args.pmlb_cache
    datasets = {
        family: partial(read_pmlb, one, cache) for family, one in datasets_by_family(cache).items()
    }
    datasets |= {cut.family: partial(read_real, cut, cache) for cut in REAL}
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
