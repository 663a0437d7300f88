"""`tuneworth.decide`, the one public function. Every job imports this, so it imports little."""

import time
import warnings
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pandas import DataFrame

    from tuneworth.api.answer import Answer


def decide(
    frame: "DataFrame",
    target: Any,
    *,
    minutes: float | None = None,
    trials: int | None = None,
    metric: Any = None,
    costs: Mapping[str, float] | None = None,
    baseline: Any = None,
    space: Mapping[str, Any] | None = None,
    simple: bool | None = None,
    algorithms: Sequence[str] | None = None,
    test: "DataFrame | None" = None,
    cores: int | None = None,
    folder: str | PathLike[str] | None = None,
    **options: Any,
) -> "Answer":
    """Find what to use to predict the column `target`, and whether tuning pays.

    minutes     wall time until the answer. The default is 2
    trials      configurations of each algorithm, in place of minutes. It reproduces exactly
    metric      a metric's or a scorer's name, or a scikit-learn scorer
    costs       of each kind of error, in place of a metric: {"fp": 1, "fn": 10}
    baseline    your model, as an estimator or a pipeline. It is tuned too, and is the one to beat
    space       what to tune in it, by nested names: lists, or Optuna's or SciPy's distributions
    simple      recommend the simplest step that is near the best, and not the best
    algorithms  names, such as ["LightGBM", "Linear"]. By default all
    test        a fixed test table
    cores       by default all
    folder      where results are kept, so that another call builds on them. By default they
                last as long as the answer does
    options     those of the command for the table, such as time="date", gap=7, weight="exposure",
                group="patient", drop=["id"], positive="yes" or task="regression"

    The answer has `verdict`, `baseline_verdict`, `table`, `model`, `text` and `report`. A fault in
    the input raises ValueError.
    """
    started = time.time()
    with warnings.catch_warnings():  # of a notebook's progress bars, which we do not use
        warnings.filterwarnings("ignore", "IProgress not found")
        import tqdm.auto  # noqa: F401
    from tuneworth.api.call import Call, answer_call

    settings: dict[str, Any] = {"minutes": minutes, "trials": trials, "algorithms": algorithms}
    settings |= {"metric": metric, "costs": costs, "baseline": baseline, "simple": simple}
    settings |= {"space": space}
    call = Call(frame, test, {"target": target} | options, settings, cores, started)
    return answer_call(call, folder)
