"""An option that is given twice is refused, where argparse alone would keep its last value."""

import pytest

from tuneworth.cli import main


@pytest.mark.parametrize(
    ("command", "option"),
    [
        ("decide t.csv --target price --target rent", "--target"),
        ("decide t.csv --target price --time a --time=b", "--time"),
        ("decide t.csv --target price --trials 1 --trials 9", "--trials"),
        ("init --data t.csv --header --no-header", "--header/--no-header"),
        ("predict t.csv --output a.csv --output b.csv", "--output/-o"),
    ],
)
def test_a_repeated_option_is_refused(command, option, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(command.split())
    assert f"{option} is given more than once" in capsys.readouterr().err


def test_options_that_take_several_columns_may_be_repeated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [f"{n % 9},{n % 11},{n % 2},{n % 3},{n % 7},{n * 37 % 41 / 8}" for n in range(45)]
    (tmp_path / "t.csv").write_text("\n".join(["a,b,c,d,e,y", *rows]))
    options = ["--group=a", "--group=b", "--drop=c", "--drop=d", "--no-day-first"]
    assert main(["init", "--data=t.csv", "--target=y", *options]) == 0
    config = (tmp_path / "config.yaml").read_text()
    assert all(line in config for line in ("group: [a, b]", "drop: [c, d]", "day_first: false"))
