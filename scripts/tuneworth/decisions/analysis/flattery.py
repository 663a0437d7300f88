"""By how much a random split overrates a model that is to predict later rows."""

import math
from dataclasses import replace

from tuneworth.core.status import OK
from tuneworth.data.dataset import date_columns
from tuneworth.data.settings import TIME
from tuneworth.decisions.analysis.evidence import PROCEDURES, Evidence
from tuneworth.decisions.analysis.intervals import Judge, unpaired_gain
from tuneworth.decisions.choices import Candidate, Choice
from tuneworth.decisions.problem import Problem
from tuneworth.decisions.records import Aside, Flattery, Step
from tuneworth.decisions.scoring import Scoring
from tuneworth.stats.estimate import Estimate


def measure_flattery(evidence: Evidence, confidence: float) -> Flattery | None:
    """Measured on the baseline."""
    problem, baseline = evidence.problem, evidence.final_choice(PROCEDURES[Step.BASELINE])
    if problem.split_otherwise is None or baseline is None:
        return None
    (default,) = baseline.weights
    asides = [one for one in evidence.repeats[0] if one.request.aside == Aside.OTHER_SPLIT]
    twin = next((one for one in asides if one.algorithm == default.algorithm), None)
    if twin is None or twin.trial.status != OK:
        return None
    # No threshold was fitted for the other split, so such a metric cannot compare the two.
    scoring = problem.scoring
    scoring = Scoring.by_name("roc_auc", problem.dataset) if scoring.fits_threshold else scoring
    own = _score(replace(problem, scoring=scoring), default, confidence)
    other = _score(replace(problem.split_otherwise, scoring=scoring), twin, confidence)
    later, random = (own, other) if problem.dataset.splitter == TIME else (other, own)
    if not math.isfinite(later.value + random.value):
        return None
    return Flattery(
        algorithm=default.algorithm,
        column=evidence.time or problem.dataset.columns[date_columns(problem.dataset)[0]].name,
        objective=scoring.objective,
        at_random=random.value,
        on_later_rows=later.value,
        gain=unpaired_gain(scoring.objective, later, random),
    )


def _score(problem: Problem, candidate: Candidate, confidence: float) -> Estimate:
    tested = Evidence(problem, [], [[candidate]]).test(lambda *_: Choice({candidate: 1.0}))
    assert tested is not None  # every fold has that one to choose
    judge = Judge(problem, confidence, widen_for_refit=False)
    return judge.score(judge.scores(tested))
