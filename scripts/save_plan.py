"""Save the plan, and the settings that it came from, with the results."""

from pathlib import Path

from tuneworth.core.start_up import as_script
from tuneworth.pipeline.plan import plan_arguments

with as_script():
    plan, args = plan_arguments(__doc__, settings=Path)
    plan.save(args.settings)
