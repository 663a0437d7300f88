"""Describe a selected model, with all that is needed to fit it on the table and to name it."""

from tuneworth.decisions.analysis.cv_results import CVResults
from tuneworth.decisions.configuration import ModelConfiguration
from tuneworth.decisions.records import ModelMember, ModelSpec, Preparation
from tuneworth.decisions.selection import CandidateModel, SelectedModel
from tuneworth.decisions.settings import BASELINE, CONSTANT
from tuneworth.models.libraries import library_at


def spec_of(model: SelectedModel, results: CVResults, seconds: float) -> ModelSpec:
    rows = model.affordable_rows(results.problem, seconds)
    growth = rows / results.problem.folds.mean_training_rows
    by_weight = sorted(model.weights.items(), key=lambda item: -item[1])
    members = [_member(candidate, weight, growth, results) for candidate, weight in by_weight]
    return ModelSpec(members=members, rows=rows, **model.postprocessing._asdict())


def _member(
    candidate: CandidateModel, weight: float, growth: float, results: CVResults
) -> ModelMember:
    name, params = candidate.algorithm, candidate.trial.spec.params
    rounds = candidate.rounds and round(candidate.rounds * growth**0.5)  # More rows allow more.
    member = ModelMember(algorithm=name, params=params, weight=weight, rounds=rounds)
    if name == CONSTANT:
        return member
    if name == BASELINE:  # Only its fits have found out which inputs it accepts.
        found = [fit.preparation or Preparation() for fit in candidate.trial.record.fits]
        most_helped = max(found, key=lambda done: (done.changes_values, done.refused_columns))
        return member.but(preparation=most_helped)
    learner, dataset = results.learners[name], results.problem.dataset
    configuration = ModelConfiguration(learner, params, 0, rounds)
    settings = library_at(learner.class_path).reported_arguments(configuration.arguments(dataset))
    return member.but(settings=settings, preparation=configuration.preparation(dataset))
