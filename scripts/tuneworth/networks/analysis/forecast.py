"""This module forecasts the network study's CPU time and disk use from one timed network."""

from tuneworth.networks import costs
from tuneworth.networks.jobs import DatasetJobs
from tuneworth.networks.plan import DatasetPlan, NetworkPlan
from tuneworth.networks.records import NetworkTiming
from tuneworth.report.forecast import CostEstimate

TRIAL_BYTES = 250  # One trial takes about this much room in the record of a search.


def estimate_network_cost(
    plan: NetworkPlan, dataset_plan: DatasetPlan, timing: NetworkTiming
) -> CostEstimate:
    """Forecast the cost of one dataset by calibrating the planner's rough estimates on a timing.

    The estimated training time is scaled by the ratio of measured to estimated time for the timed
    network. All other time is scaled by the same ratio for starting up and compiling.
    """
    planner = DatasetJobs(plan, dataset_plan)
    n_trials = sum(
        planner.nn.evaluations(search) * export.settings.repeats
        for search, export in dataset_plan.exports.items()
    )
    n_not_shipped = planner.nn.space.size * (1 - planner.shipped_share)
    n_networks = min(n_trials, n_not_shipped)
    job_seconds = [job.seconds for job in planner.jobs()]
    training_seconds = n_networks * planner.mean_seconds
    timed_layers = costs.architectures(planner.nn)[-1]
    seconds = training_seconds * timing.network / planner.network_seconds[timed_layers]
    start_up_ratio = timing.start_up / (costs.START_SECONDS + planner.compile_seconds)
    seconds += max(sum(job_seconds) - training_seconds, 0) * start_up_ratio
    return CostEstimate(
        part="Network study",
        seconds=seconds,
        longest_job=max(job_seconds) * seconds / sum(job_seconds),
        bytes=n_networks * timing.result_bytes + n_trials * TRIAL_BYTES,
        jobs=len(job_seconds),
    )
