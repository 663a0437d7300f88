"""Run some repeats of the searches over the networks."""

from tuneworth.core.errors import exit_on_user_error
from tuneworth.networks.jobs import SearchJob
from tuneworth.networks.train.job import run_searches
from tuneworth.store.jobs import job_arguments

with exit_on_user_error():
    run_searches(*job_arguments(__doc__, SearchJob))
