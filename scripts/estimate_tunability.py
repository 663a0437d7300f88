"""Fit surrogate models to the stored trials, and estimate how much each parameter matters."""

from tuneworth.core.start_up import as_script
from tuneworth.pipeline.plan import plan_arguments
from tuneworth.store.files import slug
from tuneworth.tuning.analysis.tunability import write_tunability

with as_script():
    # The argument is the slug of an algorithm's name, or is empty for all algorithms.
    plan, args = plan_arguments(__doc__, algorithm=str)
    for algorithm in plan.tuning.algorithms.values():
        if args.algorithm in ("", slug(algorithm.name)):
            write_tunability(plan.tuning, algorithm)
