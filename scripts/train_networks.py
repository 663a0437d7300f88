"""Train a share of the grid of networks."""

from tuneworth.nn.grid import train_shards
from tuneworth.nn.job import run_job

run_job(train_shards, __doc__)
