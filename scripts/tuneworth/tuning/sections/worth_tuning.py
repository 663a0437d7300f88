"""The tuning study's own answer, for each task: which algorithms repay tuning."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tuneworth.core.wording import duration, listed, signed
from tuneworth.evidence.sentences import where_tuning_paid
from tuneworth.report.declarations import Makes
from tuneworth.report.section import Instruction, Section
from tuneworth.report.terms import gain_unit
from tuneworth.stats.intervals import MIN_FAMILIES
from tuneworth.stats.verdict import Certainty, Verdict, certainty, is_worth_having
from tuneworth.tuning.analysis.results import TuningResults
from tuneworth.tuning.sections.verdicts import TITLE

_NAMED = 3  # algorithms in a sentence


@Makes(position=7, rule="write_advice")
def say_what_repays_tuning(results: TuningResults) -> Section:
    return Section(TITLE, instructions=[_for_task(results, task) for task in results.tasks])


def _for_task(results: TuningResults, task: str) -> Instruction:
    metric = results.main_metric(task)
    heading = f"Which algorithms repay tuning on {results.subject(task)}?"
    rows = results.verdicts[results.verdicts["metric"] == metric].dropna(subset="gain")
    if rows.empty:
        return Instruction(heading, "No advice: no algorithm has a score yet.")
    if rows["low"].isna().all():
        return _too_small(heading, results, task, rows)
    first, *others = _advice(rows, results.min_gain)
    unit = f"The brackets give the mean {gain_unit(metric)}, and the time of one search."
    units = [unit] * any(one.startswith(("Tune", "For now, tune")) for one in [first, *others])
    if (rows["verdict"] == Verdict.UNDECIDED).all() and rows["beats_constant"].any():
        small = _too_small(heading, results, task, rows)
        return Instruction(heading, small.text, [*small.answers, first, *others, *units])
    return Instruction(heading, first, [*others, *units])


def _too_small(heading: str, results: TuningResults, task: str, rows: pd.DataFrame) -> Instruction:
    need = "more replicates (tuning.replicates) or more rows"
    if (rows["unit"] == "families").all():
        need = f"{MIN_FAMILIES} or more unrelated datasets"
        need = need if rows["low"].isna().all() else "more unrelated datasets"
    spaces = {name: results.plan.algorithms[name].space for name in rows["algorithm"]}
    quoted = where_tuning_paid(task, spaces)
    return Instruction(heading, f"This run is too small to tell: it takes {need}.", [quoted])


def _advice(verdicts: pd.DataFrame, min_gain: float) -> Iterator[str]:
    is_useful = verdicts["beats_constant"].astype(bool)
    if not is_useful.any():
        yield "Use none of these algorithms yet: none is shown to beat a constant guess."
        yield "More rows, replicates or datasets may show it."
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


def _with_costs(verdicts: pd.DataFrame) -> str:
    rows = verdicts.sort_values("gain", ascending=False, kind="stable").itertuples()
    return listed(
        (f"{r.algorithm} ({signed(r.gain)} in {duration(r.seconds)})" for r in rows), _NAMED
    )


def _named(verdicts: pd.DataFrame) -> str:
    return listed(verdicts["algorithm"], _NAMED)
