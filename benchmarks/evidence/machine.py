"""The class of machine that timed a shipped result."""

import argparse
import platform
import re
from pathlib import Path


def add_machine_argument(parser: argparse.ArgumentParser) -> None:
    about = "the processor that ran the study (default: this one, %(default)s)"
    parser.add_argument("--machine", default=_processor(), help=about)


def _processor() -> str:
    """Linux names the model only in a file."""
    facts = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", facts.read_text("utf-8") if facts.exists() else "")
    return model[1] if model else f"{platform.system()} {platform.machine()}"
