"""From a timed network to the CPU time and disk that the network study needs."""

from tuneworth.networks import costs
from tuneworth.networks.jobs import DatasetJobs
from tuneworth.networks.plan import DatasetPlan, NetworkPlan
from tuneworth.networks.records import NetworkTiming
from tuneworth.networks.shards import shards_of
from tuneworth.report.forecast import Load

VISIT_BYTES = 250  # a network in the record of a search


def network_load(plan: NetworkPlan, part: DatasetPlan, timing: NetworkTiming) -> Load:
    """Training scales as the timed network did, and all else as starting and compiling did."""
    rough = DatasetJobs(plan, part)
    visits = sum(
        plan.evaluations(name) * one.settings.repeats for name, one in part.exports.items()
    )
    unknown = plan.settings.space.size * len(rough.to_train) / len(shards_of(rough.levels))
    networks, jobs = min(visits, unknown), [job.seconds for job in rough.jobs()]
    training = networks * rough.mean_seconds
    seconds = training * timing.network / [*rough.network_seconds.values()][-1]
    start_up = timing.start_up / (costs.START_SECONDS + rough.compile_seconds)
    seconds += max(sum(jobs) - training, 0) * start_up
    size = networks * timing.result_bytes + visits * VISIT_BYTES
    return Load("Network study", seconds, max(jobs) * seconds / sum(jobs), size, len(jobs))
