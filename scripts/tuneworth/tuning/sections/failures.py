"""This section of the report lists the replicates and trials that gave no score, and why."""

import pandas as pd

from tuneworth.core.status import OK, Status, StatusKind
from tuneworth.core.wording import counted, listed, number
from tuneworth.report.declarations import report_section
from tuneworth.report.layout import Layout
from tuneworth.report.section import FAILURES, Block, Section, Table
from tuneworth.tuning.analysis.results import TuningResults

KEYS = ["dataset", "algorithm", "search"]
COLUMNS = [*KEYS, "kind", "cause", "metrics", "replicates", "results"]
FAILED_TRIALS = "failed trials"
NO_FAILURES = "Every replicate and trial of the tuning study ran."


@report_section(position=90, rule="write_tuning_tables", tables=["failures"])
def list_failures(results: TuningResults) -> Section:
    """Return the section on failures, which also counts the results that are still to run."""
    failures = _failure_table(results.all_searches)
    rows = [
        [
            row.dataset,
            row.algorithm,
            row.search,
            row.kind,
            row.cause,
            row.metrics,
            number(row.replicates, 0),
        ]
        for row in failures[failures["kind"] != StatusKind.PENDING].itertuples(index=False)
    ]
    header = ["Dataset", "Algorithm", "Search", "Kind", "Cause", "Metrics", "Replicates"]
    layout = Layout(
        "Failures in the tuning study", header, rows, _summary_sentences(failures) or [NO_FAILURES]
    )
    blocks: list[Block] = [Table("failures", failures, [layout], shown=bool(rows))]
    if not rows:
        blocks.append(
            NO_FAILURES if failures.empty else "Nothing has failed so far in the tuning study."
        )
    return Section(FAILURES, _summary_sentences(failures), blocks, alerts=_alerts(failures))


def _alerts(failures: pd.DataFrame) -> list[str]:
    """Return short warnings about the failures, for the opening of the report."""
    counts = failures.groupby("kind")["results"].sum()
    n_unscored = counts.drop([StatusKind.PENDING, FAILED_TRIALS], errors="ignore").sum()
    alerts = []
    if n_unscored:
        alerts.append(f"{counted(n_unscored, 'result')} gave no score")
    if StatusKind.PENDING in counts:
        alerts.append("the run is unfinished")
    if FAILED_TRIALS in counts:
        alerts.append("some trials failed")
    return alerts


def _failure_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each dataset, algorithm, search and cause of failure."""
    unscored = rows[rows["status"] != OK]
    unscored = unscored.assign(
        kind=[str(status.kind) for status in unscored["status"]],
        cause=[status.cause for status in unscored["status"]],
    )
    failures = pd.concat([unscored, _with_failed_trials(rows)])
    if failures.empty:
        return pd.DataFrame(columns=COLUMNS)
    groups = failures.groupby([*KEYS, "kind", "cause"], sort=False)
    return groups.agg(
        metrics=("metric", lambda names: ", ".join(names.unique())),
        replicates=("replicate", "nunique"),
        results=("replicate", "size"),
    ).reset_index()


def _with_failed_trials(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the replicates that have a score although some of their trials failed.

    All replicates of a dataset, algorithm and search are given the first error as their cause,
    because an error's text often differs from trial to trial.
    """
    affected = rows[(rows["status"] == OK) & (rows["failed_trials"] > 0)]
    searches = affected.groupby(KEYS)
    totals = searches["failed_trials"].transform("sum")
    errors = searches["first_trial_error"].transform("first")
    causes = [
        f"The search went on after {counted(total, 'failed trial')}. "
        f"First cause: {Status.parse(error).cause}"
        for total, error in zip(totals, errors, strict=True)
    ]
    return affected.assign(kind=FAILED_TRIALS, cause=causes)


def _summary_sentences(failures: pd.DataFrame) -> list[str]:
    """Return sentences on the results that are missing, pending, or had failed trials."""
    counts = failures.groupby("kind")["results"].sum()
    unscored = counts.drop([StatusKind.PENDING, FAILED_TRIALS], errors="ignore")
    sentences = []
    if len(unscored):
        kinds = listed(f"{kind} {number(count, 0)}" for kind, count in unscored.items())
        sentences.append(
            f"The statistics leave out {counted(unscored.sum(), 'result')} with no score "
            f"({kinds}). A result is one metric of one replicate."
        )
    if StatusKind.PENDING in counts:
        sentences.append(f"Still to run: {counted(counts[StatusKind.PENDING], 'result')}.")
    if FAILED_TRIALS in counts:
        sentences.append("A replicate with failed trials uses the best of its other trials.")
    return sentences
