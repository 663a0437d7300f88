"""Score algorithms with their default parameters, on some replicates of one dataset."""

from tuneworth.core.start_up import as_script
from tuneworth.store.jobs import job_arguments
from tuneworth.tuning.jobs import TuningJob
from tuneworth.tuning.train.job import run_tuning_job

with as_script():
    run_tuning_job(*job_arguments(__doc__, TuningJob))
