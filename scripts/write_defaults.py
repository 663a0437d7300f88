"""Compare the test gains of the learned defaults and of tuning, and export the defaults."""

from tuneworth.core.start_up import as_script
from tuneworth.pipeline.plan import plan_arguments
from tuneworth.report.writing import write_sections
from tuneworth.tuning.analysis.results import TuningResults
from tuneworth.tuning.sections.learned_defaults import export_learned_defaults

with as_script():
    plan, _ = plan_arguments(__doc__)
    results = TuningResults(plan.tuning)
    export_learned_defaults(results)
    write_sections(plan.tuning, "write_defaults", results)
