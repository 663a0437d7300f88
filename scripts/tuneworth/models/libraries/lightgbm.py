"""LightGBM, which knows a parameter by many names, and takes a wrong one in silence."""

import inspect
import itertools
from typing import Any

from sklearn.utils.validation import has_fit_parameter

from tuneworth.core.extensions import import_object
from tuneworth.core.struct import Params
from tuneworth.models.internals import lightgbm_synonyms
from tuneworth.models.libraries.plain import PATIENCE, Library, Rows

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

    def fit_while_improving(self, model: Any, rows: Rows, watched: Rows) -> int:
        stop = import_object("lightgbm.early_stopping")(PATIENCE, verbose=False)
        weights = None if watched.weights is None else [watched.weights]
        # 4.7 deprecates `eval_set`, and 4.6 has nothing else.
        is_recent = has_fit_parameter(model, "eval_X")
        evaluated = (
            {"eval_X": watched.X, "eval_y": watched.y} if is_recent else {"eval_set": [watched[:2]]}
        )
        self.fit(model, rows, **evaluated, eval_sample_weight=weights, callbacks=[stop])
        return int(model.best_iteration_)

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
