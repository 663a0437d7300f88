"""Import every algorithm and search method, and check their settings before any training."""

from pathlib import Path

from tuneworth.core.start_up import as_script, extras_hidden
from tuneworth.pipeline.plan import plan_arguments
from tuneworth.store.records import write_record

with extras_hidden():
    from tuneworth.tuning.train.algorithm_checks import check_algorithms

with as_script():
    plan, args = plan_arguments(__doc__, output=Path)
    write_record(args.output, check_algorithms(plan.tuning))
