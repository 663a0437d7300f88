"""Run some repetitions of the network study's searches."""

from tuneworth.core.start_up import as_script, extras_hidden
from tuneworth.networks.jobs import SearchJob
from tuneworth.store.jobs import job_arguments

with extras_hidden():
    from tuneworth.networks.train.job import run_searches

with as_script():
    run_searches(*job_arguments(__doc__, SearchJob))
