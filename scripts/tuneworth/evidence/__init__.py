"""This package reads and describes the finished studies whose results ship with tuneworth.

Their files lie in the folder `studies`, and `make evidence` writes them. `load_scores`,
`load_trials` and `load_grid` return them as DataFrames.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tuneworth.evidence.frames import load_grid, load_scores, load_trials

__all__ = ["load_grid", "load_scores", "load_trials"]


def __getattr__(name: str) -> Any:
    """Import the loaders on first use, since they need pandas and the command line does not."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.frames"), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
