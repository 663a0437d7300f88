"""Tables 1, 2 and 3 of Sipper 2022."""

import pandas as pd

from tuneworth.analysis.improvement import hp_scores, summarise_improvement
from tuneworth.core.seeds import canonical
from tuneworth.core.spaces import parse_space
from tuneworth.reporting.study import Study
from tuneworth.reporting.tables import MISSING, Layout, number, write_table
from tuneworth.reporting.wording import counted, label, listed, values_of


def write_paper_tables(study: Study) -> None:
    _write_spaces(study)
    table2 = summarise_improvement(study.replicates)
    study.write_table("table2", table2, *(_improvements(study, table2, t) for t in study.tasks))
    table3 = hp_scores(table2)
    study.write_table("table3", table3, *(_scores(table2, table3, t) for t in study.tasks))


def _write_spaces(study: Study) -> None:
    rows = [
        (entry["task"], name, parameter, values_of(parse_space(entry["space"])[parameter]), space)
        for name, entry in study.plan["algorithms"].items()
        for parameter, space in entry["space"].items()
    ]
    tidy = pd.DataFrame(rows, columns=["task", "algorithm", "parameter", "values", "space"])
    own = [name for name in study.plan["algorithms"] if not study.has_paper_space(name)]
    notes = [f"These spaces are not the paper's: {listed(own)}."] if own else []
    header = ["Algorithm", "Hyperparameter", "Values"]
    layout = Layout("Table 1. Search spaces", header, [row[1:4] for row in rows], notes)
    write_table(
        study.out / "tables/table1", tidy.assign(space=tidy["space"].map(canonical)), layout
    )


def _improvements(study: Study, table2: pd.DataFrame, task: str) -> Layout:
    metrics, cells = study.metrics(task), table2.set_index(["algorithm", "metric"])
    header = [f"{label(m)}: {part}" for m in metrics for part in ("median", "mean (std)")]
    rows = []
    for algorithm in study.algorithms(task):
        row, reps = [algorithm], []
        for cell in (cells.loc[algorithm, metric] for metric in metrics):
            spread = f"{number(cell['mean'], 1)} ({number(cell['std'], 1)})"
            row += [number(cell["median"], 1), spread if cell["reps"] else MISSING]
            reps.append(number(cell["reps"], 0))
        rows.append([*row, reps[0] if len(set(reps)) == 1 else " / ".join(reps)])
    planned = len(study.datasets(task)) * study.settings["replicates"]
    notes = [
        f"100 × (tuned − default) / |default| on the test rows, signed so that positive favours "
        f"tuning, with {study.search} search on {study.subject(task)}. Reps counts those that have "
        f"a score, of {counted(planned, 'replicate')} planned."
    ]
    if (table2.loc[table2["task"] == task, "reps"] < 2).any():
        notes.append("A dash marks a statistic that has too few replicates.")
    title = f"Table 2. Percent improvement from tuning: {task}"
    return Layout(title, ["Algorithm", *header, "Reps"], rows, notes)


def _scores(table2: pd.DataFrame, table3: pd.DataFrame, task: str) -> Layout:
    scores = table3[table3["task"] == task]
    rows = [[row.algorithm, number(row.hp_score, 2)] for row in scores.itertuples()]
    notes = ["The mean of an algorithm's statistics in Table 2, each robustly scaled in this pool."]
    if scores["hp_score"].isna().all():
        notes.append("The hp_score compares algorithms, so it needs two or more with results.")
    elif table2.loc[table2["task"] == task, "std"].isna().any():
        notes.append("Where Table 2 lacks a statistic, the mean is over those that it has.")
    return Layout(f"Table 3. hp_score: {task}", ["Algorithm", "hp_score"], rows, notes)
