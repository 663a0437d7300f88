"""Write the verdicts, and the advice on models, budgets, searches and parameters."""

from tuneworth.core.start_up import as_script
from tuneworth.pipeline.plan import plan_arguments
from tuneworth.report.writing import write_sections
from tuneworth.tuning.analysis.results import TuningResults

with as_script():
    plan, _ = plan_arguments(__doc__)
    write_sections(plan.tuning, "write_advice", TuningResults(plan.tuning))
