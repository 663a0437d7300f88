"""Write the decisions' answers, tables and figures."""

from tuneworth.core.errors import exit_on_user_error
from tuneworth.decisions.analysis.results import read_decisions
from tuneworth.pipeline.plan import plan_arguments
from tuneworth.report.writing import write_sections

with exit_on_user_error():
    plan, _ = plan_arguments(__doc__)
    write_sections(plan.decide, "write_decisions", read_decisions(plan.decide))
