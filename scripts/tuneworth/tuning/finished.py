"""This module reads a results folder as a finished study, for `tuning.compare_with`.

It reads only files whose formats are stable between releases: the saved config, replicates.csv and
the records.
"""

import csv
from collections import defaultdict
from pathlib import Path
from typing import Any

from tuneworth.config.loading import read_config
from tuneworth.core.errors import UserError
from tuneworth.evidence.records import FinishedStudy, StudiedDataset, StudyProtocol
from tuneworth.evidence.shipped import NAMES, shipped_study
from tuneworth.search.registry import DEFAULT_ARM
from tuneworth.sources.settings import DatasetIdentity
from tuneworth.store.files import Row, plain_text, slug
from tuneworth.store.records import RecordHeader, numbered, read_header, read_if_whole
from tuneworth.tuning.records import Replicate

SCORES_FILE = "tuning/replicates.csv"


def read_study(folder: Path, name: str) -> FinishedStudy:
    """Return the study in a results folder, or raise a UserError if it is unfinished."""
    config_files = [folder / "config.merged.yaml", folder / "config.yaml"]
    config_file = next((path for path in config_files if path.exists()), None)
    if config_file is None or not (folder / SCORES_FILE).exists():
        raise UserError(
            f"{folder} holds no finished tuning study. Name `shipped`, or a run's output_dir."
        )
    try:
        return _build_study(folder, name, read_config(config_file), _scored_rows(folder))
    except (KeyError, ValueError, TypeError) as error:
        raise UserError(
            f"{config_file} or {folder / SCORES_FILE} is not as its run wrote it. Run that study "
            "again."
        ) from error


def _build_study(folder: Path, name: str, config: dict[str, Any], rows: list[Row]) -> FinishedStudy:
    """Build the study from its saved config and the scored rows of its replicates.csv."""
    tuning = config["tuning"]
    protocol = StudyProtocol(
        **{key: tuning[key] for key in StudyProtocol.model_fields if key in tuning}
    )
    expected = dict(protocol) | {"seed": config["seed"]}
    by_dataset = defaultdict(list)
    for row in rows:
        by_dataset[row["dataset"]].append(row)
    # A row that names a machine was shipped with tuneworth, and has no records in this folder.
    trained = [row for row in rows if not row.get("machine")]
    identities: dict[str, DatasetIdentity] = {}
    libraries: dict[str, str | None] = {}
    if len(trained) < len(rows):
        identities, libraries = _shipped_datasets_and_libraries(protocol)
    # One record per dataset is enough to identify the data, and one record per algorithm and search
    # is enough to learn the versions of the libraries.
    row_per_dataset = {row["dataset"]: row for row in reversed(trained)}
    row_per_search = {(row["algorithm"], row["search"]): row for row in trained}
    for dataset, row in row_per_dataset.items():
        header = _verified_header(folder, row, expected)
        identities[dataset] = DatasetIdentity(**header.settings["dataset"])
    for row in row_per_search.values():
        libraries |= _verified_header(folder, row, expected).software.libraries
    return FinishedStudy(
        name=name,
        seed=config["seed"],
        spaces=tuning["spaces"],
        protocol=protocol,
        metrics=tuning["metrics"],
        algorithms=list(dict.fromkeys(row["algorithm"] for row in rows)),
        searches=list(dict.fromkeys(row["search"] for row in rows)),
        datasets={
            dataset: _studied_dataset(identities[dataset], dataset_rows)
            for dataset, dataset_rows in by_dataset.items()
        },
        libraries=libraries,
    )


def _shipped_datasets_and_libraries(
    protocol: StudyProtocol,
) -> tuple[dict[str, DatasetIdentity], dict[str, str | None]]:
    """Return the datasets and library versions of the shipped studies that use this protocol."""
    identities: dict[str, DatasetIdentity] = {}
    libraries: dict[str, str | None] = {}
    for study in map(shipped_study, NAMES):
        # `sample_rows` may differ, because it does not affect datasets that have fewer rows.
        if dict(study.protocol.but(sample_rows=protocol.sample_rows)) == dict(protocol):
            identities |= {name: dataset.identity for name, dataset in study.datasets.items()}
            libraries |= study.libraries
    return identities, libraries


def _scored_rows(folder: Path) -> list[Row]:
    """Return the rows of replicates.csv that have a score."""
    with (folder / SCORES_FILE).open(encoding="utf-8", newline="") as file:
        rows = [
            {key: plain_text(cell) for key, cell in row.items()}
            for row in csv.DictReader(file)
            if row["status"] == "ok"
        ]
    if not rows:
        raise UserError(f"no replicate in {folder} has a score, so there is nothing to compare.")
    return rows


def _verified_header(folder: Path, row: Row, expected: dict[str, Any]) -> RecordHeader:
    """Return the header of the tuned record from which a row of replicates.csv was computed.

    A UserError is raised if the row's default or tuned record is missing, or if they were made with
    other settings than the expected ones.
    """
    default = _find_header(folder, row, DEFAULT_ARM, float(row["default_seconds"]))
    tuned = _find_header(folder, row, row["search"], float(row["tuned_seconds"]))
    if default and tuned:
        recorded = tuned.settings | {"default_trials": default.settings["trials"]}
        # A record stores `sample_rows` only if its dataset may have been subsampled.
        if all(recorded.get(key, value) == value for key, value in expected.items()):
            return tuned
    raise UserError(
        f"the scores of {row['algorithm']} on {row['dataset']} in {folder} are not those of its "
        "latest settings. Run that study to its end."
    )


def _find_header(folder: Path, row: Row, arm: str, seconds: float) -> RecordHeader | None:
    """Return the header of the record behind a row, or None if no record matches it.

    The folder may also hold records from earlier settings or data. The right record is the one
    whose trials took `seconds` in total, as replicates.csv says.
    """
    records = folder.joinpath("tuning/records", *map(slug, (row["dataset"], row["algorithm"], arm)))
    for path in records.glob(f"*/{numbered(int(row['replicate']))}"):
        record = read_if_whole(path, Replicate)
        result = record.metrics.get(row["metric"]) if record else None
        if result and abs(sum(trial.seconds for trial in result.trials) - seconds) < 1e-6:
            return read_header(path)
    return None


def _studied_dataset(identity: DatasetIdentity, rows: list[Row]) -> StudiedDataset:
    return StudiedDataset(
        identity=identity,
        task=rows[0]["task"],
        rows=int(rows[0]["n_train"]) + int(rows[0]["n_test"]),
        replicates=1 + max(int(row["replicate"]) for row in rows),
    )
