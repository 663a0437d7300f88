"""The same table gives the same arrays however it was saved, or a message that says why not."""

import gzip

import pandas as pd
import pytest

from cell_tables import NOISE, TABLE
from customer_files import CSV, FRAME, assert_is_the_table
from sample_tables import read
from tuneworth.core.errors import UserError

GERMAN = FRAME.to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y")


def spelled(**formats):
    changed = {name: FRAME[name].map(f, na_action="ignore") for name, f in formats.items()}
    return FRAME.assign(**changed).to_csv(index=False)


FILES = {
    "plain.csv": CSV.encode(),
    "données d'été $1.CSV": CSV.encode(),
    "tabs.tsv": FRAME.to_csv(index=False, sep="\t").encode(),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "packed.tsv.gz": gzip.compress(FRAME.to_csv(index=False, sep="\t").encode()),
    "german.csv": GERMAN.replace("\n", "\r\n").encode("cp1252"),
    "hint.csv": f"sep=;\n{GERMAN}".encode(),
    "mark.csv": CSV.encode("utf-8-sig"),
    "unicode.txt": CSV.encode("utf-16"),
    "mac.csv": CSV.replace("\n", "\r").encode(),
    "unended.csv": CSV.rstrip().encode(),
    "blank.csv": ("\n" + CSV.replace("\n", "\n\n", 9) + ",,,,,\n  \n").encode(),
    "title.csv": f"Churned\nTarget:,Churned,,,,\n\n{CSV}".encode(),
    "margin.csv": "".join(f",{line},\n" for line in CSV.splitlines()).encode(),
    "spaces.csv": GERMAN.replace(";", " ; ").encode(),
    "target.csv": CSV.replace("Churned", " CHURNED ").encode(),
    "money.csv": spelled(spend="${:,.2f}".format).encode(),
    "euros.csv": spelled(
        spend=lambda x: f"{x:_.2f} €".replace(".", ",").replace("_", ".")
    ).encode(),
    "words.csv": spelled(member={True: "Yes", False: "NO"}.get).encode(),
    "american.csv": spelled(joined=lambda day: day.strftime("%m/%d/%Y")).encode(),
    "british.csv": spelled(joined=lambda day: day.strftime("%d/%m/%y 00:00")).encode(),
    "months.csv": spelled(joined=lambda day: day.strftime("%d %b %Y")).encode(),
    "absent.csv": FRAME.to_csv(index=False, na_rep="N/A").encode(),
}


def test_stata_and_feather_are_read_and_other_formats_are_named(tmp_path):
    TABLE.to_stata(tmp_path / "t.dta", write_index=False)
    TABLE.to_feather(tmp_path / "t.feather")
    for name in ("t.dta", "t.feather"):
        dataset, _ = read(tmp_path / name)
        assert (dataset.X[:, 0].tolist(), dataset.labels) == (NOISE.tolist(), ["p", "q"])
    (tmp_path / "t.sav").write_bytes(b"$FL2\0")
    with pytest.raises(UserError, match=r"an SPSS file.*as CSV or Parquet"):
        read(tmp_path / "t.sav")


@pytest.mark.parametrize("name", FILES)
def test_text_files(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    dataset, notes = read(tmp_path / name)
    assert_is_the_table(dataset)
    assert notes.warnings == []


def test_parquet_with_its_own_types_and_index(tmp_path):
    typed = FRAME.astype({"city": "category", "âge": "Int32"}).set_axis(range(120, 0, -2))
    typed.to_parquet(tmp_path / "t.parquet", index=True)
    assert_is_the_table(read(tmp_path / "t.parquet")[0])


def test_workbook_sheet_is_the_one_with_the_target(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "t.xlsx") as book:
        pd.DataFrame({"About": ["exported in May"]}).to_excel(book, sheet_name="Notes")
        FRAME.to_excel(book, sheet_name="2024", index=False, startrow=2, startcol=1)
    dataset, notes = read(path)
    assert_is_the_table(dataset)
    assert notes.reading.as_json() == {"sheet": "2024", "header_row": 3}
    with pd.ExcelWriter(path, mode="a") as book:
        FRAME.head(30).to_excel(book, sheet_name="Half", index=False)
    with pytest.raises(UserError, match="Set `sheet`"):
        read(path)
    assert len(read(path, sheet="half")[0].y) == 30


def test_settings_decide_what_cannot_be_detected(tmp_path):
    text = FRAME.replace("Zürich", "Łódź").replace("São Paulo", "Brno").to_csv(index=False, sep="~")
    (path := tmp_path / "t.csv").write_bytes(text.encode("cp1250"))
    with pytest.raises(UserError, match=r"`separator`|target"):
        read(path)
    dataset, _ = read(path, separator="~", encoding="windows-1250", header_row=1)
    assert dataset.columns[2].levels == ["Brno", "Paris, TX", "Łódź"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", b"", "empty"),
        ("t.csv", b"\n \n", "empty"),
        ("t.xlsx", b"", "empty"),
        ("t.csv", CSV.splitlines()[0].encode(), "only 0 rows"),
        ("t.csv", CSV.replace('"Paris, TX"', "Paris, TX").encode(), r"row \d+ has 7 cells"),
        ("t.csv", GERMAN.replace(";no\n", ';"no\n', 1).encode(), "never closes"),
        ("t.csv", GERMAN.replace(";Zü", ';"Zü', 1).encode(), "row 2 .*stray"),
        ("t.csv", CSV.replace("member", "Churned").encode(), "two columns are called"),
        ("t.csv", CSV.replace("Churned", "Churn").encode(), "Did you mean 'Churn'"),
        ("t.csv", gzip.compress(CSV.encode()), r"\.gz"),
        ("t.csv.gz", gzip.compress(CSV.encode())[:200], "cannot read"),
        ("t.parquet", CSV.encode(), "cannot read"),
        ("t.xlsx", CSV.encode(), "cannot read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_broken_files(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=message):
        read(tmp_path / name)
