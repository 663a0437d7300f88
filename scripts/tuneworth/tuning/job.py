"""A job of the tuning study: a block of replicates, each isolated and stored as it finishes."""

import argparse
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tuneworth import catalog
from tuneworth.core.errors import exit_on_user_error
from tuneworth.core.isolation import run_isolated
from tuneworth.core.libraries import require_unedited_code, require_versions
from tuneworth.core.protocol import Settings
from tuneworth.core.records import (
    Record,
    fingerprint,
    read_result,
    result_path,
    timed_out_below,
    write_record,
)
from tuneworth.data.dataset import Dataset, load_dataset
from tuneworth.tuning.estimators import import_algorithm

Work = Callable[[Dataset, Settings, int], Record]


def run_job(work: Work, description: str | None) -> None:
    """The command line that every training script of this study shares."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--job", type=json.loads, required=True)
    parser.add_argument("--receipt", type=Path, required=True)
    parser.add_argument("--time-limit", type=float, required=True, help="seconds a replicate")
    args = parser.parse_args()
    with exit_on_user_error():
        write_record(args.receipt, run_block(work, args.job, args.time_limit))


def run_block(work: Work, job: Record, time_limit: float) -> Record:
    """Compute the replicates that are not stored yet, and return the job's receipt."""
    require_versions(job["software"]["libraries"])
    settings = job["settings"]
    header = {"settings": settings, "software": job["software"], "fingerprint": fingerprint(job)}
    dataset = load_dataset(Path(job["data"]))
    # Loaded once here, and inherited by each replicate's process.
    import_algorithm(settings["algorithm"] | job["location"])
    catalog.entries("metrics")
    require_unedited_code()
    timeouts = []
    for replicate in job["replicates"]:
        path = result_path(Path(job["folder"]), replicate)
        record = read_result(path) if path.exists() else None
        if record is None or timed_out_below(record, time_limit):
            record = run_isolated(partial(work, dataset, settings, replicate), time_limit)
            write_record(path, record | header | {"replicate": replicate})
            print(
                f"replicate {replicate}: {record['status']} ({record['seconds']:.1f} s)", flush=True
            )
        if "timed_out_at" in record:
            timeouts.append(record["timed_out_at"])
    return {"replicates": job["replicates"], "timed_out_at": min(timeouts, default=None)}
