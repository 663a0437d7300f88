"""Time a few fits of every algorithm on a few of the datasets."""

import time
from pathlib import Path

from tuneworth.core.start_up import as_script
from tuneworth.pipeline.plan import plan_arguments
from tuneworth.store.records import write_record
from tuneworth.tuning.records import TuningTimings
from tuneworth.tuning.train.timing import time_algorithm

import_seconds = time.process_time()  # which every job pays for
with as_script():
    plan, args = plan_arguments(__doc__, output=Path)
    timings = {
        name: time_algorithm(plan.tuning, one) for name, one in plan.tuning.algorithms.items()
    }
    write_record(args.output, TuningTimings(start_up=import_seconds, algorithms=timings))
