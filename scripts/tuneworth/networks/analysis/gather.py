"""This module writes the network study's CSV files, and copies its saved models to nn/models."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from tuneworth.core.errors import UserError
from tuneworth.networks.analysis.results import NetworkResults, load_results
from tuneworth.networks.plan import SINGLE_RECORD, NetworkPlan
from tuneworth.networks.records import ENCODING_FILE
from tuneworth.report.tables import write_csv
from tuneworth.store.files import atomic, write_text

# These columns hold integers. If one had a missing value, pandas would otherwise write 3 as 3.0.
_INTEGER_COLUMNS = [
    "evaluations", "tp", "fp", "fn", "tn", "evaluations_to_top", "n_train", "n_test", "rows",
    "split_seed", "search_seed", "network_seed", "epochs", "pruned",
]  # fmt: skip


def gather_networks(plan: NetworkPlan) -> None:
    """Write the CSV files, and replace the models in nn/models with the current ones."""
    output_dir = plan.out
    all_results = load_results(plan)
    write_csv_files(all_results, output_dir)
    (output_dir / "nn/models").mkdir(exist_ok=True)
    for old_file in [
        *output_dir.glob("nn/models/*/*.keras"),
        *output_dir.glob("nn/models/*/*.json"),
    ]:
        old_file.unlink()
    for results in all_results:
        for search, record in results.saved_models.items():
            if record.file:
                _copy_model(results, search, output_dir / str(results.model_path(search)))


def write_csv_files(all_results: Sequence[NetworkResults], output_dir: Path) -> None:
    """Write nn/runs.csv, nn/trials.csv and nn/baselines.csv, with the rows of all datasets."""
    for name in ("runs", "trials", "baselines"):
        write_csv(
            output_dir / f"nn/{name}.csv",
            concat_datasets([getattr(results, name) for results in all_results]),
        )


def concat_datasets(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """Concatenate the DataFrames of several datasets, keeping integer columns as integers."""
    non_empty = [frame for frame in frames if len(frame)]
    combined = pd.concat(non_empty or frames, ignore_index=True)
    return combined.astype(
        {column: "Int64" for column in _INTEGER_COLUMNS if _holds_integers(combined.get(column))}
    )


def _holds_integers(column: pd.Series | None) -> bool:
    """Return whether a column exists, and holds no text, flags or sums of weights."""
    if column is None:
        return False
    values = column.dropna().infer_objects()
    return values.empty or (values.dtype.kind in "if" and bool((values % 1 == 0).all()))


def _copy_model(results: NetworkResults, search: str, path: Path) -> None:
    """Copy a search's saved model to `path`, and write a JSON description beside it."""
    record = results.saved_models[search]
    export = results.dataset_plan.exports[search]
    record_path = export.find(SINGLE_RECORD) or export.folder / SINGLE_RECORD
    model = record_path.with_name(record.file)
    if not model.exists():
        raise UserError(
            f"the model {model} is gone. Run the workflow again: only that model is trained."
        )
    with atomic(path) as temporary:
        shutil.copyfile(model, temporary)
    model_with_encoding = record_path.with_name(ENCODING_FILE)
    if model_with_encoding.exists():
        with atomic(path.with_suffix(".raw.keras")) as temporary:
            shutil.copyfile(model_with_encoding, temporary)
    split = results.median_repeats[search].split
    fields = record.as_json()
    description = {"dataset": results.name, "search": search, "positive": split.positive}
    if split.labels:
        description["labels"] = split.labels
    description |= {key: fields[key] for key in ("repeat", "params", "test", "inputs", "test_rows")}
    write_text(path.with_suffix(".json"), json.dumps(description, ensure_ascii=False) + "\n")
