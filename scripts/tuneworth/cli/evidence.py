"""Show what tuning did for each algorithm on public datasets. The results ship with tuneworth, so
nothing is trained."""

import argparse
import textwrap
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from tuneworth.cli.output import add_output_options, print_json, printing_to_stderr
from tuneworth.core.errors import UserError
from tuneworth.evidence import overview
from tuneworth.evidence.gain_wording import GAIN_MEANS
from tuneworth.evidence.records import AlgorithmFinding, GainSummary, SearchSetup
from tuneworth.evidence.sentences import describe_finding, finding_heading
from tuneworth.evidence.shipped import MIN_GAIN, best_models_on, evidence_on, shipped_findings
from tuneworth.report.layout import Layout
from tuneworth.report.opening import bullet_list
from tuneworth.stats.table_sizes import HEADLINE_SIZE, SizeRange, size_range_of
from tuneworth.store.files import Row, csv_rows

COLUMNS = [
    "task", "algorithm", "spaces", "metric", "gain", "low", "high", "verdict", "families",
    "seconds", "trials", "harm_rate", "chance", "mean", "median", "share_paid",
    "influential_family", "gain_without_it", "fewest_rows", "most_rows",
]  # fmt: skip
_REPORT = "--output-dir (--report)"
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
    add_output_options(parser, "build both papers' tables, figures and page there", "--report")


def run(args: argparse.Namespace) -> int:
    """Print the shipped findings or build their report, and return the exit status."""
    if args.output_dir and args.algorithm:
        raise UserError(f"the report covers every algorithm. Name none, or leave out {_REPORT}.")
    if args.output_dir and args.rows is not None:
        raise UserError(f"the report covers every size of table. Leave out --rows or {_REPORT}.")
    if args.rows is not None and args.rows < 1:
        raise UserError(f"--rows is {args.rows}. Give the number of rows in your table.")
    size = size_range_of(args.rows) if args.rows else HEADLINE_SIZE
    findings = evidence_on(args.algorithm) if args.algorithm else shipped_findings().algorithms
    warnings = list(_size_warnings(findings, args.rows))
    if args.output:
        _write_csv(findings, size, args.output.expanduser())
    page = _build_report(args.output_dir, args.json) if args.output_dir else None
    if args.json:
        files = {"report": page and str(page), "table": args.output and _absolute(args.output)}
        print_json(_as_json(findings, size) | {"warnings": warnings, "files": files})
    elif page:
        summary = page.with_name("findings.txt").read_text("utf-8")
        print(summary.rstrip() if args.quiet else f"{summary}\nReport: {page}")
    else:
        paragraphs = _details(findings, size) if args.algorithm else _overview(findings, size)
        print("\n\n".join([*map(_wrap, warnings), *paragraphs]))
    return 0


def _build_report(folder: Path, prints_json: bool) -> Path:
    """Build the report of the shipped studies in `folder`, and return the path of its page."""
    from tuneworth.pipeline.evidence_report import build_evidence_report

    with printing_to_stderr(prints_json):
        return build_evidence_report(folder).resolve()


def _absolute(path: Path) -> str:
    return str(path.expanduser().resolve())


def _as_json(findings: list[AlgorithmFinding], size: SizeRange) -> dict[str, Any]:
    """Return the verdicts on the best models and on each algorithm, with the CSV file's columns."""
    best_models = [
        {"task": task, "metric": best.metric, "top_default": best.top_default[0]}
        | {"top_tuned": best.top_tuned[0]}
        | _row(best.setup, best.summary)
        for task in sorted({finding.task for finding in findings})
        for best in best_models_on(size, task)
        if best.summary.gain.low is not None
    ]
    algorithms = list(_algorithm_rows(findings, size))
    return {"format": 1, "min_gain": MIN_GAIN, "best_models": best_models, "algorithms": algorithms}


def _size_warnings(findings: list[AlgorithmFinding], rows: int | None) -> Iterator[str]:
    """Yield a warning if the user's table is larger than any that these findings rest on."""
    most_rows = max(finding.most_rows for finding in findings)
    if rows and rows > most_rows:
        yield (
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
        for row in _algorithm_rows(findings, size):
            write_row(row)


def _algorithm_rows(findings: list[AlgorithmFinding], size: SizeRange) -> Iterator[Row]:
    for finding in findings:
        if summary := overview.judged(finding, size):
            names = {"task": finding.task, "algorithm": finding.algorithm}
            yield names | {"metric": finding.metric or "mixed"} | _row(finding.setup, summary)


def _row(setup: SearchSetup, summary: GainSummary) -> Row:
    fields = dict(setup) | dict(summary) | dict(summary.size) | dict(summary.gain)
    fields["gain"] = summary.gain.value
    return {column: fields[column] for column in COLUMNS if column in fields}
