"""This module writes the outputs of the target `defaults`: the learned values and their gains."""

import pandas as pd
import yaml

from tuneworth.core import wording
from tuneworth.core.wording import counted, number
from tuneworth.report.declarations import report_section
from tuneworth.report.layout import Layout
from tuneworth.report.section import Block, Section, Table
from tuneworth.report.tables import write_csv
from tuneworth.report.terms import label
from tuneworth.store.files import slug, write_text
from tuneworth.store.on_request import clear_outdated
from tuneworth.store.records import read_record
from tuneworth.tuning.analysis.defaults import summarise_learned_gains
from tuneworth.tuning.analysis.results import TuningResults
from tuneworth.tuning.records import LearnedDefaults
from tuneworth.tuning.sections.on_request import TITLE

COLUMNS = [
    "task",
    "algorithm",
    "metric",
    "datasets",
    "families",
    "default_gain",
    "tuning_gain",
    "share_recovered",
    "low",
    "high",
    "failed",
    "fits",
]
HEADER = [
    "Algorithm",
    "Metric",
    "Datasets",
    "Families",
    "Gain of the learned default",
    "Interval",
    "Gain of tuning",
    "Share recovered",
    "Failed fits",
]
NOTE = (
    "These are test gains over the library's default, on families that were held out from "
    "learning. An algorithm needs two families with ten distinct trials each, and an interval "
    "needs five families. No share is given where tuning gains too little. A share divides one "
    "noisy gain by another, so trust it only where tuning's gain is clearly above zero."
)
YAML_HEADER = (
    "# Learned on all of the study's datasets, in the names of each algorithm's space.\n"
    "# tables/learned_defaults.md says how such defaults fare on datasets they have not seen.\n"
)


@report_section(position=60, rule="write_defaults", tables=["learned_defaults"])
def report_learned_defaults(results: TuningResults) -> Section:
    """Return the section on how much of the gain from tuning a learned default achieves."""
    rows = []
    for learned in _read_learned_defaults(results):
        task = results.plan.algorithms[learned.algorithm].task
        gains = summarise_learned_gains(
            _paired_scores(results, learned), learned.metric, results.families, results.confidence
        )
        rows.append(
            {"task": task, "algorithm": learned.algorithm, "metric": learned.metric} | gains
        )
    table = pd.DataFrame(rows, columns=COLUMNS)
    has_useful_gain = table["tuning_gain"] > results.min_gain
    table["share_recovered"] = table["share_recovered"].where(has_useful_gain)
    shares = table["share_recovered"].dropna()
    finding = (
        f"Where tuning gains over {results.min_gain:g} ({counted(len(shares), 'algorithm')}), a "
        f"learned default recovers a median of {wording.percent(shares.median())} of the gain "
        "with no search."
    )
    blocks: list[Block] = [Table("learned_defaults", table, [_layout(table)])]
    return Section(TITLE, [finding] if len(shares) else [], blocks)


def export_learned_defaults(results: TuningResults) -> None:
    """Write the learned defaults to learned.yaml, and their test scores to replicates.csv."""
    records = _read_learned_defaults(results)
    scores = pd.concat(_paired_scores(results, learned) for learned in records)
    write_csv(results.out / "defaults/replicates.csv", scores)
    params = {learned.algorithm: learned.params for learned in records if learned.params}
    write_text(results.out / "defaults/learned.yaml", YAML_HEADER + yaml.safe_dump(params))
    clear_outdated(results.out / "defaults/learned.yaml")


def _read_learned_defaults(results: TuningResults) -> list[LearnedDefaults]:
    paths = [results.out / f"defaults/tried/{slug(name)}.json" for name in results.plan.algorithms]
    return [read_record(path, LearnedDefaults) for path in paths]


def _paired_scores(results: TuningResults, learned: LearnedDefaults) -> pd.DataFrame:
    """Return the test scores of the default, tuned and learned models, side by side."""
    rows = results.replicates
    keys = ["dataset", "replicate"]
    algorithm_rows = rows[
        (rows["algorithm"] == learned.algorithm) & (rows["metric"] == learned.metric)
    ]
    tests = [
        (dataset, replicate, test.status, test.score)
        for dataset, tests in learned.tests.items()
        for replicate, test in enumerate(tests)
    ]
    learned_scores = pd.DataFrame(tests, columns=[*keys, "status", "learned"]).astype(
        {"learned": float}
    )
    paired = algorithm_rows[["dataset", "algorithm", "replicate", "metric", "default", "tuned"]]
    return paired.astype({"replicate": int}).merge(
        learned_scores.astype({"replicate": int}), on=keys
    )


def _layout(table: pd.DataFrame) -> Layout:
    """Lay out the table that compares the gains of the learned defaults and of tuning."""
    rows = [
        [
            row.algorithm,
            label(row.metric),
            number(row.datasets, 0),
            number(row.families, 0),
            wording.signed(row.default_gain),
            wording.interval(row.low, row.high),
            wording.signed(row.tuning_gain),
            wording.percent(row.share_recovered),
            f"{row.failed:,} of {row.fits:,}",
        ]
        for row in table.itertuples()
    ]
    return Layout("Learned defaults", HEADER, rows, [NOTE])
