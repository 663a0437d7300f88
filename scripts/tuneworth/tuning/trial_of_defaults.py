"""Learned defaults on trial: each is really fitted, on the study's own splits, with no search."""

from functools import partial
from pathlib import Path

from tuneworth.core.files import slug
from tuneworth.core.isolation import run_isolated
from tuneworth.core.protocol import Settings
from tuneworth.core.records import Record, read_record, result_path, timed_out_below, write_record
from tuneworth.core.seeds import digest
from tuneworth.core.spaces import Params
from tuneworth.data.dataset import Dataset
from tuneworth.tuning.engines import make_engine
from tuneworth.tuning.planned import load_pair
from tuneworth.tuning.problem import model_seed, prepare_problem
from tuneworth.tuning.replicate import expected_warnings_hidden, reason_to_skip


def try_learned_defaults(plan: Record, learned: Record) -> list[Record]:
    """A test score, or the cause of its absence, for each held-out dataset and replicate."""
    tuning, algorithm, rows = plan["config"]["tuning"], learned["algorithm"], []
    for name, params in learned["held_out"].items():
        dataset, settings = load_pair(plan, name, algorithm)
        settings["metrics"] = [learned["metric"]]
        folder = _folder(plan, name, learned)
        for replicate in range(tuning["replicates"]):
            path = result_path(folder, replicate)
            if not path.exists() or timed_out_below(read_record(path), tuning["time_limit"]):
                work = partial(_test_once, dataset, settings, params, replicate)
                write_record(path, run_isolated(work, tuning["time_limit"]) | {"params": params})
            outcome = read_record(path, "status")
            row = {"dataset": name, "replicate": replicate, "status": outcome["status"]}
            rows.append(row | {"learned": outcome.get("score")})
    return rows


def _folder(plan: Record, dataset: str, learned: Record) -> Path:
    """Named by the configuration, and by the fingerprint of the search that it stands in for."""
    algorithm, pair = learned["algorithm"], (dataset, learned["algorithm"])
    folders = [
        one["folder"] for one in plan["series"] if (one["dataset"], one["algorithm"]) == pair
    ]
    key = digest([Path(folders[-1]).name, learned["held_out"][dataset], learned["metric"]])
    return Path(
        plan["config"]["output_dir"], "defaults/records", slug(algorithm), slug(dataset), key
    )


def _test_once(dataset: Dataset, settings: Settings, params: Params, replicate: int) -> Record:
    with expected_warnings_hidden():
        problem = prepare_problem(dataset, settings, replicate)
        if reason := reason_to_skip(problem, settings):
            return {"status": reason}
        engine = make_engine(problem, settings)
        result = engine.test(params, model_seed(settings, replicate), settings["metrics"][0])
    return {"status": result.status, "score": result.score}
