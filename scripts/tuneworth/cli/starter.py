"""What `init` says about a table, and the config that it writes for it."""

import sys
from pathlib import Path
from typing import Any

import yaml

from tuneworth.data.settings import TIME
from tuneworth.data.summary import Column, Summary
from tuneworth.models.catalog import built_in_algorithms

_IMBALANCE = 1.5  # the commonest class's rows over the rarest's
_SHOWN = 8

_TEMPLATE = """\
# A quick first answer. After a run, results/config.yaml lists every other setting.
datasets:
  {name}:
{entry}

tuning:
  datasets: [{name}]
  algorithms: {algorithms}
  spaces: practical   # sound ranges, with the library's default as the first trial
  metrics:
    {task}: [{metric}]
  scaler: standard
  replicates: 5       # splits. More narrow the intervals, and finished ones are kept
  trials: 15          # configurations tried in each
  folds: 3
  default_trials: 1   # one fit of the default model, as you would use it

nn:
  datasets: []        # name a two-class dataset here to compare searches on a neural network
"""
_COMMENTS = {
    "drop": "columns left out",
    "keep": "columns used, though they would be left out",
    "positive": "the class of interest",
    "stratify": "every split keeps the classes' shares",
    "duplicates": "identical rows: together (on one side of every split), keep or drop",
    "time": "only rows later than those fitted are scored; none splits at random",
    "group": "rows that share it stay on one side of every split; none splits at random",
}


def starter_config(path: Path, options: dict[str, Any], found: Summary) -> str:
    task = found.task
    shortlist = [
        name for name, one in built_in_algorithms().items() if one.task == task and one.practical
    ]
    lines = [
        f"    {key}: {_yaml(value)}" + (f"  # {_COMMENTS[key]}" if key in _COMMENTS else "")
        for key, value in _entry(path, options, found).items()
    ]
    return _TEMPLATE.format(
        name=_yaml(path.name.lstrip(".").split(".")[0].strip() or "table"),
        entry="\n".join(lines),
        algorithms=_yaml(shortlist),
        task=task,
        metric=_metric(found),
    )


def _entry(path: Path, options: dict[str, Any], found: Summary) -> dict[str, Any]:
    entry = {"path": str(path), "target": "", "task": found.task} | options
    entry["target"] = found.target
    if found.positive is not None and (_is_imbalanced(found) or "positive" in options):
        entry["positive"] = found.labels[found.positive]
    if _is_imbalanced(found) and min(found.class_counts) > 1 and found.splitter != TIME:
        entry["stratify"] = True
    return entry


def _is_imbalanced(found: Summary) -> bool:
    counts = found.class_counts
    return bool(counts and max(counts) > _IMBALANCE * min(counts))


def _metric(found: Summary) -> str:
    if found.task == "regression":
        return "r2"
    return "balanced_accuracy" if _is_imbalanced(found) else "accuracy"


def _yaml(value: Any) -> str:
    """On one line, and quoted so that it reads back the same, inside a list too."""
    values = value if isinstance(value, list) else [value]
    plain = all(str(item).isprintable() for item in values)
    style = None if plain else '"'
    text = yaml.safe_dump(
        [value], default_flow_style=True, default_style=style, allow_unicode=True, width=sys.maxsize
    )
    return text.strip()[1:-1]


def describe_findings(path: Path, found: Summary) -> str:
    reading = [f"{key.replace('_', ' ')} {value!r}" for key, value in found.reading.given().items()]
    facts = [
        ("File", f"{path} ({', '.join(reading)})" if reading else str(path)),
        ("Rows", f"{found.rows:,}"),
        ("Left out", f"rows: {found.describe_rows_left_out()}" * bool(found.rows_left_out)),
        ("Target", f"{found.target}: {found.task}, scored by {_metric(found)}"),
        ("Classes", _some(_classes(found))),
    ]
    kinds = {"number": "Numbers", "category": "Categories", "date": "Dates", "text": "Free text"}
    for kind, heading in kinds.items():
        columns = [column for column in found.columns if column.kind == kind]
        facts.append((heading, _some([_column(column) for column in columns])))
    facts += [("Left out", f"{name}: {why}") for name, why in found.left_out.items()]
    facts.append(("Split", found.describe_split(in_config=True)))
    facts += [("Warning", warning) for warning in found.warnings]
    return "\n".join(f"{heading:<12}{fact}" for heading, fact in facts if fact) + "\n"


def _classes(found: Summary) -> list[str]:
    counts = enumerate(zip(found.labels, found.class_counts, strict=True))
    return [
        f"{label} ({count:,}{', positive' if position == found.positive else ''})"
        for position, (label, count) in counts
    ]


def _column(column: Column) -> str:
    if column.levels:
        return f"{column.name} ({len(column.levels)} levels)"
    return f"{column.name} (yes or no)" if column.boolean else column.name


def _some(items: list[str]) -> str:
    rest = f" and {len(items) - _SHOWN:,} more" if len(items) > _SHOWN else ""
    return ", ".join(items[:_SHOWN]) + rest
