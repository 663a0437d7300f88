"""Score an algorithm's default model on one dataset, for a block of replicates."""

from functools import partial

from tuneworth.tuning.default_arm import evaluate_defaults
from tuneworth.tuning.job import run_job
from tuneworth.tuning.replicate import run_replicate

run_job(partial(run_replicate, evaluate_defaults), __doc__)
