"""The answer as JSON, which `--json` prints and `Answer.to_dict` returns.

docs/answer.schema.json is generated from these classes, and their docstrings become its
descriptions.
"""

from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict

from tuneworth.core.struct import Params, Struct, Task
from tuneworth.decision_study.rebuild_files import current_script
from tuneworth.decision_study.reports import DecisionReport
from tuneworth.decision_study.sections import answer, own_model
from tuneworth.decision_study.sections.advice import NextStep, next_step
from tuneworth.decision_study.sections.limits import failed_trials, list_limits
from tuneworth.decision_study.sections.summary import summarise
from tuneworth.decisions.records import Decision, Step, TestRows
from tuneworth.stats.estimate import Estimate
from tuneworth.stats.verdict import Verdict


class _Documented(Struct):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Metric(_Documented):
    """The metric of every score and gain."""

    name: str
    greater_is_better: bool
    gain: Literal["difference", "relative"]
    """A gain is a difference of scores, or the fraction by which an error falls. It is positive
    if it is an improvement."""


class Sentences(_Documented):
    """The three lines that open the answer. Their wording may change in any release."""

    tuning: str
    model: str
    next_step: str


class Tuning(_Documented):
    """The verdict on tuning, with the measured gain behind it."""

    verdict: Verdict
    chance: float | None
    """The probability that a full search would gain `min_gain` or more."""
    gain: Estimate | None
    """The measured gain. It is null if nothing was tuned, or if a default has no score."""


class Baseline(_Documented):
    """The user's own model."""

    estimator: str
    score: Estimate
    tuning: Tuning | None
    """Whether tuning this model pays. It is null if the model was not tuned."""
    best_params: Params | None


class Member(_Documented):
    """One model of an ensemble, or the only one. The user's own is called `Baseline`."""

    algorithm: str
    weight: float
    params: Params
    """The settings that differ from the library's defaults, or from the user's own. A name with a
    space, such as `input scaling`, is a setting of the preprocessing."""


class ClassResult(_Documented):
    """How the recommended model's held-out predictions treat one class."""

    label: Any
    rows: int
    found: int
    """This many of the class's rows were predicted as the class."""
    predicted: int
    """This many rows of any class were predicted as the class."""


class Model(_Documented):
    """The recommended model."""

    step: Step
    score: Estimate
    members: list[Member]
    threshold: float | None
    """The probability from which the positive class is predicted, if one was fitted."""
    bytes: int | None
    """Its size in memory. The file is compressed."""
    classes: list[ClassResult]
    importances: dict[str, float]
    """How much worse the score gets when a column is shuffled, the largest first."""


class StepScore(_Documented):
    """One of the procedures that were compared on the same held-out rows."""

    step: Step
    score: Estimate
    gain: Estimate | None


class Failure(_Documented):
    """Trials of one algorithm that failed for one cause."""

    algorithm: str
    kind: str
    cause: str
    trials: int


class Files(_Documented):
    """The absolute paths of the files that were written."""

    model: Path
    script: Path | None
    predictions: Path
    report: Path


class Answer(_Documented):
    """The answer of `tuneworth decide --json`, and of `Answer.to_dict()` in Python."""

    format: Literal[1]
    """This number changes if a key is removed or changes its meaning. Keys may be added."""
    dataset: str
    target: str
    task: Task
    rows: int
    """The comparison used this many rows."""
    tested_on: TestRows
    metric: Metric
    min_gain: float
    """The minimum useful gain, in the units of the gains."""
    beats_constant: bool
    """Whether some model is shown to score better than a constant prediction."""
    tuning: Tuning
    """Whether the best of all tuned models beats the best default, or the user's own model."""
    baseline: Baseline | None
    model: Model
    next_step: NextStep
    forecast: Estimate | None
    """What a search ten times as long would add."""
    steps: list[StepScore]
    configurations: int
    cpu_seconds: float
    failures: list[Failure]
    summary: Sentences
    details: list[str]
    warnings: list[str]
    files: Files | None
    """This is null for a call from Python without `folder`."""


def answer_schema() -> dict[str, Any]:
    """Return the JSON schema of the answer. It allows further keys, which a release may add."""
    schema = Answer.model_json_schema(mode="serialization")
    for described in (schema, *schema["$defs"].values()):
        described.pop("additionalProperties", None)
        described["description"] = described.get("description", "").partition("\n\n")[0]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | schema


def answer_as_dict(
    report: DecisionReport, page: Path | None = None, caveats: list[str] | None = None
) -> dict[str, Any]:
    """Return the answer as JSON values. `page` and `caveats` are those of a stored decision."""
    decision, objective = report.decision, report.decision.objective
    warnings = [own_model.warning_if_mishandled(decision), failed_trials(report)]
    warnings += [*list_limits([report]).findings, *report.table.warnings, *(caveats or [])]
    return Answer(
        format=1,
        dataset=decision.dataset,
        target=report.table.target,
        task=report.table.task,
        rows=decision.design.rows,
        tested_on=decision.testing.on,
        metric=Metric(
            name=objective.name, greater_is_better=not objective.lower, gain=objective.gain
        ),
        min_gain=decision.min_gain,
        beats_constant=decision.beats_constant,
        tuning=_tuning(decision, Step.TUNED),
        baseline=_baseline(decision),
        model=_model(report),
        next_step=next_step(report),
        forecast=decision.more_tuning,
        steps=[
            StepScore(step=step, score=result.score, gain=_gain(decision, step))
            for step, result in decision.steps.items()
        ],
        configurations=decision.configurations,
        cpu_seconds=decision.steps[Step.TUNED].seconds,
        failures=[
            Failure(
                algorithm=f.algorithm, kind=f.status.kind, cause=f.status.cause, trials=f.trials
            )
            for f in decision.failures
        ],
        summary=Sentences(**summarise(report)._asdict()),
        details=answer.details(report).findings,
        warnings=list(filter(None, warnings)),
        files=_files(report.folder.resolve(), page) if report.folder and page else None,
    ).model_dump(mode="json")


def _gain(decision: Decision, step: Step) -> Estimate | None:
    return decision.steps[step].gain if decision.claims_gain(step) else None


def _tuning(decision: Decision, step: Step) -> Tuning:
    result, gain = decision.steps[step], _gain(decision, step) if decision.tuned_any else None
    return Tuning(verdict=result.verdict or Verdict.UNDECIDED, chance=result.chance, gain=gain)


def _baseline(decision: Decision) -> Baseline | None:
    if decision.own is None:
        return None
    tuned = decision.steps.get(Step.BASELINE_TUNED)
    return Baseline(
        estimator=decision.own.estimator,
        score=decision.steps[Step.BASELINE].score,
        tuning=_tuning(decision, Step.BASELINE_TUNED) if tuned else None,
        best_params=tuned.recipe.members[0].params if tuned else None,
    )


def _model(report: DecisionReport) -> Model:
    decision = report.decision
    result = decision.steps[decision.recommended]
    importances = decision.importances if decision.explains_saved_model else {}
    return Model(
        step=decision.recommended,
        score=result.score,
        members=[
            Member(algorithm=m.algorithm, weight=m.weight, params=m.params | (m.settings or {}))
            for m in result.recipe.members
        ],
        threshold=result.recipe.threshold,
        bytes=decision.saved.bytes if decision.saved else None,
        classes=[
            ClassResult(label=label, **dict(counts))
            for label, counts in zip(report.table.labels, decision.class_counts, strict=False)
        ],
        importances=dict(sorted(importances.items(), key=lambda item: -item[1])),
    )


def _files(folder: Path, page: Path) -> Files:
    return Files(
        model=folder / "model.joblib",
        script=current_script(folder),
        predictions=folder / "predictions.csv",
        report=page.resolve(),
    )
