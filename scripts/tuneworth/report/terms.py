"""These functions format metric names and hyperparameter values for sentences and table cells."""

import json
from typing import Any

from tuneworth.metrics.settings import METRICS, is_relative
from tuneworth.search.spaces import Choice, Dimension
from tuneworth.stats.verdict_wording import chance_sentence, useful_gain_phrase

# A decision and the tuning study reach their verdicts by the same rule, so they share this text.
UNDECIDED_MEANS = (
    "“Undecided” means that the sample is too small, so that acting on the estimate risks a real "
    "loss. More rows, splits or datasets help there, and more trials do not. It is also the "
    "verdict where no model is shown to beat a constant prediction, or where nothing was tuned. "
    "It does not mean that tuning gains nothing. “Tune” and “keep defaults” are the choices with "
    "the better expected outcome. They are not proofs, and the chance says how certain each is."
)


def label(metric: str) -> str:
    """Return the display name of a metric, as it is written in a heading."""
    return METRICS[metric].label


def in_sentence(metric: str) -> str:
    """Return the display name of a metric, as it is written in the middle of a sentence."""
    return lower_first(label(metric))


def lower_first(text: str) -> str:
    """Lower-case a label's first letter, unless it starts with an abbreviation or “Brier”."""
    is_ordinary_word = text[1:2].islower() and not text.startswith("Brier")
    return text[0].lower() + text[1:] if is_ordinary_word else text


def gain_unit(metric: str) -> str:
    """Return the phrase that says what a gain in this metric measures, as in “gain in accuracy”."""
    if not is_relative(metric):
        return f"gain in {in_sentence(metric)}"
    return f"relative fall in {in_sentence(metric).removeprefix('1 − ')}"


def chance_of_useful_gain(chance: float, metric: str, min_gain: float, on_average: bool) -> str:
    """Return the sentence on the chance that tuning gains `min_gain` or more in this metric.

    `on_average` is true if the gain is a mean over datasets.
    """
    gain = useful_gain_phrase(
        in_sentence(metric), min_gain, lower=METRICS[metric].lower, relative=is_relative(metric)
    )
    return chance_sentence(chance, "tuning", f"{gain} on average" if on_average else gain)


def setting(value: Any) -> str:
    """Format a hyperparameter value as in a config file, with floats rounded to three digits."""
    if isinstance(value, float):
        return repr(float(f"{value:.3g}"))
    return value if isinstance(value, str) else json.dumps(value)


def values_of(dimension: Dimension) -> str:
    """Describe the values that a hyperparameter can take, as in “1 to 10 (integer, log scale)”."""
    if isinstance(dimension, Choice):
        return ", ".join(map(setting, dimension.values))
    properties = []
    if dimension.integer:
        properties.append("integer")
    if dimension.log:
        properties.append("log scale")
    bounds = f"{dimension.low} to {dimension.high}"
    return f"{bounds} ({', '.join(properties)})" if properties else bounds
