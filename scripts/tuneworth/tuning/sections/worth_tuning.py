"""This module writes the part of the opening that says which algorithms are worth tuning."""

from collections.abc import Iterator

import pandas as pd

from tuneworth.core.wording import duration, listed, signed, upper_first
from tuneworth.evidence.gain_wording import setup_phrase
from tuneworth.evidence.records import BestModelFinding
from tuneworth.evidence.sentences import where_tuning_paid
from tuneworth.report.declarations import report_section
from tuneworth.report.section import Instruction, Section
from tuneworth.report.terms import gain_unit
from tuneworth.stats.intervals import MIN_FAMILIES
from tuneworth.stats.verdict import Verdict, reaches_min_gain
from tuneworth.stats.verdict_wording import (
    ONE_FAMILY_DECIDES,
    SAMPLE_TOO_SMALL,
    Certainty,
    NamedVerdict,
    certainty,
    grouped_clauses,
    verdict_advice,
)
from tuneworth.tuning.analysis.results import TuningResults
from tuneworth.tuning.sections.verdicts import TITLE

_MAX_NAMED_ALGORITHMS = 3  # A sentence names at most this many algorithms.


@report_section(position=9, rule="write_advice")
def advise_which_to_tune(results: TuningResults) -> Section:
    """Return a section that holds only the advice for the report's opening, one for each task."""
    return Section(TITLE, instructions=[_task_instruction(results, task) for task in results.tasks])


def _task_instruction(results: TuningResults, task: str) -> Instruction:
    """Return the advice on which of a task's algorithms to tune."""
    metric = results.main_metric(task)
    heading = f"Which algorithms are worth tuning on {results.headline_phrase(task)}?"
    rows = results.verdicts[results.verdicts["metric"] == metric].dropna(subset="gain")
    if rows.empty:
        return Instruction(heading, "No advice: no algorithm has a score yet.")
    if rows["low"].isna().all():
        return _too_small_instruction(heading, results, task, rows)
    advice = list(_advice(rows, results.min_gain, results.best_model_findings.get(task)))
    scope = f"This holds for {setup_phrase(results.setup)}."
    # Only a useful gain has numbers in brackets, which need an explanation.
    if any("(+" in sentence for sentence in advice):
        scope += f" Brackets give the {gain_unit(metric)}, and a search's time."
    advice.append(scope)
    if (rows["verdict"] == Verdict.UNDECIDED).all() and rows["beats_constant"].any():
        too_small = _too_small_instruction(heading, results, task, rows)
        return Instruction(heading, too_small.text, [*too_small.answers, *advice])
    return Instruction(heading, advice[0], advice[1:])


def _too_small_instruction(
    heading: str, results: TuningResults, task: str, rows: pd.DataFrame
) -> Instruction:
    """Return what a run that is too small would need, and what the shipped studies found."""
    if not (rows["unit"] == "families").all():
        need = "more replicates (tuning.replicates) or more rows"
    elif rows["low"].isna().all():
        need = f"{MIN_FAMILIES} or more unrelated datasets"
    else:
        need = "more unrelated datasets"
    spaces = {name: results.plan.algorithms[name].space for name in rows["algorithm"]}
    sizes = pd.Series(results.dataset_rows).reindex(results.plan.datasets_of(task))
    quoted = where_tuning_paid(task, spaces, sizes.median())
    return Instruction(heading, f"This run is too small to tell: it takes {need}.", [quoted])


def _advice(
    verdicts: pd.DataFrame, min_gain: float, best: BestModelFinding | None
) -> Iterator[str]:
    """Yield sentences on which algorithms to tune, to leave at their defaults, and to avoid."""
    is_useful = verdicts["beats_constant"].astype(bool)
    if not is_useful.any():
        yield "Use none of these algorithms yet: none is shown to beat a constant prediction."
        yield "More rows, replicates or datasets may show it."
        return
    useful = verdicts[is_useful]
    is_undecided = useful["verdict"] == Verdict.UNDECIDED
    decided = useful[~is_undecided]
    outclassed = _outclassed(decided, min_gain, best)
    for advice in _grouped_advice(decided.drop(outclassed.index), min_gain):
        yield f"{advice}."
    if best and len(outclassed):
        yield (
            f"Tuning improves {_names_with_costs(outclassed)}, but the untuned "
            f"{best.top_default[0]} is about as good or better."
        )
    close_calls = (
        NamedVerdict(row.algorithm, row.verdict, row.chance)
        for row in decided.itertuples()
        if certainty(row.chance) == Certainty.CLOSE
    )
    for clause in grouped_clauses(close_calls, max_names=_MAX_NAMED_ALGORITHMS):
        yield f"{upper_first(clause)}."
    is_fragile = useful["rests_on_one_family"].astype(bool)
    if is_fragile.any():
        yield f"There is no verdict for {_names(useful[is_fragile])}: {ONE_FAMILY_DECIDES}."
    for advice in _grouped_advice(useful[is_undecided & ~is_fragile], min_gain):
        yield f"{advice}: {SAMPLE_TOO_SMALL}."
    if not is_useful.all():
        yield f"Avoid {_names(verdicts[~is_useful])}: not shown to beat a constant prediction."


def _outclassed(
    verdicts: pd.DataFrame, min_gain: float, best: BestModelFinding | None
) -> pd.DataFrame:
    """Return the verdicts to tune whose tuned model gains too little over the best default one."""
    if best is None:
        return verdicts.head(0)
    behind = [
        name
        for name, gain in best.gains_over_top_default.items()
        if name != best.top_default[0] and not reaches_min_gain(gain, min_gain)
    ]
    return verdicts[(verdicts["verdict"] == Verdict.TUNE) & verdicts["algorithm"].isin(behind)]


def _grouped_advice(verdicts: pd.DataFrame, min_gain: float) -> Iterator[str]:
    """Yield the advice for the algorithms to tune, and then for the others.

    The verdicts must be all decided, or all undecided.
    """
    should_tune = verdicts["gain"].map(lambda gain: reaches_min_gain(gain, min_gain)).astype(bool)
    tune, keep = verdicts[should_tune], verdicts[~should_tune]
    for group, names in ((tune, _names_with_costs(tune)), (keep, f"of {_names(keep)}")):
        if len(group):
            first = next(group.itertuples())
            yield f"{verdict_advice(first.verdict, first.gain, min_gain)} {names}"


def _names_with_costs(verdicts: pd.DataFrame) -> str:
    """List the algorithms that gain most, each with its gain and the time of one search."""
    rows = verdicts.sort_values("gain", ascending=False, kind="stable").itertuples()
    return listed(
        (f"{row.algorithm} ({signed(row.gain)} in {duration(row.seconds)})" for row in rows),
        _MAX_NAMED_ALGORITHMS,
    )


def _names(verdicts: pd.DataFrame) -> str:
    return listed(verdicts["algorithm"], _MAX_NAMED_ALGORITHMS)
