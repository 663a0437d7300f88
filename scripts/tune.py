"""Search an algorithm's space on one dataset, for a block of replicates."""

from functools import partial

from tuneworth.search import load_search
from tuneworth.tuning.job import run_job
from tuneworth.tuning.replicate import run_replicate
from tuneworth.tuning.tuned_arm import tune

run_job(partial(run_replicate, tune), __doc__, lambda settings: load_search(settings["arm"]))
