"""The tutorial docs/first-search.md runs, and prints what it shows."""

import re

from workflow_runs import ROOT

STEP = re.compile(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.DOTALL)


def words(output):
    """Return an output without its numbers, durations and line breaks, which vary by machine."""
    return re.sub(r"[+−-]?\d[\d.,]*(?: (?:s|minutes?)\b)?", "#", " ".join(output.split()))


def test_the_tutorial_prints_what_it_shows_and_its_conclusions_hold(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    for code, shown in STEP.findall((ROOT / "docs/first-search.md").read_text("utf-8")):
        exec(code, names)
        printed = capsys.readouterr().out
        assert words(printed) == words(shown), printed

    assert names["result"].verdict == "tune"
    assert names["result"].expected_score.value < names["study"].best_value
    assert names["ridge_result"].verdict == "keep defaults"
    assert len(names["stopped"].trials) < len(names["study"].trials)
    assert names["study"].best_value - names["stopped"].best_value < names["callback"].min_gain
    assert not list(tmp_path.iterdir())
