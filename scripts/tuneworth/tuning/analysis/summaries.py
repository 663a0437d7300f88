"""This module turns rows of the verdict tables into the records that sentences are made from.

The report and the shipped findings both come through here, so they cannot disagree.
"""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from tuneworth.core.wording import is_missing
from tuneworth.evidence.records import BestModelFinding, FamilyGain, GainSummary, SearchSetup
from tuneworth.stats.families import judge_families
from tuneworth.stats.settings import AnalysisSettings
from tuneworth.stats.table_sizes import SizeRange
from tuneworth.tuning.analysis.best_models import (
    compare_best_models,
    gains_over_default,
    top_algorithms,
)
from tuneworth.tuning.analysis.verdicts import family_verdicts

_DECIMALS = 6
_NUMBERS = ["mean", "median", "share_paid", "chance", "gain_without_it", "harm_rate", "seconds"]


def summarise_verdict(row: Any, size: SizeRange) -> GainSummary:
    """Return the summary of a row of `family_verdicts` that has a gain."""
    value, low, high = map(_rounded, (row.gain, row.low, row.high))
    return GainSummary(
        size=size,
        datasets=row.datasets,
        gain=FamilyGain(value=value, low=low, high=high, families=row.n),
        verdict=row.verdict,
        beats_constant=row.beats_constant,
        influential_family=row.influential_family,
        rests_on_one_family=row.rests_on_one_family,
        missing=row.missing,
        **{name: _rounded(getattr(row, name)) for name in _NUMBERS},
    )


def summarise_best_models(
    replicates: pd.DataFrame,
    families: Mapping[str, str],
    size: SizeRange,
    setup: SearchSetup,
    analysis: AnalysisSettings,
) -> BestModelFinding | None:
    """Return the finding on the best models of one metric's replicates, all of this size.

    The result is None if the algorithms share no split on which they could be ranked.
    """
    thresholds = analysis.min_gain, analysis.confidence
    comparisons = compare_best_models(replicates, *thresholds)
    row = next(family_verdicts(comparisons, families, *thresholds).itertuples(), None)
    if row is None or (top := top_algorithms(replicates, row.metric, families)) is None:
        return None
    over_default = {
        name: judge_families(gains, *thresholds, beats_constant=True)
        for name, gains in gains_over_default(
            replicates, row.metric, top.default[0], families
        ).items()
    }
    return BestModelFinding(
        setup=setup,
        task=row.task,
        metric=row.metric,
        summary=summarise_verdict(row, size),
        top_default=top.default,
        top_tuned=top.tuned,
        gains_over_top_default={
            name: _rounded(judged.gain.value) for name, judged in over_default.items()
        },
        top_gain_without=_rounded(over_default[top.tuned[0]].gain_without_it),
    )


def _rounded(value: float) -> Any:
    """Round a number, or return None if it is missing. The record checks if it may be."""
    return None if is_missing(value) else round(float(value), _DECIMALS)
