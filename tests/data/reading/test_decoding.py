"""A file's letters survive reading, in the encoding that is named or else detected."""

import numpy as np
import pandas as pd
import pytest

from sample_tables import read
from tuneworth.cli import main
from tuneworth.core.errors import UserError

POLISH = ["Gdańsk", "Białystok", "Częstochowa"], ["spłacił", "zalegał"]


def loans(towns, labels, rows=60):
    rng = np.random.default_rng(3)
    income = rng.normal(size=rows).round(2)
    label = np.where(income + rng.normal(size=rows) > 0, *labels)
    return pd.DataFrame({"income": income, "town": rng.choice(towns, rows), "y": label})


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1250", POLISH),
        ("cp1250", (["Łódź", "Warszawa"], ["został", "odszedł"])),
        ("cp1252", (["Besançon", "Angoulême", "Liège"], ["remboursé", "dû"])),
        ("cp1252", (["Düsseldorf", "Gießen"], ["zurückgezahlt", "fällig"])),
        ("cp1252", (["from £5", "from £20"], ["no", "yes"])),
        ("cp1252", (["España", "Madrid"], ["no", "sí"])),
        ("cp1251", (["Самара", "Пермь"], ["вернул", "должен"])),
        ("cp932", (["京都", "札幌"], ["返済済み", "延滞"])),
        ("utf-16", POLISH),
        ("utf-16-le", POLISH),
        ("utf-8-sig", POLISH),
        ("utf-8", POLISH),
    ],
)
def test_the_encoding_is_detected_and_named_unless_it_is_utf8(tmp_path, encoding, words):
    loans(*words).to_csv(path := tmp_path / "t.csv", index=False, encoding=encoding)
    dataset, notes = read(path, target="y")
    assert [column.name for column in dataset.columns] == ["income", "town"]
    assert (dataset.columns[1].levels, dataset.labels) == tuple(map(sorted, words))
    sentence = notes.reading.describe_encoding()
    assert sentence == "" if encoding.startswith("utf-8") else encoding in sentence


def test_a_letter_far_into_the_file_counts(tmp_path):
    frame = loans(["Oslo", "Bergen"], ["paid", "due"], rows=20_000)
    frame.loc[19_999, "town"] = "Tromsø"
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    assert "Tromsø" in read(path, target="y")[0].columns[1].levels


def test_a_named_encoding_is_obeyed_or_the_file_is_refused(tmp_path):
    loans(*POLISH).to_csv(path := tmp_path / "t.csv", index=False, encoding="cp1250")
    assert read(path, target="y", encoding="latin-1")[0].labels == ["sp³aci³", "zalega³"]
    with pytest.raises(UserError, match="line 2 is not valid utf-8"):
        read(path, target="y", encoding="utf-8")
    loans(*POLISH).to_csv(path, index=False, encoding="utf-8-sig")
    assert read(path, target="y", encoding="utf-8")[0].columns[0].name == "income"


def test_predict_reads_a_few_rows_in_the_training_code_page(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    frame = loans(["Ełk", "Kęty", "Częstochowa"], POLISH[1])
    frame.to_csv("t.csv", index=False, encoding="cp1250")
    main(["decide", "t.csv", "--target=y", "--trials=1", "--cores=1", "--algorithms=Linear"])
    assert "read as cp1250" in " ".join(capsys.readouterr().out.split())
    for encoding in ("cp1250", "utf-8"):
        (tmp_path / "new.csv").write_text("income,town\n3,Kęty\n-3,Kęty\n", encoding)
        main(["predict", "new.csv", "--output", f"{encoding}.csv", "--copy", "town"])
        written = pd.read_csv(f"{encoding}.csv")
        assert (list(written["town"]), list(written["prediction"])) == (["Kęty"] * 2, POLISH[1])
        assert ("read as cp1250" in "".join(capsys.readouterr())) == (encoding == "cp1250")
