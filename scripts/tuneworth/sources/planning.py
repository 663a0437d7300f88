"""This module plans a dataset: it locates the source, and fingerprints how it will be read."""

from pathlib import Path
from typing import Any

from tuneworth.core.errors import UserError
from tuneworth.core.extensions import SPLITTERS
from tuneworth.core.seeds import digest
from tuneworth.core.struct import Task
from tuneworth.data.limits import refuse_above_limit
from tuneworth.data.settings import DatasetOptions
from tuneworth.sources.catalog import PMLB_COMMIT, DatasetMetadata, canonical_name, public_datasets
from tuneworth.sources.settings import (
    DatasetEntry,
    DatasetIdentity,
    PlannedDataset,
    Source,
    SourceSettings,
)
from tuneworth.sources.table_files import estimate_shape, explain_absence
from tuneworth.store.checksums import remembered_checksum
from tuneworth.store.code_digests import VersionedCode
from tuneworth.store.files import slug
from tuneworth.store.libraries import Environment

# If a benchmark has no options but these, its numbers are used unchanged.
_BENCHMARK_OPTIONS = {"task", "positive", "stratify"}
_TABLE_LIBRARIES = ["chardet", "liac-arff", "pandas", "pyarrow", "python-calamine"]


def plan_dataset(
    name: str, settings: SourceSettings, environment: Environment, implied_task: Task | None = None
) -> PlannedDataset:
    """Return the plan for a dataset of the config. `implied_task` applies if it names no task."""
    entry = settings.datasets.get(name) or DatasetEntry(source=name)
    source, metadata = _locate_file(name, entry) if entry.path else _locate_public(entry, settings)
    task = entry.task or metadata.task or implied_task
    if task is None:
        where = f"path: {entry.path}" if entry.path else f"source: {entry.source}"
        raise UserError(
            f"dataset {name!r} needs its task. Give it an entry under `datasets` with "
            f"`{where}` and `task: classification` or `task: regression`."
        )
    options = _identity_options(name, entry.but(task=task))
    is_benchmark = source.kind in ("sklearn", "pmlb") and options.keys() <= _BENCHMARK_OPTIONS
    module, libraries = ("benchmarks", []) if is_benchmark else ("tables", _TABLE_LIBRARIES)
    method = VersionedCode(
        f"reader {module}", f"tuneworth.sources.{'benchmarks' if is_benchmark else 'preparation'}"
    )
    reader = environment.code([method, VersionedCode.of(SPLITTERS, entry.splitter)], libraries)
    if entry.overrides and not is_benchmark:
        reader = reader.but(overrides=entry.overrides)
    options |= {"test_checksum": metadata.test_sha256} if metadata.test_sha256 else {}
    identity = DatasetIdentity(name=name, checksum=metadata.sha256, **options)
    version = digest([identity.as_json(), reader.as_json(), entry.duplicates])
    return PlannedDataset(
        identity=identity,
        source=source,
        is_benchmark=is_benchmark,
        accepts_copies=entry.duplicates == "keep",
        reader=reader,
        task=task,
        family=entry.family or metadata.family or name,
        rows=metadata.rows,
        features=metadata.features,
        classes=metadata.classes if task == "classification" else 0,
        folder=Path(settings.output_dir, "data", slug(name), version),
        missing=metadata.missing,
    )


def _identity_options(name: str, entry: DatasetEntry) -> dict[str, Any]:
    """Return the options that identify the dataset, which excludes overrides and defaults."""
    known = set(DatasetOptions.known_keys()) - entry.overrides.keys()
    options = {key: value for key, value in entry if key in known and value not in (None, [])}
    if not entry.stratify:
        del options["stratify"]
    if entry.task == "regression" and (wrong := {"positive", "stratify"} & options.keys()):
        raise UserError(f"datasets.{name}: `{min(wrong)}` needs classes, but this is regression.")
    return options


def _locate_public(entry: DatasetEntry, settings: SourceSettings) -> tuple[Source, DatasetMetadata]:
    name = canonical_name(str(entry.source), [])
    kind, key = name.split("/")
    # The bytes of an OpenML ID never change, and fetch_openml checks their MD5.
    if kind == "openml":
        source = Source(kind="openml", key=key, cache=Path(settings.openml_cache).expanduser())
        return source, DatasetMetadata(sha256=f"openml:{key}", family=name)
    source = Source(kind="sklearn", key=key)
    if kind == "pmlb":
        url = f"{settings.pmlb_url.rstrip('/')}/{PMLB_COMMIT}/datasets/{key}/{key}.tsv.gz"
        source = Source(kind="pmlb", key=key, cache=Path(settings.pmlb_cache).expanduser(), url=url)
    return source, public_datasets()[name]


def _locate_file(name: str, entry: DatasetEntry) -> tuple[Source, DatasetMetadata]:
    path = Path(str(entry.path)).expanduser()
    test = Path(entry.test_path).expanduser() if entry.test_path else None
    source = Source(kind="file", key=str(path)).but(**{"test": test} if test else {})
    if absence := explain_absence(path) or (test and explain_absence(test)):
        message = f"dataset {name!r}: {absence}\n{entry.help}".strip()
        return source, DatasetMetadata(sha256="missing", missing=message)
    metadata = _file_metadata(name, path)
    if test and (checksum := _file_metadata(name, test).sha256) == metadata.sha256:
        raise UserError(f"dataset {name!r}: `test_path` is the training file, or a copy of it.")
    return source, metadata.but(test_sha256=checksum) if test else metadata


def _file_metadata(name: str, path: Path) -> DatasetMetadata:
    try:
        refuse_above_limit(path.stat().st_size, "bytes", str(path))
        rows, features = estimate_shape(path)
        return DatasetMetadata(sha256=remembered_checksum(path), rows=rows, features=features)
    except OSError as error:
        raise UserError(f"dataset {name!r}: cannot read {path}: {error.strerror}.") from error
