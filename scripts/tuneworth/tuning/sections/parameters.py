"""This section of the report says which hyperparameters matter, and warns of poor spaces."""

import json
from collections.abc import Iterator

import pandas as pd

from tuneworth.core.wording import MISSING, counted, listed, number
from tuneworth.report.declarations import report_section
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
    "task",
    "algorithm",
    "metric",
    "parameter",
    "rank",
    "tunability",
    "sensitivity",
    "useful",
    "learned_default",
    "algorithm_tunability",
    "datasets",
    "oob_r2",
    "reliable",
    "note",
]
MIN_OOB_R2 = 0.3  # Surrogate models with a lower out-of-bag R² are reported as unreliable.
# A parameter with a lower sensitivity is reported as having no effect.
MIN_SENSITIVITY = 1e-4
INTRODUCTION = (
    "A random forest, fitted to each dataset's trials, predicts how other configurations would "
    "score on validation. Its figures are optimistic predictions, not measured test gains. "
    "Tunability is what tuning a parameter alone gains over the best single setting for all "
    "datasets, and so needs two or more. Sensitivity is what is lost by setting that parameter at "
    "random when the others are at their best."
)


@report_section(position=50, rule="write_advice", tables=["tunability", "space_warnings"])
def advise_parameters(results: TuningResults) -> Section:
    """Return the section “Which parameters?”, from the stored estimates of tunability."""
    algorithms = [name for task in results.tasks for name in results.plan.algorithms_of(task)]
    estimates = {
        name: read_record(results.out / f"tuning/tunability/{slug(name)}.json", Tunability)
        for name in algorithms
    }
    rows = [row for name in algorithms for row in _parameter_rows(results, name, estimates[name])]
    table = pd.DataFrame(rows, columns=[*COLUMNS, "useful_text", "default_text"])
    blocks: list[Block] = [INTRODUCTION] if rows else []
    blocks.append(Table("tunability", table[COLUMNS], [_layout(results, table)], shown=bool(rows)))
    if unestimated := [name for name in algorithms if not estimates[name].datasets]:
        blocks.append(
            f"No estimate for {listed(unestimated)}: it takes {MIN_SURROGATE_TRIALS} distinct "
            "trials on a dataset, or the whole space."
        )
    warnings = [
        (name, *warning) for name in algorithms for warning in _space_warnings(results, name)
    ]
    tidy = pd.DataFrame(warnings, columns=["algorithm", "parameter", "warning"])
    layout = Layout("Warnings about the spaces", ["Algorithm", "Parameter", "Warning"], warnings)
    blocks.append(Table("space_warnings", tidy, [layout], shown=bool(warnings)))
    findings = [_finding(results, task, table[table["task"] == task]) for task in results.tasks]
    inert = [
        f"{name}'s {parameter}"
        for name in algorithms
        for parameter in _read_algorithm_facts(results, name).inert
    ]
    if inert:
        findings.append(f"{listed(inert)} changed no prediction in trial fits: check the space.")
    return Section("Which parameters?", [text for text in findings if text], blocks)


def _parameter_rows(results: TuningResults, name: str, estimate: Tunability) -> Iterator[Row]:
    """Yield a table row for each parameter of an algorithm, the most tunable first."""
    algorithm = results.plan.algorithms[name]
    oob_r2 = estimate.oob_r2
    is_reliable = estimate.exact or (oob_r2 is not None and oob_r2 >= MIN_OOB_R2)
    ordered = sorted(
        estimate.parameters.items(),
        key=lambda item: (-(item[1].tunability or 0), -item[1].sensitivity),
    )
    for rank, (parameter, effect) in enumerate(ordered, start=1):
        if not is_reliable:
            note = "all trials scored alike" if oob_r2 is None else "poor fit: do not rely on it"
        else:
            note = "no effect seen" if effect.sensitivity < MIN_SENSITIVITY else ""
        default = estimate.learned_default[parameter]
        is_categorical = isinstance(algorithm.space[parameter], list)
        separator = ", " if is_categorical else " to "
        yield {
            "task": algorithm.task,
            "algorithm": name,
            "metric": results.main_metric(algorithm.task),
            "parameter": parameter,
            "rank": rank,
            "tunability": effect.tunability,
            "sensitivity": effect.sensitivity,
            "useful": json.dumps(effect.useful),
            "learned_default": json.dumps(default),
            "algorithm_tunability": estimate.tunability,
            "datasets": estimate.datasets,
            "oob_r2": oob_r2,
            "reliable": is_reliable,
            "note": note,
            "useful_text": separator.join(map(setting, effect.useful)),
            "default_text": setting(default),
        }


def _layout(results: TuningResults, table: pd.DataFrame) -> Layout:
    """Lay out the table of each parameter's predicted effect and useful values."""
    rows = [
        [
            row.algorithm,
            row.parameter,
            number(row.tunability),
            number(row.sensitivity),
            row.useful_text,
            row.default_text,
            MISSING if pd.isna(row.oob_r2) else number(row.oob_r2, 2),
            row.note,
        ]
        for row in table.itertuples()
    ]
    header = ["Algorithm", "Parameter", "Tunability", "Sensitivity", "Useful values"]
    note = (
        "In the units of the task's first metric. Useful values span the 5% to 95% quantiles of "
        f"the datasets' optima; below {MIN_FAMILIES} families, they are those predicted within "
        f"{results.min_gain:g} of an optimum. Fit is the forest's median out-of-bag R². It is "
        "empty where the trials cover the whole space, so that no forest is needed."
    )
    header += ["Best single setting", "Fit", "Note"]
    # Tunability needs several datasets, and its column is dropped if it is empty.
    if table["tunability"].isna().all():
        position = header.index("Tunability")
        for cells in (header, *rows):
            del cells[position]
    return Layout("What each parameter is predicted to do", header, rows, [note])


def _read_algorithm_facts(results: TuningResults, algorithm: str) -> AlgorithmFacts:
    path = results.out / f"tuning/algorithms/{slug(algorithm)}.json"
    return read_record(path, AlgorithmFacts) if path.exists() else AlgorithmFacts(defaults={})


def _space_warnings(results: TuningResults, name: str) -> list[tuple[str, str]]:
    """Return pairs of a parameter and a warning about its place in the algorithm's space.

    A warning says that the parameter has no effect, or that its range excludes the library default.
    """
    algorithm = results.plan.algorithms[name]
    space = parse_space(algorithm.space)
    facts = _read_algorithm_facts(results, name)
    warnings = [
        (parameter, f"It changes nothing: {reason}.")
        for parameter, reason in algorithm.inert.items()
        if parameter in space
    ]
    warnings += [
        (parameter, f"It {reason}")
        for parameter, reason in facts.inert.items()
        if parameter in space
    ]
    # If the default model is always the first trial, the space need not contain it.
    if algorithm.default_first:
        return warnings
    for parameter, default in facts.defaults.items():
        is_tuned = parameter in space and parameter not in algorithm.inert
        if is_tuned and default not in space[parameter]:
            text = f"The library's default, {setting(default)}, is outside the space"
            warnings.append((parameter, f"{text}: {values_of(space[parameter])}."))
    return warnings


def _finding(results: TuningResults, task: str, table: pd.DataFrame) -> str:
    """Return a sentence on the task's most important parameters, or "" if there is no estimate.

    Importance is measured by tunability, or by sensitivity if there is only one dataset.
    """
    if table.empty:
        return ""
    has_tunability = table["tunability"].notna().any()
    measure = "tunability" if has_tunability else "sensitivity"
    reliable = table[table["reliable"]].astype({measure: float})
    opening = f"On {results.datasets_phrase(task)},"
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
