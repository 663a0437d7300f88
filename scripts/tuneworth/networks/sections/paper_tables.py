"""Tables II to V of Alibrahim and Ludwig (2021), each as a tidy frame and a layout."""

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
from tuneworth.networks.sections.layout import Studies, TablePart, table_section
from tuneworth.networks.sections.notes import (
    IN_KERAS,
    MAJORITY,
    PARAMETER_NAMES,
    TITLE,
    objective_name,
    protocol_notes,
    search_fault_notes,
    search_name,
    searches_named,
    split_note,
)
from tuneworth.report.declarations import Makes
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
_PLAIN = "plain_seconds"
_INTERVALS = ["accuracy_low", "accuracy_high", "auc_low", "auc_high"]
_MEDIAN_NOTE = (
    "Each column is one repeat of its search: the median by validation score. "
    "Brackets give the lowest and highest value over the repeats"
)


@Makes(position=20, rule="write_nn_tables", tables=["nn_parameters"])
def tabulate_parameters(studies: Studies) -> Section:
    return table_section("nn_parameters", studies, parameters_table)


@Makes(position=21, rule="write_nn_tables", tables=["nn_comparison"])
def tabulate_test_scores(studies: Studies) -> Section:
    return table_section("nn_comparison", studies, comparison_table)


@Makes(position=60, rule="write_nn_tables", tables=["nn_undersampling", "nn_oversampling"])
def tabulate_baselines(studies: Studies) -> Section:
    shown = studies[0].nn.baselines
    blocks: list[Block] = [Heading("Classic classifiers")] if shown else []
    for way in SAMPLINGS:
        blocks += table_section(
            f"nn_{way}", studies, partial(baselines_table, way), shown=shown
        ).blocks
    return Section(TITLE, [], blocks)


def parameters_table(results: NetworkResults) -> TablePart:
    parameters = [name for name in PARAMETER_NAMES if name in results.levels]
    runs = [_with_spread(results, search, [*_COSTS, _PLAIN]) for search in results.nn.searches]
    for run in runs:
        chosen = json.loads(run.get("params", "{}"))
        run |= {name: value_name(value) for name, value in chosen.items()}
        run["depth"] = str(len(chosen["hidden_layers"])) if chosen else MISSING

    def choice(run: Row, name: str) -> str:
        winners = [json.loads(text) for text in results.finished(run["search"])["params"]]
        alike = sum(value_name(winner[name]) == run[name] for winner in winners)
        return str(run.get(name, MISSING)) + f" ({alike} of {len(winners)})" * (len(winners) > 1)

    costs: dict[str, tuple[str, Callable[[float], str]]] = {
        "validation_score": (f"Validation {objective_name(results)}", _score),
        _PLAIN: (f"Time {IN_KERAS}", lambda value: MISSING if pd.isna(value) else duration(value)),
        "seconds": (f"Time in this run's {results.nn.engine} engine [h:m:s]", clock),
        "evaluations": ("Number of runs", lambda value: number(value, 0)),
    }
    rows = [["Number of hidden layers", *(run["depth"] for run in runs)]]
    rows += [[PARAMETER_NAMES[name], *(choice(run, name) for run in runs)] for name in parameters]
    rows += [
        [text, *(_cell(run, key, form) for run in runs)] for key, (text, form) in costs.items()
    ]
    notes = [
        f"{_MEDIAN_NOTE}, or how many of them chose the same value.",
        f"A network trains for {counted(results.nn.epochs, 'epoch')}, in batches of "
        f"{results.nn.batch_size:,} rows. Time is the search's own plus the training of every "
        "network that it visited, one after another, without compilation. The time in plain "
        "Keras adds an estimate of what model.fit takes beyond that, and is good to a factor of 2.",
        *search_fault_notes(results),
        *protocol_notes(results),
    ]
    columns = ["dataset", "search", "status", "repeat", "repeats", *parameters, "params", "engine"]
    tidy = pd.DataFrame(runs, columns=[*columns, *_COSTS, *_spread_columns(_COSTS), _PLAIN])
    return tidy, Layout(f"Table II. Best parameters: {results.name}", _header(runs), rows, notes)


def comparison_rows(results: NetworkResults) -> list[Row]:
    runs = [_with_spread(results, search, list(_SCORE_NAMES)) for search in results.nn.searches]
    intervals = ScoreIntervals(results)
    for run in runs:
        if (record := results.medians.get(run["search"])) and (test := record.winner.test):
            accuracy, auc = intervals.of_search(run["search"], test)
            run.update(zip(_INTERVALS, (*accuracy, *auc), strict=True))
    if split := results.split:
        key = {"dataset": results.name, "search": MAJORITY, "status": OK}
        low, high = intervals.accuracy(split.majority, split.majority.tp + split.majority.fp > 0)
        ends = {"accuracy_low": low, "accuracy_high": high}
        runs.append(key | with_rates(split.majority) | {"positive": split.positive} | ends)
    return runs


def comparison_table(results: NetworkResults) -> TablePart:
    runs = comparison_rows(results)
    rows = [[text, *(_cell(run, key) for run in runs)] for key, text in _SCORE_NAMES.items()]
    for key in ("accuracy", "auc"):
        cells = [_span(run.get(f"{key}_low"), run.get(f"{key}_high")) for run in runs]
        rows.append([f"{_SCORE_NAMES[key]}, {100 * results.confidence:g}% interval", *cells])
    notes = [
        f"{_MEDIAN_NOTE}. Intervals are over the test rows, and allow for any groups.",
        *split_note(results),
        "Precision, recall and F1 are the positive class's, unless weighted by class size; with no "
        "positive answer, precision counts as 0. MSE and MSLE are of probabilities.",
    ]
    if flat := [run["search"] for run in runs[: len(results.nn.searches)] if run.get("one_class")]:
        notes.append(f"The network of {searches_named(flat)} gives every row one answer.")
    notes += [*search_fault_notes(results), *protocol_notes(results)]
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
    tidy = pd.DataFrame(runs, columns=[*columns, *_INTERVALS, *_spread_columns(list(_SCORE_NAMES))])
    return tidy, Layout(f"Table III. Test scores: {results.name}", _header(runs), rows, notes)


def baselines_table(sampling: str, results: NetworkResults) -> TablePart:
    tidy = results.baselines[results.baselines["sampling"] == sampling]
    scores = ["accuracy", "precision", "recall", "f1", "auc"]
    rows, notes = [], []
    for row in tidy.to_dict("records"):
        fitted = number(row["rows"], 0) + (" (capped)" if row["capped"] is True else "")
        rows.append([row["model"], *(_score(row[key]) for key in scores), fitted])
        if row["status"] != OK:
            notes.append(f"{row['model']} has no result ({row['status']}).")
        elif row["one_class"]:
            notes.append(f"{row['model']} gives every row one answer.")
        if row["warnings"]:
            notes.append(f"{row['model']} raised {row['warnings']}.")
    about = (
        "Only the training part is resampled; the test rows are the networks' own. The polynomial "
        f"and RBF kernels train on at most {results.nn.svm_max_rows:,} rows (nn.svm_max_rows)."
    )
    notes = [about, *split_note(results), *notes] if rows else ["nn.baselines is off."]
    numeral = "IV" if sampling == "undersampling" else "V"
    title = f"Table {numeral}. Classic classifiers after {sampling}: {results.name}"
    return tidy, Layout(
        title, ["Model", *(_SCORE_NAMES[key] for key in scores), "Rows"], rows, notes
    )


def clock(seconds: float | None) -> str:
    if seconds is None or math.isnan(seconds):
        return MISSING
    minutes, tenths = divmod(round(10 * seconds), 600)
    return f"{minutes // 60}:{minutes % 60:02d}:{tenths / 10:04.1f}"


def _with_spread(results: NetworkResults, search: str, keys: list[str]) -> Row:
    runs = results.finished(search)
    spread = {f"{key}_{end}": runs[key].agg(end) for key in keys for end in ("min", "max")}
    return results.median_run(search) | spread | {"repeats": len(runs)}


def _spread_columns(keys: list[str]) -> list[str]:
    return [f"{key}_{end}" for key in keys for end in ("min", "max")]


def _header(runs: list[Row]) -> list[str]:
    return ["", *(search_name(run["search"]) for run in runs)]


def _score(value: Any) -> str:
    return number(value, 4)


def _span(low: Any, high: Any, form: Callable[[Any], str] = _score) -> str:
    return MISSING if pd.isna(low) else f"{form(low)}–{form(high)}"


def _cell(run: Row, key: str, form: Callable[[Any], str] = _score) -> str:
    low, high = run.get(f"{key}_min"), run.get(f"{key}_max")
    varies = not pd.isna(low) and low != high
    return form(run.get(key)) + (f" ({_span(low, high, form)})" if varies else "")
