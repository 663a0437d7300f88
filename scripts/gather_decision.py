"""Judge each step on one dataset, from its trials, and write its held-out predictions."""

from tuneworth.core.start_up import as_script
from tuneworth.decisions.analysis.gather import gather_decision
from tuneworth.pipeline.plan import plan_arguments

with as_script():
    plan, args = plan_arguments(__doc__, dataset=str)
    gather_decision(plan.decide, args.dataset)
