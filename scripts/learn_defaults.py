"""Learn an algorithm's default from the stored trials: on all datasets, and without each fold."""

from pathlib import Path

from tuneworth.core.start_up import as_script
from tuneworth.pipeline.plan import plan_arguments
from tuneworth.store.records import write_record
from tuneworth.tuning.analysis.defaults import learn_defaults

with as_script():
    plan, args = plan_arguments(__doc__, algorithm=str, output=Path)
    write_record(args.output, learn_defaults(plan.tuning, plan.tuning.algorithms[args.algorithm]))
