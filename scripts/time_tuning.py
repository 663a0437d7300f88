"""Time a few fits of every algorithm on a few of the datasets, for the forecast."""

import time
from pathlib import Path

from tuneworth.core.start_up import as_script
from tuneworth.pipeline.plan import plan_arguments
from tuneworth.store.records import write_record
from tuneworth.tuning.records import TuningTimings
from tuneworth.tuning.train.timing import time_algorithm

import_seconds = time.process_time()  # Every job spends this long on its imports.
with as_script():
    plan, args = plan_arguments(__doc__, output=Path)
    timings = {
        name: time_algorithm(plan.tuning, algorithm)
        for name, algorithm in plan.tuning.algorithms.items()
    }
    write_record(args.output, TuningTimings(start_up=import_seconds, algorithms=timings))
