"""This module adds the option --machine, which names the processor that timed a result."""

import argparse
import platform
import re
from pathlib import Path


def add_machine_argument(parser: argparse.ArgumentParser) -> None:
    help_text = "the processor that ran the study (default: this one, %(default)s)"
    parser.add_argument("--machine", default=_processor(), help=help_text)


def _processor() -> str:
    """Return this machine's processor model on Linux, and otherwise its system and architecture."""
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(
        r"model name\s*: (.+)", cpuinfo.read_text("utf-8") if cpuinfo.exists() else ""
    )
    return model[1] if model else f"{platform.system()} {platform.machine()}"
