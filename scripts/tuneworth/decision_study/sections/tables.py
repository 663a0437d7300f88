"""Write a decision's sections of the page: the answer with its figure, and then the tables."""

from dataclasses import replace

import pandas as pd

from tuneworth.core.wording import MISSING, counted, listed, number, percent, seconds
from tuneworth.decision_study.reports import DecisionReport
from tuneworth.decision_study.sections.answer import details, opening
from tuneworth.decision_study.sections.figures import plot_curve, plot_steps
from tuneworth.decision_study.sections.limits import failed_trials, for_each
from tuneworth.decision_study.sections.step_rows import gain_columns, steps_table
from tuneworth.decision_study.sections.summary import why_recommended
from tuneworth.decision_study.sections.words import (
    NO_CHANGE,
    ScoreFormat,
    baseline_name,
    details_of,
    model_of,
    shown_steps,
    step_name,
)
from tuneworth.decisions.records import Decision, Step
from tuneworth.report.declarations import report_section
from tuneworth.report.layout import Layout
from tuneworth.report.section import (
    FAILURES,
    Block,
    Picture,
    Section,
    Table,
)
from tuneworth.stats.estimate import Estimate
from tuneworth.stats.verdict import Verdict
from tuneworth.stats.verdict_wording import as_percent
from tuneworth.store.files import slug


@report_section(position=0, rule="write_decisions", figures=["decision_{dataset}"])
def give_answers(reports: list[DecisionReport]) -> list[Section]:
    sections = []
    for report in reports:
        blocks: list[Block] = [_picture_of_steps(report), _protocol(report), *_members(report)]
        sections += [opening(report), replace(details(report), blocks=blocks)]
    return sections


def _picture_of_steps(report: DecisionReport) -> Picture:
    decision, confidence = report.decision, percent(report.confidence)
    caption = (
        f"What each step gains over {baseline_name(decision)} on {decision.dataset}, with "
        f"{confidence} intervals. The dashed line is the minimum useful gain."
    )
    if decision.reference != Step.BASELINE:
        rule = "threshold" if decision.reference == Step.THRESHOLD else "adjustment"
        caption += f" The gains of tuning and of the ensemble come on top of the {rule}'s."
    return Picture(f"decision_{slug(decision.dataset)}", plot_steps(decision), caption, opens=True)


def _protocol(report: DecisionReport) -> str:
    decision = report.decision
    rows, testing = counted(decision.design.rows, "row"), decision.testing
    windows = (
        f"The latest of the {rows} were split into {testing.folds} windows in time, each predicted "
        "from earlier rows alone. For each window, every step made its choices on the earlier "
        "windows, and was then scored on that one."
    )
    splits = {
        "random folds": f"{rows} were split into {testing.folds} folds. For each fold, every step "
        "made its choices on the other folds, and was then scored on that fold.",
        "given folds": f"The {rows} were split into your {counted(testing.folds, 'fold')}, and a "
        "score is the mean over those. Every step made its choices within a fold's training rows.",
        "later rows": windows,
        "later rows of new groups": f"{windows} No tested group was among the training rows.",
        "a test file": f"Every step made its choices by validation within {rows} of the training "
        f"file, and was then scored on the test file's {report.table.test_rows:,}.",
    }
    return (
        f"{splits[testing.on]} So a score is that of the whole step, choices included. The model "
        "named here is the step's choice on all training rows. The recommended one is saved in "
        f"decide/{slug(decision.dataset)}/model.joblib, beside every held-out prediction in "
        "predictions.csv."
    )


def _members(report: DecisionReport) -> list[Block]:
    members = report.decision.steps[report.decision.recommended].recipe.members
    rows = [
        [member.algorithm, percent(member.weight), details_of(member) or "defaults"]
        for member in members
    ]
    return [Layout("The recommended model", ["Algorithm", "Weight", "Settings"], rows)]


def _chance(chance: float | None) -> str:
    return MISSING if chance is None else as_percent(chance)


def _gain_cells(numbers: ScoreFormat, gain: Estimate | None) -> list[str]:
    return [numbers.gain(gain), numbers.gain_range(gain)] if gain else [MISSING, MISSING]


@report_section(position=10, rule="write_decisions", tables=["decision"])
def list_steps(reports: list[DecisionReport]) -> Section:
    tidy = steps_table([report.decision for report in reports])
    layouts = [replace(_steps_layout(report), part=report.decision.dataset) for report in reports]
    return Section("The steps", [], [Table("decision", tidy, layouts)])


def _steps_layout(report: DecisionReport) -> Layout:
    decision, numbers = report.decision, ScoreFormat.of(report.decision)
    rows = [
        [
            step_name(decision, step) + (" (use this)" if step == decision.recommended else ""),
            *(numbers.score(result.score.value), numbers.score_range(result.score)),
            *_gain_cells(
                numbers,
                result.gain if step != Step.BASELINE and decision.claims_gain(step) else None,
            ),
            *(
                _verdict_cell(decision, step),
                _chance(result.chance),
                numbers.difference(result.optimism, result.score.value),
            ),
            *(seconds(result.seconds), model_of(result.recipe)),
        ]
        for step, result in decision.steps.items()
        if step in shown_steps(decision)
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
        f"“Tune” and “pays” mean an expected gain of {numbers.min_gain(decision.min_gain)} or "
        "more, and the chance is that of so large a gain. For tuning, both allow for what a full "
        "search would add. Optimism is how much a score would change if the rows that selected the "
        "model also scored it. The scores here are free of that bias."
    )
    notes = [*_recommendation_note(report), note, *_unchanged_note(rows)]
    return Layout(f"Steps on {decision.dataset}", header, rows, notes)


def _verdict_cell(decision: Decision, step: Step) -> str:
    """Return a step's verdict. “Keep defaults” suits neither an ensemble nor the saved model."""
    verdict = decision.steps[step].verdict
    if verdict == Verdict.KEEP and step in (Step.BLEND, decision.recommended):
        return "adds little"
    return "pays" if verdict == Verdict.TUNE and step == Step.BLEND else verdict or MISSING


def _recommendation_note(report: DecisionReport) -> list[str]:
    """Explain a recommended step whose own verdict is that it adds little."""
    decision = report.decision
    if decision.steps[decision.recommended].verdict != Verdict.KEEP:
        return []
    reason, name = why_recommended(report), step_name(decision, decision.recommended)
    return [f"“{name}” is recommended although it adds little: {reason}."] if reason else []


def _unchanged_note(rows: list[list[str]]) -> list[str]:
    note = f"“{NO_CHANGE.capitalize()}” means that both sides gave the very same predictions."
    return [note] if any(NO_CHANGE in row for row in rows) else []


@report_section(position=20, rule="write_decisions", tables=["decision_algorithms"])
def list_algorithms(reports: list[DecisionReport]) -> Section:
    tidy = [
        {
            "dataset": report.decision.dataset,
            "metric": report.decision.objective.name,
            "algorithm": result.algorithm,
            "default": result.default,
            "tuned": result.tuned,
            **gain_columns(result.gain),
            "verdict": str(result.verdict or ""),
            "configurations": result.configurations,
            "seconds": result.seconds,
            "chance": result.chance,
        }
        for report in reports
        for result in report.decision.algorithms
    ]
    layouts = [
        replace(_algorithms_layout(report.decision), part=report.decision.dataset)
        for report in reports
    ]
    table = Table("decision_algorithms", pd.DataFrame(tidy), layouts)
    return Section("If you must use one algorithm", [], [table])


def _searched_rows(decision: Decision) -> str:
    if sample := decision.design.raced_from:
        return f"a sample of {sample:,} rows of {decision.dataset}"
    return decision.dataset


def _algorithms_layout(decision: Decision) -> Layout:
    numbers = ScoreFormat.of(decision)
    rows = [
        [
            result.algorithm,
            numbers.score(result.default),
            numbers.score(result.tuned),
            *_gain_cells(numbers, result.gain),
            result.verdict or "not tuned",
            _chance(result.chance),
            number(result.configurations, 0),
            seconds(result.seconds),
        ]
        for result in decision.algorithms
    ]
    header = ["Algorithm", "Default score", "Tuned score", "Gain from tuning", "Interval"]
    header += ["Verdict", "Chance", "Configurations", "CPU s"]
    notes = [
        *_higher_scores_note(decision),
        "Each gain is over the algorithm's own default, and the verdict allows for what a thorough "
        "search would add. Under a time limit, most of the search goes to the best algorithms.",
    ]
    title = f"{numbers.objective.label} by algorithm on {_searched_rows(decision)}"
    return Layout(title, header, rows, [*notes, *_unchanged_note(rows)])


def _higher_scores_note(decision: Decision) -> list[str]:
    """Explain why an algorithm can score higher here than the steps that select among them all."""
    numbers, sign = ScoreFormat.of(decision), -1 if decision.objective.lower else 1
    steps = [Step.TUNED] if decision.has_own_baseline else [decision.reference, Step.TUNED]
    scores = [
        score
        for result in decision.algorithms
        for score in (result.default, result.tuned)
        if score is not None
    ]
    best = max(scores, key=lambda score: sign * score, default=None)
    behind = [
        f"“{step_name(decision, step)}” ({numbers.score(score)})"
        for step in steps
        if best is not None and not decision.design.raced_from
        if sign * (best - (score := decision.steps[step].score.value)) > 0
        if numbers.score(score) != numbers.score(best)
    ]
    bias = "The best score here is optimistically biased, since it is the best of several."
    if not behind:
        return [bias]
    return [
        f"{bias} That is why {numbers.score(best)} here is better than {listed(behind)} in the "
        "table of steps. A step must pick its algorithm without seeing the rows that score it, as "
        "you must for new rows."
    ]


@report_section(
    position=30, rule="write_decisions", csv=["decision_time"], figures=["decision_time_{dataset}"]
)
def show_time(reports: list[DecisionReport]) -> Section:
    decisions = [report.decision for report in reports]
    tidy = [
        {"dataset": decision.dataset, "metric": decision.objective.name, **point.as_json()}
        for decision in decisions
        for point in decision.curve
    ]
    pictures = [
        Picture(
            f"decision_time_{slug(decision.dataset)}",
            plot_curve(decision),
            f"Held-out scores on {_searched_rows(decision)}, had the trials stopped earlier. Where "
            "a curve is still improving at its end, more time may add to it.",
        )
        for decision in decisions
    ]
    table = Table("decision_time", pd.DataFrame(tidy), [], shown=False)
    return Section("What would more time add?", [], [*pictures, table])


@report_section(position=90, rule="write_decisions", tables=["decision_failures"])
def list_failures(reports: list[DecisionReport]) -> Section:
    rows = [
        (
            report.decision.dataset,
            failure.algorithm,
            str(failure.status.kind),
            failure.status.cause,
            failure.trials,
        )
        for report in reports
        for failure in report.decision.failures
    ]
    tidy = pd.DataFrame(rows, columns=["dataset", "algorithm", "kind", "cause", "trials"])
    header = ["Dataset", "Algorithm", "Kind", "Cause", "Trials"]
    note = "A trial that failed or ran too long has no score, and no step could choose it."
    layout = Layout(
        "Failed trials of the decision", header, [list(map(str, row)) for row in rows], [note]
    )
    blocks: list[Block] = [Table("decision_failures", tidy, [layout], shown=bool(rows))]
    if not rows:
        blocks.append("No trial of the decision failed.")
    alerts = ["some trials failed"] if rows else []
    return Section(FAILURES, for_each(reports, failed_trials), blocks, alerts=alerts)
