"""A results folder, read as a finished study. It rests on the files that stay stable."""

import csv
from collections import defaultdict
from pathlib import Path
from typing import Any

from tuneworth.config.loading import read_config
from tuneworth.core.errors import UserError
from tuneworth.data.settings import DatasetIdentity
from tuneworth.evidence.records import FinishedStudy, StudiedDataset, StudyProtocol
from tuneworth.evidence.shipped import NAMES, shipped_study
from tuneworth.search.registry import DEFAULT_ARM
from tuneworth.store.files import Row, plain_text, slug
from tuneworth.store.records import Header, numbered, read_header, read_if_whole
from tuneworth.tuning.records import Replicate

SCORES_FILE = "tuning/replicates.csv"


def read_study(folder: Path, name: str) -> FinishedStudy:
    saved = next(filter(Path.exists, [folder / "config.merged.yaml", folder / "config.yaml"]), None)
    if saved is None or not (folder / SCORES_FILE).exists():
        raise UserError(
            f"{folder} holds no finished tuning study. Name `shipped`, or a run's output_dir."
        )
    try:
        return _study(folder, name, read_config(saved), _scored_rows(folder))
    except (KeyError, ValueError, TypeError) as error:
        raise UserError(
            f"{saved} or {folder / SCORES_FILE} is not as its run wrote it. Run that study again."
        ) from error


def _study(folder: Path, name: str, config: dict[str, Any], rows: list[Row]) -> FinishedStudy:
    tuning = config["tuning"]
    protocol = StudyProtocol(
        **{key: tuning[key] for key in StudyProtocol.model_fields if key in tuning}
    )
    expected = dict(protocol) | {"seed": config["seed"]}
    by_dataset = defaultdict(list)
    for row in rows:
        by_dataset[row["dataset"]].append(row)
    # One record of each dataset names its data, and one of each arm the libraries.
    trained = [row for row in rows if not row.get("machine")]
    firsts = {row["dataset"]: row for row in reversed(trained)}
    arms = {(row["algorithm"], row["search"]): row for row in trained}
    identities, libraries = _of_shipped_studies(protocol) if len(trained) < len(rows) else ({}, {})
    for key, row in firsts.items():
        identities[key] = DatasetIdentity(**_header(folder, row, expected).settings["dataset"])
    for row in arms.values():
        libraries |= _header(folder, row, expected).software.libraries
    return FinishedStudy(
        name=name,
        seed=config["seed"],
        spaces=tuning["spaces"],
        protocol=protocol,
        metrics=tuning["metrics"],
        algorithms=list(dict.fromkeys(row["algorithm"] for row in rows)),
        searches=list(dict.fromkeys(row["search"] for row in rows)),
        datasets={key: _dataset(identities[key], own) for key, own in by_dataset.items()},
        libraries=libraries,
    )


def _of_shipped_studies(
    protocol: StudyProtocol,
) -> tuple[dict[str, DatasetIdentity], dict[str, str | None]]:
    """The datasets and libraries behind shipped rows, which have no records."""
    # A limit on the rows leaves the smaller datasets as they are.
    studies = [
        one
        for one in map(shipped_study, NAMES)
        if dict(one.protocol.but(sample_rows=protocol.sample_rows)) == dict(protocol)
    ]
    return (
        {name: one.identity for study in studies for name, one in study.datasets.items()},
        {name: version for study in studies for name, version in study.libraries.items()},
    )


def _scored_rows(folder: Path) -> list[Row]:
    with (folder / SCORES_FILE).open(encoding="utf-8", newline="") as file:
        rows = [
            {key: plain_text(cell) for key, cell in row.items()}
            for row in csv.DictReader(file)
            if row["status"] == "ok"
        ]
    if not rows:
        raise UserError(f"no replicate in {folder} has a score, so there is nothing to compare.")
    return rows


def _header(folder: Path, row: Row, expected: dict[str, Any]) -> Header:
    """Of the row's search, once both of its records are known to have the expected settings."""
    default = _record_behind(folder, row, DEFAULT_ARM, float(row["default_seconds"]))
    tuned = _record_behind(folder, row, row["search"], float(row["tuned_seconds"]))
    if default and tuned:
        found = tuned.settings | {"default_trials": default.settings["trials"]}
        # A record names `sample_rows` only where it may have been cut.
        if all(found.get(key, value) == value for key, value in expected.items()):
            return tuned
    raise UserError(
        f"the scores of {row['algorithm']} on {row['dataset']} in {folder} are not those of its "
        "latest settings. Run that study to its end."
    )


def _record_behind(folder: Path, row: Row, arm: str, seconds: float) -> Header | None:
    """Records of earlier settings or data may lie beside it, so it is known by its trials' time."""
    records = folder.joinpath("tuning/records", *map(slug, (row["dataset"], row["algorithm"], arm)))
    for path in records.glob(f"*/{numbered(int(row['replicate']))}"):
        record = read_if_whole(path, Replicate)
        result = record.metrics.get(row["metric"]) if record else None
        if result and abs(sum(trial.seconds for trial in result.trials) - seconds) < 1e-6:
            return read_header(path)
    return None


def _dataset(identity: DatasetIdentity, rows: list[Row]) -> StudiedDataset:
    return StudiedDataset(
        identity=identity,
        task=rows[0]["task"],
        rows=int(rows[0]["n_train"]) + int(rows[0]["n_test"]),
        replicates=1 + max(int(row["replicate"]) for row in rows),
    )
