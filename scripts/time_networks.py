"""Time one network on each dataset of the network study, for the forecast."""

import time
from pathlib import Path

from tuneworth.core.start_up import as_script
from tuneworth.networks.records import NetworkTimings
from tuneworth.networks.train.timing import time_network
from tuneworth.pipeline.plan import plan_arguments
from tuneworth.store.records import write_record

import_seconds = time.process_time()  # Every job spends this long on its imports.
with as_script():
    plan, args = plan_arguments(__doc__, output=Path)
    parts = [part for part in plan.networks.parts if not part.dataset.missing]
    timings = {
        part.dataset.name: time_network(
            part, plan.networks.settings_of(part).space.levels, import_seconds
        )
        for part in parts
    }
    write_record(args.output, NetworkTimings(by_dataset=timings))
