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
from tuneworth.core.status import OK, StatusKind
from tuneworth.core.wording import counted
from tuneworth.evidence.locations import grid_file
from tuneworth.networks.analysis.repeats import summarise_searches
from tuneworth.networks.analysis.results import NetworkResults
from tuneworth.networks.analysis.shipped_results import load_shipped_grid
from tuneworth.networks.plan import SINGLE_RECORD, DatasetPlan, NetworkPlan, stored_results
from tuneworth.networks.records import BaselineRecord, SearchRecord
from tuneworth.networks.replays import Replay, Replays, replays_file
from tuneworth.networks.settings import GRID
from tuneworth.networks.shards import shards_of
from tuneworth.networks.shipped import (
    ShippedGrid,
    description_file,
    format_result,
    rows_by_shard,
    shipped_grid,
    shipped_results,
)
from tuneworth.pipeline.plan import make_plan
from tuneworth.store.files import Row, csv_lines, read_bytes, write_text
from tuneworth.store.records import read_record, read_result, write_record


def pack_grid(plan: NetworkPlan, part: DatasetPlan, machine: str) -> int:
    """Add the run's new networks to the shipped grid, and return how many were added.

    A shard's networks are added only if all of them are trained, and none was cut short.
    """
    name = part.dataset.name
    space = plan.settings_of(part).space
    shards = shards_of(space.levels)
    existing = _existing_grid(part, machine)
    new_rows: list[Row] = []
    for shard in shards:
        results = stored_results(part.training, shard.file_name).values()
        is_complete = len(results) * len(shards) == space.size
        is_cut_short = any(
            result.is_unfinished or result.status.kind in (StatusKind.TIMEOUT, StatusKind.CRASH)
            for result in results
        )
        if (
            is_complete
            and not is_cut_short
            and not (existing and shipped_results(name, shard.file_name))
        ):
            new_rows += map(format_result, results)
    if new_rows:
        # The row of a network that did not diverge has every column.
        fullest = max(new_rows, key=len)
        header = ",".join(fullest) + "\n"
        text = read_bytes(grid_file(name)).decode() if existing else header
        write_text(grid_file(name), text + csv_lines(new_rows, text.partition("\n")[0].split(",")))
        rows_by_shard.cache_clear()
        metadata = ShippedGrid(
            dataset=name,
            fingerprint=part.training.folder.name,
            software=part.training.software,
            machine=machine,
            has_curves=all("curve_seconds" in row for row in new_rows),
        )
        write_record(description_file(name), existing or metadata)
    return len(new_rows)


def _existing_grid(part: DatasetPlan, machine: str) -> ShippedGrid | None:
    """Return the metadata of the dataset's shipped grid, or None if it has no grid yet.

    A UserError is raised if this run cannot extend the grid. The searches are compared by their
    times on one grid, so one kind of processor must time all of it.
    """
    known = shipped_grid(part.dataset.name)
    if known and (known.fingerprint != part.training.folder.name):
        raise UserError(f"the shipped grid of {known.dataset} has other settings or libraries.")
    if known and known.machine != machine and part.training.folder.exists():
        raise UserError(f"the shipped grid of {known.dataset} was timed on {known.machine}.")
    return known


def pack_searches(plan: NetworkPlan, part: DatasetPlan) -> bool:
    """Add the run's searches on a dataset to the shipped ones, and return whether it did.

    Nothing is added if the dataset already has shipped searches, or if any part of them is
    unfinished. Nor is a study with a pruner added, because the shipped searches are the paper's.
    """
    results = NetworkResults(plan, part)
    name = part.dataset.name
    baselines = [baseline.find(SINGLE_RECORD) for baseline in part.baselines]
    if plan.has_pruner or replays_file(name).exists() or not (results.split and all(baselines)):
        return False
    if (results.runs["status"] != OK).any() or results.saved_models.keys() != part.exports.keys():
        return False
    positions = {
        canonical(network.params): number for number, network in enumerate(load_shipped_grid(name))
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
    metadata = read_record(description_file(name), ShippedGrid)
    write_record(description_file(name), metadata.but(networks_to_top=dict(to_top.drop(GRID))))
    write_record(replays_file(name), replays)
    return True


def _replay(record: SearchRecord, positions: dict[str, int]) -> Replay:
    """Return a search as the positions in the grid of the networks that it tried."""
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
            overrides = {"output_dir": args.output_dir} if args.output_dir else {}
            plan = make_plan(read_config(preset) | overrides, [preset]).networks
            for part in plan.parts:
                networks = counted(pack_grid(plan, part, args.machine), "network")
                searches = " and the searches" if pack_searches(plan, part) else ""
                print(f"{part.dataset.name}: {networks}{searches} added")


if __name__ == "__main__":
    main()
