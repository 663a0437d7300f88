"""Import every algorithm and search, and check its settings, before any training starts."""

from pathlib import Path

from tuneworth.core.errors import exit_on_user_error
from tuneworth.pipeline.plan import plan_arguments
from tuneworth.store.records import write_record
from tuneworth.tuning.train.probes import check_algorithms

with exit_on_user_error():
    plan, args = plan_arguments(__doc__, output=Path)
    write_record(args.output, check_algorithms(plan.tuning))
