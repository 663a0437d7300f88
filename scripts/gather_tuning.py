"""Gather the tuning study's records into replicates.csv and leaders.csv."""

from tuneworth.core.errors import exit_on_user_error
from tuneworth.pipeline.plan import plan_arguments
from tuneworth.tuning.analysis.gather import gather_tuning

with exit_on_user_error():
    plan, _ = plan_arguments(__doc__)
    gather_tuning(plan.tuning)
