"""A final choice as a recipe: all that is needed to fit it on the table, and to say what it is."""

from tuneworth.decisions.analysis.evidence import Evidence
from tuneworth.decisions.choices import Candidate, Choice
from tuneworth.decisions.configuration import Configuration
from tuneworth.decisions.records import Member, Preparation, Recipe
from tuneworth.decisions.settings import BASELINE, CONSTANT
from tuneworth.models.libraries import library_at


def recipe_of(choice: Choice, evidence: Evidence, minutes: float) -> Recipe:
    rows = choice.affordable_rows(evidence.problem, 60 * minutes)
    growth = rows / evidence.problem.folds.fitted_rows
    by_weight = sorted(choice.weights.items(), key=lambda item: -item[1])
    members = [_member(one, weight, growth, evidence) for one, weight in by_weight]
    return Recipe(members=members, rows=rows, threshold=choice.threshold)


def _member(candidate: Candidate, weight: float, growth: float, evidence: Evidence) -> Member:
    name, params = candidate.algorithm, candidate.tried.request.params
    rounds = candidate.rounds and round(candidate.rounds * growth**0.5)  # more rows bear more
    member = Member(algorithm=name, params=params, weight=weight, rounds=rounds)
    if name == CONSTANT:
        return member
    if name == BASELINE:  # only its fits have found out what it cannot take
        found = [fit.preparation or Preparation() for fit in candidate.tried.trial.fits]
        return member.but(preparation=max(found, key=lambda one: (one.helps, one.refused_columns)))
    learner, dataset = evidence.learners[name], evidence.problem.dataset
    configuration = Configuration(learner, params, 0, rounds)
    settings = library_at(learner.class_path).telling(configuration.arguments(dataset))
    return member.but(settings=settings, preparation=configuration.preparation(dataset))
