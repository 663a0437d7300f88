"""Write the decisions' answers, tables and figures."""

from tuneworth.core.start_up import as_script
from tuneworth.decision_study.reports import read_reports
from tuneworth.pipeline.plan import plan_arguments
from tuneworth.report.writing import write_sections

with as_script():
    plan, _ = plan_arguments(__doc__)
    write_sections(plan.decide, "write_decisions", read_reports(plan.decide))
