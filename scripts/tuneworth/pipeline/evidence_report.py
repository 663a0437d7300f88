"""Both papers' tables, figures and page from the shipped scores. Nothing is trained or fetched."""

import shutil
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from tuneworth.core.errors import UserError
from tuneworth.core.start_up import collect_garbage_rarely
from tuneworth.evidence import shipped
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

_MARK = "workflow/evidence.txt"
_MARK_TEXT = "`tuneworth evidence --report` made this folder, and may fill it again.\n"


def build_evidence_report(folder: Path) -> Path:
    """The folder is laid out as an output_dir. Gives its page."""
    _refuse_others_folder(folder)
    replays = shipped_replays()
    plan = _with_networks(plan_of_study(shipped.shipped_study(shipped.PAPER), folder), replays)
    with locked(folder):
        write_text(folder / _MARK, _MARK_TEXT)
        plan.save(folder / "config.yaml")
        _side_by_side(partial(_report_tuning, plan), partial(_report_networks, plan, replays))
        build_report(plan)
    return folder / "report.html"


def _refuse_others_folder(folder: Path) -> None:
    if folder.is_file():
        raise UserError(f"{folder} is a file. Name a new folder.")
    has_records = any(folder.glob("*/records"))
    if has_records or (any(folder.glob("*")) and not (folder / _MARK).exists()):
        raise UserError(f"{folder} holds other files, which would be overwritten. Name a new one.")


def _with_networks(plan: Plan, replays: list[Replays]) -> Plan:
    """The datasets differ in their training. The config that is shown is the first one's."""
    plans = [plan_of_replays(one, plan.out) for one in replays]
    networks = plans[0].but(
        datasets={name: one for part in plans for name, one in part.datasets.items()},
        parts=[one.parts[0] for one in plans],
    )
    settings = networks.settings.but(datasets=list(networks.datasets))
    return plan.but(networks=networks.but(settings=settings), config=plan.config.but(nn=settings))


def _side_by_side(*tasks: Callable[[], None]) -> None:
    with ProcessPoolExecutor(len(tasks), initializer=collect_garbage_rarely) as pool:
        for future in [pool.submit(task) for task in tasks]:
            future.result()


def _report_tuning(plan: Plan) -> None:
    gather_tuning(plan.tuning)
    # The surrogates behind these take minutes to fit.
    estimates = shipped.estimates_folder(shipped.PAPER)
    shutil.copytree(
        estimates, plan.out / "tuning", copy_function=shutil.copyfile, dirs_exist_ok=True
    )
    results = TuningResults(plan.tuning)
    for rule in ("write_tuning_tables", "plot_tuning", "write_advice"):
        write_sections(plan.tuning, rule, results)


def _report_networks(plan: Plan, replays: list[Replays]) -> None:
    studies = [ShippedResults(plan_of_replays(one, plan.out), one) for one in replays]
    write_csv_files(studies, plan.out)
    for rule in ("write_nn_tables", "plot_nn"):
        write_sections(plan.networks, rule, studies)
