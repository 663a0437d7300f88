"""What gave no score, and why."""

import pandas as pd

from tuneworth.core.status import OK, Kind, Status
from tuneworth.core.wording import counted, listed, number
from tuneworth.report.declarations import Makes
from tuneworth.report.layout import Layout
from tuneworth.report.section import FAILURES, Block, Section, Table
from tuneworth.tuning.analysis.results import TuningResults

KEYS = ["dataset", "algorithm", "search"]
COLUMNS = [*KEYS, "kind", "cause", "metrics", "replicates", "results"]
FAILED_TRIALS = "failed trials"
NONE = "Every replicate and trial of the tuning study ran."


@Makes(position=90, rule="write_tuning_tables", tables=["failures"])
def list_failures(results: TuningResults) -> Section:
    failures = _collect(results.all_searches)
    rows = [
        [*row[:4], row.cause, row.metrics, number(row.replicates, 0)]
        for row in failures[failures["kind"] != Kind.PENDING].itertuples(index=False)
    ]
    header = ["Dataset", "Algorithm", "Search", "Kind", "Cause", "Metrics", "Replicates"]
    layout = Layout("Failures in the tuning study", header, rows, _summary(failures) or [NONE])
    blocks: list[Block] = [Table("failures", failures, [layout], shown=bool(rows))]
    if not rows:
        blocks.append(NONE if failures.empty else "Nothing has failed so far in the tuning study.")
    return Section(FAILURES, _summary(failures), blocks, alerts=_alerts(failures))


def _alerts(failures: pd.DataFrame) -> list[str]:
    counts = failures.groupby("kind")["results"].sum()
    lost = counts.drop([Kind.PENDING, FAILED_TRIALS], errors="ignore").sum()
    alerts = [f"{counted(lost, 'result')} gave no score"] * bool(lost)
    alerts += ["the run is unfinished"] * (Kind.PENDING in counts)
    return alerts + ["some trials failed"] * (FAILED_TRIALS in counts)


def _collect(rows: pd.DataFrame) -> pd.DataFrame:
    lost = rows[rows["status"] != OK]
    lost = lost.assign(
        kind=[str(status.kind) for status in lost["status"]],
        cause=[status.cause for status in lost["status"]],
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
        f"First cause: {Status.parse(error).cause}"
        for total, error in zip(totals, errors, strict=True)
    ]
    return partial.assign(kind=FAILED_TRIALS, cause=causes)


def _summary(failures: pd.DataFrame) -> list[str]:
    counts = failures.groupby("kind")["results"].sum()
    lost = counts.drop([Kind.PENDING, FAILED_TRIALS], errors="ignore")
    sentences = []
    if len(lost):
        kinds = listed(f"{kind} {number(count, 0)}" for kind, count in lost.items())
        sentences.append(
            f"The statistics leave out {counted(lost.sum(), 'result')} with no score ({kinds}). "
            "A result is one metric of one replicate."
        )
    if Kind.PENDING in counts:
        sentences.append(f"Still to run: {counted(counts[Kind.PENDING], 'result')}.")
    if FAILED_TRIALS in counts:
        sentences.append("A replicate with failed trials keeps the best of those that ran.")
    return sentences
