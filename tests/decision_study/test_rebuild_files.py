"""A rebuild script that the user may have edited is never overwritten."""

from pathlib import Path

import pandas as pd
import pytest

from decided_folder import QUICKLY, table
from tuneworth.cli import main

pytestmark = pytest.mark.slow


def test_an_edited_script_stays_and_the_new_one_is_written_beside_it(decided, capsys):
    script = Path("results/decide/data/rebuild.py")
    script.write_text(mine := script.read_text() + "# mine\n")
    rows = script.with_suffix(".parquet").read_bytes()
    table(-5).to_csv("north/data.csv", index=False)
    main(["decide", "north/data.csv", *QUICKLY])
    assert script.read_text() == mine and script.with_suffix(".parquet").read_bytes() == rows
    new = script.with_name("rebuild_2") / "rebuild.py"
    assert f"Script: {new.resolve()}" in capsys.readouterr().out
    assert pd.read_parquet(new.with_suffix(".parquet"))["y"].corr(table(-5)["y"]) > 0.999


def test_a_script_that_a_release_wrote_is_set_aside(decided):
    (script := Path("results/decide/data/rebuild.py")).write_text("# perhaps edited\n")
    main(["decide", "north/data.csv", *QUICKLY])
    assert (script.with_name("earlier") / "rebuild.py").read_text() == "# perhaps edited\n"
    assert "def predict" in script.read_text()
