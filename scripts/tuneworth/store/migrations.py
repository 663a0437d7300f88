"""Records of earlier formats, read as today's. The files on disk are never rewritten."""

from typing import Any

from tuneworth.core.seeds import digest

# Format 1 has one digest of all the code that a script imported. These are the released ones, for
# the six training scripts and the two readers. Early Python 3.12 and 3.13 gave those on the right.
_RELEASED_CODE = {
    *("9bd46a58df339230", "7fcca84c556f610b"),
    *("bf220780e8de0216", "cea9973609c1a1aa"),
    *("539d7da2e4f892ae", "ab7573d4edef805e"),
    *("02281029e368888a", "048de38cfe1a9d8c"),
    *("7cbc72e66b3af64e", "6bdaa8de03420749"),
    *("6f715bfac8157c51", "6a983ca3c2a6e0cc"),
    *("aa64351a54dd0aec", "cb23c959b542eae7"),
    *("14fc8d594e315b92", "efded970aef97b7c"),
}
_NEEDS = {"roc_auc": "scores", "average_precision": "scores", "log_loss": "probabilities"}
_LOWER = {"log_loss", "rmse", "mae"}


def migrate_header(header: dict[str, Any], version: int) -> dict[str, Any]:
    return _from_format_1(header) if version == 1 else header


def _from_format_1(header: dict[str, Any]) -> dict[str, Any]:
    settings, software = header["settings"], header["software"]
    splitter = "splitter group" if "group" in settings["dataset"] else "splitter random"
    reader = "reader tables" if software["data"]["libraries"] else "reader benchmarks"
    migrated = _with_versions(software, [*_methods(settings), splitter]) | {
        "reader": _with_versions(software["data"], [reader, splitter]),
        "estimator": software.get("estimator", []),
        "metrics": {
            name: f"{_NEEDS.get(name, 'labels')}, {'lower' if name in _LOWER else 'higher'}"
            for name in settings.get("metrics", [])
        },
    }
    prepared_as = digest(settings["dataset"] | {"software": software["data"]})
    return header | {"software": migrated, "prepared_as": prepared_as}


def _with_versions(software: dict[str, Any], methods: list[str]) -> dict[str, Any]:
    version = "1" if software["code"] in _RELEASED_CODE else "unreleased"
    return {"methods": dict.fromkeys(methods, version), "libraries": software["libraries"]}


def _methods(settings: dict[str, Any]) -> list[str]:
    if "arm" in settings:
        adapter, search = settings["algorithm"].get("translate"), settings["arm"]
        adapters = [f"adapter {adapter}"] if adapter else []
        return ["tuning", *adapters, *([] if search == "default" else [f"search {search}"])]
    if "search" in settings:
        export = ["network export"] if "repeats" in settings else []
        return ["network training", "network search", f"search {settings['search']}", *export]
    return ["baselines" if "model" in settings else "network training"]
