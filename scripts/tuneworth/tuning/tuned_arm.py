"""The tuned arm: a search of the algorithm's space for each metric."""

from tuneworth.core.protocol import Settings
from tuneworth.core.records import Record
from tuneworth.core.spaces import parse_space
from tuneworth.search import Budget, run_search
from tuneworth.tuning.contest import Contest
from tuneworth.tuning.problem import model_seed, search_seed


def tune(contest: Contest, settings: Settings, replicate: int) -> Record:
    hold_search(contest, settings, replicate)
    return contest.record(test_every_leader=True) | {
        "search_seed": search_seed(settings, replicate)
    }


def hold_search(contest: Contest, settings: Settings, replicate: int) -> None:
    algorithm, seed = settings["algorithm"], model_seed(settings, replicate)
    if algorithm.get("default_first"):
        contest.enter({}, seed)
    run_search(
        settings["arm"],
        parse_space(algorithm["space"]),
        lambda params: contest.enter(params, seed),
        Budget(settings["trials"] - len(contest.candidates)),
        search_seed(settings, replicate),
        settings.get("genetic"),
    )
