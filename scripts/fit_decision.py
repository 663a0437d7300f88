"""Fit a decision's recommended model on all rows, and save it."""

from pathlib import Path

from tuneworth.core.start_up import as_script
from tuneworth.decisions.train.final_model import save_recommended_model
from tuneworth.pipeline.plan import plan_arguments

with as_script():
    plan, args = plan_arguments(__doc__, dataset=str, cores=int, output=Path)
    save_recommended_model(plan.decide, args.dataset, args.cores, args.output)
