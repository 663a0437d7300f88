"""This section of the report lists the replicates and trials that gave no score, and why."""

import pandas as pd

from tuneworth.core.status import OK, Status, StatusKind
from tuneworth.core.wording import listed, number, out_of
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
    all_rows = results.all_searches
    failures = _failure_table(all_rows)
    planned = all_rows.groupby(KEYS)["replicate"].nunique()
    rows = [
        [
            row.dataset,
            row.algorithm,
            row.search,
            row.kind,
            row.cause,
            row.metrics,
            f"{row.replicates:,} of {planned[row.dataset, row.algorithm, row.search]:,}",
        ]
        for row in failures[failures["kind"] != StatusKind.PENDING].itertuples(index=False)
    ]
    header = ["Dataset", "Algorithm", "Search", "Kind", "Cause", "Metrics", "Replicates"]
    sentences = _summary_sentences(failures, all_rows)
    layout = Layout("Failures in the tuning study", header, rows, sentences or [NO_FAILURES])
    blocks: list[Block] = [Table("failures", failures, [layout], shown=bool(rows))]
    if not rows:
        blocks.append(
            NO_FAILURES if failures.empty else "Nothing has failed so far in the tuning study."
        )
    return Section(FAILURES, sentences, blocks, alerts=_alerts(failures, all_rows))


def _alerts(failures: pd.DataFrame, rows: pd.DataFrame) -> list[str]:
    """Return short warnings about the failures, for the opening of the report."""
    counts = failures.groupby("kind")["results"].sum()
    n_unscored = counts.drop([StatusKind.PENDING, FAILED_TRIALS], errors="ignore").sum()
    alerts = []
    if n_unscored:
        alerts.append(f"{out_of(n_unscored, len(rows), 'result')} gave no score")
    if StatusKind.PENDING in counts:
        alerts.append("the run is unfinished")
    if FAILED_TRIALS in counts:
        alerts.append(f"{_failed_trials(rows)} failed")
    return alerts


def _failed_trials(rows: pd.DataFrame) -> str:
    """Count the failed trials of the results that have a score, as in “33 of 72 trials”."""
    scored = rows[rows["status"] == OK]
    return out_of(scored["failed_trials"].sum(), scored["trials"].sum(), "trial")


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
    scored = rows[rows["status"] == OK]
    totals = scored.groupby(KEYS)[["failed_trials", "trials"]].transform("sum")
    affected = scored[scored["failed_trials"] > 0]
    errors = affected.groupby(KEYS)["first_trial_error"].transform("first")
    causes = [
        f"{out_of(failed, total, 'trial')} failed, and the search went on. "
        f"First cause: {Status.parse(error).cause}"
        for (failed, total), error in zip(
            totals.loc[affected.index].to_numpy(), errors, strict=True
        )
    ]
    return affected.assign(kind=FAILED_TRIALS, cause=causes)


def _summary_sentences(failures: pd.DataFrame, rows: pd.DataFrame) -> list[str]:
    """Return sentences on the results that are missing, pending, or had failed trials."""
    counts = failures.groupby("kind")["results"].sum()
    unscored = counts.drop([StatusKind.PENDING, FAILED_TRIALS], errors="ignore")
    sentences = []
    if len(unscored):
        kinds = listed(f"{kind} {number(count, 0)}" for kind, count in unscored.items())
        sentences.append(
            f"The statistics leave out {out_of(unscored.sum(), len(rows), 'result')}, which gave "
            f"no score ({kinds}). A result is one metric of one replicate."
        )
    if StatusKind.PENDING in counts:
        sentences.append(
            f"Still to run: {out_of(counts[StatusKind.PENDING], len(rows), 'result')}."
        )
    if FAILED_TRIALS in counts:
        sentences.append(
            f"In the results that have a score, {_failed_trials(rows)} failed. A replicate with "
            "failed trials uses the best of its other trials."
        )
    return sentences
