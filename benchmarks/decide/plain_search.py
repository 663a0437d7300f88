"""The defaults and a TPE search on one table. Cross-validation chooses; the truth only scores.

Five folds choose the best default of seven algorithms, and the SVM sits out above 5,000 rows. Each
algorithm has its own TPE, since one over all of them soon tries a single algorithm. They take
turns: all up to trial 70, the best four up to 140, and then the best two. A booster stops early on
its first fold, and keeps that number of rounds. A trial is pruned after any fold that leaves it
less than one chance in ten of catching the leader. Each default and each new leader is fitted on
the whole table and scored on the truth, so a gain can be negative.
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
RANDOM_TRIALS = 6  # of each algorithm, before its TPE has enough to go by
# One TPE over all algorithms soon tries a single one. So each has its own, and they take turns:
# from these trials on, only so many of the best.
CONTENDERS = {70: 4, 140: 2}
HOPELESS = 1.28  # standard errors behind the leader: one chance in ten of catching up
METRICS = {"r2": r2_score, "roc_auc": roc_auc_score, "brier_skill": d2_brier_score}


def metric_of(classes: int) -> str:
    return {0: "r2", 2: "roc_auc"}.get(classes, "brier_skill")


def row_scores(y: Array, output: Array, classes: int) -> Array:
    """The score plus each row's influence on it.

    So their mean is the score, and two models' differences give the standard error of a gain. For
    ROC AUC that is DeLong's.
    """
    if classes == 2:
        wins, shares = rankdata(output), np.bincount(y) / len(y)
        for label in (0, 1):
            own = y == label
            below = (wins[own] - rankdata(output[own])) / (~own).sum()
            wins[own] = below if label else 1 - below
        return np.asarray(wins.mean() + (wins - wins.mean()) / shares[y])
    target = np.eye(classes)[y] if classes else y[:, None]
    errors = ((target - output.reshape(target.shape)) ** 2).sum(axis=1)
    spreads = ((target - target.mean(axis=0)) ** 2).sum(axis=1)
    left = errors.mean() / spreads.mean()
    return np.asarray(1 - left - (errors - left * spreads) / spreads.mean())


def standard_error(differences: Array) -> float:
    return float(differences.std(ddof=1) / len(differences) ** 0.5)


@dataclass(frozen=True)
class Problem:
    folds: list[Split]
    whole: Split  # fits the table, and scores the truth

    @property
    def spaces(self) -> dict[str, dict[str, optuna.distributions.BaseDistribution]]:
        return spaces(len(self.whole.fitted), self.whole.classes)

    @classmethod
    def read(cls, folder: Path, task: str) -> "Problem":
        table, truth = (pd.read_csv(folder / name) for name in ("table.csv", "truth.csv"))
        y, y_truth, classes = table.pop("target").to_numpy(), truth.pop("target").to_numpy(), 0
        if task == "classification":
            labels, codes = np.unique(np.r_[y, y_truth], return_inverse=True)
            y, y_truth, classes = codes[: len(y)], codes[len(y) :], len(labels)
        splitter = (StratifiedKFold if classes else KFold)(FOLDS, shuffle=True, random_state=0)
        folds = [
            Split(table.iloc[fitted], y[fitted], table.iloc[scored], y[scored], classes)
            for fitted, scored in splitter.split(table, y)
        ]
        return cls(folds, Split(table, y, truth, y_truth, classes))


@dataclass(frozen=True)
class Model:
    """A default, whose trial is 0, or a trial that took the lead."""

    trial: int
    algorithm: str
    params: Params
    by_fold: list[Array]  # the validation rows' scores
    truth_output: Array
    cpu_seconds: float  # of the search up to here

    @property
    def validation(self) -> float:
        return float(np.mean([scores.mean() for scores in self.by_fold]))


def _new_study() -> optuna.Study:
    sampler = optuna.samplers.TPESampler(n_startup_trials=RANDOM_TRIALS, multivariate=True, seed=0)
    return optuna.create_study(direction="maximize", sampler=sampler)


@dataclass
class Search:
    """All of its state is here, the samplers' too, so a resumed search ends as an unbroken one."""

    studies: dict[str, optuna.Study]
    models: list[Model] = field(default_factory=list)
    trials: int = 0
    pruned: int = 0
    cpu_seconds: float = 0
    _step_started: float = 0

    @property
    def best_default(self) -> Model:
        return max((one for one in self.models if not one.trial), key=lambda one: one.validation)

    @property
    def leader(self) -> Model:
        return max(self.models, key=lambda one: one.validation)

    def step(self, problem: Problem) -> None:
        """Fit the next default, or else run the next trial."""
        self._step_started = time.process_time()
        if len(self.models) < len(self.studies):
            algorithm = list(self.studies)[len(self.models)]
            by_fold = [_scores(fold, fold.output(algorithm, {})) for fold in problem.folds]
            self._keep(problem, algorithm, {}, by_fold)
        else:
            study = self.studies[algorithm := self._whose_turn()]
            self.trials += 1
            trial = study.ask(problem.spaces[algorithm])
            study.tell(trial, self._try(problem, algorithm, _rounded(trial.params), trial.number))
        self.cpu_seconds += time.process_time() - self._step_started

    def _whose_turn(self) -> str:
        names = list(self.studies)
        for first_trial, count in CONTENDERS.items():
            if self.trials >= first_trial:
                names = sorted(names, key=lambda name: -self.studies[name].best_value)[:count]
        return min(names, key=lambda name: len(self.studies[name].get_trials(deepcopy=False)))

    def _try(self, problem: Problem, algorithm: str, params: Params, turn: int) -> float:
        """The validation score. For a pruned trial it is the leader's, less the lag so far."""
        leader, scores = self.leader, {}
        # Each fold is first in turn, so that no one fold sets all rounds and does all pruning.
        for number in np.roll(range(FOLDS), turn):
            fold = problem.folds[number]
            if algorithm in ROUNDS and ROUNDS[algorithm] not in params:
                output, rounds = fold.output_and_rounds(algorithm, params)
                params = params | {ROUNDS[algorithm]: int(rounds)}
            else:
                output = fold.output(algorithm, params)
            scores[number] = _scores(fold, output)
            lead = np.concatenate([scores[seen] - leader.by_fold[seen] for seen in scores])
            unseen = 1 - len(scores) / FOLDS
            if unseen and lead.mean() < -HOPELESS * standard_error(lead) * unseen**0.5:
                self.pruned += 1
                return leader.validation + float(lead.mean())
        by_fold = [scores[number] for number in range(FOLDS)]
        validation = float(np.mean([one.mean() for one in by_fold]))
        if validation > leader.validation:
            self._keep(problem, algorithm, params, by_fold)
        return validation

    def _keep(self, problem: Problem, algorithm: str, params: Params, by_fold: list[Array]) -> None:
        output = problem.whole.output(algorithm, params)
        seconds = self.cpu_seconds + time.process_time() - self._step_started
        self.models.append(Model(self.trials, algorithm, params, by_fold, output, seconds))


def _scores(split: Split, output: Array) -> Array:
    return row_scores(split.y_scored, output, split.classes)


def _rounded(params: Params) -> Params:
    """Before the fit, so that the short value that is stored is the one that was used."""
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
