"""`tuneworth evidence` answers the question of the best model first, and for the size asked for."""

import subprocess
import sys

import pandas as pd
import pytest

from tuneworth.cli import main
from tuneworth.evidence import shipped
from tuneworth.evidence.sentences import describe_finding
from tuneworth.stats.table_sizes import HEADLINE_SIZE, LARGE, MEDIUM, SMALL


def printed(capsys, *arguments):
    assert main(["evidence", *arguments]) == 0
    return " ".join(capsys.readouterr().out.split())


def test_the_command_answers_for_a_class_or_a_library_and_imports_no_numeric_library():
    code = "import sys; from tuneworth.cli import main; main(sys.argv[1:]); print([*sys.modules])"

    def said(name):
        command = [sys.executable, "-c", code, "evidence", name]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
        return " ".join(result.stdout.split())

    one, both = said("xgbclassifier"), said("XGBoost")
    assert "XGBRegressor on" in both and "XGBRegressor on" not in one and "'numpy'" not in one
    for finding in shipped.evidence_on("XGBClassifier"):
        assert f"gained {finding.on(HEADLINE_SIZE).gain.as_gain()}" in one
    assert all(
        words in one for words in ("under 300 rows:", "below the default", "learned default")
    )


@pytest.mark.parametrize("arguments", [[], ["MultinomialNB"], ["SVM", "--rows", "100"]])
def test_every_answer_opens_with_the_best_models(capsys, arguments):
    text = printed(capsys, *arguments)
    assert text.startswith("Does the best tuned model beat the best default model on")
    assert "If you try only one algorithm" in text and "trials of Bayesian search in" in text


@pytest.mark.parametrize(
    ("rows", "size"), [(299, SMALL), (300, MEDIUM), (1999, MEDIUM), (2000, LARGE), (5000, LARGE)]
)
def test_rows_choose_the_size_that_is_answered_for(capsys, rows, size):
    text = printed(capsys, "LGBMRegressor", "--rows", str(rows))
    practical = next(
        one for one in shipped.evidence_on("LGBMRegressor") if one.study == "practical"
    )
    assert f"LGBMRegressor on tables of {size.phrase}, with 25 trials" in text
    quoted = [one.size for one in practical.summaries if f"gained {one.gain.as_gain()}" in text]
    assert quoted == [size] and "may not hold" not in text


def test_a_table_larger_than_any_that_was_studied_gets_a_warning_first(capsys):
    assert printed(capsys, "XGBoost", "--rows", "1000000").startswith("No table behind these")


def test_a_poor_model_that_gains_from_tuning_is_set_against_a_good_one(capsys):
    assert "below the study's best default model" in printed(capsys, "MultinomialNB")


def test_only_a_learned_default_that_is_shown_to_gain_is_offered():
    findings = [one for one in shipped.shipped_findings().algorithms if one.study != shipped.LONG]
    offered = ["Learned on all" in " ".join(describe_finding(one, SMALL)) for one in findings]
    assert offered == [shipped.estimates_for(one).learned_gain.low > 0 for one in findings]
    assert set(offered) == {True, False}


def test_the_verdicts_go_to_a_file_but_never_over_another(tmp_path):
    out = tmp_path / "a b.csv"
    for _ in range(2):
        assert main(["evidence", "--output", str(out)]) == 0
    table = pd.read_csv(out)
    assert ",".join(table.columns[:13]) == (
        "task,algorithm,spaces,metric,gain,low,high,verdict,families,seconds,trials,harm_rate,chance"
    )
    decided = table[table["verdict"] != "undecided"]
    assert ((decided["chance"] > 0.5) == (decided["verdict"] == "tune")).all()
    counts = table["spaces"].value_counts()
    assert (counts["paper"], counts["practical"]) == (26, 8) and counts["long"] > 0
    assert (table["low"] <= table["gain"]).all() and (table["gain"] <= table["high"]).all()
    assert set(table["fewest_rows"]) == {300}
    out.write_text("my,own\n")
    for arguments, cause in [
        (["--output", str(out)], "exists"),
        (["--output", str(tmp_path)], "is a folder"),
        (["XGBClasifier"], "Did you mean 'XGBClassifier'"),
        (["--rows", "0"], "number of rows in your table"),
        (["--rows", "500", "--report", str(tmp_path / "new")], "every size"),
    ]:
        with pytest.raises(SystemExit, match=cause):
            main(["evidence", *arguments])
    assert out.read_text() == "my,own\n"
