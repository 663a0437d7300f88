"""Selecting among many trials adds no optimistic bias to a score."""

import numpy as np
import pytest

from decision_problems import problem_of
from decision_runs import PlannedDecision, features
from tuneworth.core.status import OK
from tuneworth.data.dataset import Dataset
from tuneworth.decisions import records
from tuneworth.decisions.analysis.cv_results import CVResults
from tuneworth.decisions.catalog import built_in_learners
from tuneworth.decisions.records import FoldResult, Step, TrialSpec
from tuneworth.decisions.selection import ModelSelector, TrialResult
from tuneworth.decisions.train.pruning import validation_scores
from tuneworth.stats.verdict import Verdict

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("true_gain", [0, 0.3])
def test_a_search_that_has_seen_every_fold_overstates_no_gain_and_hides_no_clear_one(true_gain):
    """Trial 9 stands for a search's pick: of 300 equally good models, the best on all rows."""
    rng, found = np.random.default_rng(0), []
    learner = built_in_learners("regression")["Linear"]
    for _ in range(10):
        problem = problem_of(
            Dataset(np.zeros((500, 1)), y := rng.normal(size=500), "regression", [], [])
        )
        errors = rng.normal(size=500) + 0.5 * rng.normal(size=(301, 500))
        picked = errors[1 + (errors[1:] ** 2).sum(axis=1).argmin()] * (1 - true_gain)
        trials = [trial_result(problem, 0, y + errors[0]), trial_result(problem, 9, y + picked)]
        evidence = CVResults(problem, {"Linear": learner}, trials, is_timed=False)
        tested = evidence.evaluate(ModelSelector.best).predictions
        found.append(
            1
            - np.linalg.norm(tested - y[problem.folds.rows_of(range(5))])
            / np.linalg.norm(errors[0])
        )
    assert np.mean(found) == pytest.approx(true_gain, abs=0.05 if true_gain else 0.025)


def trial_result(problem, number, predictions):
    folds = problem.folds
    fits = [
        FoldResult(
            fold=n, outputs=[problem.encode_output(predictions[folds.rows_of([n])])], seconds=0
        )
        for n in folds.tested
    ]
    request = TrialSpec(design=problem.config, number=number, params={})
    trial = records.DecisionTrialRecord(status=OK, request=request, started=0, fits=fits)
    return TrialResult(
        "Linear", trial.but(validations=[validation_scores(problem, "Linear", fits, 0)])
    )


def test_the_best_of_many_guesses_is_not_credited_with_its_luck(tmp_path):
    """Each configuration guesses at random, so every true AUC is 0.5."""
    X, rng = features(200)
    guess = {"class": "sklearn.dummy.DummyClassifier", "task": "classification"}
    guess |= {"fixed": {"strategy": "stratified"}, "space": {"random_state": {"int": [0, 10**6]}}}
    frame = X.assign(y=rng.integers(0, 2, 200))
    made = PlannedDecision(
        tmp_path, frame, "classification", ["Guess"], {"Guess": guess}, trials=60
    )
    tuned = made.decision.steps[Step.TUNED]
    assert tuned.score.low < 0.5 < tuned.score.high and tuned.verdict == Verdict.UNDECIDED
    merits = [np.mean(one.validations[0].merits) for one in made.trials("Guess") if one.validations]
    assert tuned.score.value + tuned.optimism == pytest.approx(max(merits))
    assert max(merits) > 0.56 and tuned.optimism > 0.01
