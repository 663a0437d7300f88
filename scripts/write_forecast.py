"""Predict a config's CPU hours, wall time and disk use from the timed samples."""

from pathlib import Path

from tuneworth.core.start_up import as_script
from tuneworth.networks.analysis.forecast import estimate_network_cost
from tuneworth.networks.records import NetworkTimings
from tuneworth.pipeline.plan import plan_arguments
from tuneworth.report.forecast import write_forecast
from tuneworth.store.records import read_record
from tuneworth.tuning.analysis.forecast import tuning_loads, untimed_notes
from tuneworth.tuning.records import TuningTimings

with as_script():
    plan, args = plan_arguments(__doc__, timings=Path, cores=int)
    loads = []
    notes = []
    if plan.tuning.datasets:
        timings = read_record(args.timings / "tuning.json", TuningTimings)
        loads += tuning_loads(plan.tuning, timings)
        notes += untimed_notes(timings)
    for part in plan.networks.parts:
        if part.dataset.missing:
            notes.append(f"Left out, for lack of data: the network study on {part.dataset.name}.")
        else:
            timed = read_record(args.timings / "nn.json", NetworkTimings).by_dataset
            loads.append(estimate_network_cost(plan.networks, part, timed[part.dataset.name]))
    print(write_forecast(plan.out, loads, notes, args.cores))
