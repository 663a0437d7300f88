"""This is the result of an audit. Its fields are the JSON keys that docs/audit.md describes."""

from typing import Any, Literal

from tuneworth.core.struct import Params, Struct
from tuneworth.search.bounds import ValueAtBound
from tuneworth.stats.estimate import Estimate
from tuneworth.stats.verdict import Verdict

JSON_FORMAT = 1


class AuditResult(Struct):
    name: str
    metric: str | None
    direction: Literal["maximize", "minimize"]
    trials: int
    pruned: int
    failed: int
    seconds: float | None
    best_score: float
    best_params: Params
    expected_score: Estimate | None
    has_fold_scores: bool
    min_gain: float  # This and every gain are in the objective's units, and positive if better.
    forecast_trials: int
    forecast: Estimate | None
    is_exhausted: bool
    could_have_stopped_at: int | None
    best_score_at_stop: float | None
    seconds_saved: float | None
    importances: dict[str, float] | None
    at_bounds: list[ValueAtBound]
    # The remaining fields need the estimator and the data.
    default_score: float | None = None
    gain: Estimate | None = None
    verdict: Verdict | None = None
    chance: float | None = None
    beats_constant: bool | None = None

    def to_dict(self) -> dict[str, Any]:
        return {"format": JSON_FORMAT} | self.model_dump(mode="json")
