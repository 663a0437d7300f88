"""Start a decision's workers early. This module imports no numeric library, which takes seconds."""

from loky import cpu_count

from tuneworth.core.errors import UserError
from tuneworth.core.worker_processes import start_workers_in_advance

_WORKER_MODULES = ["tuneworth.decisions.train.worker"]


def warm_up_workers(cores: object, is_timed: bool) -> None:
    """Have workers import their libraries while the caller imports its own and reads the data."""
    if cores is None or (isinstance(cores, int) and cores > 0):
        start_workers_in_advance((cores or cpu_count()) if is_timed else 1, _WORKER_MODULES)


def checked_cores(cores: object) -> int:
    """Return the number of cores to use, which by default is all of them."""
    if cores is not None and not (isinstance(cores, int) and cores > 0):
        raise UserError("`cores` must be a whole number, 1 or more.")
    return int(cores or cpu_count())
