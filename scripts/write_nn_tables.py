"""Write Tables II to V of the network study, and the comparison of its searches."""

from tuneworth.core.errors import exit_on_user_error
from tuneworth.networks.analysis.results import load_results
from tuneworth.pipeline.plan import plan_arguments
from tuneworth.report.writing import write_sections

with exit_on_user_error():
    plan, _ = plan_arguments(__doc__)
    write_sections(plan.networks, "write_nn_tables", load_results(plan.networks))
