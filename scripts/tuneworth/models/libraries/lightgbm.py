"""LightGBM has many aliases for each parameter, and accepts a wrong name silently."""

import inspect
import itertools
import warnings
from functools import cache
from typing import Any

from tuneworth.core.struct import Params
from tuneworth.data.dataset import Array
from tuneworth.models.internals import lightgbm_synonyms
from tuneworth.models.libraries.plain import Library, TrainingRows

# Its scikit-learn class looks these up under every alias.
_HEEDED_BY_ANY_NAME = {"num_iterations", "objective", "num_threads"}
_BAGGING_FRACTIONS = ("bagging_fraction", "pos_bagging_fraction", "neg_bagging_fraction")


class LightGBM(Library):
    paths = ("lightgbm.",)
    rounds_parameter = "n_estimators"
    threads_parameter = "n_jobs"
    monotone_parameter = "monotone_constraints"
    category_parameters = ("categorical_feature",)
    quiet = {"verbose": -1}
    synonyms = staticmethod(cache(lightgbm_synonyms))

    @classmethod
    def reported_arguments(cls, arguments: Params) -> Params:
        unreported = {"verbose", "force_col_wise", "deterministic"}
        others = arguments.keys() - {"subsample_freq"}
        if not any("subsample" in name or "bagging" in name for name in others):
            unreported.add("subsample_freq")
        return {name: value for name, value in arguments.items() if name not in unreported}

    def fit_arguments(self) -> Params:
        return {"categorical_feature": self.categories} if self.categories else {}

    def fit_with_early_stopping(
        self, model: Any, rows: TrainingRows, validation: TrainingRows
    ) -> None:
        weights = {} if validation.weights is None else {"eval_sample_weight": [validation.weights]}
        with warnings.catch_warnings():
            # LightGBM 4.7 prefers `eval_y`, but its classifier does not encode the labels in that.
            warnings.filterwarnings("ignore", "The argument 'eval_set' is deprecated")
            self.fit(model, rows, eval_set=[(validation.X, validation.y)], **weights)

    @classmethod
    def needs_validation_rows(cls, settings: Params) -> bool:
        return bool(_setting(settings, "early_stopping_round", 0) > 0)

    def fit_in_rounds(self, booster: Any, rows: TrainingRows) -> None:
        """Note the number of trees after each round, since a round without a split adds none."""
        trees: list[int] = []
        self.fit(booster, rows, callbacks=[lambda env: trees.append(env.model.current_iteration())])
        booster.trees_by_round_ = trees

    @classmethod
    def after_rounds(cls, booster: Any, method: str, X: Any, rounds: list[int]) -> list[Array]:
        trees = (booster.trees_by_round_[:count][-1] for count in rounds)
        return [getattr(booster, method)(X, num_iteration=count) for count in trees]

    @classmethod
    def parameter_names(cls, kind: Any) -> set[str]:
        return set(inspect.signature(kind).parameters).union(*cls.synonyms().values())

    @classmethod
    def ignored_parameters(cls, settings: Params) -> dict[str, str]:
        reasons: dict[str, str] = {}
        if _uses_goss(settings) and not _uses_bagging(settings):
            reasons = dict.fromkeys([*_BAGGING_FRACTIONS, "bagging_freq"], "GOSS samples the rows")
        elif _setting(settings, "bagging_freq", 0) <= 0:
            reasons = dict.fromkeys(_BAGGING_FRACTIONS, "subsample_freq is 0")
        elif not _uses_bagging(settings):
            reasons = {"bagging_freq": "subsample is 1"}
        if _setting(settings, "boosting", "gbdt") in ("rf", "random_forest"):
            reasons["learning_rate"] = "boosting_type is 'rf'"
        return {name: why for main, why in reasons.items() for name in cls.names_of(main)}

    @classmethod
    def rejects(cls, settings: Params) -> bool:
        if _setting(settings, "boosting", "gbdt") in ("rf", "random_forest"):
            return not _uses_bagging(settings) and _setting(settings, "feature_fraction", 1) == 1
        return _uses_goss(settings) and _uses_bagging(settings)

    @classmethod
    def check_heeded(cls, kind: Any, given: set[str], fixed: Params) -> None:
        super().check_heeded(kind, given, fixed)
        _refuse_outranked_aliases(given, set(inspect.signature(kind).parameters))
        _refuse_idle_subsampling(given, fixed)


def _precedence(name: str, main_name: str) -> tuple[bool, int, str]:
    """LightGBM heeds a parameter's main name first, then the shorter alias, then the alphabet."""
    return name != main_name, len(name), name


def _setting(settings: Params, main_name: str, default: Any) -> Any:
    """Return the value that LightGBM takes for a parameter, under whichever name it is given."""
    given = [name for name in LightGBM.names_of(main_name) if settings.get(name) is not None]
    return settings[min(given, key=lambda name: _precedence(name, main_name))] if given else default


def _uses_goss(settings: Params) -> bool:
    strategy = _setting(settings, "data_sample_strategy", "bagging")
    return "goss" in (strategy, _setting(settings, "boosting", "gbdt"))


def _uses_bagging(settings: Params) -> bool:
    samples_rows = any(_setting(settings, name, 1) < 1 for name in _BAGGING_FRACTIONS)
    return samples_rows and _setting(settings, "bagging_freq", 0) > 0


def _refuse_outranked_aliases(given: set[str], arguments: set[str]) -> None:
    """Refuse an alias that loses to an argument which LightGBM's class always passes along."""
    for main, names in LightGBM.synonyms().items():
        pairs = itertools.product(given.intersection(names), arguments.intersection(names))
        for alias, own in pairs:
            if (
                _precedence(own, main) < _precedence(alias, main)
                and main not in _HEEDED_BY_ANY_NAME
            ):
                raise ValueError(f"LightGBM would ignore {alias}. Call it {own}.")


def _refuse_idle_subsampling(given: set[str], fixed: Params) -> None:
    if any(fixed.get(name, name in given) for name in LightGBM.names_of("bagging_freq")):
        return
    for main in _BAGGING_FRACTIONS:
        for name in given.intersection(LightGBM.names_of(main)):
            if fixed.get(name) != 1:
                raise ValueError(
                    f"LightGBM would ignore {name}. Add `subsample_freq: 1` under `fixed`."
                )
