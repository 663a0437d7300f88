"""Store which model the report recommends for each dataset, so that it can then be fitted."""

from pathlib import Path

from tuneworth.core.start_up import as_script
from tuneworth.pipeline.plan import plan_arguments
from tuneworth.store.records import write_record
from tuneworth.tuning.analysis.models import recommend_models
from tuneworth.tuning.analysis.results import TuningResults

with as_script():
    plan, args = plan_arguments(__doc__, output=Path)
    models = TuningResults(plan.tuning).models
    write_record(args.output, recommend_models(models, plan.tuning.settings.metrics))
