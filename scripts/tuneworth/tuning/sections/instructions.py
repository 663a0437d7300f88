"""What to use on each dataset: the first of its models, in a sentence and a picture."""

import math
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tuneworth.core.wording import duration, number, with_interval
from tuneworth.evidence.sentences import what_tuning_gained
from tuneworth.report import style
from tuneworth.report.declarations import Makes
from tuneworth.report.layout import Layout
from tuneworth.report.section import Block, Instruction, Picture, Section, for_dataset
from tuneworth.report.terms import gain_unit, in_sentence
from tuneworth.stats.gains import direction
from tuneworth.stats.verdict import Verdict, as_percent, whether_it_pays
from tuneworth.tuning.analysis.models import SELECTION_RULE, TUNED, USELESS
from tuneworth.tuning.analysis.results import TuningResults

TITLE = "What to use on each dataset"
CAPTION = (
    "Test scores of the algorithms that lead on validation, with their defaults and tuned. The one "
    "to use is in blue. A score worse than the constant guess is drawn at that guess."
)
_PICTURED = 6  # algorithms of a dataset


@Makes(position=12, rule="write_advice", figures=["choices"])
def give_instructions(results: TuningResults) -> Section:
    ranked = {name: _rows_on(results, results.models, name) for name in results.studied_datasets}
    by_dataset = [_for_dataset(results, name, models) for name, models in ranked.items()]
    rows = [
        [name, one.text, " ".join(one.sentences[1:])]
        for name, one in zip(ranked, by_dataset, strict=True)
    ]
    layout = Layout(
        "The model for each dataset", ["Dataset", "What to do", "Why"], rows, [SELECTION_RULE]
    )
    made = {name: models for name, models in ranked.items() if len(models)}
    is_drawn = results.has_few_datasets and bool(made)
    figure = _plot(made) if is_drawn else style.placeholder("See the figures of verdicts.")
    blocks: list[Block] = [Picture("choices", figure, CAPTION, shown=is_drawn), layout]
    return Section(TITLE, [], blocks, by_dataset if results.has_few_datasets else [])


def _rows_on(results: TuningResults, table: pd.DataFrame, dataset: str) -> pd.DataFrame:
    metric = results.main_metric(results.plan.datasets[dataset].task)
    return table[(table["dataset"] == dataset) & (table["metric"] == metric)]


def _for_dataset(results: TuningResults, dataset: str, models: pd.DataFrame) -> Instruction:
    if models.empty:
        return Instruction(for_dataset(dataset), "No advice: no algorithm has a score yet.")
    model, verdicts = (
        next(models.itertuples()),
        _rows_on(results, results.dataset_verdicts, dataset),
    )
    (verdict,) = verdicts[verdicts["algorithm"] == model.algorithm].itertuples()
    answers = [_gain_and_cost(verdict), _score(model)]
    if math.isnan(verdict.low) and results.has_few_datasets:
        space = results.plan.algorithms[model.algorithm].space
        answers[1:1] = filter(None, [what_tuning_gained(model.algorithm, space)])
    return Instruction(for_dataset(dataset), _what_to_use(model, verdict), answers)


def _what_to_use(model: Any, verdict: Any) -> str:
    name, is_tuned = model.algorithm, model.arm == TUNED
    if model.standing == USELESS:
        chosen = f"{name}, tuned," if is_tuned else f"{name} with its defaults"
        return f"Use no model yet: {chosen} is no better than a constant guess."
    use = "For now, use" if verdict.verdict == Verdict.UNDECIDED else "Use"
    chosen = f"{name}, and tune it" if is_tuned else f"{name} with its defaults"
    doubt = "" if verdict.beats_constant else " It is not shown to beat a constant guess."
    return f"{use} {chosen}.{doubt}"


def _gain_and_cost(verdict: Any) -> str:
    cost = duration(verdict.seconds)
    if math.isnan(verdict.low):
        return f"Tuning it takes {cost}, and this run is too small to tell whether that pays."
    facts = (
        f"takes {cost}, for a {gain_unit(verdict.metric)} of "
        f"{with_interval(verdict.gain, verdict.low, verdict.high)}. The chance of a gain worth "
        f"having is {as_percent(verdict.chance)}."
    )
    if verdict.verdict == Verdict.UNDECIDED:
        return f"Tuning it {facts}"
    return f"{whether_it_pays('Tuning it', verdict.chance)}: it {facts}"


def _score(model: Any) -> str:
    return (
        f"Its test {in_sentence(model.metric)} is {number(model.test)}, against "
        f"{number(model.baseline)} for a constant guess."
    )


def _plot(ranked: dict[str, pd.DataFrame]) -> Figure:
    panels = {name: models.head(_PICTURED) for name, models in ranked.items()}
    heights = [len(rows) + 1 for rows in panels.values()]
    figure = style.new_figure(6.5, 0.4 + sum(0.45 + 0.2 * height for height in heights))
    all_axes = figure.subplots(len(panels), squeeze=False, height_ratios=heights)[:, 0]
    for axes, (name, rows) in zip(all_axes, panels.items(), strict=True):
        _draw(axes, rows)
        axes.set_xlabel(f"Test {in_sentence(rows['metric'].iloc[0])} on {style.shorten(name)}")
    marks = [all_axes[0].plot([], "o", c=style.GREY, mfc=fill)[0] for fill in ("white", style.GREY)]
    figure.legend(marks, ["defaults", "tuned"], loc="outside upper right", ncols=2)
    return figure


def _draw(axes: Axes, models: pd.DataFrame) -> None:
    for position, row in enumerate(models.itertuples()):
        better = max if direction(row.metric) > 0 else min
        colour = style.GREY if position else style.BLUE
        default, tuned = (better(score, row.baseline) for score in (row.default, row.tuned))
        axes.plot([default, tuned], [position] * 2, color=colour, linewidth=1)
        axes.plot(default, position, "o", color=colour, markerfacecolor="white", markersize=9)
        axes.plot(tuned, position, "o", color=colour, markersize=5)
    style.name_rows(axes, models["algorithm"])
    axes.get_yticklabels()[0].set(color=style.BLUE, fontweight="bold")
    axes.locator_params(axis="x", nbins=5)
