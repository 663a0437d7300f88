"""The outputs of the target `defaults`: how the learned defaults fared, and their values."""

from pathlib import Path

import pandas as pd
import yaml

from tuneworth.analysis.defaults import judge_defaults
from tuneworth.core.files import slug, write_text
from tuneworth.core.records import Record, read_record
from tuneworth.reporting import wording
from tuneworth.reporting.study import Study
from tuneworth.reporting.tables import Layout, number, write_csv

COLUMNS = [
    *("task", "algorithm", "metric", "datasets", "families", "default_gain", "tuning_gain"),
    *("share_recovered", "low", "high", "failed"),
]
HEADER = [
    *("Algorithm", "Metric", "Datasets", "Families", "Gain of the learned default", "Interval"),
    *("Gain of tuning", "Share recovered", "Failed fits"),
]
NOTE = (
    "Test gains over the library's default, on families that had no part in the learning. An "
    "algorithm needs two families with ten distinct trials each, and an interval five families. "
    "No share is given where tuning gains too little to share. A share divides one noisy gain by "
    "another, so trust it only where the verdict is “tune”."
)
YAML_HEADER = (
    "# Learned on all of the study's datasets, in the names of each algorithm's space.\n"
    "# tables/learned_defaults.md says how such defaults fare on datasets they have not seen.\n"
)


def write_learned_defaults(study: Study, folder: Path) -> None:
    records = [read_record(folder / f"{slug(name)}.json") for name in study.plan["algorithms"]]
    scores = [_scores(study, record) for record in records]
    rows = [
        {"task": study.plan["algorithms"][record["algorithm"]]["task"]}
        | record
        | judge_defaults(frame, record["metric"], study.families, study.confidence)
        for record, frame in zip(records, scores, strict=True)
    ]
    table = pd.DataFrame(rows, columns=COLUMNS)
    table["share_recovered"] = table["share_recovered"].where(table["tuning_gain"] > study.min_gain)
    study.write_table("learned_defaults", table, _layout(table))
    write_csv(study.out / "defaults/replicates.csv", pd.concat(scores))
    learned = {record["algorithm"]: record["params"] for record in records if record["params"]}
    write_text(study.out / "defaults/learned.yaml", YAML_HEADER + yaml.safe_dump(learned))


def _scores(study: Study, record: Record) -> pd.DataFrame:
    rows = study.replicates
    own = rows[(rows["algorithm"] == record["algorithm"]) & (rows["metric"] == record["metric"])]
    tried = pd.DataFrame(record["scores"], columns=["dataset", "replicate", "status", "learned"])
    paired = own[["dataset", "algorithm", "replicate", "metric", "default", "tuned"]]
    paired = paired.astype({"replicate": int})
    return paired.merge(
        tried.astype({"replicate": int, "learned": float}), on=["dataset", "replicate"]
    )


def _layout(table: pd.DataFrame) -> Layout:
    rows = [
        [
            *(row.algorithm, wording.label(row.metric), number(row.datasets, 0)),
            *(number(row.families, 0), wording.signed(row.default_gain)),
            *(wording.interval(row.low, row.high), wording.signed(row.tuning_gain)),
            *(wording.percent(row.share_recovered), number(row.failed, 0)),
        ]
        for row in table.itertuples()
    ]
    return Layout("Learned defaults", HEADER, rows, [NOTE])
