"""Fit the defaults and run a TPE search on one table, without any of tuneworth's code.

Five-fold cross-validation selects the best default of seven algorithms. The SVM is left out above
5,000 rows. Each algorithm has its own TPE study, since a joint study soon tries only one algorithm.
The studies take turns: all of them up to trial 70, the best four up to 140, and then the best two.

A booster stops early on its first fold, and keeps that number of rounds. A trial is pruned after
any fold that leaves it less than a 10% chance of beating the incumbent, the best trial so far.

Each default and each new incumbent is refitted on the whole table and scored on the test set. The
test set selects nothing, so a gain can be negative.
"""

import pickle
import time
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import optuna
import pandas as pd
from scipy.stats import rankdata
from sklearn.metrics import d2_brier_score, r2_score, roc_auc_score
from sklearn.model_selection import KFold, StratifiedKFold

from plain_models import ROUNDS, Array, Params, Split, spaces

FOLDS = 5
STARTUP_TRIALS = 6  # Each algorithm's TPE begins with this many random trials.
ALGORITHMS_KEPT = {70: 4, 140: 2}  # From each of these trials on, only so many algorithms go on.
PRUNING_Z = 1.28  # A trial so many standard errors behind has a 10% chance of catching up.
METRICS = {"r2": r2_score, "roc_auc": roc_auc_score, "brier_skill": d2_brier_score}


def metric_of(classes: int) -> str:
    return {0: "r2", 2: "roc_auc"}.get(classes, "brier_skill")


def row_scores(y: Array, output: Array, classes: int) -> Array:
    """Return for each row the overall score plus that row's influence on it.

    The mean of these values is the score, and their differences between two models give the
    standard error of a gain. For ROC AUC, that is DeLong's standard error.
    """
    if classes == 2:
        wins, shares = rankdata(output), np.bincount(y) / len(y)
        for label in (0, 1):
            in_class = y == label
            below = (wins[in_class] - rankdata(output[in_class])) / (~in_class).sum()
            wins[in_class] = below if label else 1 - below
        return np.asarray(wins.mean() + (wins - wins.mean()) / shares[y])
    target = np.eye(classes)[y] if classes else y[:, None]
    errors = ((target - output.reshape(target.shape)) ** 2).sum(axis=1)
    spreads = ((target - target.mean(axis=0)) ** 2).sum(axis=1)
    unexplained = errors.mean() / spreads.mean()
    return np.asarray(1 - unexplained - (errors - unexplained * spreads) / spreads.mean())


def standard_error(differences: Array) -> float:
    return float(differences.std(ddof=1) / len(differences) ** 0.5)


@dataclass(frozen=True)
class Problem:
    folds: list[Split]
    whole: Split  # This split trains on the whole table, and tests on the test set.

    @property
    def spaces(self) -> dict[str, dict[str, optuna.distributions.BaseDistribution]]:
        return spaces(len(self.whole.X_train), self.whole.classes)

    @classmethod
    def read(cls, folder: Path, task: str) -> "Problem":
        train, test = (pd.read_csv(folder / name) for name in ("table.csv", "truth.csv"))
        y, y_test, classes = train.pop("target").to_numpy(), test.pop("target").to_numpy(), 0
        if task == "classification":
            labels, codes = np.unique(np.r_[y, y_test], return_inverse=True)
            y, y_test, classes = codes[: len(y)], codes[len(y) :], len(labels)
        splitter = (StratifiedKFold if classes else KFold)(FOLDS, shuffle=True, random_state=0)
        folds = [
            Split(train.iloc[training], y[training], train.iloc[validation], y[validation], classes)
            for training, validation in splitter.split(train, y)
        ]
        return cls(folds, Split(train, y, test, y_test, classes))


@dataclass(frozen=True)
class Model:
    """A model is a default, which has the trial number 0, or a trial that became the incumbent."""

    trial: int
    algorithm: str
    params: Params
    by_fold: list[Array]  # These are the `row_scores` of each validation fold.
    test_output: Array
    cpu_seconds: float  # The search had taken this long when it found the model.

    @property
    def validation(self) -> float:
        return float(np.mean([scores.mean() for scores in self.by_fold]))


def _new_study() -> optuna.Study:
    sampler = optuna.samplers.TPESampler(n_startup_trials=STARTUP_TRIALS, multivariate=True, seed=0)
    return optuna.create_study(direction="maximize", sampler=sampler)


@dataclass
class Search:
    """A search holds all of its state, even its samplers', so that resuming changes no result."""

    studies: dict[str, optuna.Study]
    models: list[Model] = field(default_factory=list)
    trials: int = 0
    pruned: int = 0
    cpu_seconds: float = 0
    _step_started: float = 0

    @property
    def best_default(self) -> Model:
        return max(
            (model for model in self.models if not model.trial), key=lambda model: model.validation
        )

    @property
    def incumbent(self) -> Model:
        return max(self.models, key=lambda model: model.validation)

    def step(self, problem: Problem) -> None:
        """Fit the next default, or else run the next trial."""
        self._step_started = time.process_time()
        if len(self.models) < len(self.studies):
            algorithm = list(self.studies)[len(self.models)]
            by_fold = [_scores(fold, fold.output(algorithm, {})) for fold in problem.folds]
            self._keep(problem, algorithm, {}, by_fold)
        else:
            study = self.studies[algorithm := self._next_algorithm()]
            self.trials += 1
            trial = study.ask(problem.spaces[algorithm])
            study.tell(
                trial, self._run_trial(problem, algorithm, _rounded(trial.params), trial.number)
            )
        self.cpu_seconds += time.process_time() - self._step_started

    def _next_algorithm(self) -> str:
        names = list(self.studies)
        for first_trial, count in ALGORITHMS_KEPT.items():
            if self.trials >= first_trial:
                names = sorted(names, key=lambda name: -self.studies[name].best_value)[:count]
        return min(names, key=lambda name: len(self.studies[name].get_trials(deepcopy=False)))

    def _run_trial(self, problem: Problem, algorithm: str, params: Params, turn: int) -> float:
        """Cross-validate a trial, and return its score.

        A pruned trial gets the incumbent's score plus its mean difference from it so far.
        """
        incumbent, scores = self.incumbent, {}
        # The folds take turns to be first, so that no single fold sets all rounds or prunes all.
        for number in np.roll(range(FOLDS), turn):
            fold = problem.folds[number]
            if algorithm in ROUNDS and ROUNDS[algorithm] not in params:
                output, rounds = fold.output_and_rounds(algorithm, params)
                params = params | {ROUNDS[algorithm]: int(rounds)}
            else:
                output = fold.output(algorithm, params)
            scores[number] = _scores(fold, output)
            differences = np.concatenate(
                [scores[seen] - incumbent.by_fold[seen] for seen in scores]
            )
            unseen = 1 - len(scores) / FOLDS
            if (
                unseen
                and differences.mean() < -PRUNING_Z * standard_error(differences) * unseen**0.5
            ):
                self.pruned += 1
                return incumbent.validation + float(differences.mean())
        by_fold = [scores[number] for number in range(FOLDS)]
        validation = float(np.mean([fold_scores.mean() for fold_scores in by_fold]))
        if validation > incumbent.validation:
            self._keep(problem, algorithm, params, by_fold)
        return validation

    def _keep(self, problem: Problem, algorithm: str, params: Params, by_fold: list[Array]) -> None:
        output = problem.whole.output(algorithm, params)
        seconds = self.cpu_seconds + time.process_time() - self._step_started
        self.models.append(Model(self.trials, algorithm, params, by_fold, output, seconds))


def _scores(split: Split, output: Array) -> Array:
    return row_scores(split.y_test, output, split.classes)


def _rounded(params: Params) -> Params:
    """Round parameters before the fit, so that the short values stored are the ones used."""
    return {
        name: float(f"{value:.3g}") if isinstance(value, float) else value
        for name, value in params.items()
    }


def run_search(problem: Problem, trials: int, checkpoint: Path) -> Search:
    search = Search({algorithm: _new_study() for algorithm in problem.spaces})
    if checkpoint.exists():
        search = pickle.loads(checkpoint.read_bytes())
    while search.trials < trials:
        search.step(problem)
        (partial := checkpoint.with_suffix(".partial")).write_bytes(pickle.dumps(search))
        partial.replace(checkpoint)
    return search
