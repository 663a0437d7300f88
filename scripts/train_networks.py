"""Train one job's part of the network study's grid."""

from tuneworth.core.start_up import as_script, extras_hidden
from tuneworth.networks.jobs import GridJob
from tuneworth.store.jobs import job_arguments

with extras_hidden():
    from tuneworth.networks.train.job import train_grid

with as_script():
    train_grid(*job_arguments(__doc__, GridJob))
