"""This section of the report says whether the best tuned model beats the best default model."""

from collections.abc import Iterator

import pandas as pd

from tuneworth.core.wording import interval, signed
from tuneworth.evidence.gain_wording import (
    BEST_MODEL_QUESTION,
    GAIN_MEANS,
    describe_best_models,
    setup_phrase,
)
from tuneworth.evidence.records import BestModelFinding
from tuneworth.report.declarations import report_section
from tuneworth.report.layout import Layout
from tuneworth.report.section import Block, Instruction, Section, Table
from tuneworth.report.terms import label
from tuneworth.store.files import Row
from tuneworth.tuning.analysis.results import TuningResults

_GAIN_COLUMNS = ["default_algorithm", "tuned_algorithm", "gain", "low", "high", "verdict", "chance"]
DATASET_COLUMNS = ["task", "dataset", "metric", *_GAIN_COLUMNS]
COLUMNS = [
    "task", "metric", *_GAIN_COLUMNS, "mean", "median", "share_paid", "influential_family",
    "gain_without_it", "datasets", "families", "fewest_rows",
]  # fmt: skip
EXPLANATION = (
    "Tuning can help a poor default a lot, and still give a model that another algorithm matches "
    "without tuning. So on each dataset, validation scores choose the best of all default models "
    "and the best of all tuned models. The gain is that of the second over the first, on the test "
    f"rows. {GAIN_MEANS}"
)


@report_section(position=6, rule="write_advice", tables=["best_model", "best_model_by_dataset"])
def advise_best_models(results: TuningResults) -> Section:
    """Return the section that compares the best models, whose answer opens a larger study's page.

    With few datasets, the page opens with each dataset's own advice instead.
    """
    findings = list(results.best_model_findings.values())
    instructions = [] if results.has_few_datasets else list(_instructions(results, findings))
    overall = pd.DataFrame(map(_row, findings), columns=COLUMNS)
    by_dataset = results.best_models[DATASET_COLUMNS]
    main = by_dataset[by_dataset["metric"].isin(list(map(results.main_metric, results.tasks)))]
    setup = setup_phrase(results.setup)
    blocks: list[Block] = [
        EXPLANATION,
        Table(
            "best_model",
            overall,
            [_layout(f"The best models across datasets, with {setup}", overall, "task")],
            shown=bool(instructions),
        ),
        Table(
            "best_model_by_dataset",
            by_dataset,
            [_layout(f"The best models on each dataset, with {setup}", main, "dataset")],
            folded=not results.has_few_datasets,
            shown=not main.empty,
        ),
    ]
    return Section(f"{BEST_MODEL_QUESTION}?", [], blocks, instructions)


def _instructions(
    results: TuningResults, findings: list[BestModelFinding]
) -> Iterator[Instruction]:
    for finding in findings:
        heading = f"{BEST_MODEL_QUESTION} on {results.headline_phrase(finding.task)}?"
        text, *answers = describe_best_models(finding, results.min_gain)
        yield Instruction(heading, text, answers)


def _row(finding: BestModelFinding) -> Row:
    summary = finding.summary
    row = dict(finding) | dict(summary) | dict(summary.size) | dict(summary.gain)
    low, high = summary.gain.ends
    return row | {
        "default_algorithm": finding.top_default[0],
        "tuned_algorithm": finding.top_tuned[0],
        "gain": summary.gain.value,
        "low": low,
        "high": high,
    }


def _layout(title: str, table: pd.DataFrame, key: str) -> Layout:
    """Lay out either table. `key` is the column that identifies a row."""
    rows = [
        [
            getattr(row, key),
            label(row.metric),
            row.default_algorithm,
            row.tuned_algorithm,
            row.verdict,
            signed(row.gain),
            interval(row.low, row.high),
        ]
        for row in table.itertuples()
    ]
    header = [key.capitalize(), "Metric", "Best default", "Best tuned", "Verdict", "Gain"]
    note = (
        "The named algorithms have the best mean rank. The gain is that of each dataset's own best "
        "models."
    )
    return Layout(title, [*header, "Interval"], rows, [note] if key == "task" else [])
