"""A job of the tuning study: blocks of replicates, each isolated and stored as it finishes."""

import argparse
import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from tuneworth import catalog
from tuneworth.core.errors import exit_on_user_error
from tuneworth.core.isolation import MachineError, run_isolated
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


def run_job(
    work: Work, description: str | None, preload: Callable[[Settings], object] | None = None
) -> None:
    """The command line that every training script of this study shares."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--job", type=json.loads, required=True)
    parser.add_argument("--receipt", type=Path, required=True)
    parser.add_argument("--time-limit", type=float, required=True, help="seconds a replicate")
    args = parser.parse_args()
    with exit_on_user_error():
        # All is loaded once here, and inherited by each replicate's process.
        dataset, blocks = load_dataset(Path(args.job["data"])), args.job["blocks"]
        for block in blocks:
            require_versions(block["software"]["libraries"])
            import_algorithm(block["settings"]["algorithm"] | block["location"])
            if preload:
                preload(block["settings"])
        catalog.entries("metrics")
        require_unedited_code()
        write_record(args.receipt, _complete_job(work, dataset, blocks, args.time_limit))


def _complete_job(work: Work, dataset: Dataset, blocks: list[Record], time_limit: float) -> Record:
    """The receipt. An algorithm that runs out of memory does not hold up the job's others."""
    timeouts, faults = [], []
    for block in blocks:
        try:
            records = _complete_block(work, dataset, block, time_limit)
            timeouts += [record["timed_out_at"] for record in records if "timed_out_at" in record]
        except MachineError as fault:
            faults.append(f"{block['settings']['algorithm']['name']}: {fault}")
    if faults:
        raise MachineError("; ".join(faults))
    return {"timed_out_at": min(timeouts, default=None)}


def _complete_block(
    work: Work, dataset: Dataset, block: Record, time_limit: float
) -> Iterator[Record]:
    """The block's records, computed unless they are stored already."""
    settings = block["settings"]
    header = {
        "settings": settings,
        "software": block["software"],
        "fingerprint": fingerprint(block),
    }
    for replicate in block["replicates"]:
        path = result_path(Path(block["folder"]), replicate)
        record = read_result(path) if path.exists() else None
        if record is None or timed_out_below(record, time_limit):
            record = run_isolated(partial(work, dataset, settings, replicate), time_limit)
            write_record(path, record | header | {"replicate": replicate})
            outcome = f"{record['status']} ({record['seconds']:.1f} s)"
            print(f"{settings['algorithm']['name']}, replicate {replicate}: {outcome}", flush=True)
        yield record
