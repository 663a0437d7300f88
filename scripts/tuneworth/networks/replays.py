"""The searches that were replayed on a shipped grid, stored as the networks that each visited."""

from pathlib import Path

from tuneworth.core.struct import Struct
from tuneworth.networks.records import BaselineRecord, ExportRecord, SplitFacts
from tuneworth.networks.settings import NetworkSettings
from tuneworth.networks.shipped import FOLDER
from tuneworth.store.files import slug
from tuneworth.store.records import read_record

PAPER_BUDGETS = {"bayesian": 28_000, "genetic": 20_000}
_SUFFIX = ".searches.json.xz"


class Replay(Struct):
    """One repeat of a search."""

    search_seed: int
    visits: list[int]  # positions among the rows of the grid's file
    overheads: list[float]  # the search's own seconds before each


class LongReplay(Struct):
    """One repeat at the paper's budget. It ends at the grid's best, which nothing can replace."""

    search: str
    repeat: int
    networks: int  # visited
    choice: int  # its position in the grid's file


class Replays(Struct):
    dataset: str
    settings: NetworkSettings
    split: SplitFacts
    searches: dict[str, list[Replay]]
    winners: dict[str, ExportRecord]  # without their models
    baselines: list[BaselineRecord]  # in the order of the plan
    at_paper_budgets: list[LongReplay] = []


def replays_file(dataset: str) -> Path:
    return FOLDER / f"{slug(dataset)}{_SUFFIX}"


def shipped_replays() -> list[Replays]:
    return [read_record(path, Replays) for path in sorted(FOLDER.glob(f"*{_SUFFIX}"))]
