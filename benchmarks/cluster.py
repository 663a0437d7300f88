"""What each job on a cluster asks for and takes. It needs root, and SLURM as for make test-slurm.

    bash tests/slurm.sh /tmp/slurm python benchmarks/cluster.py --configfile benchmarks/cluster.yaml

The arguments go to Snakemake. Memory is the largest sum of the resident sizes of a job's
processes, which is what SLURM counts without cgroups. With them it counts less.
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
    *(sys.executable, "-m", "snakemake", "--snakefile", f"{WORKFLOW}/Snakefile"),
    *("--profile", f"{WORKFLOW}/profiles/slurm", "--latency-wait", "5", "--quiet", "all"),
    *("--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", "2"),
    *("--seconds-between-status-checks", "2", "--set-threads", "decide_dataset=2"),
]
MEBIBYTE = 2**20


@dataclass
class Usage:
    name: str = ""
    requested: int = 0
    peak: int = 0
    snakemake_peak: int = 0  # of one process
    snakemake_seconds: dict[int, float] = field(default_factory=dict)  # by process


def sample(usages: dict[str, Usage]) -> None:
    resident: dict[str, int] = defaultdict(int)
    for process in psutil.process_iter():
        with suppress(psutil.Error, KeyError):
            variables, command = process.environ(), " ".join(process.cmdline())
            job, size = variables["SLURM_JOB_ID"], process.memory_info().rss // MEBIBYTE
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
    usages: dict[str, Usage] = defaultdict(Usage)
    with subprocess.Popen([*SNAKEMAKE, *sys.argv[1:]]) as run:
        while run.poll() is None:
            sample(usages)
            time.sleep(0.3)
    print("| Job | Request, MiB | Peak, MiB | Ratio | A Snakemake process, MiB | Its CPU, s |")
    print("|---|--:|--:|--:|--:|--:|")
    for one in sorted(usages.values(), key=lambda usage: usage.name):
        seconds = max(one.snakemake_seconds.values(), default=0)
        cells = [one.name, one.requested, one.peak, f"{one.requested / max(one.peak, 1):.1f}"]
        print("|", " | ".join(map(str, [*cells, one.snakemake_peak, f"{seconds:.1f}"])), "|")
    sys.exit(run.returncode)


if __name__ == "__main__":
    main()
