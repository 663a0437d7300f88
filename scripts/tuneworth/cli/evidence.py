"""Show what tuning did for each algorithm on public datasets. The results ship with tuneworth, so
nothing is trained."""

import argparse
import textwrap
from pathlib import Path

from tuneworth.core.errors import UserError
from tuneworth.core.wording import duration
from tuneworth.evidence.sentences import MIN_GAIN, describe_finding, finding_heading
from tuneworth.evidence.shipped import StudyFinding, all_evidence, evidence_on
from tuneworth.stats.verdict_wording import as_percent
from tuneworth.store.files import Row, csv_rows

COLUMNS = [
    "task", "algorithm", "spaces", "metric", "gain", "low", "high", "verdict", "families",
    "seconds", "trials", "harm_rate", "chance",
]  # fmt: skip
_HEADER = ["Algorithm", "Space", "Verdict", "Gain (95% interval)", "Chance", "Families", "A search"]
_NOTE = (
    "The gain is in test accuracy or R², averaged over families of related datasets. The chance is "
    f"the probability that the true mean gain is {MIN_GAIN:g} or more. Near 50%, the verdict is a "
    "close call. "
    "Most of the tables are small, and gains depend on size: see `tuneworth evidence ALGORITHM`. "
    "The times are rough, and from several machines."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("algorithm", nargs="?", help="such as XGBClassifier; by default, all")
    parser.add_argument("--output", type=Path, metavar="OUT.csv", help="also write the verdicts")
    parser.add_argument(
        "--report", type=Path, metavar="FOLDER", help="build both papers' tables, figures and page"
    )


def run(args: argparse.Namespace) -> int:
    """Print the shipped findings or build their report, and return the exit status."""
    if args.report and args.algorithm:
        raise UserError("--report covers every algorithm. Name none, or leave out --report.")
    findings = evidence_on(args.algorithm) if args.algorithm else all_evidence()
    if args.output:
        _write_csv(findings, args.output.expanduser())
    if args.report:
        return _build_report(args.report.expanduser())
    print(
        "\n\n".join(map(_format_details, findings))
        if args.algorithm
        else _format_overview(findings)
    )
    return 0


def _build_report(folder: Path) -> int:
    """Build the report of the shipped studies in `folder`, and print its summary."""
    from tuneworth.pipeline.evidence_report import build_evidence_report

    page = build_evidence_report(folder)
    print(f"{page.with_name('findings.txt').read_text('utf-8')}\nReport: {page.resolve()}")
    return 0


def _format_details(evidence: StudyFinding) -> str:
    """Format all that one study found about one algorithm, as a heading and bullet points."""
    lines = (
        textwrap.fill(line, 100, initial_indent="  - ", subsequent_indent="    ")
        for line in describe_finding(evidence.finding)
    )
    return "\n".join([finding_heading(evidence), *lines])


def _format_overview(findings: list[StudyFinding]) -> str:
    """Format a table with a row for each finding, ordered by task and then by decreasing gain."""
    ordered = sorted(findings, key=lambda pair: (pair.finding.task, -pair.finding.gain.value))
    rows = [_HEADER]
    for study, finding in ordered:
        rows.append(
            [
                finding.algorithm,
                study.spaces,
                finding.verdict,
                finding.gain.as_gain(),
                as_percent(finding.chance),
                str(finding.gain.families),
                duration(finding.seconds),
            ]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join([*lines, "", textwrap.fill(_NOTE, 100)])


def _write_csv(findings: list[StudyFinding], path: Path) -> None:
    """Write the findings as CSV. An existing file is replaced only if it is such a table too."""
    if path.is_dir():
        raise UserError(f"{path} is a folder. Name a file, such as {path / 'evidence.csv'}.")
    if path.exists() and not path.read_bytes().startswith(",".join(COLUMNS[:10]).encode()):
        raise UserError(f"{path} exists, and is not a table of evidence. Name another file.")
    with csv_rows(path, COLUMNS) as write_row:
        for evidence in findings:
            write_row(_csv_row(evidence))


def _csv_row(evidence: StudyFinding) -> Row:
    study, finding = evidence
    protocol = {"spaces": study.spaces, "trials": study.protocol.trials}
    return dict(finding) | dict(finding.gain) | {"gain": finding.gain.value} | protocol
