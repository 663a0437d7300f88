"""This section of the report says which model to use on each dataset, and whether to tune it."""

import math
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tuneworth.core.wording import duration, number, signed, upper_first, with_interval
from tuneworth.evidence.sentences import what_tuning_gained
from tuneworth.report import style
from tuneworth.report.declarations import report_section
from tuneworth.report.layout import Layout
from tuneworth.report.section import Block, Instruction, Picture, Section, for_dataset
from tuneworth.report.terms import chance_of_useful_gain, gain_unit, in_sentence
from tuneworth.stats.gains import direction
from tuneworth.stats.verdict import Verdict, reaches_min_gain
from tuneworth.stats.verdict_wording import verdict_clause
from tuneworth.tuning.analysis.models import SELECTION_RULE, TUNED, USELESS
from tuneworth.tuning.analysis.results import TuningResults

TITLE = "What to use on each dataset"
CAPTION = (
    "These are the default and tuned test scores of the algorithms with the best validation "
    "scores. The one to use is in blue. A score worse than a constant prediction's is drawn at "
    "that level."
)
_MAX_PLOTTED_ALGORITHMS = 6  # The figure shows at most this many algorithms per dataset.


@report_section(position=8, rule="write_advice", figures=["choices"])
def give_instructions(results: TuningResults) -> Section:
    """Return the section with each dataset's recommended model.

    If there are only a few datasets, the section has a figure, and its advice also opens the page.
    """
    rankings = {
        dataset: _dataset_rows(results, results.models, dataset)
        for dataset in results.studied_datasets
    }
    instructions = [
        _dataset_instruction(results, dataset, models) for dataset, models in rankings.items()
    ]
    rows = [
        [dataset, instruction.text, " ".join(instruction.sentences[1:])]
        for dataset, instruction in zip(rankings, instructions, strict=True)
    ]
    header = ["Dataset", "What to do", "Why"]
    layout = Layout("The model for each dataset", header, rows, [SELECTION_RULE])
    scored = {dataset: models for dataset, models in rankings.items() if not models.empty}
    is_drawn = results.has_few_datasets and bool(scored)
    figure = _plot_scores(scored) if is_drawn else style.placeholder("See the figures of verdicts.")
    blocks: list[Block] = [Picture("choices", figure, CAPTION, shown=is_drawn), layout]
    return Section(TITLE, [], blocks, instructions if results.has_few_datasets else [])


def _dataset_rows(results: TuningResults, table: pd.DataFrame, dataset: str) -> pd.DataFrame:
    """Return the table's rows for one dataset, in the main metric of its task."""
    metric = results.main_metric(results.plan.datasets[dataset].task)
    return table[(table["dataset"] == dataset) & (table["metric"] == metric)]


def _dataset_instruction(results: TuningResults, dataset: str, models: pd.DataFrame) -> Instruction:
    """Return the advice for one dataset, from its ranked models."""
    if models.empty:
        return Instruction(for_dataset(dataset), "No advice: no algorithm has a score yet.")
    model = next(models.itertuples())
    verdicts = _dataset_rows(results, results.dataset_verdicts, dataset)
    (verdict,) = verdicts[verdicts["algorithm"] == model.algorithm].itertuples()
    (comparison,) = _dataset_rows(results, results.best_models, dataset).itertuples()
    if _rests_on_comparison(model, comparison, results.min_gain):
        deciding, answers = comparison, [_comparison_sentences(model, comparison, results.min_gain)]
    else:
        deciding, answers = verdict, [_gain_and_cost(verdict, results.min_gain)]
    # If this run is too small for an interval, the shipped studies are quoted instead.
    if math.isnan(verdict.low) and results.has_few_datasets:
        space = results.plan.algorithms[model.algorithm].space
        rows = results.dataset_rows[dataset]
        if shipped_gain := what_tuning_gained(model.algorithm, space, rows):
            answers.append(shipped_gain)
    answers.append(_score_sentence(model))
    return Instruction(for_dataset(dataset), _what_to_use(model, deciding), answers)


def _rests_on_comparison(model: Any, comparison: Any, min_gain: float) -> bool:
    """Return whether comparing two algorithms, and not the model's own gain, explains the advice.

    `comparison` is the verdict on the dataset's best tuned model and its best default model.
    """
    has_two_algorithms = comparison.tuned_algorithm != comparison.default_algorithm
    agrees = reaches_min_gain(comparison.gain, min_gain) == (model.arm == TUNED)
    return bool(has_two_algorithms and comparison.n and agrees)


def _comparison_sentences(model: Any, comparison: Any, min_gain: float) -> str:
    """Return sentences on what the best tuned model gains over the best default model."""
    if model.arm == TUNED:
        subject, rival = "it", f"the best default model, {comparison.default_algorithm}"
    else:
        subject, rival = f"the best tuned model, {comparison.tuned_algorithm},", "it"
    unit = gain_unit(comparison.metric)
    if math.isnan(comparison.low):
        return (
            f"This run is too small to tell whether tuning pays: {subject} has a {unit} of "
            f"{signed(comparison.gain)} over {rival}."
        )
    clause = upper_first(verdict_clause(comparison.verdict, comparison.chance))
    gain = with_interval(comparison.gain, comparison.low, comparison.high)
    chance = chance_of_useful_gain(comparison.chance, comparison.metric, min_gain, on_average=False)
    return f"{clause}: {subject} has a {unit} of {gain} over {rival}. {chance}"


def _what_to_use(model: Any, verdict: Any) -> str:
    name = model.algorithm
    is_tuned = model.arm == TUNED
    if model.standing == USELESS:
        chosen = f"{name}, tuned," if is_tuned else f"{name} with its defaults"
        return f"Use no model yet: {chosen} is no better than a constant prediction."
    use = "For now, use" if verdict.verdict == Verdict.UNDECIDED else "Use"
    chosen = f"{name}, and tune it" if is_tuned else f"{name} with its defaults"
    doubt = "" if verdict.beats_constant else " It is not shown to beat a constant prediction."
    return f"{use} {chosen}.{doubt}"


def _gain_and_cost(verdict: Any, min_gain: float) -> str:
    """Return sentences on how long tuning the algorithm takes, and on what it gains."""
    cost = duration(verdict.seconds)
    if math.isnan(verdict.low):
        return f"Tuning it takes {cost}, and this run is too small to tell whether that pays."
    clause = upper_first(verdict_clause(verdict.verdict, verdict.chance, "tuning it"))
    gain = with_interval(verdict.gain, verdict.low, verdict.high)
    chance = chance_of_useful_gain(verdict.chance, verdict.metric, min_gain, on_average=False)
    return f"{clause}: it takes {cost}, for a {gain_unit(verdict.metric)} of {gain}. {chance}"


def _score_sentence(model: Any) -> str:
    return (
        f"Its test {in_sentence(model.metric)} is {number(model.test)}, against "
        f"{number(model.baseline)} for a constant prediction."
    )


def _plot_scores(ranked: dict[str, pd.DataFrame]) -> Figure:
    """Plot the default and tuned test scores of the best algorithms, in a panel per dataset."""
    panels = {name: models.head(_MAX_PLOTTED_ALGORITHMS) for name, models in ranked.items()}
    heights = [len(rows) + 1 for rows in panels.values()]
    figure = style.new_figure(6.5, 0.4 + sum(0.45 + 0.2 * height for height in heights))
    all_axes = figure.subplots(len(panels), squeeze=False, height_ratios=heights)[:, 0]
    for axes, (name, rows) in zip(all_axes, panels.items(), strict=True):
        _draw_panel(axes, rows)
        axes.set_xlabel(f"Test {in_sentence(rows['metric'].iloc[0])} on {style.shorten(name)}")
    # These empty lines only supply the legend's hollow and filled markers.
    (hollow,) = all_axes[0].plot([], "o", color=style.GREY, markerfacecolor="white")
    (filled,) = all_axes[0].plot([], "o", color=style.GREY, markerfacecolor=style.GREY)
    figure.legend([hollow, filled], ["defaults", "tuned"], loc="outside upper right", ncols=2)
    return figure


def _draw_panel(axes: Axes, models: pd.DataFrame) -> None:
    """Draw each model's default and tuned score, neither worse than the constant prediction's."""
    for position, row in enumerate(models.itertuples()):
        better = max if direction(row.metric) > 0 else min
        colour = style.BLUE if position == 0 else style.GREY
        default = better(row.default, row.baseline)
        tuned = better(row.tuned, row.baseline)
        axes.plot([default, tuned], [position] * 2, color=colour, linewidth=1)
        axes.plot(default, position, "o", color=colour, markerfacecolor="white", markersize=9)
        axes.plot(tuned, position, "o", color=colour, markersize=5)
    style.name_rows(axes, models["algorithm"])
    axes.get_yticklabels()[0].set(color=style.BLUE, fontweight="bold")
    axes.locator_params(axis="x", nbins=5)
