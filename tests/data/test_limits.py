"""Input past a stated limit is refused before it fills the memory."""

import gzip
import subprocess
import sys

import pytest

from customer_files import FRAME
from sample_tables import read
from tuneworth.core.errors import UserError
from tuneworth.data import limits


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


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")
@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"0" * 10, "a row of more than 16 MB"),
        (b"1,2,3,4,0\n", "more than the limit of 10,000,000 rows"),
        (b"1.25," * 1999 + b"0.25\n", "more than the limit of 8,000,000,000 bytes"),
    ],
    ids=["endless", "long", "wide"],
)
@pytest.mark.slow
def test_a_gzip_that_unpacks_past_a_limit_is_refused_within_little_memory(tmp_path, row, cause):
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(row * (10**8 // len(row))) * 81)
    command = 'ulimit -v 4000000; "$0" -m tuneworth init --data t.csv.gz --target y'
    done = subprocess.run(
        ["bash", "-c", command, sys.executable], cwd=tmp_path, capture_output=True, text=True
    )
    assert cause in done.stderr
