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
    """What a finished search was worth. `print(result)` gives it in words.

    Scores and gains are in the objective's units, and a gain is positive if it is an improvement.
    An estimate has a `value`, `low` and `high`. What the input cannot tell is None.

    Attributes
    ----------
    best_score : float
        The best trial's value, which is optimistically biased.
    expected_score : Estimate or None
        The score to expect of the best parameters on new rows.
    gain : Estimate or None
        Their gain over the estimator's own parameters. It needs the data.
    verdict : {"tune", "keep defaults", "undecided"} or None
        Whether the search paid. It needs the data.
    could_have_stopped_at : int or None
        The number of trials after which `StopCallback` would have stopped the search.
    at_bounds : list of str
        The parameters whose best value lies at a bound of their range.
    importances : dict or None
        Each parameter's share in explaining the trials' values, the largest first.
    text : str
        The findings in words.
    report : pathlib.Path
        The HTML page. It is written when first asked for, into a new folder in the system's
        temporary directory.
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
        """Return the gain on new rows that this many more trials would add."""
        return forecast_of(self._search, checked_trials(trials))

    def to_dict(self) -> dict[str, Any]:
        """Return the findings as JSON values, as `tuneworth audit --json` prints them."""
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
