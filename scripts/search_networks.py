"""Run some repeats of the searches over the networks."""

from tuneworth.nn.job import run_job
from tuneworth.nn.searches import run_searches

run_job(run_searches, __doc__)
