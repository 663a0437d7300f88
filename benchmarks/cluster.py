"""This benchmark compares the memory that each cluster job requests with the memory that it uses.

It needs root, and the same SLURM installation as `make test-slurm`:

    bash tests/slurm.sh /tmp/slurm python benchmarks/cluster.py --configfile benchmarks/cluster.yaml

The arguments are passed to Snakemake. A job's memory is the peak of the summed resident sizes of
its processes, which is what SLURM counts without cgroups. With cgroups, SLURM counts less.
"""

import re
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field

import psutil

from tuneworth.core.extensions import WORKFLOW

SNAKEMAKE = [
    sys.executable, "-m", "snakemake", "--snakefile", f"{WORKFLOW}/Snakefile",
    "--profile", f"{WORKFLOW}/profiles/slurm", "--latency-wait", "5", "--quiet", "all",
    "--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", "2",
    "--seconds-between-status-checks", "2", "--set-threads", "decide_dataset=2",
]  # fmt: skip
MEBIBYTE = 2**20


@dataclass
class JobUsage:
    """This holds the requested and the measured memory of one SLURM job, in MiB."""

    name: str = ""
    requested: int = 0
    peak: int = 0
    snakemake_peak: int = 0  # This is the peak of the job's largest Snakemake process.
    # This holds the CPU time of each Snakemake process, by its process ID.
    snakemake_seconds: dict[int, float] = field(default_factory=dict)


def update_usages(usages: dict[str, JobUsage]) -> None:
    """Look at every process of a SLURM job once, and update the peaks in `usages`."""
    resident: dict[str, int] = defaultdict(int)
    for process in psutil.process_iter():
        with suppress(psutil.Error, KeyError):
            variables = process.environ()
            command = " ".join(process.cmdline())
            job = variables["SLURM_JOB_ID"]
            size = process.memory_info().rss // MEBIBYTE
            usage = usages[job]
            usage.requested = int(variables.get("SLURM_MEM_PER_NODE", usage.requested))
            resident[job] += size
            target = re.search(r"--target-jobs '?(\S+)", command)
            if target and process.name().startswith("python"):
                usage.name = re.sub(r"\w+=|\.[0-9a-f]{12}|,.*", "", target[1]).rstrip(":")
                usage.snakemake_peak = max(usage.snakemake_peak, size)
                usage.snakemake_seconds[process.pid] = sum(process.cpu_times()[:2])
    for job, size in resident.items():
        usages[job].peak = max(usages[job].peak, size)


def main() -> None:
    usages: dict[str, JobUsage] = defaultdict(JobUsage)
    with subprocess.Popen([*SNAKEMAKE, *sys.argv[1:]]) as run:
        while run.poll() is None:
            update_usages(usages)
            time.sleep(0.3)
    print("| Job | Request, MiB | Peak, MiB | Ratio | A Snakemake process, MiB | Its CPU, s |")
    print("|---|--:|--:|--:|--:|--:|")
    for job in sorted(usages.values(), key=lambda usage: usage.name):
        seconds = max(job.snakemake_seconds.values(), default=0)
        cells = [job.name, job.requested, job.peak, f"{job.requested / max(job.peak, 1):.1f}"]
        print("|", " | ".join(map(str, [*cells, job.snakemake_peak, f"{seconds:.1f}"])), "|")
    sys.exit(run.returncode)


if __name__ == "__main__":
    main()
