"""The same table gives the same arrays however it was saved, or a message that says why not."""

import gzip

import numpy as np
import pandas as pd
import pytest

from sample_tables import customers, read, read_frame
from tuneworth.core.errors import UserError
from tuneworth.data import delimited, limits
from tuneworth.data.readers import read_file
from tuneworth.data.settings import DatasetOptions

FRAME = customers()
CSV = FRAME.to_csv(index=False)
GERMAN = FRAME.to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y")


def spelled(**formats):
    changed = {name: FRAME[name].map(f, na_action="ignore") for name, f in formats.items()}
    return FRAME.assign(**changed).to_csv(index=False)


def assert_is_the_table(dataset):
    cities = ["Paris, TX", "São Paulo", "Zürich"]
    expected = FRAME.drop(columns="Churned").assign(
        city=FRAME["city"].map({city: code for code, city in enumerate(cities)}),
        joined=(FRAME["joined"] - pd.Timestamp("1970-01-01")).dt.days,
    )
    np.testing.assert_array_equal(dataset.X, expected.to_numpy(float))
    np.testing.assert_array_equal(dataset.y, FRAME["Churned"] == "yes")
    assert [column.name for column in dataset.columns] == list(expected)
    assert dataset.columns[2].levels == cities
    assert dataset.labels == ["no", "yes"]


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


def test_repeated_headers_totals_and_remarks_are_left_out_and_reported(tmp_path):
    lines = CSV.splitlines()
    rows = [
        *lines[:30],
        lines[0],
        *lines[30:],
        f"Total,{FRAME['spend'].sum():.2f},,,,26",
        "Source: our shop",
    ]
    (tmp_path / "t.csv").write_text("\n".join(rows), encoding="utf-8")
    dataset, notes = read(tmp_path / "t.csv")
    assert_is_the_table(dataset)
    said = " ".join(notes.warnings)
    assert (
        "row 31 repeats" in said and "row 63 holds the columns' totals" in said and "row 64" in said
    )
    assert notes.rows_left_out == {"repeating the header": 1, "of totals": 1, "of a single cell": 1}


def test_settings_decide_what_cannot_be_detected(tmp_path):
    text = FRAME.replace("Zürich", "Łódź").replace("São Paulo", "Brno").to_csv(index=False, sep="~")
    (path := tmp_path / "t.csv").write_bytes(text.encode("cp1250"))
    with pytest.raises(UserError, match=r"`separator`|target"):
        read(path)
    dataset, _ = read(path, separator="~", encoding="windows-1250", header_row=1)
    assert dataset.columns[2].levels == ["Brno", "Paris, TX", "Łódź"]


@pytest.mark.parametrize(
    ("cells", "setting", "readings"),
    [
        (["1,234", "2,500"], "decimal", {".": 1234, ",": 1.234}),
        (["1.234", "2.500"], "decimal", {".": 1.234, ",": 1234}),
        (["01/02/1970", "03/04/1970"], "day_first", {True: 31, False: 1}),
    ],
)
def test_ambiguity_names_the_cell_and_the_setting(tmp_path, cells, setting, readings):
    frame = pd.DataFrame({"x": cells * 15, "Churned": [0, 1, 1] * 10})
    frame.to_csv(path := tmp_path / "t.csv", sep=";", index=False)
    with pytest.raises(UserError, match=f"'x', row 2: '{cells[0]}'.*`{setting}:"):
        read(path)
    for value, expected in readings.items():
        assert read(path, **{setting: value})[0].X[0, 0] == expected


def test_other_columns_settle_a_doubtful_decimal_mark(tmp_path):
    frame = pd.DataFrame({"x": ["1.234", "2.500"] * 15, "z": "0,5", "Churned": [0, 1, 1] * 10})
    assert read_frame(frame, tmp_path)[0].X[0, 0] == 1234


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


@pytest.mark.parametrize(
    ("unit", "most"),
    [("bytes", 2000), ("rows", 50), ("columns", 5), ("cells", 300), ("levels", 2), ("classes", 1)],
)
@pytest.mark.parametrize("name", ["t.csv.gz", "t.parquet"])
def test_limits(tmp_path, monkeypatch, unit, most, name):
    path = tmp_path / name
    FRAME.to_parquet(path) if name.endswith("parquet") else FRAME.to_csv(path, index=False)
    monkeypatch.setitem(limits.MAXIMUM, unit, most)
    with pytest.raises(UserError, match=f"limit of {most:,} {unit}"):
        read(path)


@pytest.mark.parametrize("block_bytes", [100, 333, 10**6])
def test_rows_keep_their_numbers_wherever_a_block_ends(tmp_path, monkeypatch, block_bytes):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", block_bytes)
    monkeypatch.setattr(delimited, "_BYTES_PER_COLUMN", 0)
    kinds = np.random.default_rng(0).choice(["{},1,x", "{},1", "", "remark", '{},"a\nb",x'], 300)
    lines = [kind.format(number) for number, kind in enumerate(kinds, start=3)]
    (tmp_path / "t.csv").write_text("\n".join(["A title", "row,b,y", *lines, *["remark"] * 60]))
    table = read_file(tmp_path / "t.csv", DatasetOptions(target="y"))
    numbers = table.frame["row"][table.frame["row"] != ""].astype(int)
    assert numbers.tolist() == numbers.index.tolist()
    assert len(numbers) == sum("," in kind for kind in kinds)
    assert table.rows_left_out["of a single cell"] == (kinds == "remark").sum() + 60
