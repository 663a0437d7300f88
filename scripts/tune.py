"""Search an algorithm's space on one dataset, for some replicates."""

from tuneworth.core.errors import exit_on_user_error
from tuneworth.store.jobs import job_arguments
from tuneworth.tuning.jobs import TuningJob
from tuneworth.tuning.train.job import run_tuning_job

with exit_on_user_error():
    run_tuning_job(*job_arguments(__doc__, TuningJob))
