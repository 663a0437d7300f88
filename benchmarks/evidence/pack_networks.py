"""Add the networks that a preset has trained to the grids that ship with tuneworth.

The preset's searches are added once they are all finished. Shipped results are never changed or
removed, and the finished networks of a stopped run are added too.
"""

import argparse
from pathlib import Path

from machine import add_machine_argument
from tuneworth.config.loading import read_config
from tuneworth.core.errors import UserError, exit_on_user_error
from tuneworth.core.seeds import canonical
from tuneworth.core.status import OK, Kind
from tuneworth.core.wording import counted
from tuneworth.networks.analysis.repeats import summarise_searches
from tuneworth.networks.analysis.results import NetworkResults
from tuneworth.networks.analysis.shipped_results import load_shipped_grid
from tuneworth.networks.plan import SINGLE_RECORD, DatasetPlan, NetworkPlan, stored_results
from tuneworth.networks.records import BaselineRecord, SearchRecord
from tuneworth.networks.replays import Replay, Replays, replays_file
from tuneworth.networks.settings import GRID
from tuneworth.networks.shards import shards_of
from tuneworth.networks.shipped import (
    GRID_COLUMNS,
    ShippedGrid,
    description_file,
    format_result,
    grid_file,
    rows_by_shard,
    shipped_grid,
    shipped_results,
)
from tuneworth.pipeline.plan import make_plan
from tuneworth.store.files import Row, csv_lines, read_bytes, write_text
from tuneworth.store.records import read_record, read_result, write_record


def pack_grid(plan: NetworkPlan, part: DatasetPlan, machine: str) -> int:
    """Gives the number of networks that were added. A shard goes in whole or not at all."""
    name, shards = part.dataset.name, shards_of(plan.settings.space.levels)
    known = _known_grid(part, machine)
    new: list[Row] = []
    for shard in (one.file_name for one in shards):
        results = stored_results(part.training, shard).values()
        is_whole = len(results) * len(shards) == plan.settings.space.size
        is_cut_short = any(one.status.kind in (Kind.TIMEOUT, Kind.CRASH) for one in results)
        if is_whole and not is_cut_short and not (known and shipped_results(name, shard)):
            new += map(format_result, results)
    if new:
        text = read_bytes(grid_file(name)).decode() if known else ",".join(GRID_COLUMNS) + "\n"
        write_text(grid_file(name), text + csv_lines(new, GRID_COLUMNS))
        rows_by_shard.cache_clear()
        fingerprint, software = part.training.folder.name, part.training.software
        about = ShippedGrid(
            dataset=name, fingerprint=fingerprint, software=software, machine=machine
        )
        write_record(description_file(name), known or about)
    return len(new)


def _known_grid(part: DatasetPlan, machine: str) -> ShippedGrid | None:
    """The searches compare their times on one grid, so one class of machine must time it all."""
    known = shipped_grid(part.dataset.name)
    if known and (known.fingerprint != part.training.folder.name):
        raise UserError(f"the shipped grid of {known.dataset} has other settings or libraries.")
    if known and known.machine != machine and part.training.folder.exists():
        raise UserError(f"the shipped grid of {known.dataset} was timed on {known.machine}.")
    return known


def pack_searches(plan: NetworkPlan, part: DatasetPlan) -> bool:
    """Whether they were added. They are not if some are shipped already, or any is unfinished."""
    results, name = NetworkResults(plan, part), part.dataset.name
    baselines = [one.find(SINGLE_RECORD) for one in part.baselines]
    if replays_file(name).exists() or not (results.split and all(baselines)):
        return False
    if (results.runs["status"] != OK).any() or results.saved_models.keys() != part.exports.keys():
        return False
    positions = {
        canonical(one.params): number for number, one in enumerate(load_shipped_grid(name))
    }
    replays = Replays(
        dataset=name,
        settings=plan.settings.but(datasets=[name]),
        split=results.split,
        searches={
            search: [_replay(record, positions) for record in records]
            for search, records in results.records.items()
        },
        winners=results.saved_models,
        baselines=[read_result(path, BaselineRecord) for path in baselines if path],
    )
    to_top = summarise_searches(results).set_index("search")["median_evaluations_to_top"]
    about = read_record(description_file(name), ShippedGrid)
    write_record(description_file(name), about.but(networks_to_top=dict(to_top.drop(GRID))))
    write_record(replays_file(name), replays)
    return True


def _replay(record: SearchRecord, positions: dict[str, int]) -> Replay:
    return Replay(
        search_seed=record.search_seed,
        visits=[positions[canonical(trial.params)] for trial in record.trials],
        overheads=[round(trial.overhead, 4) for trial in record.trials],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", type=Path, nargs="+")
    parser.add_argument("--output-dir", help="if the run had another than its preset's")
    add_machine_argument(parser)
    args = parser.parse_args()
    with exit_on_user_error():
        for preset in args.presets:
            moved = {"output_dir": args.output_dir} if args.output_dir else {}
            plan = make_plan(read_config(preset) | moved, [preset]).networks
            for part in plan.parts:
                networks = counted(pack_grid(plan, part, args.machine), "network")
                searches = " and the searches" * pack_searches(plan, part)
                print(f"{part.dataset.name}: {networks}{searches} added")


if __name__ == "__main__":
    main()
