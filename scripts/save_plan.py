"""Save the plan, and the settings that it came from, with the results."""

from pathlib import Path

from tuneworth.core.errors import exit_on_user_error
from tuneworth.pipeline.plan import plan_arguments

with exit_on_user_error():
    plan, args = plan_arguments(__doc__, settings=Path)
    plan.save(args.settings)
