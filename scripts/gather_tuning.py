"""Gather the tuning study's records into replicates.csv and leaders.csv."""

from tuneworth.core.start_up import as_script
from tuneworth.pipeline.plan import plan_arguments
from tuneworth.tuning.analysis.gather import gather_tuning

with as_script():
    plan, _ = plan_arguments(__doc__)
    gather_tuning(plan.tuning)
