"""Metrics and parameters' values as they read in a sentence or a cell."""

import json
from typing import Any

from tuneworth.metrics.settings import METRICS, is_relative
from tuneworth.search.spaces import Choice, Dimension

# One wording for a decision and for the tuning study, which share the rule.
UNDECIDED_MEANS = (
    "“Undecided” means that the sample is too small, so that acting on the estimate risks a real "
    "loss. More rows, splits or datasets help there, and more trials do not. It is also the "
    "verdict where no model is shown to beat a constant guess, or where nothing was tuned. It does "
    "not mean that tuning gains nothing. “Tune” and “keep defaults” are the better bets, and no "
    "proofs: the chance says how good a bet each is."
)


def label(metric: str) -> str:
    return METRICS[metric].label


def in_sentence(metric: str) -> str:
    return lower_first(label(metric))


def lower_first(label: str) -> str:
    """Unless it starts with an abbreviation or a person's name."""
    is_plain = label[1:2].islower() and not label.startswith("Brier")
    return label[0].lower() + label[1:] if is_plain else label


def gain_unit(metric: str) -> str:
    if not is_relative(metric):
        return f"gain in {in_sentence(metric)}"
    return f"relative fall in {in_sentence(metric).removeprefix('1 − ')}"


def setting(value: Any) -> str:
    """A parameter's value, as a config would spell it."""
    if isinstance(value, float):
        return repr(float(f"{value:.3g}"))
    return value if isinstance(value, str) else json.dumps(value)


def values_of(dimension: Dimension) -> str:
    if isinstance(dimension, Choice):
        return ", ".join(map(setting, dimension.values))
    kinds = ["integer"] * dimension.integer + ["log scale"] * dimension.log
    return f"{dimension.low} to {dimension.high}" + (f" ({', '.join(kinds)})" if kinds else "")
