"""This module describes a table for `tuneworth init`, and writes a first config for it."""

import sys
from pathlib import Path
from typing import Any

import yaml

from tuneworth.core.interface import Interface
from tuneworth.data.settings import TIME
from tuneworth.data.summary import Column, DatasetSummary
from tuneworth.models.catalog import built_in_algorithms

# Classes are imbalanced if the largest has more than this many times the rows of the smallest.
_IMBALANCE_RATIO = 1.5
_MAX_ITEMS_SHOWN = 8  # A list of columns or classes shows at most this many.

_TEMPLATE = """\
# These settings give a quick first answer. After a run, results/config.yaml lists all others.
datasets:
  {name}:
{entry}

tuning:
  datasets: [{name}]
  algorithms: {algorithms}
  spaces: practical   # These spaces use the library's default as the first trial.
  metrics:
    {task}: [{metric}]
  scaler: standard
  replicates: 5       # More splits narrow the intervals, and finished ones are kept.
  trials: 15          # Each search tries this many configurations.
  folds: 3
  default_trials: 1   # The default model is fitted once, as you would use it.

nn:
  datasets: []        # Name a dataset here to compare searches on a neural network.
                      # That needs tuneworth's extra `networks`.
"""
_COMMENTS = {
    "drop": "These columns are left out.",
    "keep": "These columns are used, although they would be left out by default.",
    "positive": "This is the class of interest.",
    "stratify": "Every split keeps the proportions of the classes.",
    "duplicates": "Duplicate rows can stay together in every split, or you can keep or drop them.",
    "time": "Test rows are later than training rows. Write none to split at random.",
    "group": "Rows of one group stay on one side of a split. Write none to split at random.",
}


def starter_config(path: Path, options: dict[str, Any], summary: DatasetSummary) -> str:
    """Return the text of a config that runs a quick tuning study on the table at `path`."""
    task = summary.task
    shortlist = [
        name
        for name, algorithm in built_in_algorithms().items()
        if algorithm.task == task and algorithm.practical
    ]
    lines = []
    for key, value in _dataset_entry(path, options, summary).items():
        line = f"    {key}: {_inline_yaml(value)}"
        if key in _COMMENTS:
            line += f"  # {_COMMENTS[key]}"
        lines.append(line)
    return _TEMPLATE.format(
        name=_inline_yaml(path.name.lstrip(".").split(".")[0].strip() or "table"),
        entry="\n".join(lines),
        algorithms=_inline_yaml(shortlist),
        task=task,
        metric=_default_metric(summary),
    )


def _dataset_entry(path: Path, options: dict[str, Any], summary: DatasetSummary) -> dict[str, Any]:
    """Return the table's entry under `datasets`: the user's options, and what was inferred."""
    entry = {"path": str(path), "target": "", "task": summary.task} | options
    entry["target"] = summary.target
    if summary.positive is not None and (_is_imbalanced(summary) or "positive" in options):
        entry["positive"] = summary.labels[summary.positive]
    if _is_imbalanced(summary) and min(summary.class_counts) > 1 and summary.splitter != TIME:
        entry["stratify"] = True
    return entry


def _is_imbalanced(summary: DatasetSummary) -> bool:
    counts = summary.class_counts
    return bool(counts and max(counts) > _IMBALANCE_RATIO * min(counts))


def _default_metric(summary: DatasetSummary) -> str:
    """Choose the metric: R² for regression, and otherwise accuracy or balanced accuracy."""
    if summary.task == "regression":
        return "r2"
    return "balanced_accuracy" if _is_imbalanced(summary) else "accuracy"


def _inline_yaml(value: Any) -> str:
    """Format a value as one line of YAML that reads back unchanged, even inside a list."""
    values = value if isinstance(value, list) else [value]
    is_printable = all(str(item).isprintable() for item in values)
    style = None if is_printable else '"'
    text = yaml.safe_dump(
        [value], default_flow_style=True, default_style=style, allow_unicode=True, width=sys.maxsize
    )
    return text.strip()[1:-1]


def describe_findings(path: Path, summary: DatasetSummary) -> str:
    """Describe how the table was read: its rows, target, columns, split and warnings."""
    reading = [
        f"{key.replace('_', ' ')} {value!r}" for key, value in summary.reading.given().items()
    ]
    facts = [
        ("File", f"{path} ({', '.join(reading)})" if reading else str(path)),
        ("Rows", f"{summary.rows:,}"),
        ("Left out", f"rows: {summary.describe_rows_left_out()}" if summary.rows_left_out else ""),
        ("Target", f"{summary.target}: {summary.task}, scored by {_default_metric(summary)}"),
        ("Classes", _join_first_few(_describe_classes(summary))),
    ]
    kinds = {"number": "Numbers", "category": "Categories", "date": "Dates", "text": "Free text"}
    for kind, heading in kinds.items():
        columns = [column for column in summary.columns if column.kind == kind]
        facts.append((heading, _join_first_few([_describe_column(column) for column in columns])))
    facts += [("Left out", f"{name}: {why}") for name, why in summary.left_out.items()]
    facts.append(("Split", summary.describe_split(Interface.CONFIG)))
    facts += [("Warning", warning) for warning in summary.warnings]
    return "\n".join(f"{heading:<12}{fact}" for heading, fact in facts if fact) + "\n"


def _describe_classes(summary: DatasetSummary) -> list[str]:
    """Describe each class by its label and its number of rows, and mark the positive class."""
    counts = enumerate(zip(summary.labels, summary.class_counts, strict=True))
    return [
        f"{label} ({count:,}{', positive' if position == summary.positive else ''})"
        for position, (label, count) in counts
    ]


def _describe_column(column: Column) -> str:
    if column.levels:
        return f"{column.name} ({len(column.levels)} levels)"
    return f"{column.name} (yes or no)" if column.boolean else column.name


def _join_first_few(items: list[str]) -> str:
    """Join the first few items with commas, and say how many more there are."""
    rest = f" and {len(items) - _MAX_ITEMS_SHOWN:,} more" if len(items) > _MAX_ITEMS_SHOWN else ""
    return ", ".join(items[:_MAX_ITEMS_SHOWN]) + rest
