"""Report what a decision found out about the user's own model."""

from tuneworth.decisions.analysis.comparison import StepComparison
from tuneworth.decisions.inputs import DecisionInputs
from tuneworth.decisions.records import Step, StepResult, UserModelResult
from tuneworth.decisions.settings import BASELINE, CONSTANT
from tuneworth.decisions.user_model.last_step import LastStep
from tuneworth.decisions.user_model.parameters import set_params_call
from tuneworth.models.composition import describe_estimator
from tuneworth.search.bounds import values_at_bounds

# A model seems mishandled if its lead over a constant is under this share of the best step's.
_SHARE_OF_BEST = 0.25


def user_model_result(
    inputs: DecisionInputs, comparison: StepComparison, steps: dict[Step, StepResult], best: Step
) -> UserModelResult | None:
    """Return the findings on the user's model, if any. `best` is the best step on validation."""
    if (learner := inputs.learners.get(BASELINE)) is None:
        return None
    user, ours = learner.user_model, best if best == Step.TUNED else Step.BLEND
    refused = steps[Step.BASELINE].recipe.members[0].preparation.refused_columns
    result = UserModelResult(
        estimator=type(LastStep.of(user.estimator).estimator).__name__,
        has_space=bool(learner.space),
        description=describe_estimator(user.estimator),
        columns=[name for name in inputs.user_columns if name not in refused],
        has_fewer_columns=user.has_fewer_columns,
        seems_mishandled=_scores_like_a_constant(comparison, comparison.reference, ours),
        is_frozen=user.is_frozen,
    )
    if user.search_space is not None:
        result = result.but(search="fitted" if user.was_tuned else "unfitted")
    if inputs.constraints:
        left_out = [
            other.name for other in inputs.suitable_learners if other.name not in inputs.learners
        ]
        result = result.but(constraints=inputs.constraints.description, unconstrained=left_out)
    if (tuned := steps.get(Step.BASELINE_TUNED)) is None:
        return result
    params = tuned.recipe.members[0].params
    result = result.but(
        call=set_params_call(learner, params),
        at_bounds=values_at_bounds(learner.space, params) if user.has_given_space else [],
        is_mended_by_tuning=result.seems_mishandled
        and not _scores_like_a_constant(comparison, Step.BASELINE_TUNED, ours),
    )
    if inputs.learners.keys() <= {CONSTANT, BASELINE}:
        return result
    return result.but(switching=comparison.reported_gain(Step.BASELINE_TUNED, ours))


def _scores_like_a_constant(comparison: StepComparison, step: Step, ours: Step) -> bool:
    """Return whether a step is hardly better than a constant, while our step is clearly better."""
    lead, our_lead = (comparison.gain(Step.CONSTANT, after).value for after in (step, ours))
    return (
        comparison.is_shown_to_beat_constant(ours)
        and not comparison.is_shown_to_beat_constant(step)
        and lead < _SHARE_OF_BEST * our_lead
    )
