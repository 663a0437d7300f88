"""Tell whether one model leads another by more than the luck of a search could explain."""

import numpy as np

from tuneworth.decisions.analysis.jackknife import row_blocks
from tuneworth.decisions.problem import CVProblem
from tuneworth.decisions.selection import SelectedModel
from tuneworth.stats.intervals import jackknife_error

_STANDARD_ERRORS = 3  # The best of a few hundred trials leads by nearly this many by chance.
_BLOCKS = 20


def leads_clearly(
    problem: CVProblem, folds: tuple[int, ...], model: SelectedModel, other: SelectedModel
) -> bool:
    rows = problem.folds.rows_of(folds)
    blocks = row_blocks(problem, rows, _BLOCKS)
    masks = [blocks >= 0, *(blocks != block for block in np.unique(blocks))]

    def scores(selected: SelectedModel) -> list[float]:
        output, rule = selected.output(problem, folds), selected.postprocessing
        return [problem.scoring.validation_score(rows[mask], output[mask], rule) for mask in masks]

    with np.errstate(invalid="ignore"):
        lead, *jackknife = np.subtract(scores(model), scores(other))
        return bool(lead > _STANDARD_ERRORS * jackknife_error(np.array(jackknife)))
