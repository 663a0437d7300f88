"""This module builds Tables II to V of Alibrahim and Ludwig (2021) from our results."""

import json
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from tuneworth.core.status import OK
from tuneworth.core.wording import MISSING, counted, duration, number
from tuneworth.networks.analysis.intervals import ScoreIntervals
from tuneworth.networks.analysis.rates import with_rates
from tuneworth.networks.analysis.repeats import value_name
from tuneworth.networks.analysis.results import MORE_SCORES, SCORES, NetworkResults
from tuneworth.networks.plan import SAMPLINGS
from tuneworth.networks.sections.layout import TablePart, table_section
from tuneworth.networks.sections.notes import (
    IN_KERAS,
    MAJORITY,
    PARAMETER_NAMES,
    TITLE,
    join_search_names,
    objective_name,
    reduced_space_notes,
    search_failure_notes,
    search_name,
    split_note,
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
_COSTS = ["validation_score", "seconds", "evaluations"]
_KERAS_SECONDS = "plain_seconds"
_INTERVALS = ["accuracy_low", "accuracy_high", "auc_low", "auc_high"]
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
    shown = all_results[0].nn.baselines
    blocks: list[Block] = [Heading("Classic classifiers")] if shown else []
    for sampling in SAMPLINGS:
        make_part = partial(baselines_table, sampling)
        blocks += table_section(f"nn_{sampling}", all_results, make_part, shown=shown).blocks
    return Section(TITLE, [], blocks)


def parameters_table(results: NetworkResults) -> TablePart:
    """Build Table II: the hyperparameters that each search chose, and what the search cost."""
    parameters = [name for name in PARAMETER_NAMES if name in results.levels]
    runs = [
        _median_run_with_ranges(results, search, [*_COSTS, _KERAS_SECONDS])
        for search in results.nn.searches
    ]
    for run in runs:
        chosen = json.loads(run.get("params", "{}"))
        run |= {name: value_name(value) for name, value in chosen.items()}
        run["depth"] = str(len(chosen["hidden_layers"])) if chosen else MISSING

    def format_choice(run: Row, name: str) -> str:
        """Format the median repeat's value, and how many repeats chose the same value."""
        winners = [json.loads(text) for text in results.successful_runs(run["search"])["params"]]
        value = str(run.get(name, MISSING))
        if len(winners) <= 1:
            return value
        n_same = sum(value_name(winner[name]) == run[name] for winner in winners)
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
    rows = [["Number of hidden layers", *(run["depth"] for run in runs)]]
    rows += [
        [PARAMETER_NAMES[name], *(format_choice(run, name) for run in runs)] for name in parameters
    ]
    rows += [
        [text, *(_format_cell(run, key, formatter) for run in runs)]
        for key, (text, formatter) in costs.items()
    ]
    notes = [
        f"{_MEDIAN_NOTE}, or how many of them chose the same value.",
        f"A network trains for {counted(results.nn.epochs, 'epoch')}, in batches of "
        f"{results.nn.batch_size:,} rows. Time is the search's own plus the training of every "
        "network that it visited, one after another, without compilation. The time in plain "
        "Keras adds an estimate of what model.fit takes beyond that, and is good to a factor of 2.",
        *search_failure_notes(results),
        *reduced_space_notes(results),
    ]
    columns = ["dataset", "search", "status", "repeat", "repeats", *parameters, "params", "engine"]
    frame = pd.DataFrame(runs, columns=[*columns, *_COSTS, *_range_columns(_COSTS), _KERAS_SECONDS])
    return frame, Layout(f"Table II. Best parameters: {results.name}", _header(runs), rows, notes)


def comparison_rows(results: NetworkResults) -> list[Row]:
    """Return the test scores and intervals of each search, then of the majority baseline."""
    runs = [
        _median_run_with_ranges(results, search, list(_SCORE_NAMES))
        for search in results.nn.searches
    ]
    intervals = ScoreIntervals(results)
    for run in runs:
        record = results.median_repeats.get(run["search"])
        if record and record.winner.test:
            accuracy, auc = intervals.of_search(run["search"], record.winner.test)
            run.update(zip(_INTERVALS, (*accuracy, *auc), strict=True))
    if split := results.split:
        key = {"dataset": results.name, "search": MAJORITY, "status": OK}
        predicts_positive = split.majority.tp + split.majority.fp > 0
        low, high = intervals.accuracy(split.majority, predicts_positive)
        bounds = {"accuracy_low": low, "accuracy_high": high}
        runs.append(key | with_rates(split.majority) | {"positive": split.positive} | bounds)
    return runs


def comparison_table(results: NetworkResults) -> TablePart:
    """Build Table III: the test scores of each search's median repeat."""
    runs = comparison_rows(results)
    rows = [[text, *(_format_cell(run, key) for run in runs)] for key, text in _SCORE_NAMES.items()]
    for key in ("accuracy", "auc"):
        cells = [_format_range(run.get(f"{key}_low"), run.get(f"{key}_high")) for run in runs]
        rows.append([f"{_SCORE_NAMES[key]}, {100 * results.confidence:g}% interval", *cells])
    notes = [
        f"{_MEDIAN_NOTE}. Intervals are over the test rows, and allow for any groups.",
        *split_note(results),
        "Precision, recall and F1 are the positive class's, unless weighted by class size; with "
        "no positive prediction, precision counts as 0. MSE and MSLE are of probabilities.",
    ]
    search_runs = runs[: len(results.nn.searches)]  # This leaves out the majority-class baseline.
    if collapsed := [run["search"] for run in search_runs if run.get("one_class")]:
        notes.append(f"The network of {join_search_names(collapsed)} predicts a single class.")
    notes += [*search_failure_notes(results), *reduced_space_notes(results)]
    columns = [
        "dataset",
        "search",
        "status",
        "repeat",
        "repeats",
        "positive",
        *SCORES,
        *MORE_SCORES,
    ]
    frame = pd.DataFrame(runs, columns=[*columns, *_INTERVALS, *_range_columns(list(_SCORE_NAMES))])
    return frame, Layout(f"Table III. Test scores: {results.name}", _header(runs), rows, notes)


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
    notes = [method_note, *split_note(results), *notes] if rows else ["nn.baselines is off."]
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
