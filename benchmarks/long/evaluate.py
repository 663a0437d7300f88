"""Judge the forecast, the rule for stopping and the expected score on held-out families.

Each search is predicted by numbers that were learned without its family. The figures are written
to docs/results/long/, and each is given again without the family that moves it most.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy.stats import sem, spearmanr, trim_mean

from learn import learn_forecast, learn_optimism
from replays import RESULTS, Replay, read_replays
from stopping_rules import (
    Outcome,
    fewest_trials,
    first_trial_where,
    outcome_of,
    paces,
    with_default_min_gain,
    with_patience,
)
from terminator import read_stops
from tuneworth.stats.estimate import Estimate
from tuneworth.stats.forecast import Floats, ForecastModel
from tuneworth.stats.optimism import OptimismModel, leave_one_fold_out_bias

FOLDS = 10
SEEN_AFTER = (10, 20, 40, 75)  # The gain from these numbers of trials to the end is forecast.
LARGE_GAIN, SMALL_LOSS = 0.01, 0.002
MIN_GAINS = np.r_[np.geomspace(0.0001, 1, 161), np.inf]
PATIENCES = range(1, 150)
# On a few tables the scores are wild. A trimmed mean drops this share at either end.
TRIMMED = 0.1
_TIE = 1e-9  # Equal scores can differ by this much after they are put on one scale.


@dataclass(frozen=True, eq=False)
class HeldOut:
    """A search, with the models that were learned without its family."""

    replay: Replay
    forecast: ForecastModel
    optimism: OptimismModel
    terminator_stop: int

    def expected_score(self, with_folds: bool) -> Estimate:
        folds = self.replay.folds if with_folds else None
        return self.optimism.expected_score(self.replay.scores, folds)

    @cached_property
    def paces(self) -> Floats:
        return paces(self.replay, self.forecast)

    @cached_property
    def stops(self) -> dict[str, list[int]]:
        """These are the numbers of trials under each setting of each rule."""
        return {
            "callback": [first_trial_where(self.paces < limit) for limit in MIN_GAINS],
            "patience": [with_patience(self.replay, patience) for patience in PATIENCES],
            "fixed budget": [min(trials, len(self.replay)) for trials in range(1, 201)],
        }

    @cached_property
    def forecasts(self) -> pd.DataFrame:
        replay, rows = self.replay, []
        for trials in SEEN_AFTER:
            gain = self.forecast.predict(replay.scores[:trials], len(replay) - trials)
            assert gain is not None
            validation = np.nanmax(replay.scores) - np.nanmax(replay.scores[:trials])
            rows.append((trials, *gain, replay.test_gain(trials), validation))
        return pd.DataFrame(rows, columns=["trials", "value", "low", "high", "test", "validation"])


Figures = Iterator[tuple[str, float]]


def held_out_searches(replays: list[Replay]) -> list[HeldOut]:
    families, stops = sorted({replay.family for replay in replays}), read_stops()
    searches = []
    for fold in range(FOLDS):
        tested = families[fold::FOLDS]
        others = [replay for replay in replays if replay.family not in tested]
        models = learn_forecast(others), learn_optimism(others)
        searches += [
            HeldOut(replay, *models, stops[replay.search.name])
            for replay in replays
            if replay.family in tested
        ]
    return searches


def stopping_figures(searches: list[HeldOut]) -> Figures:
    replays = [search.replay for search in searches]
    rules: dict[str, list[Outcome]] = {
        rule: [
            outcome_of(replays, stops)
            for stops in zip(*(search.stops[rule] for search in searches), strict=True)
        ]
        for rule in searches[0].stops
    }
    stops = {
        "the callback's defaults": [with_default_min_gain(s.replay, s.paces) for s in searches],
        f"a min_gain of {LARGE_GAIN}": [first_trial_where(s.paces < LARGE_GAIN) for s in searches],
        "the Terminator": [search.terminator_stop for search in searches],
    }
    outcomes = {name: outcome_of(replays, trials) for name, trials in stops.items()}
    for name, outcome in outcomes.items():
        yield f"Mean trials under {name}", outcome.trials
        yield f"Mean loss under {name}", outcome.loss
    losses = {f"the loss of {name}": outcome.loss for name, outcome in outcomes.items()}
    for name, loss in {f"a loss of {SMALL_LOSS}": SMALL_LOSS, **losses}.items():
        for rule, settings in rules.items():
            yield f"Fewest trials at {name}: {rule}", fewest_trials(settings, loss)


def forecast_figures(searches: list[HeldOut]) -> Figures:
    rows = pd.concat(search.forecasts for search in searches)
    for name, predictor in (
        ("the forecast", rows["value"]),
        ("the number of trials alone", -rows["trials"]),
        ("the true validation gain", rows["validation"]),
    ):
        yield f"Spearman of the test gain with {name}", spearmanr(predictor, rows["test"])[0]
    with_validation = spearmanr(rows["value"], rows["validation"])[0]
    yield "Spearman of the validation gain with the forecast", with_validation
    yield "Mean forecast", rows["value"].mean()
    yield "Mean test gain", rows["test"].mean()
    holds = rows["test"] <= rows["high"] + _TIE
    yield "The upper bound holds", holds.mean()
    yield (
        f"The upper bound holds with over {LARGE_GAIN} left",
        holds[rows["test"] > LARGE_GAIN].mean(),
    )
    yield "The lower bound holds", (rows["test"] >= rows["low"] - _TIE).mean()
    yield "Median upper bound", rows["high"].median()


def optimism_figures(searches: list[HeldOut]) -> Figures:
    replays = [search.replay for search in searches]
    optimism = np.array([replay.optimism for replay in replays])
    best = np.array([np.nanmax(replay.scores) for replay in replays])
    tests = np.array([replay.test_scores[-1] for replay in replays])
    yield "Mean optimism of the best score", optimism.mean()
    yield "Its standard error", sem(optimism)
    yield "Mean lead of the best score over its unscaled test score", np.mean(best - tests)
    yield "Trimmed mean of that lead", trim_mean(best - tests, TRIMMED)
    yield "Mean absolute error of the best score", np.abs(optimism).mean()
    for name, with_folds in (("with fold scores", True), ("without fold scores", False)):
        estimates = [search.expected_score(with_folds) for search in searches]
        value, low, high = np.array([(found.value, *found.ends) for found in estimates]).T
        removed = best - value
        yield f"Share of the optimism removed {name}", removed.mean() / optimism.mean()
        share = trim_mean(removed, TRIMMED) / trim_mean(best - tests, TRIMMED)
        yield f"Share of the trimmed, unscaled lead removed {name}", share
        yield f"Mean absolute error {name}", np.abs(optimism - removed).mean()
        yield f"Coverage of the test score {name}", np.mean((low <= tests) & (tests <= high))
        yield f"Median half width {name}", np.median(high - low) / 2


def verdict_figures(searches: list[HeldOut]) -> Figures:
    """Yield how far the test gain over the default lies on the wrong side of a useful gain."""
    replays = [search.replay for search in searches]
    defaults = np.array([replay.default_folds.mean() for replay in replays])
    tests = np.array([replay.test_scores[-1] - replay.default_test_score for replay in replays])
    gains = {
        "the expected score": [search.expected_score(True).value for search in searches] - defaults,
        "the best score": [np.nanmax(replay.scores) for replay in replays] - defaults,
        "always tuning": np.full(len(replays), np.inf),
    }
    for name, gain in gains.items():
        regret = np.maximum(np.where(gain >= LARGE_GAIN, -1, 1) * (tests - LARGE_GAIN), 0)
        yield f"Mean regret of a verdict by {name}", regret.mean()


def proposal_figures(searches: list[HeldOut], trials: int, startup_trials: int = 10) -> Figures:
    """Yield the bias of the estimated gain over the default, with and without TPE's proposals."""
    replays = [search.replay for search in searches if search.replay.search.sampler == "tpe"]
    for name, count in (("all trials", trials), ("the random startup trials", startup_trials)):
        biases = []
        for replay in replays:
            folds = replay.folds[:count]
            estimate = np.nanmax(folds.mean(axis=1)) - leave_one_fold_out_bias(folds)
            test_gain = replay.test_scores[trials - 1] - replay.default_test_score
            biases.append(estimate - replay.default_folds.mean() - test_gain)
        setting = f"of the gain after {trials} TPE trials, when other folds select among {name}"
        yield f"Mean bias {setting}", np.mean(biases)
        yield f"Trimmed mean bias {setting}", trim_mean(biases, TRIMMED)


def with_influence(
    figures: Callable[[list[HeldOut]], Figures], searches: list[HeldOut]
) -> pd.DataFrame:
    """Return each figure, and its value without the family that moves it most."""
    whole = pd.Series(dict(figures(searches)))
    without = pd.DataFrame(
        {
            family: dict(figures([search for search in searches if search.replay.family != family]))
            for family in sorted({search.replay.family for search in searches})
        }
    )
    families = without.sub(whole, axis=0).abs().fillna(0).idxmax(axis=1)
    moved = [without.loc[name, family] for name, family in families.items()]
    return pd.DataFrame({"value": whole, "without_one_family": moved, "that_family": families})


def main() -> None:
    searches = held_out_searches(read_replays())
    kinds = (
        stopping_figures,
        forecast_figures,
        optimism_figures,
        verdict_figures,
        partial(proposal_figures, trials=50),
    )
    table = pd.concat(with_influence(figures, searches) for figures in kinds)
    table.to_csv(RESULTS / "figures.csv", index_label="figure", float_format="%.4g")
    families = len({search.replay.family for search in searches})
    print(f"{len(searches)} searches of {families} families\n{table.round(4).to_string()}")


if __name__ == "__main__":
    main()
