"""Learned defaults on trial: each is really fitted, on the study's own splits, with no search."""

from functools import partial

from tuneworth.core.isolation import run_isolated
from tuneworth.core.protocol import Settings
from tuneworth.core.records import Record
from tuneworth.core.spaces import Params
from tuneworth.data.dataset import Dataset
from tuneworth.tuning.engines import make_engine
from tuneworth.tuning.planned import load_pair
from tuneworth.tuning.problem import model_seed, prepare_problem
from tuneworth.tuning.replicate import expected_warnings_hidden, reason_to_skip


def try_learned_defaults(plan: Record, learned: Record) -> list[Record]:
    """A test score, or the cause of its absence, for each held-out dataset and replicate."""
    tuning, rows = plan["config"]["tuning"], []
    for name, params in learned["held_out"].items():
        dataset, settings = load_pair(plan, name, learned["algorithm"])
        settings["metrics"] = [learned["metric"]]
        for replicate in range(tuning["replicates"]):
            work = partial(_test_once, dataset, settings, params, replicate)
            outcome = run_isolated(work, tuning["time_limit"])
            row = {"dataset": name, "replicate": replicate, "status": outcome["status"]}
            rows.append(row | {"learned": outcome.get("score")})
    return rows


def _test_once(dataset: Dataset, settings: Settings, params: Params, replicate: int) -> Record:
    with expected_warnings_hidden():
        problem = prepare_problem(dataset, settings, replicate)
        if reason := reason_to_skip(problem, settings):
            return {"status": reason}
        engine = make_engine(problem, settings)
        result = engine.test(params, model_seed(settings, replicate), settings["metrics"][0])
    return {"status": result.status, "score": result.score}
