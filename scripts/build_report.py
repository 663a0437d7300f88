"""Build report.html from the tables and figures, and findings.txt from its opening."""

from tuneworth.core.errors import exit_on_user_error
from tuneworth.pipeline.page import build_report
from tuneworth.pipeline.plan import plan_arguments

with exit_on_user_error():
    plan, _ = plan_arguments(__doc__)
    build_report(plan)
