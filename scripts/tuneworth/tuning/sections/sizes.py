"""This part of the report gives the verdicts for each size of table."""

import pandas as pd

from tuneworth.core.wording import counted, listed
from tuneworth.evidence.gain_wording import setup_phrase
from tuneworth.evidence.overview import SUMMARY_HEADER, summary_cells
from tuneworth.report.declarations import report_section
from tuneworth.report.layout import Layout
from tuneworth.report.section import Section, Table
from tuneworth.stats.table_sizes import ANY_SIZE, SIZE_RANGES, SMALL
from tuneworth.tuning.analysis.results import TuningResults
from tuneworth.tuning.analysis.summaries import summarise_verdict
from tuneworth.tuning.analysis.verdicts import COLUMNS, family_verdicts, of_size
from tuneworth.tuning.sections.verdicts import TITLE


@report_section(position=11, rule="write_advice", tables=["verdict_by_size"])
def advise_by_size(results: TuningResults) -> Section:
    """Return the table of verdicts by size, and say if the headlines leave out small datasets."""
    main_metrics = list(map(results.main_metric, results.tasks))
    rows, cells = [], []
    for size in SIZE_RANGES:
        sized = of_size(results.dataset_verdicts, results.dataset_rows, size)
        verdicts = family_verdicts(sized, results.families, results.min_gain, results.confidence)
        rows += [dict(size) | row for row in verdicts.to_dict("records")]
        cells += [
            [row.algorithm, size.phrase, *summary_cells(summarise_verdict(row, size)), str(row.n)]
            for row in verdicts[verdicts["metric"].isin(main_metrics)].itertuples()
        ]
    tidy = pd.DataFrame(rows, columns=["fewest_rows", "most_rows", *COLUMNS])
    title = f"Verdicts by size of table, with {setup_phrase(results.setup)}"
    header = ["Algorithm", "Tables of", *SUMMARY_HEADER, "Families"]
    layout = Layout(title, header, sorted(cells, key=lambda row: row[0]))
    is_shown = tidy["fewest_rows"].nunique() > 1 and bool(tidy["low"].notna().any())
    table = Table("verdict_by_size", tidy, [layout], folded=True, shown=is_shown)
    return Section(TITLE, _left_out(results), [table])


def _left_out(results: TuningResults) -> list[str]:
    """Return a sentence on the datasets that are too small for the headlines, if there are any."""
    small = of_size(results.replicates, results.dataset_rows, SMALL)
    counts = [
        counted(rows["dataset"].nunique(), f"{task} dataset")
        for task, rows in small.groupby("task")
        if results.headline_size(task) != ANY_SIZE
    ]
    if not counts:
        return []
    return [
        f"These verdicts leave out {listed(counts)} of {SMALL.phrase}, since tuning behaves "
        "differently on so few rows. The table of verdicts by size has them."
    ]
