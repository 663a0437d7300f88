"""The network study's tidy files, and its saved models under plain names."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from tuneworth.core.errors import UserError
from tuneworth.networks.analysis.results import NetworkResults, load_results
from tuneworth.networks.plan import ONLY, NetworkPlan
from tuneworth.networks.records import ENCODING_FILE
from tuneworth.report.tables import write_csv
from tuneworth.store.files import atomic, write_text

# With a pending row among them, pandas would write these as 3.0.
_WHOLE_NUMBERS = [
    *("evaluations", "tp", "fp", "fn", "tn", "evaluations_to_top", "n_train", "n_test", "rows"),
    *("split_seed", "search_seed", "network_seed"),
]


def gather_networks(plan: NetworkPlan) -> None:
    out, studies = plan.out, load_results(plan)
    write_tidy_files(studies, out)
    (out / "nn/models").mkdir(exist_ok=True)
    for earlier in [*out.glob("nn/models/*/*.keras"), *out.glob("nn/models/*/*.json")]:
        earlier.unlink()
    for results in studies:
        for search in results.winners:
            _copy_model(results, search, out / str(results.model_path(search)))


def write_tidy_files(studies: Sequence[NetworkResults], out: Path) -> None:
    for name in ("runs", "trials", "baselines"):
        write_csv(out / f"nn/{name}.csv", stack([getattr(results, name) for results in studies]))


def stack(frames: list[pd.DataFrame]) -> pd.DataFrame:
    tidy = pd.concat([frame for frame in frames if len(frame)] or frames, ignore_index=True)
    return tidy.astype({column: "Int64" for column in _WHOLE_NUMBERS if column in tidy})


def _copy_model(results: NetworkResults, search: str, path: Path) -> None:
    record, export = results.winners[search], results.part.exports[search]
    stored = export.find(ONLY) or export.folder / ONLY
    if not (model := stored.with_name(record.file)).exists():
        raise UserError(
            f"the model {model} is gone. Run the workflow again: only that model is trained."
        )
    with atomic(path) as draft:
        shutil.copyfile(model, draft)
    if (encoding := stored.with_name(ENCODING_FILE)).exists():
        with atomic(path.with_suffix(".raw.keras")) as draft:
            shutil.copyfile(encoding, draft)
    positive, saved = results.medians[search].split.positive, record.as_json()
    about = {"dataset": results.name, "search": search, "positive": positive}
    about |= {key: saved[key] for key in ("repeat", "params", "test", "inputs", "test_rows")}
    write_text(path.with_suffix(".json"), json.dumps(about, ensure_ascii=False) + "\n")
