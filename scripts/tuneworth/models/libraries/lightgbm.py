"""LightGBM, which knows a parameter by many names, and takes a wrong one in silence."""

import inspect
import itertools
from typing import Any

from tuneworth.core.struct import Params
from tuneworth.data.dataset import Array
from tuneworth.models.internals import lightgbm_synonyms
from tuneworth.models.libraries.plain import Library, Rows

# Its scikit-learn class looks these up under every alias.
_HEEDED_BY_ANY_NAME = {"num_iterations", "objective", "num_threads"}


class LightGBM(Library):
    paths = ("lightgbm.",)
    rounds_parameter = "n_estimators"
    threads_parameter = "n_jobs"
    synonyms = staticmethod(lightgbm_synonyms)

    @classmethod
    def telling(cls, arguments: Params) -> Params:
        idle = {"verbose", "force_col_wise", "deterministic"}
        if not any(
            "subsample" in name or "bagging" in name
            for name in arguments.keys() - {"subsample_freq"}
        ):
            idle.add("subsample_freq")
        return {name: value for name, value in arguments.items() if name not in idle}

    def fit_arguments(self) -> Params:
        return {"categorical_feature": self.categories} if self.categories else {}

    def fit_in_rounds(self, booster: Any, rows: Rows) -> None:
        """A round that finds no split adds no tree, so it notes how many there are after each."""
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
    def check_heeded(cls, kind: Any, given: set[str], fixed: Params) -> None:
        super().check_heeded(kind, given, fixed)
        _refuse_outranked_aliases(given, set(inspect.signature(kind).parameters))
        _refuse_idle_subsampling(given, fixed)


def _refuse_outranked_aliases(given: set[str], arguments: set[str]) -> None:
    """LightGBM's class passes its own arguments along, and they may outrank the user's alias.

    Its main name wins, then the shorter alias, then the first in the alphabet.
    """
    for main, names in lightgbm_synonyms().items():
        for alias, own in itertools.product(
            given.intersection(names), arguments.intersection(names)
        ):
            ranks = [(name != main, len(name), name) for name in (own, alias)]
            if ranks[0] < ranks[1] and main not in _HEEDED_BY_ANY_NAME:
                raise ValueError(f"LightGBM would ignore {alias}. Call it {own}.")


def _refuse_idle_subsampling(given: set[str], fixed: Params) -> None:
    synonyms = lightgbm_synonyms()
    if any(fixed.get(name, name in given) for name in synonyms["bagging_freq"]):
        return
    for main in ("bagging_fraction", "pos_bagging_fraction", "neg_bagging_fraction"):
        for name in given.intersection(synonyms[main]):
            if fixed.get(name) != 1:
                raise ValueError(
                    f"LightGBM would ignore {name}. Add `subsample_freq: 1` under `fixed`."
                )
