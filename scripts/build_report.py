"""Build report.html from the tables and figures, and write its summary to findings.txt."""

from tuneworth.core.start_up import as_script
from tuneworth.pipeline.page import build_report
from tuneworth.pipeline.plan import plan_arguments

with as_script():
    plan, _ = plan_arguments(__doc__)
    build_report(plan)
