"""Collect a decision's trials, and evaluate any way of selecting among them on held-out rows."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from tuneworth.core.errors import UserError
from tuneworth.core.status import StatusKind
from tuneworth.core.wording import listed
from tuneworth.data.settings import TIME
from tuneworth.decisions.analysis.clear_lead import leads_clearly
from tuneworth.decisions.analysis.jackknife import OutOfFoldPredictions
from tuneworth.decisions.analysis.procedures import PROCEDURES, Procedure, without_users_model
from tuneworth.decisions.inputs import DecisionInputs
from tuneworth.decisions.problem import CVProblem
from tuneworth.decisions.records import CVConfig, EvaluationProtocol, FailedTrials, Step, TestRows
from tuneworth.decisions.selection import (
    ModelSelector,
    SelectedModel,
    TrialResult,
    library_defaults,
)
from tuneworth.decisions.settings import BASELINE, CONSTANT, RANDOM_TRIALS, Learner


@dataclass(frozen=True, eq=False)
class CVResults:
    problem: CVProblem
    learners: dict[str, Learner]
    trials: list[TrialResult]  # These are in the order in which they were run.
    is_timed: bool
    sample: "CVResults | None" = None  # If these trials were promoted, this is the search before.

    @property
    def every_trial(self) -> list[TrialResult]:
        return (self.sample.trials if self.sample else []) + self.trials

    @property
    def has_frozen_baseline(self) -> bool:
        return BASELINE in self.learners and bool(self.learners[BASELINE].user_model.is_frozen)

    def procedure_of(self, step: Step) -> Procedure:
        """A frozen model may have seen the validation rows, so it never competes on them."""
        if self.has_frozen_baseline and step in (Step.TUNED, Step.BLEND):
            return without_users_model(PROCEDURES[step])
        return PROCEDURES[step]

    def evaluate(self, procedure: Procedure) -> OutOfFoldPredictions | None:
        """Predict each fold with the model that the procedure selects on other folds."""
        return self._predict([self._select(procedure, fold) for fold in self.problem.folds.tested])

    def final_model(self, procedure: Procedure) -> SelectedModel | None:
        return procedure(ModelSelector(self.problem), self.trials)

    def evaluate_as_selected(self, model: SelectedModel) -> OutOfFoldPredictions | None:
        """Predict the very folds that selected this model, which is optimistically biased."""
        return self._predict([model] * len(self.problem.folds.tested))

    def _select(self, procedure: Procedure, fold: int) -> SelectedModel | None:
        """The sampler has seen this fold's scores, so its proposals look too good on it.

        A proposal is therefore taken only if it clearly beats the trials that were fixed before.
        """
        selector, folds = ModelSelector(self.problem, fold), self.problem.folds
        model = procedure(selector, self.trials)
        if not model or folds.test or not any(self.is_proposal(m.trial) for m in model.weights):
            return model
        fixed = procedure(selector, [trial for trial in self.trials if not self.is_proposal(trial)])
        is_clear = not fixed or leads_clearly(self.problem, folds.selecting(fold), model, fixed)
        return model if is_clear else fixed

    def is_proposal(self, trial: TrialResult) -> bool:
        """Return whether the sampler proposed this trial after it had seen these folds' scores."""
        fixed = max(len(self.learners[trial.algorithm].portfolio), RANDOM_TRIALS - 1)
        return trial.spec.number > fixed and not self.problem.config.raced_from

    def _predict(self, models: list[SelectedModel | None]) -> OutOfFoldPredictions | None:
        outputs, predictions = [], []
        for fold, model in zip(self.problem.folds.tested, models, strict=True):
            if model is None:
                return None
            outputs.append(model.output(self.problem, [fold]))
            predictions.append(model.predictions(self.problem, fold, outputs[-1]))
        return OutOfFoldPredictions(np.concatenate(outputs), np.concatenate(predictions))

    def without_test_set(self) -> "CVResults":
        """Return the results on the validation folds alone, which may decide what is saved."""
        folds = replace(self.problem.folds, test=None)
        trials = [trial for trial in self.trials if not trial.spec.is_ablation]
        return replace(self, problem=replace(self.problem, folds=folds), trials=trials)

    def earliest(self, share: float) -> "CVResults":
        """Return the results after this share of the time or, under `trials`, of the trials."""
        spent = list(
            accumulate(trial.record.seconds if self.is_timed else 1 for trial in self.trials)
        )
        return replace(
            self, trials=self.trials[: sum(so_far <= share * spent[-1] for so_far in spent)]
        )

    def configurations(self, algorithm: str | None = None) -> list[TrialResult]:
        """Return the trials that were compared, whether completed or pruned."""
        return [
            trial
            for trial in self.trials
            if trial.succeeded and not trial.spec.is_ablation
            if trial.algorithm != CONSTANT and algorithm in (None, trial.algorithm)
        ]

    def count_tuned(self, algorithm: str | None = None) -> int:
        return sum(not trial.is_default for trial in self.configurations(algorithm))

    def unscored_defaults(self) -> list[str]:
        """Return the algorithms whose missing default score could pass for a gain from tuning."""
        if BASELINE in self.learners:  # Every gain is then over the user's model.
            return []
        return [
            trial.algorithm
            for trial in library_defaults(self.trials)
            if not trial.succeeded
            if trial.record.status.kind == StatusKind.CRASH or self.count_tuned(trial.algorithm)
        ]

    def protocol(self) -> EvaluationProtocol:
        folds, dataset = self.problem.folds, self.problem.dataset
        on: TestRows = "random folds"
        if folds.test:
            on = "a test file"
        elif folds.are_given:
            on = "given folds"
        elif dataset.splitter == TIME:
            on = "later rows" if dataset.groups is None else "later rows of new groups"
        return EvaluationProtocol(
            on=on, folds=len(folds.tested), fitted_rows=round(folds.mean_training_rows)
        )

    def unweighted(self) -> list[str]:
        trials = (
            trial for trial in self.trials if any(f.ignores_weights for f in trial.record.fits)
        )
        return list(dict.fromkeys(trial.algorithm for trial in trials))

    def failures(self) -> list[FailedTrials]:
        failed = (trial for trial in self.every_trial if not trial.succeeded)
        counts = Counter((trial.algorithm, trial.record.status) for trial in failed)
        return [
            FailedTrials(algorithm=algorithm, status=status, trials=count)
            for (algorithm, status), count in counts.items()
        ]


def collect_results(inputs: DecisionInputs, stored: list[TrialResult]) -> CVResults:
    """Return the trials on the most rows that give a verdict, or raise an error."""
    limit, order = inputs.options.trials, list(inputs.learners)
    trials = [
        t for t in stored if t.algorithm in order and (limit is None or t.spec.number < limit)
    ]
    # Under `trials` they end in any order, and that must decide nothing.
    trials.sort(
        key=lambda trial: (trial.spec.number, order.index(trial.algorithm), trial.spec.file_name)
    )
    if not limit:
        trials.sort(key=lambda trial: trial.record.started)
    needed = _trials_needed(inputs, trials)

    def results_on(config: CVConfig) -> CVResults:
        chosen = [trial for trial in trials if trial.spec.design == config]
        return CVResults(inputs.problem(config), inputs.learners, chosen, is_timed=not limit)

    configs = sorted({trial.spec.design for trial in needed}, key=lambda config: config.size)[::-1]
    search = results_on(next(config for config in configs if not config.raced_from))
    for config in configs:
        is_promotion = config.raced_from == search.problem.config.rows
        if is_promotion and _gives_a_verdict(promoted := results_on(config)):
            return replace(promoted, sample=search)
    return search


def _trials_needed(inputs: DecisionInputs, trials: list[TrialResult]) -> list[TrialResult]:
    """Return the scored trials of the user's model as given or, without one, of any model."""
    if BASELINE not in inputs.learners:
        if scored := [trial for trial in trials if trial.succeeded and trial.algorithm != CONSTANT]:
            return scored
        causes = _causes(trials) + _unsuitable(inputs)
        raise UserError(f"no algorithm could be fitted on {inputs.name!r}.{causes}")
    own = [trial for trial in trials if trial.algorithm == BASELINE and not trial.spec.is_ablation]
    as_given = [trial for trial in own if trial.is_default]
    if not (scored := [trial for trial in as_given if trial.succeeded]):
        raise UserError(
            f"your baseline could not be fitted on {inputs.name!r}.{_causes(as_given)}"
            f"{_remedy(inputs, as_given)}"
        )
    tuned = [trial for trial in own if not trial.is_default]
    if tuned and all(
        trial.record.status.kind in (StatusKind.ERROR, StatusKind.CRASH) for trial in tuned
    ):
        raise UserError(
            f"every trial that tuned your model failed, the first with {tuned[0].spec.params}."
            f"{_causes(tuned[:3])}\n  Give a space whose values your model accepts "
            "(--space, or `space=`)."
        )
    return scored


def _gives_a_verdict(promoted: CVResults) -> bool:
    """Return False for a promotion that stopped before a default and a tuned model had ended."""
    defaults = {
        trial.algorithm for trial in promoted.trials if trial.is_default and trial.succeeded
    }
    return CONSTANT in defaults and bool(defaults - {CONSTANT}) and promoted.count_tuned() > 0


def _causes(trials: list[TrialResult]) -> str:
    failed = [trial for trial in trials if not trial.succeeded]
    causes = [
        f"{trial.algorithm}: {trial.record.status}".replace("UserError: ", "") for trial in failed
    ]
    if any(trial.record.timed_out_at for trial in failed):
        causes.append("Give it more minutes, or use `trials`.")
    return "".join(f"\n  {cause}" for cause in dict.fromkeys(causes))


def _unsuitable(inputs: DecisionInputs) -> str:
    causes = []
    for learner in inputs.chosen_learners:
        if not learner.takes(inputs.table.training_rows):
            causes.append(f"{learner.name} takes at most {learner.max_rows:,} rows")
        elif learner.for_skewed_targets and learner.name not in inputs.learners:
            causes.append(
                f"{learner.name} is for a target that is never negative, and skewed or often 0"
            )
    return "".join(f"\n  {cause}" for cause in causes)


def _remedy(inputs: DecisionInputs, failed: list[TrialResult]) -> str:
    """Return what to check, unless the failure is a timeout or a refusal with its own remedy."""
    statuses = [trial.record.status for trial in failed]
    if all(
        status.kind == StatusKind.TIMEOUT or status.cause.startswith("UserError")
        for status in statuses
    ):
        return ""
    columns = listed(map(repr, inputs.user_columns), most=12)
    return (
        f"\n  It was given the columns {columns}. Check that sklearn's cross_val_score can run "
        "it on those, and put any preprocessing that it needs into a Pipeline."
    )
