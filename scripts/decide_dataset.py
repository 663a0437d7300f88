"""Decide on one dataset: run its trials, judge each step, and save the recommended model."""

import time
from pathlib import Path

from tuneworth.core.start_up import as_script
from tuneworth.decision_study.job import decide_dataset
from tuneworth.decisions.progress import ProgressLine
from tuneworth.decisions.train.budget import Resources
from tuneworth.pipeline.plan import plan_arguments
from tuneworth.store.jobs import forced_marker, forced_since

with as_script(), ProgressLine() as line:
    plan, args = plan_arguments(
        __doc__, dataset=str, cores=int, started=float, retries=int, output=Path
    )
    started = args.started or time.time() - time.process_time()
    resources = Resources(args.cores, started, not args.retries, draws_page=True, show=line.show)
    decide_dataset(plan.decide, args.dataset, resources, forced_since(args.output))
    forced_marker(args.output).unlink(missing_ok=True)
