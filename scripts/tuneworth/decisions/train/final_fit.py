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
from tuneworth.decisions.records import Decision, FailedTrials, ModelSpec, SavedModel
from tuneworth.decisions.settings import BASELINE
from tuneworth.decisions.train.budget import Resources, worker_count
from tuneworth.decisions.train.final_model import FinalModelFitter, FittedFeatures, FittedMember
from tuneworth.decisions.train.importance import permutation_importances
from tuneworth.decisions.train.rebuild import RebuildScript, SingleModel, rebuild_script
from tuneworth.decisions.train.refitting import as_saved_model

# A fit may take this many times its estimate, and these seconds besides, before it is stopped.
_ROOM_FOR_A_FIT, _EXTRA_SECONDS = 10, 15
_IMPORTANCES, _FEATURES, _SCRIPT = "the columns’ ranking", "the features", "rebuild.py"


class FinalFit(NamedTuple):
    decision: Decision  # It now describes the saved model too.
    model: Pipeline
    script: RebuildScript | None


@dataclass(frozen=True, eq=False)
class _FinalFitWorker:
    """What a worker does after the search. A task is a call of one of these methods."""

    fitter: FinalModelFitter
    problem: CVProblem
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

    def importances(self, spec: ModelSpec) -> dict[str, float]:
        (configuration,) = self.fitter.configurations(spec)
        return permutation_importances(self.problem, configuration, spec.postprocessing)

    def script(self, spec: ModelSpec) -> RebuildScript | None:
        fitter, (configuration,) = self.fitter, self.fitter.configurations(spec)
        features, rows = fitter.features(spec), fitter.rows(spec)
        model = SingleModel(configuration, features, rows, spec.postprocessing, fitter.seed)
        return rebuild_script(model, self.target, self.weight)


def fit_recommended_model(
    inputs: DecisionInputs,
    decision: Decision,
    problem: CVProblem,
    expected_seconds: float,
    resources: Resources,
) -> FinalFit:
    """Fit the recommended model, rank the columns, and write the script for the simplest model."""
    spec = decision.steps[decision.recommended].recipe
    simplest = decision.steps[decision.simplest or decision.recommended].recipe
    fitter = FinalModelFitter(inputs.table.training_part, inputs.learners, inputs.seed)
    tasks: dict[Any, methodcaller] = {}
    if decision.beats_constant:  # This is the longest task, so it starts first.
        tasks[_IMPORTANCES] = methodcaller("importances", simplest)
    tasks |= {at: methodcaller("member", spec, at) for at in range(len(spec.members))}
    tasks |= {_FEATURES: methodcaller("features", spec), _SCRIPT: methodcaller("script", simplest)}

    worker = _FinalFitWorker(fitter, problem, inputs.target, inputs.weight)
    count = min(worker_count(inputs, resources.cores), len(tasks))
    time_limit = round(_ROOM_FOR_A_FIT * expected_seconds + _EXTRA_SECONDS)
    pickled: dict[Any, bytes] = {}
    with Workers[methodcaller, bytes](worker.load, count, resources.last_try) as workers:
        for key, outcome in _outcomes(workers, tasks, time_limit):
            if not isinstance(outcome, TaskFailure):
                pickled[key] = outcome
            elif key == _IMPORTANCES:  # A user's pipeline may fail on a sample of the rows.
                failure = FailedTrials(algorithm=key, status=outcome.status, trials=1)
                decision = decision.but(failures=[*decision.failures, failure])
            else:
                raise _failure_of(
                    key if isinstance(key, str) else spec.members[key].algorithm, outcome
                )

    script = pickle.loads(pickled.pop(_SCRIPT))
    if _IMPORTANCES in pickled:
        decision = decision.but(importances=pickle.loads(pickled.pop(_IMPORTANCES)))
    model, saved = _assembled(fitter, spec, pickled, inputs.array_width)
    return FinalFit(decision.but(saved=saved), model, script)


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
