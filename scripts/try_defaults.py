"""Test an algorithm's learned defaults on the datasets that were held out from learning them."""

from pathlib import Path

from tuneworth.core.start_up import as_script
from tuneworth.pipeline.plan import plan_arguments
from tuneworth.store.jobs import JobRun
from tuneworth.store.records import read_record
from tuneworth.tuning.records import LearnedDefaults
from tuneworth.tuning.train.learned_defaults import try_learned_defaults

with as_script():
    plan, args = plan_arguments(__doc__, learned=Path, output=Path)
    try_learned_defaults(
        plan.tuning, read_record(args.learned, LearnedDefaults), JobRun(args.output)
    )
