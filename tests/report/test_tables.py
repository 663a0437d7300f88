"""Users' text stays text in CSV, Markdown and LaTeX, and missing numbers stay blank."""

import numpy as np
import pandas as pd
import pytest

from tuneworth.core.wording import number
from tuneworth.report.layout import Layout
from tuneworth.report.section import SavedSections, Section, Table
from tuneworth.report.tables import read_csv, write_table
from tuneworth.store.records import read_record, write_record

NAMES = ["=1+1", "NA", "007", "a | b", "_x_ <b>", "50% & $5 #1", "back\\slash", "### title"]


def test_names_survive_every_format(tmp_path):
    tidy = pd.DataFrame({"name": NAMES, "score": [np.nan, np.inf, *[-0.5] * 6]})
    layout = Layout("T_1", ["Name", "Score"], [[n, number(s)] for n, s in tidy.to_numpy()], NAMES)
    write_table(tmp_path / "t", tidy, layout, layout)
    saved = SavedSections(by_position=[(1, Section("T", [], [Table("t", tidy, [layout, layout])]))])
    write_record(tmp_path / "saved.json", saved)
    ((_, section),) = read_record(tmp_path / "saved.json", SavedSections).by_position
    assert section.blocks[0].layouts == [layout, layout]
    assert list(read_csv(tmp_path / "t.csv", ["name"])["name"]) == NAMES
    assert (tmp_path / "t.csv").read_text().startswith("name,score\n'=1+1,\nNA,\n007,-0.5\n")
    assert r"| a \| b | −0.500 |" in (tmp_path / "t.md").read_text()
    assert r"\_x\_ \<b\>" in (tmp_path / "t.md").read_text()
    assert r"50\% \& \$5 \#1 & \raggedleft $-$0.500" in (tmp_path / "t.tex").read_text()


@pytest.mark.parametrize(
    ("value", "text"), [(-1e-9, "0.0"), (None, "–"), (1234.56, "1,234.6"), (-9.3e7, "−9.3e+07")]
)
def test_number(value, text):
    assert number(value, 1) == text
