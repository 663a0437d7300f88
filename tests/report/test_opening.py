"""The page's opening: short, with one instruction for a dataset that agrees with its verdict."""

import pandas as pd
import pytest

from synthetic import dataset, plant, report, table, write_results
from tuneworth.core.wording import with_interval
from tuneworth.evidence.shipped import evidence_on
from tuneworth.report.opening import compose_opening
from tuneworth.report.section import FAILURES, Instruction, Section
from tuneworth.stats.table_sizes import HEADLINE_SIZE
from tuneworth.tuning.sections.instructions import give_instructions
from tuneworth.tuning.sections.worth_tuning import advise_which_to_tune

GAINS = {"LinearSVC": 0.2, "SGDClassifier": 0.1, "RidgeClassifier": -0.05, "MultinomialNB": 0}


def instruction(tmp_path, change):
    planted = plant(tmp_path, {"d": dataset()}, {"Lucky": 0, "Plain": 0}, replicates=10)
    write_results(planted)
    rows = pd.read_csv(path := tmp_path / "tuning/replicates.csv")
    change(rows, rows["algorithm"] == "Lucky", 0.001 * (rows["replicate"] % 3)).to_csv(
        path, index=False
    )
    (given,) = give_instructions(planted.results).instructions
    return given


def scored(lucky_gain, floor=0.5):
    """Lucky leads on validation only when tuned, and Plain has the better default there."""

    def change(rows, is_lucky, noise):
        return rows.assign(
            default_validation=0.8 - 0.1 * is_lucky,
            tuned_validation=0.8 + 0.1 * is_lucky,
            default=0.7,
            tuned=0.7 + lucky_gain * is_lucky + noise,
            baseline=floor,
        )

    return change


@pytest.mark.parametrize(
    ("change", "text", "score"),
    [
        (scored(0), "Use Plain with its defaults.", "0.700"),
        (scored(0.1), "Use Lucky, and tune it.", "0.801"),
        (scored(0.0095), "Use Lucky, and tune it.", "0.710"),
        (scored(0, floor=0.7), "Use no model yet: Plain with its defaults is no better", "0.700"),
    ],
)
def test_a_tuned_leader_is_advised_only_where_its_verdict_agrees(tmp_path, change, text, score):
    given = instruction(tmp_path, change)
    assert given.text.startswith(text)
    assert f"accuracy is {score}" in given.answers[-1]
    rival = "over the best default model, Plain" if "tune it" in text else "best tuned model, Lucky"
    assert rival in given.answers[0]


def test_a_large_gain_is_not_advised_where_another_default_scores_as_well(tmp_path):
    """Tuning lifts Lucky by 0.3, to just above the score that Plain has without tuning."""

    def change(rows, is_lucky, noise):
        rows = scored(0.002)(rows, is_lucky, noise)
        return rows.assign(default=0.7 - 0.3 * is_lucky, baseline=0.2)

    given = instruction(tmp_path, change)
    assert given.text == "Use Plain with its defaults."
    assert "the best tuned model, Lucky, has a gain in accuracy of +0.003" in given.answers[0]
    planted = plant(tmp_path, {"d": dataset()}, {"Lucky": 0, "Plain": 0}, replicates=10)
    (advice,) = advise_which_to_tune(planted.results).instructions
    assert not any(sentence.startswith("Tune") for sentence in advice.sentences)
    assert "Lucky (+0.303 in 3.7 s), but the untuned Plain is about as good" in advice.answers[0]
    assert (
        f"{planted.plan.tuning.settings.trials} trials of Bayesian search in" in advice.answers[-1]
    )


def test_one_dataset_with_failures_opens_in_150_words_and_one_picture(tmp_path):
    planted = plant(tmp_path, {"d": dataset()}, GAINS, replicates=10)
    write_results(planted, lambda key: "error: no" if key["algorithm"] == "MultinomialNB" else "ok")
    opening = " ".join((report(planted) / "findings.txt").read_text().split())
    assert len(opening.split()) <= 150
    assert opening.startswith("What to use for d - Use LinearSVC, and tune it.")
    assert "Which algorithms are worth tuning on d? - Tune LinearSVC (+0." in opening
    assert (
        f"30 of {30 * len(GAINS)} results gave no score" in opening
        and "See “Failures” and “Limits”" in opening
    )
    page = (tmp_path / "report.html").read_text()
    header = page[page.index("<header>") : page.index("</header>")]
    assert (header.count("<img"), header.count('class="instruction"')) == (1, 2)
    assert page.count("<h2>Failures</h2>") == page.count("<h2>Limits</h2>") == 1

    verdicts = table(tmp_path, "verdict").dropna(subset="gain").set_index(["algorithm", "metric"])
    curves = table(tmp_path, "budget_curves").groupby(["algorithm", "metric"]).last()
    for end in ("low", "high"):
        assert curves[end].to_dict() == pytest.approx(verdicts[end].to_dict())


def test_only_lesser_reasons_give_way_to_warnings_and_they_share_the_room():
    reasons = [f"{number} " + "word " * 19 for number in range(5)]
    sections = [
        Section("A", instructions=[Instruction("d", "First.", ["Second.", "Third."], reasons)]),
        Section(
            "B", instructions=[Instruction("d", "Rival."), Instruction("e", "Other.", [], reasons)]
        ),
        Section(FAILURES, alerts=["3 networks gave no score"]),
    ]
    warning = "Warning: " + "leak " * 49
    opening = compose_opening(sections, [warning], datasets=1)
    assert [len(one.reasons) for one in opening.instructions] == [2, 1]
    assert opening.as_text().endswith("3 networks gave no score. See “Failures”.\n")
    crowded = compose_opening(sections, [warning] * 4, datasets=1)
    assert crowded.sentences == ["First.", "Second.", "Third.", "Other.", *[warning] * 4]


def test_a_run_too_small_to_tell_says_so_and_quotes_the_shipped_evidence(tmp_path):
    planted = plant(tmp_path, {"d": dataset("regression")}, {"LinearSVR": 0.1}, replicates=1)
    write_results(planted)
    opening = " ".join((report(planted) / "findings.txt").read_text().split())
    gain = evidence_on("LinearSVR")[0].on(HEADLINE_SIZE).gain.value
    assert "This run is too small to tell" in opening and "no interval" not in opening
    assert f"tuning paid for LinearSVR ({gain:+.3f})" in opening


def test_a_tiny_gain_gets_the_digits_that_show_it():
    assert with_interval(0.00012, -0.00001, 0.00026) == "+0.0001 (0.0000 to +0.0003)"
    assert with_interval(0.0001, -0.004, 0.004) == "0.000 (−0.004 to +0.004)"
    assert with_interval(0, 0, 0) == "0.000 (0.000 to 0.000)"


def test_where_every_default_is_useless_a_tuned_model_is_the_bet(tmp_path):
    def change(rows, is_lucky, noise):
        erratic = (0.6 + 0.4 * (rows["replicate"] % 2)).where(rows["replicate"] > 2, 0.0)
        scores = {"default": 0.5, "tuned": erratic.where(is_lucky, 0.5)}
        return scored(0)(rows, is_lucky, noise).assign(**scores)

    assert instruction(tmp_path, change).text == (
        "For now, use Lucky, and tune it. It is not shown to beat a constant prediction."
    )


def test_on_many_datasets_useless_defaults_are_not_advised(tmp_path):
    planted = plant(tmp_path, {name: dataset() for name in "abcdef"}, {"Flat": 0}, sample_rows=100)
    write_results(planted)
    path = tmp_path / "tuning/replicates.csv"
    pd.read_csv(path).assign(default=0.5, tuned=0.5).to_csv(path, index=False)
    assert (
        advise_which_to_tune(planted.results).instructions[0].text.startswith("Use none of these")
    )
    assert any("at most 100 rows" in caveat.text for caveat in planted.plan.tuning.caveats())
