"""This module lays out Tables 1, 2 and 3 of Sipper (2022), with the results of this run."""

import pandas as pd

from tuneworth.core.seeds import canonical
from tuneworth.core.wording import MISSING, counted, listed, number
from tuneworth.report.declarations import report_section
from tuneworth.report.layout import Layout
from tuneworth.report.section import Section, Table
from tuneworth.report.terms import label, values_of
from tuneworth.search.spaces import parse_space
from tuneworth.tuning.analysis.improvement import hp_scores
from tuneworth.tuning.analysis.results import TuningResults

PAPER_TITLE = "Sipper's Table 2 and Table 3"
INTRODUCTION = (
    "Tables 2 and 3 use the definitions of Sipper (2022). Percent improvement explodes where a "
    "default score is near zero, and the hp_score rewards erratic gains as much as large ones, so "
    "the advice above does not use them."
)


@report_section(position=70, rule="write_tuning_tables", tables=["table2"])
def tabulate_improvements(results: TuningResults) -> Section:
    """Return the section with Table 2, the percent improvement from tuning."""
    table2 = results.table2
    layouts = [_table2_layout(results, table2, task) for task in results.tasks]
    return Section(PAPER_TITLE, [], [INTRODUCTION, Table("table2", table2, layouts)])


@report_section(position=72, rule="write_tuning_tables", tables=["table3"])
def tabulate_hp_scores(results: TuningResults) -> Section:
    """Return the section with Table 3, the hp_score of each algorithm."""
    table3 = hp_scores(results.table2)
    layouts = [_table3_layout(results, table3, task) for task in results.tasks]
    return Section(PAPER_TITLE, [], [Table("table3", table3, layouts)])


@report_section(position=74, rule="write_tuning_tables", tables=["table1"])
def tabulate_spaces(results: TuningResults) -> Section:
    """Return the section with Table 1, the search space of each algorithm."""
    rows = [
        (
            algorithm.task,
            name,
            parameter,
            values_of(parse_space(algorithm.space)[parameter]),
            canonical(declaration),
        )
        for name, algorithm in results.plan.algorithms.items()
        for parameter, declaration in algorithm.as_json()["space"].items()
    ]
    tidy = pd.DataFrame(rows, columns=["task", "algorithm", "parameter", "values", "space"])
    custom = [name for name in results.plan.algorithms if not results.has_paper_space(name)]
    notes = [f"These spaces are not the paper's: {listed(custom)}."] if custom else []
    header = ["Algorithm", "Hyperparameter", "Values"]
    cells = [(name, parameter, values) for _, name, parameter, values, _ in rows]
    layout = Layout("Table 1. Search spaces", header, cells, notes)
    return Section(PAPER_TITLE, [], [Table("table1", tidy, [layout], folded=True)])


def _table2_layout(results: TuningResults, table2: pd.DataFrame, task: str) -> Layout:
    """Lay out a task's part of Table 2, with a row per algorithm and two columns per metric."""
    metrics = results.settings.metrics.of(task)
    statistics = table2.set_index(["algorithm", "metric"])
    header = [f"{label(metric)}: {part}" for metric in metrics for part in ("median", "mean (std)")]
    rows = []
    for algorithm in table2.loc[table2["task"] == task, "algorithm"].unique():
        row = [_algorithm_label(results, algorithm)]
        reps = []
        for metric in metrics:
            cell = statistics.loc[algorithm, metric]
            mean_and_std = f"{number(cell['mean'], 1)} ({number(cell['std'], 1)})"
            row += [number(cell["median"], 1), mean_and_std if cell["reps"] else MISSING]
            reps.append(number(cell["reps"], 0))
        rows.append([*row, reps[0] if len(set(reps)) == 1 else " / ".join(reps)])
    planned = sum(results.plan.replicates[name] for name in results.plan.datasets_of(task))
    notes = [
        f"100 × (tuned − default) / |default| on the test rows, signed so that positive favours "
        f"tuning, with {results.search} search on {results.datasets_phrase(task)}. Reps counts "
        f"those that have a score, of {counted(planned, 'replicate')} planned."
    ]
    if (table2.loc[table2["task"] == task, "reps"] < 2).any():
        notes.append("A dash marks a statistic that has too few replicates.")
    if joined := results.plan.joined:
        search = results.compared["search"].iloc[0]
        notes.append(f"The others are from {joined.title}, by {search} search on the same splits.")
    title = f"Table 2. Percent improvement from tuning: {task}"
    return Layout(title, ["Algorithm", *header, "Reps"], rows, notes, task)


def _algorithm_label(results: TuningResults, algorithm: str) -> str:
    """Return the algorithm's name, marked as the user's if the table includes another study."""
    if results.plan.joined and algorithm in results.plan.algorithms:
        return f"{algorithm} (yours)"
    return algorithm


def _table3_layout(results: TuningResults, table3: pd.DataFrame, task: str) -> Layout:
    """Lay out a task's part of Table 3, with a row per algorithm."""
    scores = table3[table3["task"] == task]
    table2 = results.table2
    rows = [
        [_algorithm_label(results, row.algorithm), number(row.hp_score, 2)]
        for row in scores.itertuples()
    ]
    notes = [
        "The mean of an algorithm's statistics of percent improvement (the median, mean and "
        "deviation in each metric), each robustly scaled among these algorithms."
    ]
    if scores["hp_score"].isna().all():
        notes.append("The hp_score compares algorithms, so it needs two or more with results.")
    elif table2.loc[table2["task"] == task, "std"].isna().any():
        notes.append("Where an algorithm lacks a statistic, the mean is over those that it has.")
    return Layout(f"Table 3. hp_score: {task}", ["Algorithm", "hp_score"], rows, notes, task)
