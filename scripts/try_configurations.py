"""Fit configurations on one dataset's folds, for some minutes or for a number of trials."""

import argparse
from pathlib import Path

from tuneworth.core.start_up import as_script
from tuneworth.decisions.plan import DecideJob
from tuneworth.decisions.train.job import Grant, run_decide_job
from tuneworth.store.jobs import JobRun

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--job", type=DecideJob.model_validate_json, required=True)
parser.add_argument("--cores", type=int, required=True)
parser.add_argument("--started", type=float, required=True, help="of the clock; 0 is with this job")
parser.add_argument("--retries-left", type=int, default=0)
parser.add_argument("--receipt", type=Path, required=True)
args = parser.parse_args()

with as_script():
    run = JobRun(args.receipt, last_try=not args.retries_left)
    run_decide_job(args.job, run, Grant(args.cores, args.started or None))
