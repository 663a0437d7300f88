"""The pages on `decide` run as they are written, and print the sentences that they show."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from workflow_runs import ROOT

pytestmark = pytest.mark.slow

BLOCK = re.compile(r"^```(python|sh|text)\n(.*?)^```", re.DOTALL | re.MULTILINE)
# These sentences name an optional library, or follow from the learned forecast.
VARYING = ("Stop here", "A search ten times", "CatBoost")


def words(text):
    """Return a text without its numbers and line breaks, which vary by machine."""
    return re.sub(r"[+−-]?\d[\d.,]*", "#", " ".join(text.split()))


def run_shell(command):
    command = re.sub(
        "^python", sys.executable, re.sub("^tuneworth", "python -m tuneworth", command)
    )
    environment = os.environ | {"PYTHONUTF8": "1"}
    return subprocess.check_output(command, shell=True, env=environment, encoding="utf-8")


@pytest.mark.parametrize("pages", ["first-table predict automation", "decide", "python"])
def test_the_pages_print_what_they_show(pages, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    text = "".join(Path(ROOT, f"docs/{page}.md").read_text("utf-8") for page in pages.split())
    names, printed, compared = {}, "", 0
    for kind, block in BLOCK.findall(text):
        if kind == "python":
            exec(block, names)
            printed = capsys.readouterr().out
        elif kind == "sh":
            printed = run_shell(block)
        else:
            for shown in block.split("\n  - "):
                if not any(phrase in shown for phrase in VARYING):
                    assert words(shown) in words(printed), printed
                    compared += 1
    assert compared >= 5
