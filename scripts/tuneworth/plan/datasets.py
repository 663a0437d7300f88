"""From the names in a config to the datasets that the workflow prepares."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tuneworth import catalog
from tuneworth.core.errors import UserError, match_name
from tuneworth.core.files import slug
from tuneworth.core.seeds import digest
from tuneworth.plan import table_files
from tuneworth.plan.software import Software

SUITE = "pmlb/paper"
PMLB_COMMIT = "ac4ae198e62a7828cb9ff957d805bc33197dca28"  # April 2022, when Sipper's study ran
_OPENML = re.compile(r"openml/([1-9][0-9]*)")
_UNKNOWN_SHAPE = {"rows": 50_000, "features": 100, "classes": 2}
_NOT_OPTIONS = {"path", "source", "help", "family"}
_FILE_OPTIONS = {"separator", "encoding", "header_row", "sheet"}
# With no other option, a benchmark's numbers are taken as they are, by data/benchmarks.py.
_BENCHMARK_OPTIONS = {"task", "positive", "stratify"}
_TABLE_LIBRARIES = ["charset-normalizer", "pandas", "pyarrow", "python-calamine"]

Config = dict[str, Any]


@dataclass(frozen=True)
class PlannedDataset:
    name: str
    slug: str
    task: str
    source: dict[str, Any]  # kind, where it is, `options`, and the `reader` with its `software`
    checksum: str
    family: str
    rows: int  # these three are estimates for files and OpenML
    features: int
    classes: int  # 0 for regression
    folder: Path
    missing: str | None = None

    @property
    def identity(self) -> dict[str, Any]:
        """All that decides the prepared arrays. It holds no path, so a study can move."""
        return _identity(self.name, self.checksum, self.source)

    @property
    def spec(self) -> dict[str, Any]:
        """What the scripts that download and prepare it are told."""
        return {"name": self.name, "checksum": self.checksum, **self.source}


def plan_datasets(config: Config, software: Software) -> dict[str, PlannedDataset]:
    """Every dataset of either study. Each study's list becomes canonical names, in place."""
    for name, entry in config["datasets"].items():
        _check_entry(name, entry)
    for study in ("tuning", "nn"):
        config[study]["datasets"] = _expand(config[study], config["datasets"])
    names = dict.fromkeys(config["tuning"]["datasets"] + config["nn"]["datasets"])
    planned = {name: _plan(name, config, software) for name in names}
    for name in config["nn"]["datasets"]:
        _check_binary(planned[name])
    return planned


def _check_entry(name: str, entry: dict[str, Any]) -> None:
    if ("path" in entry) == ("source" in entry):
        raise UserError(f"datasets.{name} needs either `path` (a file) or `source`, not both.")
    if "path" in entry and "target" not in entry:
        raise UserError(f"datasets.{name} needs `target`, the column to predict.")
    if "source" in entry and (misplaced := sorted(_FILE_OPTIONS & entry.keys())):
        raise UserError(f"datasets.{name}: `{misplaced[0]}` applies only to a `path`. Remove it.")


def _catalogued() -> dict[str, dict[str, str]]:
    kinds = ("sklearn", "pmlb")
    return {f"{kind}/{row['name']}": row for kind in kinds for row in catalog.rows(kind)}


def _canonical(name: str, others: list[str]) -> str:
    if name in others:
        return name
    if _OPENML.fullmatch(name.strip().lower()):
        return name.strip().lower()
    if name.strip().lower().startswith("openml/"):
        raise UserError(f"{name!r} needs OpenML's number for the dataset, as in openml/61.")
    return match_name(name, [*others, *_catalogued()], "dataset")


def _expand(study: Config, own: Config) -> list[str]:
    names: list[str] = []
    for given in study["datasets"]:
        name = _canonical(str(given), [*own, SUITE])
        names += _suite(study) if name == SUITE else [name]
    return list(dict.fromkeys(names))


def _suite(study: Config) -> list[str]:
    rows = {row["name"]: row for row in catalog.rows("pmlb")}
    excluded = {
        match_name(re.sub("(?i)^pmlb/", "", str(name).strip()), rows, "dataset to exclude")
        for name in study.get("exclude", [])
    }
    most = study.get("max_rows") or sys.maxsize
    chosen = [
        name
        for name, row in rows.items()
        if row["in_paper"] == "yes" and name not in excluded and int(row["rows"]) <= most
    ]
    withdrawn = [name for name in chosen if rows[name]["withdrawn"] == "yes"]
    if withdrawn:
        print(
            f"tuneworth: {SUITE} leaves out {' and '.join(withdrawn)}, which PMLB withdrew.",
            file=sys.stderr,
        )
    if len(chosen) == len(withdrawn):
        raise UserError(f"`max_rows` and `exclude` leave no dataset in {SUITE}. Relax them.")
    return [f"pmlb/{name}" for name in chosen if name not in withdrawn]


def _plan(name: str, config: Config, software: Software) -> PlannedDataset:
    entry = config["datasets"].get(name, {"source": name})
    source, facts = _locate_file(name, entry) if "path" in entry else _locate(entry, config)
    implied = "classification" if name in config["nn"]["datasets"] else None
    options = _options(name, entry, facts.get("task", implied))
    is_benchmark = source["kind"] in ("sklearn", "pmlb") and options.keys() <= _BENCHMARK_OPTIONS
    reader, libraries = ("benchmarks", []) if is_benchmark else ("tables", _TABLE_LIBRARIES)
    source |= {
        "options": options,
        "reader": reader,
        "software": software.describe(f"tuneworth/data/{reader}", libraries),
    }
    version = digest(_identity(name, facts["sha256"], source))
    return PlannedDataset(
        name=name,
        slug=slug(name),
        task=options["task"],
        source=source,
        checksum=facts["sha256"],
        family=entry.get("family", facts.get("family", name)),
        rows=int(facts["rows"]),
        features=int(facts["features"]),
        classes=int(facts["classes"] or 2) if options["task"] == "classification" else 0,
        folder=Path(config["output_dir"]) / "data" / slug(name) / version,
        missing=facts.get("missing"),
    )


def _identity(name: str, checksum: str, source: dict[str, Any]) -> dict[str, Any]:
    return {"name": name, "checksum": checksum, **source["options"], "software": source["software"]}


def _options(name: str, entry: Config, known_task: str | None) -> Config:
    options = {"task": known_task} | {
        key: value for key, value in entry.items() if key not in _NOT_OPTIONS and value != []
    }
    if options["task"] is None:
        where = f"path: {entry['path']}" if "path" in entry else f"source: {entry['source']}"
        raise UserError(
            f"dataset {name!r} needs its task. Give it an entry under `datasets` with "
            f"`{where}` and `task: classification` or `task: regression`."
        )
    if options.get("stratify") is False:
        del options["stratify"]
    if options["task"] == "regression" and (wrong := {"positive", "stratify"} & options.keys()):
        raise UserError(f"datasets.{name}: `{min(wrong)}` needs classes, but this is regression.")
    return options


def _locate(entry: Config, config: Config) -> tuple[Config, Config]:
    """Where a public dataset is, and what is known of it before it is read."""
    full_name = _canonical(entry["source"], [])
    kind, key = full_name.split("/")
    source = {"kind": kind, "key": key}
    if kind != "sklearn":
        source["cache"] = str(Path(config[f"{kind}_cache"]).expanduser())
    if kind == "openml":  # an ID's bytes never change, and fetch_openml checks their MD5
        return source, _UNKNOWN_SHAPE | {"sha256": f"openml:{key}", "family": full_name}
    if kind == "pmlb":
        base = config["pmlb_url"].rstrip("/")
        source["url"] = f"{base}/{PMLB_COMMIT}/datasets/{key}/{key}.tsv.gz"
    return source, dict(_catalogued()[full_name])


def _locate_file(name: str, entry: Config) -> tuple[Config, Config]:
    path = Path(entry["path"]).expanduser()
    source = {"kind": "file", "path": str(path)}
    if absence := table_files.explain_absence(path):
        message = f"dataset {name!r}: {absence}\n{entry.get('help', '')}".strip()
        return source, _UNKNOWN_SHAPE | {"sha256": "missing", "missing": message}
    try:
        checksum = table_files.checksum(path)
    except OSError as error:
        raise UserError(f"dataset {name!r}: cannot read {path}: {error.strerror}.") from error
    rows, features = table_files.estimate_shape(path)
    return source, {"sha256": checksum, "rows": rows, "features": features, "classes": 2}


def _check_binary(dataset: PlannedDataset) -> None:
    """Refuse what the catalog rules out. check_datasets sees the other datasets' classes."""
    certain = dataset.source["reader"] == "benchmarks"
    if dataset.task == "regression" or (certain and dataset.classes != 2):
        found = f"has {dataset.classes} classes" if dataset.classes else "is a regression"
        raise UserError(
            f"the network study needs two classes, but {dataset.name!r} {found}. "
            "Take it out of nn.datasets."
        )
