"""The settings that decide a tuning result: the `settings` half of its fingerprint."""

from typing import Any

from tuneworth.core.records import DEFAULT_ARM

Settings = dict[str, Any]

_MODEL_KEYS = (
    "name",
    "class",
    "fixed",
    "translate",
    "deterministic",
    "non_negative",
    "kernel_matrix",
)
_SEARCH_KEYS = ("space", "default_first")  # which matter to the tuned arm alone
_PROTOCOL_KEYS = ("folds", "test_size", "scaler", "engine")


def arm_settings(
    config: dict[str, Any], dataset: dict[str, Any], algorithm: dict[str, Any], arm: str
) -> Settings:
    tuning, tuned = config["tuning"], arm != DEFAULT_ARM
    keys = _MODEL_KEYS + _SEARCH_KEYS if tuned else _MODEL_KEYS
    settings = {key: tuning[key] for key in _PROTOCOL_KEYS} | {
        "seed": config["seed"],
        "dataset": dataset,
        "algorithm": {key: algorithm[key] for key in keys if key in algorithm},
        "arm": arm,
        "trials": tuning["trials" if tuned else "default_trials"],
        "metrics": sorted(tuning["metrics"][algorithm["task"]]),
    }
    if arm == "genetic":
        settings["genetic"] = config["genetic"]
    if algorithm.get("kernel_matrix"):
        settings["memory_limit_gb"] = tuning["memory_limit_gb"]
    return settings
