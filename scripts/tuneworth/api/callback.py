"""The Optuna callback `tuneworth.StopCallback`. Importing it imports no numeric library."""

import logging
import math
from numbers import Integral, Real
from typing import Any

from tuneworth.core.errors import UserError
from tuneworth.core.optuna_trials import finished_trials, is_maximised, value_of

_logger = logging.getLogger("tuneworth")


class StopCallback:
    """Stop an Optuna study once more trials are not expected to bring a useful gain on new rows.

    The study goes on while its next trials are forecast to gain at a pace of `min_gain` for every
    `trials` trials. The forecast uses the values of all finished trials in the study, including
    those of earlier runs and of other workers. The study is never stopped before 20 trials have
    completed.

    Parameters
    ----------
    min_gain : float, optional
        The minimum useful gain, in the objective's units. By default it is 1% of the best value.
    trials : int, default=200
        The number of further trials that `min_gain` would be worth.

    Attributes
    ----------
    reason : str or None
        Why the callback stopped the study, or None if it has not. The logger "tuneworth" also
        emits this text as a warning.

    Examples
    --------
    >>> import optuna, tuneworth
    >>> study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
    >>> def objective(trial):
    ...     return 1 + trial.suggest_float("x", -1, 1) ** 2
    >>> study.optimize(objective, n_trials=500, callbacks=[tuneworth.StopCallback()])
    >>> len(study.trials) < 100
    True
    """

    def __init__(self, min_gain: float | None = None, *, trials: int = 200) -> None:
        self.min_gain, self.trials = checked_min_gain(min_gain), checked_trials(trials)
        self.reason: str | None = None

    def __call__(self, study: Any, trial: Any) -> None:
        from tuneworth.stats.stopping import reason_to_stop

        try:
            sign = 1 if is_maximised(study) else -1
        except UserError as error:
            raise ValueError(f"StopCallback: {error}") from None
        scores = [sign * value_of(finished) for finished in finished_trials(study)]
        if (found := reason_to_stop(scores, self.min_gain, self.trials)) is None:
            return
        self.reason = (
            f"Stopping the study after {len(scores)} trials: {self.trials} more would improve its "
            f"best value by about {found.forecast.value:.2g} on new rows, and seldom by over "
            f"{found.forecast.high:.2g}. The minimum useful gain is {found.min_gain:.2g}."
        )
        _logger.warning(self.reason)
        study.stop()


def checked_min_gain(min_gain: Any) -> float | None:
    if min_gain is None:
        return None
    if (
        isinstance(min_gain, bool)
        or not isinstance(min_gain, Real)
        or not 0 <= float(min_gain) < math.inf
    ):
        raise ValueError(f"min_gain must be a number, 0 or more, and not {min_gain!r}.")
    return float(min_gain)


def checked_trials(trials: Any) -> int:
    if isinstance(trials, bool) or not isinstance(trials, Integral) or trials < 1:
        raise ValueError(f"trials must be a whole number, 1 or more, and not {trials!r}.")
    return int(trials)
