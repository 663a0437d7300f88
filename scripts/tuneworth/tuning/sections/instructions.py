"""What to do: one instruction for each of a few datasets, or for each task of many."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tuneworth.core.wording import duration, listed, number, signed, with_interval
from tuneworth.report import style
from tuneworth.report.declarations import Makes
from tuneworth.report.layout import Layout
from tuneworth.report.section import Block, Instruction, Picture, Section, for_dataset
from tuneworth.report.terms import gain_unit, in_sentence
from tuneworth.stats.gains import direction
from tuneworth.stats.intervals import MIN_FAMILIES
from tuneworth.stats.verdict import (
    Certainty,
    Verdict,
    as_percent,
    certainty,
    is_worth_having,
    whether_it_pays,
)
from tuneworth.tuning.analysis.choices import ModelChoice, choose_model
from tuneworth.tuning.analysis.models import WORSE
from tuneworth.tuning.analysis.results import TuningResults

TITLE = "What to use on each dataset"
HOW = (
    "Each algorithm is taken tuned if its gain is worth having, and otherwise with its defaults. "
    "Validation scores then pick among them."
)
CAPTION = (
    "Test scores of the algorithms that lead on validation, with their defaults and tuned. The one "
    "to use is in blue. A score worse than the constant guess is drawn at that guess."
)
_PICTURED = 6  # algorithms of a dataset
_NAMED = 3  # algorithms in a sentence


@Makes(position=8, rule="write_advice", figures=["choices"])
def give_instructions(results: TuningResults) -> Section:
    choices = {name: _choice(results, name) for name in results.studied_datasets}
    by_dataset = [_for_dataset(results, name, choice) for name, choice in choices.items()]
    rows = [
        [name, one.text, " ".join(one.reasons[:2])]
        for name, one in zip(choices, by_dataset, strict=True)
    ]
    layout = Layout("The model for each dataset", ["Dataset", "What to do", "Why"], rows, [HOW])
    made = {name: choice for name, choice in choices.items() if choice}
    is_drawn = results.has_few_datasets and bool(made)
    figure = _plot(results, made) if is_drawn else style.placeholder("See the figures of verdicts.")
    blocks: list[Block] = [Picture("choices", figure, CAPTION, opens=True, shown=is_drawn), layout]
    by_task = [_for_task(results, task) for task in results.tasks]
    return Section(TITLE, [], blocks, by_dataset if results.has_few_datasets else by_task)


def _rows_on(results: TuningResults, table: pd.DataFrame, dataset: str) -> pd.DataFrame:
    metric = results.main_metric(results.plan.datasets[dataset].task)
    return table[(table["dataset"] == dataset) & (table["metric"] == metric)]


def _choice(results: TuningResults, dataset: str) -> ModelChoice | None:
    models = _rows_on(results, results.models, dataset)
    verdicts = _rows_on(results, results.dataset_verdicts, dataset)
    return None if models.empty else choose_model(models, verdicts, results.min_gain)


def _for_dataset(results: TuningResults, dataset: str, choice: ModelChoice | None) -> Instruction:
    if choice is None:
        return Instruction(for_dataset(dataset), "No advice: no algorithm has a score yet.")
    verdicts = _rows_on(results, results.dataset_verdicts, dataset)
    others = verdicts[verdicts["algorithm"] != choice.model.algorithm]
    paying = _with_costs(others[others["verdict"] == Verdict.TUNE])
    reasons = [_gain_and_cost(choice.verdict), _score(choice)]
    if choice.model.standing == WORSE and not choice.is_tuned:
        leader = _rows_on(results, results.models, dataset).iloc[0]
        reasons[0] += (
            f" {leader['algorithm']}, tuned, scored better, but gains too little over its own "
            "defaults."
        )
    reasons += [f"If you must use another, tune {paying}."] * bool(paying)
    return Instruction(for_dataset(dataset), _what_to_use(choice), reasons)


def _what_to_use(choice: ModelChoice) -> str:
    name, verdict = choice.model.algorithm, choice.verdict
    if not choice.beats_constant:
        model = f"{name}, tuned," if choice.is_tuned else f"{name} with its defaults"
        return f"Use no model yet: {model} is no better than a constant guess."
    use = "For now, use" if verdict.verdict == Verdict.UNDECIDED else "Use"
    model = f"{name}, and tune it" if choice.is_tuned else f"{name} with its defaults"
    doubt = "" if verdict.beats_constant else " It is not shown to beat a constant guess."
    return f"{use} {model}.{doubt}"


def _gain_and_cost(verdict: Any) -> str:
    facts = (
        f"takes {duration(verdict.seconds)}, for a {gain_unit(verdict.metric)} of "
        f"{with_interval(verdict.gain, verdict.low, verdict.high)}."
    )
    if math.isnan(verdict.chance):
        return f"Tuning it {facts}"
    chance = f"The chance of a gain worth having is {as_percent(verdict.chance)}."
    if verdict.verdict == Verdict.UNDECIDED:
        return f"Tuning it {facts} {chance}"
    return f"{whether_it_pays('Tuning it', verdict.chance)}: it {facts} {chance}"


def _score(choice: ModelChoice) -> str:
    return (
        f"Its test {in_sentence(choice.model.metric)} is {number(choice.score)}, against "
        f"{number(choice.model.baseline)} for a constant guess."
    )


def _with_costs(verdicts: pd.DataFrame) -> str:
    rows = verdicts.sort_values("gain", ascending=False, kind="stable").itertuples()
    return listed(
        (f"{r.algorithm} ({signed(r.gain)} in {duration(r.seconds)})" for r in rows), _NAMED
    )


def _for_task(results: TuningResults, task: str) -> Instruction:
    metric, heading = results.main_metric(task), f"What to tune on {results.subject(task)}"
    rows = results.verdicts[results.verdicts["metric"] == metric].dropna(subset="gain")
    if rows.empty:
        return Instruction(heading, "No advice: no algorithm has a score yet.")
    if rows["low"].isna().all():
        cause = f"A general answer needs two replicates, or {MIN_FAMILIES} unrelated datasets."
        if (rows["unit"] == "families").all():
            cause = f"A general answer needs {MIN_FAMILIES} unrelated families of datasets."
        return Instruction(heading, f"Go by the table under “{TITLE}”.", [cause])
    first, *others = _advice(rows, results.min_gain)
    unit = f"The brackets give the mean {gain_unit(metric)}, and the time of one search."
    return Instruction(
        heading, first, [unit] * first.startswith(("Tune", "For now, tune")) + others
    )


def _advice(verdicts: pd.DataFrame, min_gain: float) -> Iterator[str]:
    is_useful = verdicts["beats_constant"].astype(bool)
    if not is_useful.any():
        yield "Use none of these algorithms yet: none is shown to beat a constant guess."
        return
    tune, keep, undecided = (verdicts[is_useful & (verdicts["verdict"] == one)] for one in Verdict)
    if len(tune):
        yield f"Tune {_with_costs(tune)}."
    if len(keep):
        yield f"Keep the defaults of {_named(keep)}."
    decided = pd.concat([tune, keep])
    if len(close := decided[decided["chance"].map(certainty) == Certainty.CLOSE]):
        yield f"It is a close call for {_named(close)}."
    gains = np.array([is_worth_having(gain, min_gain) for gain in undecided["gain"]], dtype=bool)
    doubt = "the sample is too small for a verdict"
    if gains.any():
        yield f"For now, tune {_with_costs(undecided[gains])}: {doubt}."
    if not gains.all():
        yield f"For now, use the defaults of {_named(undecided[~gains])}: {doubt}."
    if not is_useful.all():
        yield f"Avoid {_named(verdicts[~is_useful])}: not shown to beat a constant guess."


def _named(verdicts: pd.DataFrame) -> str:
    return listed(verdicts["algorithm"], _NAMED)


def _plot(results: TuningResults, choices: dict[str, ModelChoice]) -> Figure:
    panels = {name: _leading(results, name, choice) for name, choice in choices.items()}
    heights = [len(rows) + 1 for rows in panels.values()]
    figure = style.new_figure(6.5, 0.4 + sum(0.45 + 0.2 * height for height in heights))
    all_axes = figure.subplots(len(panels), squeeze=False, height_ratios=heights)[:, 0]
    for axes, (name, rows) in zip(all_axes, panels.items(), strict=True):
        _draw(axes, rows, choices[name])
        axes.set_xlabel(f"Test {in_sentence(choices[name].model.metric)} on {style.shorten(name)}")
    marks = [all_axes[0].plot([], "o", c=style.GREY, mfc=fill)[0] for fill in ("white", style.GREY)]
    figure.legend(marks, ["defaults", "tuned"], loc="outside upper right", ncols=2)
    return figure


def _leading(results: TuningResults, dataset: str, choice: ModelChoice) -> pd.DataFrame:
    models = _rows_on(results, results.models, dataset)
    return models[(models["rank"] <= _PICTURED) | (models["algorithm"] == choice.model.algorithm)]


def _draw(axes: Axes, models: pd.DataFrame, choice: ModelChoice) -> None:
    better = max if direction(choice.model.metric) > 0 else min
    for position, row in enumerate(models.itertuples()):
        colour = style.BLUE if row.algorithm == choice.model.algorithm else style.GREY
        default, tuned = (better(score, row.baseline) for score in (row.default, row.tuned))
        axes.plot([default, tuned], [position] * 2, color=colour, linewidth=1)
        axes.plot(default, position, "o", color=colour, markerfacecolor="white", markersize=9)
        axes.plot(tuned, position, "o", color=colour, markersize=5)
    style.name_rows(axes, models["algorithm"])
    chosen = axes.get_yticklabels()[list(models["algorithm"]).index(choice.model.algorithm)]
    chosen.set(color=style.BLUE, fontweight="bold")
    axes.locator_params(axis="x", nbins=5)
