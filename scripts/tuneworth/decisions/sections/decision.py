"""The decision's part of the page: the answer and its picture first, and then the evidence."""

from dataclasses import replace

import pandas as pd

from tuneworth.core.wording import MISSING, counted, number, percent, seconds
from tuneworth.decisions.analysis.results import Decided
from tuneworth.decisions.records import Decision, Step
from tuneworth.decisions.sections.answer import answer
from tuneworth.decisions.sections.figures import plot_curve, plot_steps
from tuneworth.decisions.sections.limits import failed_trials, for_each
from tuneworth.decisions.sections.words import (
    NO_CHANGE,
    Numbers,
    baseline_name,
    details_of,
    model_of,
    step_name,
)
from tuneworth.report.declarations import Makes
from tuneworth.report.layout import Layout
from tuneworth.report.section import (
    FAILURES,
    Block,
    Picture,
    Section,
    Table,
)
from tuneworth.stats.estimate import Estimate
from tuneworth.stats.verdict import as_percent
from tuneworth.store.files import Row, slug


@Makes(position=0, rule="write_decisions", figures=["decision_{dataset}"])
def give_answers(results: list[Decided]) -> list[Section]:
    sections = []
    for one in results:
        said = answer(one)
        blocks: list[Block] = [_picture_of_steps(one), _protocol(one), *_members(one)]
        sections.append(Section(said.heading, said.sentences, blocks, [said]))
    return sections


def _picture_of_steps(decided: Decided) -> Picture:
    decision, confidence = decided.decision, percent(decided.plan.shared.analysis.confidence)
    caption = (
        f"What each step gains over {baseline_name(decision)} on {decision.dataset}, with "
        f"{confidence} intervals. The dashed line is the smallest gain worth having."
    )
    if Step.THRESHOLD in decision.steps:
        caption += " The gains of tuning and of the blend come on top of the threshold's."
    return Picture(f"decision_{slug(decision.dataset)}", plot_steps(decision), caption, opens=True)


def _protocol(decided: Decided) -> str:
    decision = decided.decision
    rows, testing = counted(decision.design.rows, "row"), decision.testing
    windows = (
        f"The latest of the {rows} were split into {testing.folds} windows in time, each predicted "
        "from earlier rows alone. For each window, every step made its choices on the earlier "
        "windows, and was then scored on that one."
    )
    splits = {
        "random folds": f"{rows} were split into {testing.folds} folds. For each fold, every step "
        "made its choices on the other folds, and was then scored on that fold.",
        "later rows": windows,
        "later rows of new groups": f"{windows} No group was both fitted and scored.",
        "a test file": f"Every step made its choices by validation within {rows} of the training "
        f"file, and was then scored on the test file's {decided.table.test_rows:,}.",
    }
    return (
        f"{splits[testing.on]} So a score is that of the whole step, choices included. The model "
        "named here is the step's choice on all training rows. The recommended one is saved in "
        f"decide/{slug(decision.dataset)}/model.joblib, beside every held-out prediction in "
        "predictions.csv."
    )


def _members(decided: Decided) -> list[Block]:
    members = decided.decision.steps[decided.decision.recommended].recipe.members
    rows = [[one.algorithm, percent(one.weight), details_of(one) or "defaults"] for one in members]
    return [Layout("The recommended model", ["Algorithm", "Weight", "Settings"], rows)]


def _gain_columns(gain: Estimate | None) -> Row:
    return {"gain": gain and gain.value, "low": gain and gain.low, "high": gain and gain.high}


def _chance(chance: float | None) -> str:
    return MISSING if chance is None else as_percent(chance)


def _gain_cells(numbers: Numbers, gain: Estimate | None) -> list[str]:
    return [numbers.gain(gain), numbers.gain_range(gain)] if gain else [MISSING, MISSING]


def _rows_of_steps(decision: Decision) -> list[Row]:
    steps: list[Row] = [
        {
            "dataset": decision.dataset,
            "metric": decision.objective.name,
            "step": str(step),
            "model": model_of(result.recipe),
            "score": result.score.value,
            **_gain_columns(result.gain),
            "verdict": str(result.verdict or ""),
            "seconds": result.seconds,
            "recommended": step == decision.recommended,
            "score_low": result.score.low,
            "score_high": result.score.high,
            "threshold": result.recipe.threshold,
            "chance": result.chance,
            "expected": result.expected,
            "optimism": result.optimism,
        }
        for step, result in decision.steps.items()
    ]
    if decision.more_tuning is None:
        return steps
    named = {"dataset": decision.dataset, "metric": decision.objective.name, "step": "more_tuning"}
    return [*steps, named | _gain_columns(decision.more_tuning) | {"recommended": False}]


@Makes(position=10, rule="write_decisions", tables=["decision"])
def list_steps(results: list[Decided]) -> Section:
    tidy = [row for one in results for row in _rows_of_steps(one.decision)]
    layouts = [replace(_steps_layout(one), part=one.decision.dataset) for one in results]
    return Section("The steps", [], [Table("decision", pd.DataFrame(tidy), layouts)])


def _steps_layout(decided: Decided) -> Layout:
    decision, numbers = decided.decision, Numbers(decided.decision.objective)
    rows = [
        [
            step_name(decision, step) + " (use this)" * (step == decision.recommended),
            *(numbers.score(result.score.value), numbers.score_range(result.score)),
            *_gain_cells(numbers, None if step == Step.BASELINE else result.gain),
            *(result.verdict or MISSING, _chance(result.chance), numbers.signed(result.optimism)),
            *(seconds(result.seconds), model_of(result.recipe)),
        ]
        for step, result in decision.steps.items()
    ]
    header = [
        "Step",
        numbers.objective.label,
        "Interval",
        "Gain",
        "Interval",
        "Verdict",
        "Chance",
        "Optimism",
        "CPU s",
        "Model",
    ]
    note = (
        f"“Tune” means an expected gain of {numbers.worth(decision.min_gain)} or more, and the "
        "chance is that of so large a gain. For tuning, both allow for what a thorough search "
        "would add. Optimism is how much a score changes if the rows that chose the model also "
        "score it. The scores here are free of that."
    )
    return Layout(f"Steps on {decision.dataset}", header, rows, [note, *_unchanged_note(rows)])


def _unchanged_note(rows: list[list[str]]) -> list[str]:
    note = f"“{NO_CHANGE.capitalize()}” means that both sides gave the very same predictions."
    return [note] * any(NO_CHANGE in row for row in rows)


@Makes(position=20, rule="write_decisions", tables=["decision_algorithms"])
def list_algorithms(results: list[Decided]) -> Section:
    tidy = [
        {
            "dataset": decision.dataset,
            "metric": decision.objective.name,
            "algorithm": one.algorithm,
            "default": one.default,
            "tuned": one.tuned,
            **_gain_columns(one.gain),
            "verdict": str(one.verdict or ""),
            "configurations": one.configurations,
            "seconds": one.seconds,
            "chance": one.chance,
        }
        for decision in (one.decision for one in results)
        for one in decision.algorithms
    ]
    layouts = [replace(_algorithms_layout(one), part=one.decision.dataset) for one in results]
    table = Table("decision_algorithms", pd.DataFrame(tidy), layouts)
    return Section("If you must use one algorithm", [], [table])


def _searched(decision: Decision) -> str:
    sample = decision.design.raced_from
    return f"a sample of {sample:,} rows of " * bool(sample) + decision.dataset


def _algorithms_layout(decided: Decided) -> Layout:
    """With no score of its own, since the best default's would be a second one for that step.

    The step pays for having to find which default is best, and so scores a little lower.
    """
    decision, numbers = decided.decision, Numbers(decided.decision.objective)
    defaults = [one.default for one in decision.algorithms if one.default is not None]
    best = (min if decision.objective.lower else max)(defaults, default=0)
    rows = [
        [
            one.algorithm,
            *(numbers.difference(score, best) for score in (one.default, one.tuned)),
            *_gain_cells(numbers, one.gain),
            *(
                one.verdict or "not tuned",
                _chance(one.chance),
                number(one.configurations, 0),
                seconds(one.seconds),
            ),
        ]
        for one in decided.decision.algorithms
    ]
    header = [
        "Algorithm",
        "Default, less the best",
        "Tuned, less that",
        "Gain",
        "Interval",
        "Verdict",
        "Chance",
        "Configurations",
        "CPU s",
    ]
    note = (
        "The first two columns give its score less that of the default that scored best here. The "
        "gain is over its own default, and the verdict allows for what a thorough search would "
        "add. Under a clock, most of the search goes to the algorithms that lead."
    )
    return Layout(
        f"{numbers.objective.label} by algorithm on {_searched(decided.decision)}",
        header,
        rows,
        [note, *_unchanged_note(rows)],
    )


@Makes(
    position=30, rule="write_decisions", csv=["decision_time"], figures=["decision_time_{dataset}"]
)
def show_time(results: list[Decided]) -> Section:
    decisions = [one.decision for one in results]
    tidy = [
        {"dataset": one.dataset, "metric": one.objective.name, **point.as_json()}
        for one in decisions
        for point in one.curve
    ]
    pictures = [
        Picture(
            f"decision_time_{slug(one.dataset)}",
            plot_curve(one),
            f"Held-out scores on {_searched(one)}, had the trials stopped earlier. Where a "
            "curve is still improving at its end, more time may add to it.",
        )
        for one in decisions
    ]
    table = Table("decision_time", pd.DataFrame(tidy), [], shown=False)
    return Section("What would more time add?", [], [*pictures, table])


@Makes(position=90, rule="write_decisions", tables=["decision_failures"])
def list_failures(results: list[Decided]) -> Section:
    rows = [
        (
            one.decision.dataset,
            failure.algorithm,
            str(failure.status.kind),
            failure.status.cause,
            failure.trials,
        )
        for one in results
        for failure in one.decision.failures
    ]
    tidy = pd.DataFrame(rows, columns=["dataset", "algorithm", "kind", "cause", "trials"])
    header = ["Dataset", "Algorithm", "Kind", "Cause", "Trials"]
    note = "A trial that failed or ran too long has no score, and no step could choose it."
    layout = Layout(
        "Failed trials of the decision", header, [list(map(str, row)) for row in rows], [note]
    )
    blocks: list[Block] = [Table("decision_failures", tidy, [layout], shown=bool(rows))]
    blocks += ["No trial of the decision failed."] * (not rows)
    alerts = ["some trials failed"] * bool(rows)
    return Section(FAILURES, for_each(results, failed_trials), blocks, alerts=alerts)
