"""What gave no score, and why."""

import pandas as pd

from tuneworth.core.records import OK
from tuneworth.reporting.section import Section, Table
from tuneworth.reporting.study import Study
from tuneworth.reporting.tables import Layout, number, read_csv
from tuneworth.reporting.wording import counted, listed

KEYS = ["dataset", "algorithm", "search"]
COLUMNS = [*KEYS, "kind", "cause", "metrics", "replicates", "results"]
PENDING, FAILED_TRIALS = "pending", "failed trials"
NONE = "Every replicate and trial of the tuning study ran."


def write_failures(study: Study) -> None:
    failures = _collect(study.all_searches)
    shown = failures[failures["kind"] != PENDING]
    rows = [
        [*row[:4], row.cause, row.metrics, number(row.replicates, 0)]
        for row in shown.itertuples(index=False)
    ]
    header = ["Dataset", "Algorithm", "Search", "Kind", "Cause", "Metrics", "Replicates"]
    layout = Layout("Failures", header, rows, _summary(failures) or [NONE])
    study.write_table("failures", failures, layout)


def failures_section(study: Study) -> Section:
    failures = read_csv(study.out / "tables/failures.csv", COLUMNS[:-2])
    if failures.empty:
        return Section("Failures", [], [NONE])
    lost = failures[failures["kind"] != FAILED_TRIALS]
    if (failures["kind"] == PENDING).all():
        return Section("Failures", _summary(lost), ["Nothing has failed so far."])
    return Section("Failures", _summary(lost), [Table("failures")])


def _collect(rows: pd.DataFrame) -> pd.DataFrame:
    lost = rows[rows["status"] != OK]
    lost = lost.assign(
        kind=[status.partition(":")[0] for status in lost["status"]],
        cause=[status.partition(":")[2].strip() for status in lost["status"]],
    )
    both = pd.concat([lost, _with_failed_trials(rows)])
    if both.empty:
        return pd.DataFrame(columns=COLUMNS)
    groups = both.groupby([*KEYS, "kind", "cause"], sort=False)
    return groups.agg(
        metrics=("metric", lambda names: ", ".join(names.unique())),
        replicates=("replicate", "nunique"),
        results=("replicate", "size"),
    ).reset_index()


def _with_failed_trials(rows: pd.DataFrame) -> pd.DataFrame:
    """One cause for each search, since an error's text often varies with the trial."""
    partial = rows[(rows["status"] == OK) & (rows["failed_trials"] > 0)]
    searches = partial.groupby(KEYS)
    totals = searches["failed_trials"].transform("sum")
    errors = searches["first_trial_error"].transform("first")
    causes = [
        f"The search went on after {counted(total, 'failed trial')}. "
        f"First cause: {error.partition(':')[2].strip()}"
        for total, error in zip(totals, errors, strict=True)
    ]
    return partial.assign(kind=FAILED_TRIALS, cause=causes)


def _summary(failures: pd.DataFrame) -> list[str]:
    counts = failures.groupby("kind")["results"].sum()
    lost = counts.drop([PENDING, FAILED_TRIALS], errors="ignore")
    sentences = []
    if len(lost):
        kinds = listed(f"{kind} {number(count, 0)}" for kind, count in lost.items())
        sentences.append(
            f"The statistics leave out {counted(lost.sum(), 'result')} with no score ({kinds}). "
            "A result is one metric of one replicate."
        )
    if PENDING in counts:
        sentences.append(f"Still to run: {counted(counts[PENDING], 'result')}.")
    if FAILED_TRIALS in counts:
        sentences.append("A replicate with failed trials keeps the best of those that ran.")
    return sentences
