"""Fit the recommended model in the workers, so that a hang or a crash there is outlived."""

import pickle
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import methodcaller
from typing import Any, NamedTuple

import cloudpickle
from sklearn.pipeline import Pipeline

from tuneworth.core.errors import UserError
from tuneworth.core.worker_tasks import TaskFailure
from tuneworth.core.workers import Workers
from tuneworth.decisions.inputs import DecisionInputs
from tuneworth.decisions.problem import CVProblem
from tuneworth.decisions.records import (
    IMPORTANCES,
    Decision,
    FailedTrials,
    ModelSpec,
    SavedModel,
    Step,
)
from tuneworth.decisions.settings import BASELINE
from tuneworth.decisions.train.budget import Resources, worker_count
from tuneworth.decisions.train.final_model import FinalModelFitter, FittedFeatures, FittedMember
from tuneworth.decisions.train.importance import (
    ColumnShuffler,
    ShuffledOutputs,
    permutation_importances,
)
from tuneworth.decisions.train.rebuild import RebuildScript, ScriptedModel, rebuild_script
from tuneworth.decisions.train.refitting import as_saved_model

# A fit may take this many times its estimate, and these seconds besides, before it is stopped.
_ROOM_FOR_A_FIT, _EXTRA_SECONDS = 10, 15
_FEATURES, _SCRIPT = "the features", "rebuild.py"


class FinalFit(NamedTuple):
    decision: Decision  # It now describes the saved model too.
    model: Pipeline
    script: RebuildScript | None


@dataclass(frozen=True, eq=False)
class _FinalFitWorker:
    """What a worker does after the search. A task is a call of one of these methods."""

    fitter: FinalModelFitter
    shuffler: ColumnShuffler
    target: str
    weight: str | None

    def load(self) -> Callable[[methodcaller], bytes]:
        return self._run

    def _run(self, task: methodcaller) -> bytes:
        with warnings.catch_warnings(action="ignore"):
            # Unlike the standard pickle, this can return a class that was defined in a notebook.
            return bytes(cloudpickle.dumps(task(self)))

    def member(self, spec: ModelSpec, position: int) -> FittedMember:
        return self.fitter.fit_member(spec, position)

    def features(self, spec: ModelSpec) -> FittedFeatures:
        return self.fitter.fit_features(spec)

    def shuffled(self, spec: ModelSpec, position: int) -> list[ShuffledOutputs]:
        return self.shuffler.outputs_of(self.fitter.configurations(spec)[position])

    def script(self, spec: ModelSpec) -> RebuildScript | None:
        fitter = self.fitter
        model = ScriptedModel(
            spec, fitter.configurations(spec), fitter.features(spec), fitter.rows(spec), fitter.seed
        )
        return rebuild_script(model, self.target, self.weight)


def fit_recommended_model(
    inputs: DecisionInputs,
    decision: Decision,
    problem: CVProblem,
    expected_seconds: float,
    resources: Resources,
) -> FinalFit:
    """Fit the recommended model, measure its feature importances, and write its script."""
    spec = decision.steps[decision.recommended].recipe
    fitter = FinalModelFitter(inputs.table.training_part, inputs.learners, inputs.seed)
    positions = range(len(spec.members))
    tasks: dict[Any, methodcaller] = {at: methodcaller("member", spec, at) for at in positions}
    has_importances = decision.beats_constant and decision.recommended != Step.CONSTANT
    shuffles = [(IMPORTANCES, at) for at in positions if has_importances]
    tasks |= {key: methodcaller("shuffled", spec, key[1]) for key in shuffles}
    tasks |= {_FEATURES: methodcaller("features", spec), _SCRIPT: methodcaller("script", spec)}

    worker = _FinalFitWorker(fitter, ColumnShuffler(problem), inputs.target, inputs.weight)
    count = min(worker_count(inputs, resources.cores), len(tasks))
    time_limit = round(_ROOM_FOR_A_FIT * expected_seconds + _EXTRA_SECONDS)
    outcomes: dict[Any, Any] = {}
    with Workers[methodcaller, bytes](worker.load, count, resources.last_try) as workers:
        for key, outcome in _outcomes(workers, tasks, time_limit):
            if isinstance(outcome, TaskFailure) and key not in shuffles:
                part = key if isinstance(key, str) else spec.members[key].algorithm
                raise _failure_of(part, outcome)
            outcomes[key] = outcome

    script = pickle.loads(outcomes.pop(_SCRIPT))
    if shuffles:
        decision = _with_importances(decision, problem, [outcomes.pop(key) for key in shuffles])
    model, saved = _assembled(fitter, spec, outcomes, inputs.array_width)
    return FinalFit(decision.but(saved=saved), model, script)


def _with_importances(decision: Decision, problem: CVProblem, by_member: list[Any]) -> Decision:
    """Add the importances, or their failure: a user's pipeline may fail on a sample of the rows."""
    for outcome in by_member:
        if isinstance(outcome, TaskFailure):
            failure = FailedTrials(algorithm=IMPORTANCES, status=outcome.status, trials=1)
            return decision.but(failures=[*decision.failures, failure])
    spec, outputs = decision.steps[decision.recommended].recipe, list(map(pickle.loads, by_member))
    with warnings.catch_warnings(action="ignore"):
        importances = permutation_importances(problem, spec, outputs)
    return decision.but(importances=importances, explains_saved_model=True)


def _outcomes(
    workers: Workers[methodcaller, bytes], tasks: dict[Any, methodcaller], time_limit: float
) -> Iterator[tuple[Any, bytes | TaskFailure]]:
    """Run the tasks, and yield each one's key and outcome as it ends."""
    waiting, keys = list(tasks.values()), {id(task): key for key, task in tasks.items()}
    for _ in tasks:
        while waiting and workers.free:
            workers.start(waiting.pop(0), time_limit)
        ended = workers.next_outcome()
        assert ended is not None
        yield keys[id(ended[0])], ended[1]


def _failure_of(part: str, failure: TaskFailure) -> UserError:
    name = "your model" if part == BASELINE else part
    remedy = "Check that it can be fitted on all rows"
    if part != BASELINE:
        remedy = "Decide again, or leave the cause out of the algorithms"
    error = UserError(f"the final fit of {name} on all rows failed ({failure.status}). {remedy}.")
    if failure.traceback:
        error.add_note(failure.traceback)
    return error


def _assembled(
    fitter: FinalModelFitter, spec: ModelSpec, pickled: dict[Any, bytes], array_width: int
) -> tuple[Pipeline, SavedModel]:
    features = pickle.loads(pickled[_FEATURES])
    members = [pickle.loads(pickled[position]) for position in range(len(spec.members))]
    model = as_saved_model(fitter.assemble(spec, features, members), fitter, spec, array_width)
    seconds = features.predict_seconds + sum(member.predict_seconds for member in members)
    saved = SavedModel(
        bytes=sum(map(len, pickled.values())),
        predict_seconds=round(seconds, 4),
        hidden_times=features.hidden_times,
    )
    return model, saved
