"""This module builds the report of both papers from the shipped scores.

It trains nothing and downloads nothing.
"""

import shutil
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from tuneworth.core.errors import UserError
from tuneworth.core.start_up import collect_garbage_rarely
from tuneworth.evidence import shipped
from tuneworth.evidence.overview import other_studies_section
from tuneworth.networks.analysis.gather import write_csv_files
from tuneworth.networks.analysis.shipped_results import ShippedResults
from tuneworth.networks.replays import Replays, shipped_replays
from tuneworth.pipeline.evidence_plans import plan_of_replays, plan_of_study
from tuneworth.pipeline.locks import locked
from tuneworth.pipeline.page import build_report
from tuneworth.pipeline.plan import Plan
from tuneworth.report.writing import write_sections
from tuneworth.store.files import write_text
from tuneworth.tuning.analysis.gather import gather_tuning
from tuneworth.tuning.analysis.results import TuningResults

_MARKER_FILE = "workflow/evidence.txt"
_OTHER_STUDIES_POSITION = 12  # That section follows the verdicts in Sipper's spaces.
_MARKER_TEXT = "`tuneworth evidence --report` made this folder, and may fill it again.\n"


def build_evidence_report(folder: Path) -> Path:
    """Fill `folder` like the output directory of a run, and return the path of its report."""
    _check_folder_is_ours(folder)
    replays = shipped_replays()
    plan = _with_networks(plan_of_study(shipped.shipped_study(shipped.PAPER), folder), replays)
    with locked(folder):
        write_text(folder / _MARKER_FILE, _MARKER_TEXT)
        plan.save(folder / "config.yaml")
        _run_in_parallel(partial(_report_tuning, plan), partial(_report_networks, plan, replays))
        title = f"Is tuning worth it? The shipped evidence from {len(plan.datasets)} datasets"
        build_report(plan, [(_OTHER_STUDIES_POSITION, other_studies_section())], title)
    return folder / "report.html"


def _check_folder_is_ours(folder: Path) -> None:
    """Raise a UserError unless the folder is new, is empty, or holds an earlier evidence report."""
    has_records = any(folder.glob("*/records"))
    if has_records or (any(folder.glob("*")) and not (folder / _MARKER_FILE).exists()):
        raise UserError(f"{folder} holds other files, which would be overwritten. Name a new one.")


def _with_networks(plan: Plan, replays: list[Replays]) -> Plan:
    """Return the plan with the network study added, on every dataset that has shipped replays.

    The datasets were trained with different settings. The report's config shows those of the first.
    """
    plans = [plan_of_replays(dataset_replays, plan.out) for dataset_replays in replays]
    datasets = {}
    parts = []
    for network_plan in plans:
        datasets.update(network_plan.datasets)
        parts.append(network_plan.parts[0])
    networks = plans[0].but(datasets=datasets, parts=parts)
    settings = networks.settings.but(datasets=list(networks.datasets))
    return plan.but(networks=networks.but(settings=settings), config=plan.config.but(nn=settings))


def _run_in_parallel(*tasks: Callable[[], None]) -> None:
    """Run each task in a process of its own, and wait for all of them."""
    with ProcessPoolExecutor(len(tasks), initializer=collect_garbage_rarely) as pool:
        futures = [pool.submit(task) for task in tasks]
        for future in futures:
            future.result()


def _report_tuning(plan: Plan) -> None:
    gather_tuning(plan.tuning)
    # These estimates are shipped and copied, because their surrogate models take minutes to fit.
    estimates = shipped.estimates_folder(shipped.PAPER)
    shutil.copytree(
        estimates, plan.out / "tuning", copy_function=shutil.copyfile, dirs_exist_ok=True
    )
    searches = plan_of_study(
        shipped.shipped_study(shipped.SEARCHES), plan.out / "workflow/searches"
    )
    gather_tuning(searches.tuning)
    results = TuningResults(plan.tuning, search_study=TuningResults(searches.tuning))
    for rule in ("write_tuning_tables", "plot_tuning", "write_advice"):
        write_sections(plan.tuning, rule, results)


def _report_networks(plan: Plan, replays: list[Replays]) -> None:
    all_results = [
        ShippedResults(plan_of_replays(dataset_replays, plan.out), dataset_replays)
        for dataset_replays in replays
    ]
    write_csv_files(all_results, plan.out)
    for rule in ("write_nn_tables", "plot_nn"):
        write_sections(plan.networks, rule, all_results)
