"""A replay is a search that was run on a shipped grid by looking up scores, without training.

Replays ship with tuneworth too. Each is stored as the positions of its networks in the grid's file.
"""

from pathlib import Path

from tuneworth.core.struct import Struct
from tuneworth.evidence.locations import GRIDS_FOLDER
from tuneworth.networks.records import BaselineRecord, ExportRecord, SplitSummary
from tuneworth.networks.settings import NetworkSettings
from tuneworth.store.files import slug
from tuneworth.store.records import read_record

PAPER_BUDGETS = {"bayesian": 28_000, "genetic": 20_000}
_SUFFIX = ".searches.json.xz"


class Replay(Struct):
    """A replay holds the trials of one repeat of a search, in order."""

    search_seed: int
    visits: list[int]  # Each trial is given by its row in the grid's file.
    overheads: list[float]  # The search took these seconds to propose each trial.


class LongReplay(Struct):
    """A long replay summarises one repeat of a search with the paper's budget.

    It stops early when it reaches the grid's best network, because no later trial could replace
    that.
    """

    search: str
    repeat: int
    networks: int  # The search tried this many networks.
    choice: int  # This is the chosen network's row in the grid's file.
    # This is set if the repeat ran out of time. Its choice is then the best network so far.
    is_stopped: bool = False


class Replays(Struct):
    """This record holds all shipped results on one dataset, other than the grid itself."""

    dataset: str
    settings: NetworkSettings
    split: SplitSummary
    searches: dict[str, list[Replay]]
    winners: dict[str, ExportRecord]  # The model files themselves are not shipped.
    baselines: list[BaselineRecord]  # These are in the same order as the plan's baselines.
    at_paper_budgets: list[LongReplay] = []


def replays_file(dataset: str) -> Path:
    return GRIDS_FOLDER / f"{slug(dataset)}{_SUFFIX}"


def shipped_replays() -> list[Replays]:
    """Return the replays of every dataset that has a shipped grid."""
    return [read_record(path, Replays) for path in sorted(GRIDS_FOLDER.glob(f"*{_SUFFIX}"))]
