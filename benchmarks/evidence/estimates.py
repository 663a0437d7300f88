"""This module takes a shipped study's tunability and learned defaults from a run of the study."""

import shutil
from pathlib import Path

import pandas as pd
import yaml

from tuneworth.core.errors import UserError
from tuneworth.core.wording import is_missing
from tuneworth.evidence import shipped
from tuneworth.evidence.records import FamilyGain, FinishedStudy, ParameterEstimates
from tuneworth.evidence.traces import traces_file
from tuneworth.store.on_request import outdated_notes
from tuneworth.tuning.finished import SCORES_FILE


def with_estimates(study: FinishedStudy, folder: Path) -> FinishedStudy:
    """Return the study with the tunability and learned defaults of the run in `folder`.

    That run must have made the targets `tuning` and `defaults`. Its estimates are also copied into
    the package.
    """
    _require_whole_study(study, folder)
    for part in ("tunability", "algorithms"):
        target = shipped.estimates_folder(study.name) / part
        shutil.copytree(folder / "tuning" / part, target, dirs_exist_ok=True)
    return study.but(estimates={name: _read_estimates(name, folder) for name in study.algorithms})


def _require_whole_study(study: FinishedStudy, folder: Path) -> None:
    """Raise a UserError unless the folder holds an up-to-date run of exactly these datasets."""
    if not all(traces_file(study.name, name).exists() for name in study.datasets):
        raise UserError(f"the study “{study.name}” lacks the trials of some of its datasets.")
    run_datasets = (
        set(pd.read_csv(folder / SCORES_FILE)["dataset"])
        if (folder / SCORES_FILE).exists()
        else set()
    )
    needed = [folder / "tables/tunability.csv", folder / "defaults/learned.yaml"]
    if (
        run_datasets != set(study.datasets)
        or outdated_notes(folder)
        or not all(file.exists() for file in needed)
    ):
        raise UserError(f"{folder} holds no finished run of just the study's datasets.")


def _read_estimates(algorithm: str, folder: Path) -> ParameterEstimates:
    """Return what the run's surrogate models learned of one algorithm."""

    def rows(table: str) -> pd.DataFrame:
        all_rows = pd.read_csv(folder / f"tables/{table}.csv")
        return all_rows[all_rows["algorithm"] == algorithm]

    parameters = rows("tunability").query("reliable").set_index("parameter")
    (learned,) = rows("learned_defaults").itertuples()
    value = round(learned.default_gain, 6)
    low, high = (None if is_missing(end) else round(end, 6) for end in (learned.low, learned.high))
    return ParameterEstimates(
        tunability=parameters["tunability"].round(5).to_dict(),
        learned_default=yaml.safe_load((folder / "defaults/learned.yaml").read_bytes())[algorithm],
        learned_gain=FamilyGain(value=value, low=low, high=high, families=learned.families),
    )
