"""Train a share of the grid of networks."""

from tuneworth.core.errors import exit_on_user_error
from tuneworth.networks.jobs import GridJob
from tuneworth.networks.train.job import train_grid
from tuneworth.store.jobs import job_arguments

with exit_on_user_error():
    train_grid(*job_arguments(__doc__, GridJob))
