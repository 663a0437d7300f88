"""Write the tuning study's Tables 1, 2 and 3 after Sipper (2022), and its table of failures."""

from tuneworth.core.start_up import as_script
from tuneworth.pipeline.plan import plan_arguments
from tuneworth.report.writing import write_sections
from tuneworth.tuning.analysis.results import TuningResults

with as_script():
    plan, _ = plan_arguments(__doc__)
    write_sections(plan.tuning, "write_tuning_tables", TuningResults(plan.tuning))
