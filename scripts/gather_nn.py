"""Gather the network study's records into tidy CSV files, and copy out its saved models."""

from tuneworth.core.start_up import as_script
from tuneworth.networks.analysis.gather import gather_networks
from tuneworth.pipeline.plan import plan_arguments

with as_script():
    plan, _ = plan_arguments(__doc__)
    gather_networks(plan.networks)
