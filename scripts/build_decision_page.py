"""Build a page of the decisions alone, where report.html would wait for other studies too."""

from tuneworth.core.errors import exit_on_user_error
from tuneworth.pipeline.page import build_decision_page
from tuneworth.pipeline.plan import plan_arguments

with exit_on_user_error():
    plan, _ = plan_arguments(__doc__)
    build_decision_page(plan)
