"""The command's help and version appear without the wait for large libraries."""

import subprocess
import sys

from tuneworth import __version__


def test_help_and_version_import_nothing_heavy():
    for option, expected in (("--version", __version__), ("--help", "status")):
        command = [sys.executable, "-X", "importtime", "-m", "tuneworth", option]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        assert expected in done.stdout
        assert not [name for name in ("numpy", "snakemake", "yaml") if name in done.stderr]
