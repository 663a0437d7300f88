"""Run one call of `tuneworth.audit`, and hold its result."""

import tempfile
from functools import cached_property
from pathlib import Path
from typing import Any

from tuneworth.api.callback import checked_min_gain, checked_trials
from tuneworth.audits.defaults import audit_data
from tuneworth.audits.finished_search import FinishedSearch
from tuneworth.audits.records import AuditResult
from tuneworth.audits.run import forecast_of, read_search, run_audit
from tuneworth.core.errors import UserError
from tuneworth.report.audit_text import audit_text
from tuneworth.stats.estimate import Estimate


class Audit:
    """An Audit holds the findings of `tuneworth.audit`. Print it to read them in words.

    Scores and gains are in the objective's units, and a gain is positive if it is an improvement.
    An attribute is None if the input cannot tell it, and the text then says what would.

    Attributes
    ----------
    best_score : float
        The best trial's value, which is optimistically biased.
    expected_score : Estimate or None
        The score to expect from the best parameters on new rows.
    gain : Estimate or None
        The gain of the best parameters over the estimator's own. It needs `X` and `y`.
    verdict : {"tune", "keep defaults", "undecided"} or None
        Whether the search paid. It needs `X` and `y`.
    could_have_stopped_at : int or None
        The number of trials after which `StopCallback` would have stopped the search.
    at_bounds : list of str
        The parameters whose best value lies near a bound of their range.
    importances : dict or None
        Each parameter's share in explaining the trials' values, with the largest first.
    text : str
        The findings in words.
    report : pathlib.Path
        The path of an HTML report. It is written when you first ask for it, into a new folder in
        the system's temporary directory.

    Examples
    --------
    >>> import optuna, tuneworth
    >>> study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
    >>> study.optimize(lambda trial: 1 + trial.suggest_float("x", -1, 1) ** 2, n_trials=30)
    >>> result = tuneworth.audit(study)
    >>> round(result.best_score, 2)
    1.0
    >>> result.forecast(trials=100).value < 0.01
    True
    >>> print(result.verdict)  # A verdict needs the data.
    None
    """

    def __init__(self, search: FinishedSearch, result: AuditResult) -> None:
        self._search, self._result = search, result
        self.best_score, self.expected_score = result.best_score, result.expected_score
        self.gain, self.verdict = result.gain, result.verdict and str(result.verdict)
        self.could_have_stopped_at = result.could_have_stopped_at
        self.at_bounds = [found.name for found in result.at_bounds]
        self.importances = result.importances
        self.text = audit_text(result)

    def forecast(self, trials: int = 200) -> Estimate | None:
        """Predict what more trials in the same search space would gain on new rows.

        Parameters
        ----------
        trials : int, default=200
            The number of further trials.

        Returns
        -------
        Estimate or None
            The expected gain with its 95% interval, or None if too few trials have a score.
        """
        return forecast_of(self._search, checked_trials(trials))

    def to_dict(self) -> dict[str, Any]:
        """Return the findings as a dictionary of JSON values.

        Returns
        -------
        dict
            The same keys and values that `tuneworth audit --json` prints.
        """
        return self._result.to_dict()

    @cached_property
    def report(self) -> Path:
        from tuneworth.report.audit_page import write_audit_page

        page = Path(tempfile.mkdtemp(prefix="tuneworth-"), "audit.html")
        write_audit_page(self._search, self._result, page)
        return page

    def __repr__(self) -> str:
        return self.text


def audit_search(
    search: Any, X: Any, y: Any, estimator: Any, cv: Any, groups: Any, scoring: Any, min_gain: Any
) -> Audit:
    try:
        finished = read_search(search, scoring)
        data = audit_data(finished, X, y, estimator, cv, groups)
        return Audit(finished, run_audit(finished, data, checked_min_gain(min_gain)))
    except UserError as error:
        raise ValueError(str(error)) from error
