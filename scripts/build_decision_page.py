"""Build a page of the decisions alone, where report.html would wait for other studies too."""

from tuneworth.core.start_up import as_script
from tuneworth.pipeline.page import build_decision_page
from tuneworth.pipeline.plan import plan_arguments

with as_script():
    plan, _ = plan_arguments(__doc__)
    build_decision_page(plan)
