"""Save the plan in the results folder, together with the settings from which it was made."""

from pathlib import Path

from tuneworth.core.start_up import as_script
from tuneworth.pipeline.plan import plan_arguments

with as_script():
    plan, args = plan_arguments(__doc__, settings=Path)
    plan.save(args.settings)
