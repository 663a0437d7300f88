"""Replay each long search through Optuna's `Terminator`, and record the trial at which it stops.

The Terminator needs PyTorch. A search that already has a line in the results is skipped.
"""

import json
import warnings
from statistics import fmean

import optuna
import pandas as pd
from optuna.terminator import RegretBoundEvaluator, Terminator, report_cross_validation_scores

from replays import RESULTS
from tuneworth.evidence.long_searches import LongSearch, read_long_searches

STOPS = RESULTS / "terminator.csv"
# It fits a Gaussian process for each answer, so after this many trials it is asked less often.
_ASKED_EVERY_TRIAL, _LATER_STEP = 30, 10


def terminator_stop(search: LongSearch) -> int:
    space = {
        name: optuna.distributions.json_to_distribution(json.dumps(distribution))
        for name, distribution in search.distributions.items()
    }
    study = optuna.create_study(direction=search.direction)
    terminator = Terminator(RegretBoundEvaluator(seed=0))
    for count, stored in enumerate(search.trials, start=1):
        if stored.fold_scores is not None:
            study.enqueue_trial(stored.params)
            report_cross_validation_scores(trial := study.ask(space), stored.fold_scores)
            study.tell(trial, fmean(stored.fold_scores))
        is_asked = count <= _ASKED_EVERY_TRIAL or count % _LATER_STEP == 0
        if is_asked and terminator.should_terminate(study):
            return count
    return len(search.trials)


def read_stops() -> dict[str, int]:
    return dict(pd.read_csv(STOPS).to_numpy().tolist()) if STOPS.exists() else {}


def main() -> None:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    stops = read_stops()
    RESULTS.mkdir(exist_ok=True)
    for search in read_long_searches():
        if search.name not in stops:
            with warnings.catch_warnings(action="ignore"):
                stops[search.name] = terminator_stop(search)
            table = pd.DataFrame(sorted(stops.items()), columns=["search", "trials"])
            table.to_csv(STOPS, index=False)


if __name__ == "__main__":
    main()
