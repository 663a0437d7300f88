"""Plot the network study's figures."""

from tuneworth.core.start_up import as_script
from tuneworth.networks.analysis.results import load_results
from tuneworth.pipeline.plan import plan_arguments
from tuneworth.report.writing import write_sections

with as_script():
    plan, _ = plan_arguments(__doc__)
    write_sections(plan.networks, "plot_nn", load_results(plan.networks))
