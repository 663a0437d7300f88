"""This section of the report compares the run's Tables 2 and 3 with those of Sipper (2022).

It uses only results on the paper's datasets and search spaces.
"""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from tuneworth.core import wording
from tuneworth.core.wording import counted, listed, number
from tuneworth.report import style
from tuneworth.report.declarations import report_section
from tuneworth.report.layout import Layout
from tuneworth.report.section import Block, Instruction, Picture, Section, Table
from tuneworth.report.terms import in_sentence, label
from tuneworth.tuning.analysis.influence import influence_on_means
from tuneworth.tuning.analysis.published import (
    MedianAgreement,
    compare_table2,
    compare_table3,
    count_agreement,
    rank_agreement,
)
from tuneworth.tuning.analysis.results import TuningResults
from tuneworth.tuning.sections.influence import influence_sentences

# The paper used this many datasets for each task.
PAPER_DATASETS = {"classification": 144, "regression": 106}
QUESTION = "What reproduces of Sipper (2022)?"
NOTHING_SHARED = "No result shares a dataset, a space and a metric with the paper."


@report_section(
    position=80,
    rule="write_advice",
    tables=["published_table2", "published_table3", "published_agreement", "published_medians"],
    figures=["published"],
    only_with="paper_datasets",
)
def compare_with_paper(results: TuningResults) -> Section:
    """Return the section “Beside the published results”."""
    algorithms = [name for name in results.plan.algorithms if results.has_paper_space(name)]
    rows = results.replicates.dropna(subset="improvement_pct")
    rows = rows[
        rows["dataset"].isin(results.plan.paper_datasets) & rows["algorithm"].isin(algorithms)
    ]
    table2 = compare_table2(rows, results.families, results.confidence, results.plan.shared.seed)
    table3 = compare_table3(table2)
    shown = not table2.empty
    notes = _protocol_differences(results, rows) if shown else [NOTHING_SHARED]
    figure = _plot_medians(table2) if shown else style.placeholder(NOTHING_SHARED)
    agreement = rank_agreement(rows, table2, results.families)
    counts = count_agreement(table2)
    caption = "Median improvement from tuning, here and in the paper."
    blocks: list[Block] = [
        " ".join(notes),
        Picture("published", figure, caption, shown=shown),
        _medians_table(counts),
        Table("published_agreement", agreement, [_agreement_layout(agreement)], shown=shown),
        Table(
            "published_table2", table2, [_table2_layout(table2, notes)], folded=True, shown=shown
        ),
        Table("published_table3", table3, [_table3_layout(table3)], folded=True, shown=shown),
    ]
    findings = []
    all_medians, nonzero_medians, _ = counts
    if all_medians.medians:
        findings.append(median_finding(all_medians, nonzero_medians))
    correlated = agreement.dropna(subset="spearman")
    findings += [rank_finding(task, group) for task, group in correlated.groupby("task")]
    instructions = []
    # With intervals for its medians, a run is large enough to say this in the page's opening.
    if all_medians.medians:
        means = influence_on_means(rows[rows["metric"] == results.main_metric(results.tasks[0])])
        answers = [*influence_sentences(means), *findings[1:]]
        instructions.append(Instruction(QUESTION, findings[0], answers))
    return Section("Beside the published results", findings, blocks, instructions)


def median_finding(total: MedianAgreement, not_zero: MedianAgreement) -> str:
    """Say how many of the published medians lie within this run's intervals."""
    return (
        f"{total.within} of the paper's {counted(total.medians, 'median')} lie within our "
        f"intervals, and {not_zero.within} of the {not_zero.medians} that are not 0. Had the paper "
        f"found no gain anywhere, those counts would be {total.within_if_no_gain} and "
        f"{not_zero.within_if_no_gain}."
    )


def _medians_table(counts: list[MedianAgreement]) -> Table:
    """Return the table that counts the published medians within this run's intervals."""
    rows = [
        [
            count.published.capitalize(),
            str(count.medians),
            str(count.within),
            str(count.within_if_no_gain),
        ]
        for count in counts
    ]
    header = ["Published medians", "Count", "Within our interval", "Intervals that include 0"]
    note = (
        "The medians are compared at their printed precision. The last column counts those of our "
        "intervals that include 0."
    )
    layout = Layout("Agreement with the published medians", header, rows, [note])
    return Table("published_medians", pd.DataFrame(counts), [layout], shown=bool(counts[0].medians))


def _protocol_differences(results: TuningResults, rows: pd.DataFrame) -> list[str]:
    """Return notes on how this run's datasets, libraries and settings differ from the paper's."""
    counts = rows.groupby("task")["dataset"].nunique()
    used = listed(
        f"{count} of its {PAPER_DATASETS[task]} {task} datasets" for task, count in counts.items()
    )
    notes = [
        f"The paper's figures cover all of its datasets; ours cover {used}. Library defaults have "
        "moved since 2022, and where adjusted R² is undefined in a fold we select by R²."
    ]
    paper = {"scaler": "minmax", "test_size": 0.3, "search": "bayesian"}
    ours = dict(results.settings) | {"search": results.search}
    changed = [
        f"{key} is {ours[key]}, not {paper[key]}" for key in paper if ours[key] != paper[key]
    ]
    if changed:
        notes.append(f"Here {listed(changed)}.")
    return notes


def _table2_layout(table2: pd.DataFrame, notes: list[str]) -> Layout:
    rows = [
        [
            row.algorithm,
            label(row.metric),
            number(row.median, 1),
            wording.interval(row.low, row.high, 1),
            number(row.published_median, 1),
            f"{number(row.mean, 1)} ({number(row.std, 1)})",
            f"{number(row.published_mean, 1)} ({number(row.published_std, 1)})",
            number(row.reps, 0),
            number(row.published_reps, 0),
        ]
        for row in table2.itertuples()
    ]
    header = ["Algorithm", "Metric", "Median", "Interval", "Published median", "Mean (std)"]
    header += ["Published mean (std)", "Reps", "Published reps"]
    method = "The median's interval is a bootstrap over families of datasets, and needs five."
    return Layout("Percent improvement, here and in the paper", header, rows, [*notes, method])


def _table3_layout(table3: pd.DataFrame) -> Layout:
    rows = [
        [row.task, row.algorithm, number(row.hp_score, 2), number(row.published_hp_score, 2)]
        for row in table3.itertuples()
    ]
    note = "The published score is recomputed from its statistics, on our algorithms and metrics."
    header = ["Task", "Algorithm", "hp_score", "Published hp_score"]
    return Layout("hp_score, here and in the paper", header, rows, [note])


def _agreement_layout(agreement: pd.DataFrame) -> Layout:
    cells = [
        [
            row.task,
            row.statistic,
            label(row.metric) if row.metric else "",
            str(row.algorithms),
            number(row.spearman, 2),
            number(row.spearman_without_it, 2),
            row.influential_family,
        ]
        for row in agreement.itertuples()
    ]
    header = ["Task", "Statistic", "Metric", "Algorithms", "Spearman", "Without one family"]
    note = (
        "A rank correlation needs three or more algorithms whose values differ. The family that is "
        "left out is the one that changes it the most."
    )
    title = "Agreement with the published order of algorithms"
    return Layout(title, [*header, "That family"], cells, [note])


def rank_finding(task: str, agreement: pd.DataFrame) -> str:
    """Say how well a task's orders by median and by hp_score agree with the paper's."""
    medians = agreement[agreement["statistic"] == "median"].head(1)
    parts = [
        f"{_correlation(row)} by median improvement in {in_sentence(row.metric)}"
        for row in medians.itertuples()
    ]
    scores = agreement[agreement["statistic"] == "hp_score"]
    parts += [f"{_correlation(row)} by hp_score" for row in scores.itertuples()]
    algorithms = counted(agreement["algorithms"].max(), f"{task} algorithm")
    return f"Our order of {algorithms} has a rank correlation with the paper's of {listed(parts)}."


def _correlation(row: Any) -> str:
    if not row.influential_family:
        return number(row.spearman, 2)
    without = f"{number(row.spearman_without_it, 2)} without {row.influential_family}"
    return f"{number(row.spearman, 2)} ({without})"


def _plot_medians(table2: pd.DataFrame) -> Figure:
    """Plot this run's median improvements beside the paper's, in a panel per task and metric."""
    tasks = [rows for _, rows in table2.groupby("task")]
    heights = [1 + 0.24 * rows["algorithm"].nunique() for rows in tasks]
    figure = style.new_figure(9, 0.6 + sum(heights))
    n_columns = table2.groupby("task")["metric"].nunique().max()
    grid = figure.add_gridspec(len(tasks), n_columns, height_ratios=heights)
    for grid_row, rows in enumerate(tasks):
        algorithms = list(rows["algorithm"].unique())
        for column, (metric, group) in enumerate(rows.groupby("metric", sort=False)):
            axes = figure.add_subplot(grid[grid_row, column])
            positions = group["algorithm"].map(algorithms.index)
            axes.hlines(positions, group["low"], group["high"], color=style.BLUE)
            axes.plot(
                group["median"], positions, "o", markersize=4, label="here, with its interval"
            )
            axes.plot(group["published_median"], positions, "x", color=style.RED, label="published")
            axes.axvline(0, color=style.GREY, linewidth=0.7, zorder=0)
            style.name_rows(axes, algorithms)
            style.tame_outliers(axes)
            axes.tick_params(labelleft=column == 0)
            axes.set_title(label(metric))
            axes.grid(axis="y")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    figure.supxlabel("Median improvement from tuning, %")
    return figure
