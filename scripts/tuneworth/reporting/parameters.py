"""Which parameters: tunability, useful ranges, and warnings about the spaces."""

import json
from typing import Any

import pandas as pd

from tuneworth.analysis.intervals import MIN_FAMILIES
from tuneworth.analysis.surrogate import FEWEST_TRIALS, read_trials
from tuneworth.analysis.tunability import estimate_tunability
from tuneworth.core.errors import match_name
from tuneworth.core.files import slug
from tuneworth.core.records import Record, read_record, write_record
from tuneworth.core.spaces import Choice, parse_space
from tuneworth.reporting.section import Block, Section, Table
from tuneworth.reporting.study import Study
from tuneworth.reporting.tables import MISSING, Layout, number
from tuneworth.reporting.wording import counted, listed, setting, values_of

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


def write_estimates(study: Study, only: str = "") -> None:
    """For every algorithm, or for the one with this name or slug."""
    names = list(study.plan["algorithms"])
    if only:
        names = [name for name in names if slug(name) == only] or [
            match_name(only, names, "algorithm")
        ]
    for name in names:
        _write_estimate(study, name)


def _write_estimate(study: Study, algorithm: str) -> None:
    entry = study.plan["algorithms"][algorithm]
    trials = read_trials(study.plan, algorithm, study.main_metric(entry["task"]))
    space, seed = parse_space(entry["space"]), study.plan["config"]["seed"]
    estimate = estimate_tunability(trials, space, study.families, study.min_gain, seed % 2**32)
    write_record(study.out / f"tuning/tunability/{slug(algorithm)}.json", estimate)


def advise_parameters(study: Study) -> Section:
    algorithms = [name for task in study.tasks for name in study.algorithms(task)]
    estimates = {
        name: read_record(study.out / f"tuning/tunability/{slug(name)}.json", "parameters")
        for name in algorithms
    }
    rows = [row for name in algorithms for row in _rows(study, name, estimates[name])]
    table = pd.DataFrame(rows, columns=[*COLUMNS, "useful_text", "default_text"])
    study.write_table("tunability", table[COLUMNS], _layout(study, table))
    warnings = [(name, *warning) for name in algorithms for warning in _warnings(study, name)]
    tidy = pd.DataFrame(warnings, columns=["algorithm", "parameter", "warning"])
    layout = Layout("Warnings about the spaces", ["Algorithm", "Parameter", "Warning"], warnings)
    study.write_table("space_warnings", tidy, layout)

    blocks: list[Block] = [INTRODUCTION, Table("tunability")] if rows else []
    lacking = [name for name in algorithms if not estimates[name]["datasets"]]
    if lacking:
        blocks.append(
            f"No estimate for {listed(lacking)}: it takes {FEWEST_TRIALS} distinct trials on a "
            "dataset, or the whole space."
        )
    blocks += [Table("space_warnings")] if warnings else []
    findings = [_finding(study, task, table[table["task"] == task]) for task in study.tasks]
    return Section("Which parameters?", list(filter(None, findings)), blocks)


def _rows(study: Study, algorithm: str, estimate: Record) -> list[dict[str, Any]]:
    if not estimate["datasets"]:
        return []
    entry = study.plan["algorithms"][algorithm]
    space, fit = parse_space(entry["space"]), estimate["oob_r2"]
    reliable = estimate["exact"] or (fit is not None and fit >= POOR_FIT)
    shared = {"task": entry["task"], "algorithm": algorithm, "oob_r2": fit, "reliable": reliable}
    shared |= {"metric": study.main_metric(entry["task"]), "datasets": estimate["datasets"]}
    shared |= {"algorithm_tunability": estimate["tunability"]}
    ordered = sorted(
        estimate["parameters"].items(),
        key=lambda item: (-(item[1]["tunability"] or 0), -item[1]["sensitivity"]),
    )
    rows = []
    for rank, (name, measures) in enumerate(ordered, start=1):
        default, useful = estimate["learned_default"][name], measures["useful"]
        note = "no effect seen" if measures["sensitivity"] < NO_EFFECT else ""
        if not reliable:
            note = "all trials scored alike" if fit is None else "poor fit: do not rely on it"
        joint = ", " if isinstance(space[name], Choice) else " to "
        row = shared | measures | {"parameter": name, "rank": rank, "note": note}
        row |= {"useful": json.dumps(useful), "useful_text": joint.join(map(setting, useful))}
        rows.append(
            row | {"learned_default": json.dumps(default), "default_text": setting(default)}
        )
    return rows


def _layout(study: Study, table: pd.DataFrame) -> Layout:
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
        f"{study.min_gain:g} of an optimum. Fit is the forest's median out-of-bag R². It has none "
        "where the trials cover the whole space, and are looked up."
    )
    header += ["Best single setting", "Fit", "Note"]
    if table["tunability"].isna().all():
        for cells in (header, *rows):
            del cells[2]
    return Layout("What each parameter is predicted to do", header, rows, [note])


def _warnings(study: Study, algorithm: str) -> list[tuple[str, str]]:
    entry = study.plan["algorithms"][algorithm]
    space = parse_space(entry["space"])
    inert = entry.get("inert", {})
    warnings = [(name, f"It changes nothing: {inert[name]}.") for name in inert if name in space]
    path = study.out / f"tuning/algorithms/{slug(algorithm)}.json"
    if entry.get("default_first") or not path.exists():  # the default is then a trial, or unknown
        return warnings
    for name, default in read_record(path, "defaults")["defaults"].items():
        if name in space and name not in inert and default not in space[name]:
            text = f"The library's default, {setting(default)}, is outside the space"
            warnings.append((name, f"{text}: {values_of(space[name])}."))
    return warnings


def _finding(study: Study, task: str, table: pd.DataFrame) -> str:
    if table.empty:
        return ""
    several = table["tunability"].notna().any()
    measure = "tunability" if several else "sensitivity"
    reliable = table[table["reliable"]].astype({measure: float})
    opening = f"On {study.subject(task)},"
    if reliable.empty:
        return f"{opening} the surrogates fit too poorly to say which parameters matter."
    top = reliable[reliable[measure] > study.min_gain].nlargest(3, measure)
    if top.empty:
        modelled = counted(reliable["algorithm"].nunique(), "algorithm")
        return (
            f"{opening} no single parameter has a predicted {measure} above {study.min_gain:g}, "
            f"in {modelled} with a usable surrogate."
        )
    names = listed(
        f"{row.algorithm}'s {row.parameter} ({number(getattr(row, measure))})"
        for row in top.itertuples()
    )
    return f"{opening} the predicted {measure} is highest for {names}."
