"""Which parameters: tunability, useful ranges, and warnings about the spaces."""

import json
from collections.abc import Iterator

import pandas as pd

from tuneworth.core.wording import MISSING, counted, listed, number
from tuneworth.report.declarations import Makes
from tuneworth.report.layout import Layout
from tuneworth.report.section import Block, Section, Table
from tuneworth.report.terms import setting, values_of
from tuneworth.search.spaces import parse_space
from tuneworth.stats.intervals import MIN_FAMILIES
from tuneworth.store.files import Row, slug
from tuneworth.store.records import read_record
from tuneworth.tuning.analysis.results import TuningResults
from tuneworth.tuning.records import MIN_SURROGATE_TRIALS, AlgorithmFacts, Tunability

COLUMNS = [
    *("task", "algorithm", "metric", "parameter", "rank", "tunability", "sensitivity", "useful"),
    *("learned_default", "algorithm_tunability", "datasets", "oob_r2", "reliable", "note"),
]
POOR_FIT = 0.3  # out-of-bag R²
NO_EFFECT = 1e-4
INTRODUCTION = (
    "A random forest, fitted to each dataset's trials, predicts how other configurations would "
    "score on validation. Its figures are optimistic predictions, not measured test gains. "
    "Tunability is what tuning a parameter alone gains over the best single setting for all "
    "datasets, and so needs two or more. Sensitivity is what is lost by setting that parameter at "
    "random when the others are at their best."
)


@Makes(position=50, rule="write_advice", tables=["tunability", "space_warnings"])
def advise_parameters(results: TuningResults) -> Section:
    algorithms = [name for task in results.tasks for name in results.plan.algorithms_of(task)]
    estimates = {
        name: read_record(results.out / f"tuning/tunability/{slug(name)}.json", Tunability)
        for name in algorithms
    }
    rows = [row for name in algorithms for row in _rows(results, name, estimates[name])]
    table = pd.DataFrame(rows, columns=[*COLUMNS, "useful_text", "default_text"])
    blocks: list[Block] = [INTRODUCTION] if rows else []
    blocks.append(Table("tunability", table[COLUMNS], [_layout(results, table)], shown=bool(rows)))
    if lacking := [name for name in algorithms if not estimates[name].datasets]:
        blocks.append(
            f"No estimate for {listed(lacking)}: it takes {MIN_SURROGATE_TRIALS} distinct trials "
            "on a dataset, or the whole space."
        )
    warnings = [(name, *warning) for name in algorithms for warning in _warnings(results, name)]
    tidy = pd.DataFrame(warnings, columns=["algorithm", "parameter", "warning"])
    layout = Layout("Warnings about the spaces", ["Algorithm", "Parameter", "Warning"], warnings)
    blocks.append(Table("space_warnings", tidy, [layout], shown=bool(warnings)))
    findings = [_finding(results, task, table[table["task"] == task]) for task in results.tasks]
    if inert := [f"{name}'s {key}" for name in algorithms for key in _facts(results, name).inert]:
        findings.append(f"{listed(inert)} changed no prediction in trial fits: check the space.")
    return Section("Which parameters?", list(filter(None, findings)), blocks)


def _rows(results: TuningResults, algorithm: str, estimate: Tunability) -> Iterator[Row]:
    entry, fit = results.plan.algorithms[algorithm], estimate.oob_r2
    reliable = estimate.exact or (fit is not None and fit >= POOR_FIT)
    shared: Row = {"task": entry.task, "algorithm": algorithm, "oob_r2": fit, "reliable": reliable}
    shared |= {"metric": results.main_metric(entry.task), "datasets": estimate.datasets}
    shared |= {"algorithm_tunability": estimate.tunability}
    ordered = sorted(
        estimate.parameters.items(),
        key=lambda item: (-(item[1].tunability or 0), -item[1].sensitivity),
    )
    for rank, (name, effect) in enumerate(ordered, start=1):
        default, useful = estimate.learned_default[name], effect.useful
        note = "no effect seen" if effect.sensitivity < NO_EFFECT else ""
        if not reliable:
            note = "all trials scored alike" if fit is None else "poor fit: do not rely on it"
        joint = ", " if isinstance(entry.space[name], list) else " to "
        row = shared | dict(effect) | {"parameter": name, "rank": rank, "note": note}
        row |= {"useful": json.dumps(useful), "useful_text": joint.join(map(setting, useful))}
        yield row | {"learned_default": json.dumps(default), "default_text": setting(default)}


def _layout(results: TuningResults, table: pd.DataFrame) -> Layout:
    rows = [
        [
            *(row.algorithm, row.parameter, number(row.tunability), number(row.sensitivity)),
            *(row.useful_text, row.default_text),
            *(MISSING if pd.isna(row.oob_r2) else number(row.oob_r2, 2), row.note),
        ]
        for row in table.itertuples()
    ]
    header = ["Algorithm", "Parameter", "Tunability", "Sensitivity", "Useful values"]
    note = (
        "In the units of the task's first metric. Useful values span the 5% to 95% quantiles of "
        f"the datasets' optima; below {MIN_FAMILIES} families, they are those predicted within "
        f"{results.min_gain:g} of an optimum. Fit is the forest's median out-of-bag R². It has "
        "none where the trials cover the whole space, and are looked up."
    )
    header += ["Best single setting", "Fit", "Note"]
    if table["tunability"].isna().all():
        for cells in (header, *rows):
            del cells[2]
    return Layout("What each parameter is predicted to do", header, rows, [note])


def _facts(results: TuningResults, algorithm: str) -> AlgorithmFacts:
    path = results.out / f"tuning/algorithms/{slug(algorithm)}.json"
    return read_record(path, AlgorithmFacts) if path.exists() else AlgorithmFacts(defaults={})


def _warnings(results: TuningResults, algorithm: str) -> list[tuple[str, str]]:
    entry = results.plan.algorithms[algorithm]
    space, inert = parse_space(entry.space), entry.inert
    warnings = [(name, f"It changes nothing: {inert[name]}.") for name in inert if name in space]
    facts = _facts(results, algorithm)
    warnings += [(name, f"It {why}") for name, why in facts.inert.items() if name in space]
    # With the default among the trials, it does not matter whether the space holds it.
    for name, default in ({} if entry.default_first else facts.defaults).items():
        if name in space and name not in inert and default not in space[name]:
            text = f"The library's default, {setting(default)}, is outside the space"
            warnings.append((name, f"{text}: {values_of(space[name])}."))
    return warnings


def _finding(results: TuningResults, task: str, table: pd.DataFrame) -> str:
    if table.empty:
        return ""
    several = table["tunability"].notna().any()
    measure = "tunability" if several else "sensitivity"
    reliable = table[table["reliable"]].astype({measure: float})
    opening = f"On {results.subject(task)},"
    if reliable.empty:
        return f"{opening} the surrogates fit too poorly to say which parameters matter."
    top = reliable[reliable[measure] > results.min_gain].nlargest(3, measure)
    if top.empty:
        modelled = counted(reliable["algorithm"].nunique(), "algorithm")
        return (
            f"{opening} no single parameter has a predicted {measure} above {results.min_gain:g}, "
            f"in {modelled} with a usable surrogate."
        )
    names = listed(
        f"{row.algorithm}'s {row.parameter} ({number(getattr(row, measure))})"
        for row in top.itertuples()
    )
    return f"{opening} the predicted {measure} is highest for {names}."
