"""Fit a dataset's recommended model to all rows, tuning it anew if that pays, and save it."""

from pathlib import Path

from tuneworth.core.errors import UserError
from tuneworth.core.start_up import as_script
from tuneworth.pipeline.plan import plan_arguments
from tuneworth.store.records import read_record
from tuneworth.tuning.records import Recommendations
from tuneworth.tuning.train.final_model import save_recommended_model

with as_script():
    plan, args = plan_arguments(__doc__, dataset=str, recommendations=Path, model=Path)
    recommendation = read_record(args.recommendations, Recommendations).by_dataset.get(args.dataset)
    if recommendation is None:
        raise UserError(
            f"no algorithm has a score on {args.dataset}. tables/failures.md has the causes."
        )
    save_recommended_model(plan.tuning, args.dataset, recommendation, args.model)
