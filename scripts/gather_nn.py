"""Gather the network study's records into tidy CSV files, and copy out its saved models."""

from tuneworth.core.errors import exit_on_user_error
from tuneworth.networks.analysis.gather import gather_networks
from tuneworth.pipeline.plan import plan_arguments

with exit_on_user_error():
    plan, _ = plan_arguments(__doc__)
    gather_networks(plan.networks)
