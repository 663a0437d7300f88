"""Draw each step's gain with its interval, and the score against the time spent."""

import io

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from tuneworth.decision_study.sections.words import ScoreFormat, shown_steps, step_name
from tuneworth.decisions.records import Decision, Step
from tuneworth.report import style
from tuneworth.report.ticks import plain_log_ticks


def plot_steps(decision: Decision) -> Figure:
    """Draw the gains. The scores' own intervals share their noise, and would hide differences."""
    # The constant lies so far below the rest that it would squeeze them into a point.
    steps = [
        step
        for step in shown_steps(decision)
        if step != Step.CONSTANT or step == decision.recommended
    ]
    figure = style.new_figure(7.6, 0.9 + 0.42 * len(steps))
    axes = figure.subplots()
    axes.axvline(0, color=style.GREY, linewidth=0.8)
    axes.axvline(decision.min_gain, color=style.GREEN, linestyle="--", linewidth=0.9)
    for row, step in enumerate(steps):
        _plot_gain(axes, row, decision, step)
    chosen = {decision.recommended: " (use this)"}
    axes.set_yticks(
        range(len(steps)), [step_name(decision, step) + chosen.get(step, "") for step in steps]
    )
    axes.set_ylim(len(steps) - 0.5, -0.5)
    axes.get_yticklabels()[steps.index(decision.recommended)].set_fontweight("bold")
    style.annotate_rows(axes, [_caption(decision, step) for step in steps])
    unit = ScoreFormat.of(decision).gain_unit
    axes.set_xlabel(unit[0].upper() + unit[1:])
    axes.locator_params(axis="x", nbins=6)
    if ScoreFormat.of(decision).is_relative:
        axes.xaxis.set_major_formatter(PercentFormatter(xmax=1))
    return figure


def steps_as_png(decision: Decision) -> bytes:
    """Return the figure of the steps as a PNG picture, for a notebook."""
    with style.report_style():
        plot_steps(decision).savefig(content := io.BytesIO(), format="png")
    return content.getvalue()


def _plot_gain(axes: Axes, row: int, decision: Decision, step: Step) -> None:
    if not decision.claims_gain(step):
        return
    gain = decision.steps[step].gain
    colour = style.RED if step == decision.recommended else style.BLUE
    axes.plot(gain.ends, [row, row], color=colour, linewidth=2)
    axes.plot(gain.value, row, "o", color=colour)


def _caption(decision: Decision, step: Step) -> str:
    result, numbers = decision.steps[step], ScoreFormat.of(decision)
    if step == Step.BASELINE or not decision.claims_gain(step):
        return f"scores {numbers.score(result.score.value)}"
    return numbers.gain_with_range(result.gain)


def plot_curve(decision: Decision) -> Figure:
    figure = style.new_figure(6.5, 2.8)
    axes, seconds = figure.subplots(), [point.seconds for point in decision.curve]
    axes.plot(
        seconds,
        [point.tuned for point in decision.curve],
        "o-",
        label=step_name(decision, Step.TUNED),
    )
    axes.plot(seconds, [point.blend for point in decision.curve], "s-", label="Ensemble")
    reference = decision.steps[decision.reference].score.value
    if not decision.design.raced_from:  # After a promotion, that score is of other rows.
        name = step_name(decision, decision.reference)
        axes.axhline(reference, color=style.GREY, linestyle=":", label=name)
    axes.set(
        xscale="log", xlabel="CPU seconds of fitting (log scale)", ylabel=decision.objective.label
    )
    plain_log_ticks(axes.xaxis)
    figure.legend(loc="outside right upper")
    return figure
