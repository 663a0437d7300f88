"""The procedure of each step: how it selects a model among the trials."""

from collections.abc import Callable

from tuneworth.decisions.records import Step, TrialSpec
from tuneworth.decisions.selection import (
    CandidateModel,
    ModelSelector,
    SelectedModel,
    TrialResult,
    baselines,
    library_defaults,
)
from tuneworth.decisions.settings import BASELINE, CONSTANT

# A procedure returns None if it has nothing to select from.
Procedure = Callable[[ModelSelector, list[TrialResult]], SelectedModel | None]


def best_among(is_eligible: Callable[[TrialResult], bool], postprocess: bool = True) -> Procedure:
    return lambda selector, trials: selector.best(list(filter(is_eligible, trials)), postprocess)


def best_default(selector: ModelSelector, trials: list[TrialResult]) -> SelectedModel | None:
    return selector.best(library_defaults(trials), postprocess=False)


def _baseline(selector: ModelSelector, trials: list[TrialResult]) -> SelectedModel | None:
    return selector.best(baselines(trials), postprocess=False)


def _postprocessed_baseline(
    selector: ModelSelector, trials: list[TrialResult]
) -> SelectedModel | None:
    return selector.best(baselines(trials))


def ablation_of(procedure: Procedure, is_wanted: Callable[[TrialSpec], bool]) -> Procedure:
    """Return a procedure that takes the ablation of the default which `procedure` selects."""

    def select(selector: ModelSelector, trials: list[TrialResult]) -> SelectedModel | None:
        whole = procedure(selector, trials)
        for trial in trials:
            if (
                whole
                and is_wanted(trial.spec)
                and trial.succeeded
                and trial.algorithm in whole.algorithms
            ):
                return SelectedModel({CandidateModel(trial): 1.0})
        return None

    return select


def without_users_model(procedure: Procedure) -> Procedure:
    return lambda selector, trials: procedure(
        selector, [trial for trial in trials if trial.algorithm != BASELINE]
    )


PROCEDURES: dict[Step, Procedure] = {
    Step.CONSTANT: best_among(lambda trial: trial.algorithm == CONSTANT),
    Step.BASELINE: _baseline,
    Step.THRESHOLD: _postprocessed_baseline,
    Step.ADJUSTED: _postprocessed_baseline,
    Step.BASELINE_TUNED: best_among(lambda trial: trial.algorithm == BASELINE),
    Step.TUNED: ModelSelector.best,
    Step.BLEND: ModelSelector.ensemble,
    Step.HALF_ROWS: ablation_of(_baseline, lambda spec: spec.half_rows),
}
