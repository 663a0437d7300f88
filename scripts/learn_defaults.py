"""Learn better default parameters for an algorithm from the stored trials.

One default is learned on all datasets, and one more without each fold of dataset families.
"""

from pathlib import Path

from tuneworth.core.start_up import as_script
from tuneworth.pipeline.plan import plan_arguments
from tuneworth.store.records import write_record
from tuneworth.tuning.analysis.defaults import learn_defaults

with as_script():
    plan, args = plan_arguments(__doc__, algorithm=str, output=Path)
    write_record(args.output, learn_defaults(plan.tuning, plan.tuning.algorithms[args.algorithm]))
