"""Whether one choice leads another by more than the luck of a search could explain."""

import numpy as np

from tuneworth.data.splits import splitter_of
from tuneworth.decisions.choices import Choice
from tuneworth.decisions.problem import Problem
from tuneworth.stats.intervals import jackknife_error

_STANDARD_ERRORS = 3  # the best of a few hundred trials leads by nearly so many by chance
_BLOCKS = 20


def leads_clearly(problem: Problem, folds: tuple[int, ...], leader: Choice, other: Choice) -> bool:
    rows = problem.folds.rows_of(folds)
    blocks = splitter_of(problem.dataset).blocks(rows, _BLOCKS, problem.seed)
    parts = [blocks >= 0, *(blocks != block for block in np.unique(blocks))]

    def merits(choice: Choice) -> list[float]:
        output = choice.output(problem, folds)
        return [problem.scoring.merit(rows[part], output[part], choice.threshold) for part in parts]

    with np.errstate(invalid="ignore"):
        lead, *jackknife = np.subtract(merits(leader), merits(other))
        return bool(lead > _STANDARD_ERRORS * jackknife_error(np.array(jackknife)))
