"""A decision's algorithms: the catalog's, with their portfolio, and the user's own."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from tuneworth.core.errors import UserError, match_name
from tuneworth.core.seeds import digest
from tuneworth.core.struct import Task
from tuneworth.decisions.settings import (
    BASELINE,
    CONSTANT,
    GIVEN,
    ON_YOUR_FEATURES,
    Baseline,
    DecideSettings,
    Learner,
    Portfolio,
)
from tuneworth.models.catalog import catalog
from tuneworth.models.settings import OwnAlgorithm
from tuneworth.sources.table_files import explain_absence
from tuneworth.store.files import file_checksum
from tuneworth.store.libraries import Environment

PORTFOLIO_FILE = Path(__file__).with_name("portfolio.yaml")
_BEHIND, _FIRST_BEHIND = ("Linear", "LightGBM"), 3  # the algorithms, and their portfolios' length
_OWN_KEYS = ("class_path", "fixed", "space", "only_if", "native_categories", "early_stopping")


@cache
def portfolio() -> Portfolio:
    return Portfolio.model_validate(yaml.safe_load(PORTFOLIO_FILE.read_bytes()))


def built_in_learners(task: Task) -> dict[str, Learner]:
    """Without their portfolio."""
    return {
        name: Learner.model_validate({"name": name, "space": {}} | entry.declared("decide", task))
        for name, entry in catalog().items()
        if entry.decide and task in entry.classes
    }


def choose_learners(
    settings: DecideSettings, task: Task, own: Mapping[str, OwnAlgorithm], environment: Environment
) -> list[Learner]:
    """The constant, the user's own, and then the catalog's. An own one replaces its namesake."""
    declared = {name: one for name, one in sorted(own.items()) if one.class_path}
    users = {name: _own(name, one) for name, one in declared.items() if one.task == task}
    for name in users:
        if name.casefold() in (CONSTANT.casefold(), BASELINE.casefold()):
            raise UserError(f"algorithms.{name}: decide uses that name itself. Rename yours.")
    built_in = {
        name: _with_portfolio(learner)
        for name, learner in built_in_learners(task).items()
        if name.casefold() not in map(str.casefold, users)
    }
    known = {CONSTANT: built_in[CONSTANT]} | users | built_in
    absent = {name for name in built_in if not _is_installed(name, environment)}
    chosen = {CONSTANT}
    for name in settings.algorithms:
        if name.strip().casefold() == "all":
            chosen |= known.keys() - absent
        else:
            chosen.add(match_name(name, declared | known, "algorithm for decide"))
    if lacking := chosen & absent:
        raise UserError(f"{min(lacking)} is not installed. Add it with pip, or leave it out.")
    if not chosen & known.keys() - {CONSTANT}:
        raise UserError(f"decide.algorithms has no {task} algorithm, which its datasets need.")
    constant, *others = (learner for name, learner in known.items() if name in chosen)
    if settings.baseline is None:
        return [constant, *others]
    baseline = _baseline(settings.baseline)
    behind = [
        _behind(baseline, built_in[name]) for name in _BEHIND if name in chosen & built_in.keys()
    ]
    if settings.space:
        baseline = baseline.but(space=settings.space, objects=settings.objects)
    return [constant, baseline, *others, *behind * _may_be_pipeline(baseline)]


def _baseline(given: Baseline) -> Learner:
    fields = {"class": given.class_path, "fixed": given.params, "estimator": given.estimator}
    if given.file:
        if absence := explain_absence(file := Path(given.file).expanduser()):
            raise UserError(f"decide.baseline: {absence}")
        fields |= {"class": f"{GIVEN}.SavedModel", "checksum": file_checksum(file)}
    fields |= {"keep": given.keep} if given.keep else {}
    fields |= {"dtypes": _dtypes_digest(given.frames[0])} if given.frames else {}
    return Learner(name=BASELINE, **fields)


def _may_be_pipeline(baseline: Learner) -> bool:
    """Planning loads neither a saved model nor the user's module."""
    if baseline.estimator is not None:
        return hasattr(baseline.estimator, "steps")
    libraries = {path.split(".")[0] for one in catalog().values() for path in one.classes.values()}
    return baseline.class_path.split(".")[0] not in libraries


def _behind(baseline: Learner, ours: Learner) -> Learner:
    """Our algorithm, in the place of the last step of the user's pipeline."""
    learner = ours.but(
        name=f"{ours.name}{ON_YOUR_FEATURES}",
        behind=baseline,
        preset=True,
        space={name: one for name, one in ours.space.items() if not name.startswith("input ")},
    )
    return learner.but(portfolio=list(map(learner.active, ours.portfolio[:_FIRST_BEHIND])))


def _dtypes_digest(frame: Any) -> str:
    """A long list of categories is cut short in its dtype's repr."""
    return digest(
        [
            [repr(name), repr(dtype), list(map(repr, getattr(dtype, "categories", ())))]
            for name, dtype in frame.dtypes.items()
        ]
    )


def _is_installed(name: str, environment: Environment) -> bool:
    return not (extra := catalog()[name].extra) or bool(environment.version(extra))


def _with_portfolio(learner: Learner) -> Learner:
    entries = [one for one in portfolio().entries if one.algorithm == learner.name]
    return learner.but(
        portfolio=[learner.active(one.params) for one in entries] or learner.portfolio
    )


def _own(name: str, declared: OwnAlgorithm) -> Learner:
    given = {key: value for key, value in declared.given().items() if key in _OWN_KEYS}
    return Learner(name=name, scaled=True, **given)
