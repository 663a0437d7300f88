"""Snakemake's log, cut down to a line for each finished job and the cause of each failure.

A line that is not known to be routine is shown, so a change in Snakemake hides nothing.
"""

import re
import time
from collections.abc import Callable, Iterator
from datetime import timedelta

_ROUTINE = re.compile(
    r"\[\w{3} \w{3} .*\]$|=+$|-+ +-+$|\w+ +(\d+|count)$|host: |Using |Building DAG|Provided "
    r"|Rules claiming|Job stats:|Select jobs|Execute \d+ jobs|Assuming unrestricted|Removing "
    r"|Touching |Complete log|Shutting down|Exiting because|WorkflowError:$|At least one job did"
    r"|RuleException:$|CalledProcessError in |Waiting for running"
    r"|Config file .* is extended|Conda environments: ignored|Elapsed time: "
)
_BLOCK = re.compile(r"SNAKEMAKE$|(?:local)?rule (?P<rule>\w+):$|Error in rule (?P<failed>\w+):$")
_DIGEST = re.compile(r"\.[0-9a-f]{12}$")
LOCKED = (
    "tuneworth: this folder is locked. Either another run is using it, or one was killed.\n"
    "If none is running, lift the lock with `tuneworth run --unlock`. Finished work is kept."
)


class Progress:
    def __init__(self) -> None:
        self.ran = False  # False for a dry run, --unlock and the like
        self.checked_study = ""  # whose datasets the latest line reports as checked
        self._started = time.monotonic()
        self._jobs: dict[str, list[str]] = {}  # a job's rule and wildcards, by its id
        self._job: list[str] = []
        self._failures: set[str] = set()
        self._is_repeat = False
        self._rulers = 0
        self._read: Callable[[str], Iterator[str]] = self._plain

    def feed(self, line: str) -> list[str]:
        """The lines to show for one of Snakemake's."""
        self.checked_study = ""
        return list(self._read(line.rstrip()))

    def _plain(self, line: str) -> Iterator[str]:
        self._read = self._plain
        if block := _BLOCK.match(line):
            self._job, self._read = [block["rule"]], self._block
        elif line.startswith("Command '"):
            self._read = self._failed_command
            yield from self._failed_command(line)
        elif failure := re.match(r"Logfile (.*):$", line):
            self._read, self._is_repeat = self._log, failure[1] in self._failures
            self._failures.add(failure[1])
            if not self._is_repeat:
                yield f"A job failed. From {failure[1]}:"
        elif finished := re.match(r"Finished jobid: (\d+) \(Rule: (\w+)\)", line):
            self._job = self._jobs.get(finished[1], [finished[2]])
        elif steps := re.match(r"(\d+) of (\d+) steps", line):
            self.ran = True
            self.checked_study = self._job[-1] if "check_datasets" in self._job[:1] else ""
            elapsed = timedelta(seconds=round(time.monotonic() - self._started))
            yield f"[{steps[1]:>{len(steps[2])}}/{steps[2]}] {elapsed}  {' '.join(self._job)}"
        elif total := re.fullmatch(r"total +(\d+)", line):
            yield f"Steps to run: {total[1]}"
        elif line.startswith("Nothing to be done"):
            self.ran = True
            yield "Everything is up to date."
        elif line.startswith("LockException"):
            self._read = lambda line: iter(())
            yield LOCKED
        elif line and not _ROUTINE.match(line):
            yield line

    def _block(self, line: str) -> Iterator[str]:
        """The indented details under a heading."""
        key, _, value = line.strip().partition(": ")
        if line and not line.startswith((" ", "=")):
            yield from self._plain(line)
        elif key == "jobid" and self._job[0]:
            self._jobs[value] = self._job
        elif key == "wildcards":
            wildcards = re.findall(r"(\w+)=([^,]*)", value)
            self._job += [_DIGEST.sub("", text) for name, text in wildcards if name != "digest"]

    def _failed_command(self, line: str) -> Iterator[str]:
        if ending := re.search(r"' (returned non-zero exit status|died with) (.*)", line):
            self._read = self._plain
            if ending[2] != "1.":
                yield f"A job {ending[1]} {ending[2]}"

    def _log(self, line: str) -> Iterator[str]:
        """A failed job's log, between two rulers. Snakemake prints it twice."""
        if re.fullmatch("=+", line):
            self._rulers += 1
            if self._rulers % 2 == 0:
                self._read = self._plain
        elif not self._is_repeat:
            yield f"  {line}"
