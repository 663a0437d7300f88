"""Plot the datasets, each algorithm's improvements and the hp_scores."""

from tuneworth.core.start_up import as_script
from tuneworth.pipeline.plan import plan_arguments
from tuneworth.report.writing import write_sections
from tuneworth.tuning.analysis.results import TuningResults

with as_script():
    plan, _ = plan_arguments(__doc__)
    write_sections(plan.tuning, "plot_tuning", TuningResults(plan.tuning))
