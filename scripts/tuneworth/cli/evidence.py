"""Show what tuning did for each algorithm on public datasets. The results ship with tuneworth, so
nothing is trained."""

import argparse
import textwrap
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from tuneworth.core.errors import UserError
from tuneworth.evidence import overview
from tuneworth.evidence.gain_wording import GAIN_MEANS
from tuneworth.evidence.records import AlgorithmFinding, GainSummary
from tuneworth.evidence.sentences import describe_finding, finding_heading
from tuneworth.evidence.shipped import evidence_on, shipped_findings
from tuneworth.report.layout import Layout
from tuneworth.report.opening import bullet_list
from tuneworth.stats.table_sizes import HEADLINE_SIZE, SizeRange, size_range_of
from tuneworth.store.files import Row, csv_rows

COLUMNS = [
    "task", "algorithm", "spaces", "metric", "gain", "low", "high", "verdict", "families",
    "seconds", "trials", "harm_rate", "chance", "mean", "median", "share_paid",
    "influential_family", "gain_without_it", "fewest_rows", "most_rows",
]  # fmt: skip
_FURTHER_USES = (
    "`tuneworth evidence ALGORITHM` has the details, and `--rows N` answers for a table of N rows."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("algorithm", nargs="?", help="such as XGBClassifier; by default, all")
    parser.add_argument(
        "--rows",
        type=int,
        metavar="N",
        help=f"answer for a table of this size; by default, for {HEADLINE_SIZE.phrase}",
    )
    parser.add_argument("--output", type=Path, metavar="OUT.csv", help="also write the verdicts")
    parser.add_argument(
        "--report", type=Path, metavar="FOLDER", help="build both papers' tables, figures and page"
    )


def run(args: argparse.Namespace) -> int:
    """Print the shipped findings or build their report, and return the exit status."""
    if args.report and args.algorithm:
        raise UserError("--report covers every algorithm. Name none, or leave out --report.")
    if args.report and args.rows is not None:
        raise UserError("--report covers every size of table. Leave out --rows or --report.")
    if args.rows is not None and args.rows < 1:
        raise UserError(f"--rows is {args.rows}. Give the number of rows in your table.")
    size = size_range_of(args.rows) if args.rows else HEADLINE_SIZE
    findings = evidence_on(args.algorithm) if args.algorithm else shipped_findings().algorithms
    if args.output:
        _write_csv(findings, size, args.output.expanduser())
    if args.report:
        return _build_report(args.report.expanduser())
    paragraphs = _details(findings, size) if args.algorithm else _overview(findings, size)
    print("\n\n".join([*_size_warnings(findings, args.rows), *paragraphs]))
    return 0


def _build_report(folder: Path) -> int:
    """Build the report of the shipped studies in `folder`, and print its summary."""
    from tuneworth.pipeline.evidence_report import build_evidence_report

    page = build_evidence_report(folder)
    print(f"{page.with_name('findings.txt').read_text('utf-8')}\nReport: {page.resolve()}")
    return 0


def _size_warnings(findings: list[AlgorithmFinding], rows: int | None) -> Iterator[str]:
    """Yield a warning if the user's table is larger than any that these findings rest on."""
    most_rows = max(finding.most_rows for finding in findings)
    if rows and rows > most_rows:
        yield _wrap(
            f"No table behind these results has more than {most_rows:,} rows, so they may not hold "
            f"for {rows:,}. `tuneworth decide` measures your own table."
        )


def _best_models(task: str, size: SizeRange) -> Iterator[str]:
    for instruction in overview.best_model_answers(task, size):
        yield bullet_list(instruction.heading, instruction.sentences)


def _details(findings: list[AlgorithmFinding], size: SizeRange) -> Iterator[str]:
    """Yield for each task its best models, and then what each study found on the algorithm."""
    for task in sorted({finding.task for finding in findings}):
        yield from islice(_best_models(task, size), 1)
        of_task = [finding for finding in findings if finding.task == task]
        # The studies that have enough tables of this size for a verdict come first.
        for finding in sorted(of_task, key=lambda finding: not overview.judged(finding, size)):
            yield bullet_list(finding_heading(finding, size), list(describe_finding(finding, size)))
    yield _wrap(GAIN_MEANS)


def _overview(findings: list[AlgorithmFinding], size: SizeRange) -> Iterator[str]:
    """Yield the best models of each task, and then a table of algorithms for each study."""
    for task in sorted({finding.task for finding in findings}):
        yield from _best_models(task, size)
    yield from map(_format_table, overview.verdict_tables(findings, size))
    yield _wrap(" ".join([*overview.notes(findings, size), _FURTHER_USES]))


def _format_table(table: Layout) -> str:
    rows = [table.header, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join([_wrap(table.title), *lines])


def _wrap(text: str) -> str:
    return textwrap.fill(text, 100)


def _write_csv(findings: list[AlgorithmFinding], size: SizeRange, path: Path) -> None:
    """Write the verdicts as CSV. An existing file is replaced only if it is such a table too."""
    if path.is_dir():
        raise UserError(f"{path} is a folder. Name a file, such as {path / 'evidence.csv'}.")
    if path.exists() and not path.read_bytes().startswith(",".join(COLUMNS[:10]).encode()):
        raise UserError(f"{path} exists, and is not a table of evidence. Name another file.")
    with csv_rows(path, COLUMNS) as write_row:
        for finding in findings:
            if summary := overview.judged(finding, size):
                write_row(_csv_row(finding, summary))


def _csv_row(finding: AlgorithmFinding, summary: GainSummary) -> Row:
    row = dict(finding) | dict(finding.setup) | dict(summary) | dict(summary.size)
    return (
        row | dict(summary.gain) | {"gain": summary.gain.value, "metric": finding.metric or "mixed"}
    )
