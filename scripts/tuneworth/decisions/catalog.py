"""Choose a decision's algorithms among the built-in ones and those that the user has declared."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path

import yaml

from tuneworth.core.errors import UserError, match_name
from tuneworth.core.struct import Task
from tuneworth.decisions.settings import BASELINE, CONSTANT, ON_YOUR_FEATURES, Learner, Portfolio
from tuneworth.models.catalog import catalog
from tuneworth.models.settings import OwnAlgorithm

PORTFOLIO_FILE = Path(__file__).with_name("portfolio.yaml")
# These algorithms are also tried as the last step of the user's pipeline, with a short portfolio.
_AS_LAST_STEP, _LAST_STEP_PORTFOLIO = ("Linear", "LightGBM"), 3
_DECLARED_KEYS = ("class_path", "fixed", "space", "only_if", "native_categories", "early_stopping")


@cache
def portfolio() -> Portfolio:
    return Portfolio.model_validate(yaml.safe_load(PORTFOLIO_FILE.read_bytes()))


def built_in_learners(task: Task) -> dict[str, Learner]:
    """Return the built-in algorithms for the task, without the learned portfolio."""
    return {
        name: Learner.model_validate({"name": name, "space": {}} | entry.declared("decide", task))
        for name, entry in catalog().items()
        if entry.decide and task in entry.classes
    }


def choose_learners(
    names: Iterable[str],
    task: Task,
    declared: Mapping[str, OwnAlgorithm],
    is_installed: Callable[[str], bool],
) -> list[Learner]:
    """Return the constant and the named algorithms, with the user's declared ones first.

    A declared algorithm replaces a built-in one of the same name. The name "all" stands for
    every algorithm whose library is installed.
    """
    declared = {name: entry for name, entry in sorted(declared.items()) if entry.class_path}
    users = {name: _declared(name, entry) for name, entry in declared.items() if entry.task == task}
    built_in = {
        name: _with_portfolio(learner)
        for name, learner in built_in_learners(task).items()
        if name.casefold() not in map(str.casefold, users)
    }
    known = {CONSTANT: built_in[CONSTANT]} | users | built_in
    absent = {name for name in built_in if (lib := catalog()[name].extra) and not is_installed(lib)}
    chosen = {CONSTANT}
    for name in names:
        if name.strip().casefold() == "all":
            chosen |= known.keys() - absent
        else:
            chosen.add(match_name(name, declared | known, "algorithm for decide"))
    if lacking := chosen & absent:
        raise UserError(f"{min(lacking)} is not installed. Add it with pip, or leave it out.")
    if not chosen & known.keys() - {CONSTANT}:
        raise UserError(f"decide.algorithms has no {task} algorithm, which its datasets need.")
    return [learner for name, learner in known.items() if name in chosen]


def with_baseline(
    learners: list[Learner], baseline: Learner, may_be_pipeline: bool
) -> list[Learner]:
    """Add the user's model and, for a pipeline, our algorithms in the place of its last step."""
    constant, *others = learners
    learners = [constant, baseline, *others]
    if may_be_pipeline:
        without_space = baseline.but(space={}) if baseline.space else baseline
        learners += [
            _as_last_step(learner, without_space)
            for name in _AS_LAST_STEP
            for learner in others
            if learner.name == name and learner.class_path in catalog()[name].classes.values()
        ]
    return learners


def _as_last_step(ours: Learner, baseline: Learner) -> Learner:
    space = {name: values for name, values in ours.space.items() if not name.startswith("input ")}
    name = f"{ours.name}{ON_YOUR_FEATURES}"
    learner = ours.but(name=name, behind=baseline, preset=True, space=space)
    return learner.but(portfolio=list(map(learner.active, ours.portfolio[:_LAST_STEP_PORTFOLIO])))


def _with_portfolio(learner: Learner) -> Learner:
    entries = [entry for entry in portfolio().entries if entry.algorithm == learner.name]
    learned = [learner.active(entry.params) for entry in entries]
    return learner.but(portfolio=learned or learner.portfolio)


def _declared(name: str, entry: OwnAlgorithm) -> Learner:
    if name.casefold() in (CONSTANT.casefold(), BASELINE.casefold()):
        raise UserError(f"algorithms.{name}: decide uses that name itself. Rename yours.")
    given = {key: value for key, value in entry.given().items() if key in _DECLARED_KEYS}
    return Learner(name=name, scaled=True, **given)
