"""The table of a decision's steps, as tables/decision.csv and `answer.table` have it."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from tuneworth.decision_study.sections.words import model_of
from tuneworth.decisions.records import Decision
from tuneworth.stats.estimate import Estimate

_NUMBERS = [
    "gain",
    "low",
    "high",
    "score_low",
    "score_high",
    "threshold",
    "chance",
    "expected",
    "optimism",
]


def steps_table(decisions: list[Decision]) -> pd.DataFrame:
    rows = [row for decision in decisions for row in _rows(decision)]
    return pd.DataFrame(rows).astype(dict.fromkeys(_NUMBERS, float))


def gain_columns(gain: Estimate | None) -> dict[str, float | None]:
    if gain is None:
        return dict.fromkeys(["gain", "low", "high"])
    return {"gain": gain.value, "low": gain.low, "high": gain.high}


def _rows(decision: Decision) -> Iterator[dict[str, Any]]:
    named = {"dataset": decision.dataset, "metric": decision.objective.name}
    for step, result in decision.steps.items():
        yield named | {
            "step": str(step),
            "model": model_of(result.recipe),
            "score": result.score.value,
            **gain_columns(result.gain if decision.claims_gain(step) else None),
            "verdict": result.verdict and str(result.verdict),
            "seconds": result.seconds,
            "recommended": step == decision.recommended,
            "score_low": result.score.low,
            "score_high": result.score.high,
            "threshold": result.recipe.threshold,
            "chance": result.chance,
            "expected": result.expected,
            "optimism": result.optimism,
        }
    if decision.more_tuning is not None:
        yield {
            **named,
            "step": "more_tuning",
            **gain_columns(decision.more_tuning),
            "recommended": False,
        }
