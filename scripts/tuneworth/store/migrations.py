"""Records of earlier formats are translated as they are read, and never rewritten on disk."""

from typing import Any

from tuneworth.core.seeds import digest

# Format 1 stored one digest of all the code that a script imported. These are the released digests
# of the six training scripts and the two readers. Early Python 3.12 and 3.13 gave the second ones.
_RELEASED_DIGESTS = {
    *("9bd46a58df339230", "7fcca84c556f610b"),
    *("bf220780e8de0216", "cea9973609c1a1aa"),
    *("539d7da2e4f892ae", "ab7573d4edef805e"),
    *("02281029e368888a", "048de38cfe1a9d8c"),
    *("7cbc72e66b3af64e", "6bdaa8de03420749"),
    *("6f715bfac8157c51", "6a983ca3c2a6e0cc"),
    *("aa64351a54dd0aec", "cb23c959b542eae7"),
    *("14fc8d594e315b92", "efded970aef97b7c"),
}
_OUTPUT_BY_METRIC = {
    "roc_auc": "scores",
    "average_precision": "scores",
    "log_loss": "probabilities",
}
_LOWER_IS_BETTER = {"log_loss", "rmse", "mae"}


def migrate_header(header: dict[str, Any], version: int) -> dict[str, Any]:
    """Translate the header of a record from format `version` to the current format."""
    return _from_format_1(header) if version == 1 else header


def _from_format_1(header: dict[str, Any]) -> dict[str, Any]:
    settings, software = header["settings"], header["software"]
    splitter = "splitter group" if "group" in settings["dataset"] else "splitter random"
    reader = "reader tables" if software["data"]["libraries"] else "reader benchmarks"
    migrated = _with_versions(software, [*_method_names(settings), splitter]) | {
        "reader": _with_versions(software["data"], [reader, splitter]),
        "estimator": software.get("estimator", []),
        "metrics": {name: _metric_definition(name) for name in settings.get("metrics", [])},
    }
    prepared_as = digest(settings["dataset"] | {"software": software["data"]})
    return header | {"software": migrated, "prepared_as": prepared_as}


def _metric_definition(name: str) -> str:
    direction = "lower" if name in _LOWER_IS_BETTER else "higher"
    return f"{_OUTPUT_BY_METRIC.get(name, 'labels')}, {direction}"


def _with_versions(software: dict[str, Any], methods: list[str]) -> dict[str, Any]:
    """Give each method version 1 if released code made the record."""
    version = "1" if software["code"] in _RELEASED_DIGESTS else "unreleased"
    return {"methods": dict.fromkeys(methods, version), "libraries": software["libraries"]}


def _method_names(settings: dict[str, Any]) -> list[str]:
    """Infer from a format 1 record's settings which methods made it."""
    if "arm" in settings:
        methods = ["tuning"]
        if adapter := settings["algorithm"].get("translate"):
            methods.append(f"adapter {adapter}")
        if settings["arm"] != "default":
            methods.append(f"search {settings['arm']}")
        return methods
    if "search" in settings:
        export = ["network export"] if "repeats" in settings else []
        return ["network training", "network search", f"search {settings['search']}", *export]
    return ["baselines" if "model" in settings else "network training"]
