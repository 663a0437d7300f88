"""This module builds Tables II to V of Alibrahim and Ludwig (2021) from our results."""

import json
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from tuneworth.core.status import OK
from tuneworth.core.wording import MISSING, counted, duration, number
from tuneworth.networks.analysis.intervals import ScoreIntervals, metrics_with_intervals
from tuneworth.networks.analysis.rates import with_rates
from tuneworth.networks.analysis.repeats import value_name
from tuneworth.networks.analysis.results import MORE_SCORES, SCORES, NetworkResults
from tuneworth.networks.plan import SAMPLINGS
from tuneworth.networks.sections.layout import TablePart, table_section
from tuneworth.networks.sections.notes import (
    IN_KERAS,
    TITLE,
    constant_name,
    join_search_names,
    objective_name,
    parameter_names,
    reduced_space_notes,
    search_failure_notes,
    search_name,
    split_note,
    unused_loss_notes,
)
from tuneworth.report.declarations import report_section
from tuneworth.report.layout import Layout
from tuneworth.report.section import Block, Heading, Section
from tuneworth.store.files import Row

_SCORE_NAMES = {
    "accuracy": "Accuracy",
    "mse": "MSE",
    "msle": "MSLE",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "auc": "AUC",
    "precision_weighted": "Precision, weighted",
    "recall_weighted": "Recall, weighted",
    "f1_weighted": "F1, weighted",
}
_MULTICLASS_NAMES = {key: name for key, name in _SCORE_NAMES.items() if key != "msle"} | {
    "mse": "Brier score"
}
_REGRESSION_NAMES = {"r2": "R²", "rmse": "RMSE", "mae": "MAE", "mse": "MSE"}
_MACRO_NOTE = (
    "The AUC is one-vs-rest. It, precision, recall and F1 are macro averages over the classes, "
    "unless weighted by class size."
)
_COSTS = ["validation_score", "seconds", "evaluations"]
_KERAS_SECONDS = "plain_seconds"
_MEDIAN_NOTE = (
    "Each column is one repeat of its search: the median by validation score. "
    "Brackets give the lowest and highest value over the repeats"
)


@report_section(position=20, rule="write_nn_tables", tables=["nn_parameters"])
def tabulate_parameters(all_results: list[NetworkResults]) -> Section:
    return table_section("nn_parameters", all_results, parameters_table)


@report_section(position=21, rule="write_nn_tables", tables=["nn_comparison"])
def tabulate_test_scores(all_results: list[NetworkResults]) -> Section:
    return table_section("nn_comparison", all_results, comparison_table)


@report_section(position=60, rule="write_nn_tables", tables=["nn_undersampling", "nn_oversampling"])
def tabulate_baselines(all_results: list[NetworkResults]) -> Section:
    shown = any(results.dataset_plan.baselines for results in all_results)
    blocks: list[Block] = [Heading("Classic classifiers")] if shown else []
    for sampling in SAMPLINGS:
        make_part = partial(baselines_table, sampling)
        blocks += table_section(f"nn_{sampling}", all_results, make_part, shown=shown).blocks
    return Section(TITLE, [], blocks)


def parameters_table(results: NetworkResults) -> TablePart:
    """Build Table II: the hyperparameters that each search chose, and what the search cost."""
    parameters = parameter_names(results)
    runs = [
        _median_run_with_ranges(results, search, [*_COSTS, _KERAS_SECONDS])
        for search in results.nn.searches
    ]

    def format_choice(run: Row, name: str) -> str:
        """Format the median repeat's value, and how many repeats chose the same value."""
        winners = [json.loads(text) for text in results.successful_runs(run["search"])["params"]]
        value = _chosen(run, name)
        if len(winners) <= 1:
            return value or MISSING
        n_same = sum(value_name(winner[name]) == value for winner in winners)
        return f"{value} ({n_same} of {len(winners)})"

    costs: dict[str, tuple[str, Callable[[float], str]]] = {
        "validation_score": (f"Validation {objective_name(results)}", _format_score),
        _KERAS_SECONDS: (
            f"Time {IN_KERAS}",
            lambda value: MISSING if pd.isna(value) else duration(value),
        ),
        "seconds": (f"Time in this run's {results.nn.engine} engine [h:m:s]", format_clock_time),
        "evaluations": ("Number of runs", lambda value: number(value, 0)),
    }
    if results.nn.engine == "reference":
        del costs["seconds"]  # This is the time in plain Keras.
    rows = [] if results.nn.model else [["Number of hidden layers", *map(_depth, runs)]]
    rows += [
        [label, *(format_choice(run, name) for run in runs)] for name, label in parameters.items()
    ]
    rows += [
        [text, *(_format_cell(run, key, formatter) for run in runs)]
        for key, (text, formatter) in costs.items()
    ]
    notes = [
        f"{_MEDIAN_NOTE}, or how many of them chose the same value.",
        _training_note(results),
        *unused_loss_notes(results),
        *search_failure_notes(results),
        *reduced_space_notes(results),
    ]
    layout = Layout(f"Table II. Best parameters: {results.name}", _header(runs), rows, notes)
    return _parameters_frame(runs, list(parameters)), layout


def _chosen(run: Row, name: str) -> str | None:
    """Return the value of a hyperparameter that a repeat chose, or None if it has no result."""
    return value_name(json.loads(run["params"])[name]) if "params" in run else None


def _depth(run: Row) -> str:
    return str(len(json.loads(run["params"])["hidden_layers"])) if "params" in run else MISSING


def _parameters_frame(runs: list[Row], parameters: list[str]) -> pd.DataFrame:
    """Return Table II for its CSV file. A parameter named like another column gets a prefix."""
    first = ["dataset", "search", "status", "repeat", "repeats"]
    last = ["params", "engine", *_COSTS, *_range_columns(_COSTS), _KERAS_SECONDS]
    columns = {f"param_{name}" if name in first + last else name: name for name in parameters}
    rows = [run | {column: _chosen(run, name) for column, name in columns.items()} for run in runs]
    return pd.DataFrame(rows, columns=[*first, *columns, *last])


def _training_note(results: NetworkResults) -> str:
    """Say how long a network trains, and what the times of a search include."""
    epochs = results.levels.get("epochs", [results.nn.epochs])
    batch_sizes = results.levels.get("batch_size", [results.nn.batch_size])
    length = counted(epochs[0], "epoch") if len(epochs) == 1 else f"{_either(epochs)} epochs"
    unless = ", unless a pruner stops it" if results.pruned_searches else ""
    note = (
        f"A network trains for {length}, in batches of {_either(batch_sizes)} rows{unless}. Time "
        "is the search's own plus the training of every network that it visited, one after another"
    )
    if results.nn.engine == "reference":
        return f"{note}."
    return (
        f"{note}, without compilation. The time in plain Keras adds an estimate of what model.fit "
        "takes beyond that, and is good to a factor of 2."
    )


def _either(values: list[int]) -> str:
    return " or ".join(f"{value:,}" for value in values)


def _score_names(results: NetworkResults) -> dict[str, str]:
    """Return the label of each score that Table III has for this dataset's task."""
    if results.is_regression:
        return _REGRESSION_NAMES
    return _MULTICLASS_NAMES if results.is_multiclass else _SCORE_NAMES


def comparison_rows(results: NetworkResults) -> list[Row]:
    """Return the test scores and intervals of each search, then of a constant prediction."""
    runs = [
        _median_run_with_ranges(results, search, list(_score_names(results)))
        for search in results.nn.searches
    ]
    if (split := results.split) is None:
        return runs
    intervals = ScoreIntervals(results, split)
    for run in runs:
        record = results.median_repeats.get(run["search"])
        if record and record.winner.test:
            run |= intervals.of_search(run["search"], record.winner.test)
    key = {"dataset": results.name, "search": constant_name(results), "status": OK}
    constant = key | with_rates(split.majority) | {"positive": split.positive}
    return [*runs, constant | intervals.of_majority()]


def comparison_table(results: NetworkResults) -> TablePart:
    """Build Table III: the test scores of each search's median repeat."""
    runs = comparison_rows(results)
    names = _score_names(results)
    rows = [[text, *(_format_cell(run, key) for run in runs)] for key, text in names.items()]
    intervals = []
    for key in metrics_with_intervals(results):
        intervals += [f"{key}_low", f"{key}_high"]
        cells = [_format_range(run.get(f"{key}_low"), run.get(f"{key}_high")) for run in runs]
        rows.append([f"{names[key]}, {100 * results.confidence:g}% interval", *cells])
    notes = [
        f"{_MEDIAN_NOTE}. Intervals are over the test rows, and allow for any groups.",
        *split_note(results),
        *_score_notes(results),
    ]
    search_runs = runs[: len(results.nn.searches)]  # This leaves out the constant prediction.
    if collapsed := [run["search"] for run in search_runs if run.get("one_class")]:
        notes.append(f"The network of {join_search_names(collapsed)} predicts a single class.")
    notes += [*search_failure_notes(results), *reduced_space_notes(results)]
    scores = list(names) if results.is_regression else ["positive", *SCORES, *MORE_SCORES]
    columns = ["dataset", "search", "status", "repeat", "repeats", *scores, *intervals]
    frame = pd.DataFrame(runs, columns=[*columns, *_range_columns(list(names))])
    return frame, Layout(f"Table III. Test scores: {results.name}", _header(runs), rows, notes)


def _score_notes(results: NetworkResults) -> list[str]:
    """Return a note on how the scores of this dataset's task are defined, if they need one."""
    if results.is_regression:
        return []
    if results.is_multiclass:
        return [_MACRO_NOTE]
    return [
        "Precision, recall and F1 are the positive class's, unless weighted by class size; with "
        "no positive prediction, precision counts as 0. MSE and MSLE are of probabilities."
    ]


def baselines_table(sampling: str, results: NetworkResults) -> TablePart:
    """Build Table IV or V: the baseline classifiers' test scores after under- or oversampling."""
    frame = results.baselines[results.baselines["sampling"] == sampling]
    scores = ["accuracy", "precision", "recall", "f1", "auc"]
    rows = []
    notes = []
    for row in frame.to_dict("records"):
        training_rows = number(row["rows"], 0) + (" (capped)" if row["capped"] is True else "")
        rows.append([row["model"], *(_format_score(row[key]) for key in scores), training_rows])
        if row["status"] != OK:
            notes.append(f"{row['model']} has no result ({row['status']}).")
        elif row["one_class"]:
            notes.append(f"{row['model']} predicts a single class.")
        if row["warnings"]:
            notes.append(f"{row['model']} raised {row['warnings']}.")
    method_note = (
        "Only the training part is resampled; the test rows are the networks' own. The polynomial "
        f"and RBF kernels train on at most {results.nn.svm_max_rows:,} rows (nn.svm_max_rows)."
    )
    if results.is_multiclass:
        notes.insert(0, _MACRO_NOTE)
    absence = (
        "A regression has no classes to resample."
        if results.is_regression
        else "nn.baselines is off."
    )
    notes = [method_note, *split_note(results), *notes] if rows else [absence]
    numeral = "IV" if sampling == "undersampling" else "V"
    title = f"Table {numeral}. Classic classifiers after {sampling}: {results.name}"
    return frame, Layout(
        title, ["Model", *(_SCORE_NAMES[key] for key in scores), "Rows"], rows, notes
    )


def format_clock_time(seconds: float | None) -> str:
    """Format seconds as hours, minutes and seconds with one decimal, as in `1:02:03.4`."""
    if seconds is None or math.isnan(seconds):
        return MISSING
    minutes, tenths = divmod(round(10 * seconds), 600)
    return f"{minutes // 60}:{minutes % 60:02d}:{tenths / 10:04.1f}"


def _median_run_with_ranges(results: NetworkResults, search: str, keys: list[str]) -> Row:
    """Return a search's median repeat, with the minimum and maximum of `keys` over its repeats."""
    runs = results.successful_runs(search)
    ranges = {
        f"{key}_{extreme}": runs[key].agg(extreme) for key in keys for extreme in ("min", "max")
    }
    return results.median_run(search) | ranges | {"repeats": len(runs)}


def _range_columns(keys: list[str]) -> list[str]:
    return [f"{key}_{extreme}" for key in keys for extreme in ("min", "max")]


def _header(runs: list[Row]) -> list[str]:
    return ["", *(search_name(run["search"]) for run in runs)]


def _format_score(value: Any) -> str:
    return number(value, 4)


def _format_range(low: Any, high: Any, formatter: Callable[[Any], str] = _format_score) -> str:
    return MISSING if pd.isna(low) else f"{formatter(low)}–{formatter(high)}"


def _format_cell(run: Row, key: str, formatter: Callable[[Any], str] = _format_score) -> str:
    """Format the median repeat's value, followed by the range over the repeats if it varies."""
    low, high = run.get(f"{key}_min"), run.get(f"{key}_max")
    varies = not pd.isna(low) and low != high
    return formatter(run.get(key)) + (f" ({_format_range(low, high, formatter)})" if varies else "")
