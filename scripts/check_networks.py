"""Try the user's own Keras model, samplers and pruners before any network is trained."""

from pathlib import Path

from tuneworth.core.start_up import as_script, extras_hidden
from tuneworth.pipeline.plan import plan_arguments
from tuneworth.store.records import write_record

with extras_hidden():
    from tuneworth.networks.train.checks import check_networks

with as_script():
    plan, args = plan_arguments(__doc__, output=Path)
    write_record(args.output, check_networks(plan.networks))
