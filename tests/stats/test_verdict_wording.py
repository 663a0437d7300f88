"""A verdict and its chance are worded in one way, wherever they are reported."""

from types import SimpleNamespace

import pandas as pd
import pytest

from tuneworth.decision_study.sections import answer
from tuneworth.decision_study.sections import summary as summary_lines
from tuneworth.decisions.objective import our_objective
from tuneworth.decisions.records import Step
from tuneworth.evidence import sentences
from tuneworth.evidence.shipped import evidence_on
from tuneworth.stats.estimate import Estimate
from tuneworth.stats.table_sizes import HEADLINE_SIZE
from tuneworth.stats.verdict import Verdict
from tuneworth.stats.verdict_wording import (
    NamedVerdict,
    as_percent,
    chance_sentence,
    grouped_clauses,
    useful_gain_phrase,
)
from tuneworth.tuning.sections import actions, instructions, verdicts, worth_tuning


@pytest.mark.parametrize(
    ("verdict", "chance", "present", "past"),
    [
        (Verdict.TUNE, 0.95, "pays", "paid"),
        (Verdict.TUNE, 0.7, "probably pays", "probably paid"),
        (Verdict.TUNE, 0.55, "is a close call", "was a close call"),
        (Verdict.KEEP, 0.45, "is a close call", "was a close call"),
        (Verdict.KEEP, 0.3, "probably does not pay", "probably did not pay"),
        (Verdict.KEEP, 0.05, "does not pay", "did not pay"),
    ],
)
def test_every_report_words_one_finding_alike(monkeypatch, verdict, chance, present, past):
    (shipped,) = evidence_on("LinearSVC")
    summary = shipped.on(HEADLINE_SIZE).but(verdict=verdict, chance=chance)
    finding = shipped.but(summaries=[summary])
    monkeypatch.setattr(
        sentences, "shipped_findings", lambda: SimpleNamespace(algorithms=[finding])
    )
    monkeypatch.setattr(answer, "_measured_gain", lambda decision, step: "")
    monkeypatch.setattr(summary_lines, "_measured_gain", lambda decision, step: "")
    monkeypatch.setattr(summary_lines.advice, "next_step", lambda report: "stop")
    row = SimpleNamespace(
        algorithm="LinearSVC", metric="accuracy", verdict=verdict, chance=chance, unit="replicates",
        gain=0.02 if verdict == Verdict.TUNE else 0.0, low=-0.1, high=0.1, n=9, fits=9, seconds=1.0,
        beats_constant=True, rests_on_one_family=False,
    )  # fmt: skip
    table = pd.DataFrame([vars(row)])
    step = SimpleNamespace(verdict=verdict, chance=chance, gain=Estimate(value=row.gain))
    decision = SimpleNamespace(
        steps={Step.TUNED: step}, objective=our_objective("accuracy"), min_gain=0.01,
        has_few_trials=False, tuned_any=True, beats_constant=True, unscored_defaults=[],
    )  # fmt: skip

    with_chance = [
        next(sentences.describe_finding(finding, HEADLINE_SIZE)),
        actions.recommended_action(row, 0.01, table),
        instructions._gain_and_cost(row, 0.01).replace("Tuning it", "Tuning"),
        summary_lines._verdict(SimpleNamespace(decision=decision))
        + answer._gain_of_tuning(decision),
    ]
    for text in with_chance:
        assert f"tuning {present}" in text.lower()
        assert f"There is a {chance:.0%} chance that" in text
        assert "would raise accuracy by 0.01 or more" in text
    assert verdicts._verdict_sentences(table)[0].startswith(f"Tuning {present} for LinearSVC")
    quoted = sentences.where_tuning_paid("classification", {"LinearSVC": finding.space}, 1000)
    assert f"tuning {past} for LinearSVC" in quoted
    advice = list(worth_tuning._advice(table, 0.01, None))
    assert advice[0].startswith(with_chance[0].partition(":")[0])
    assert ("Tuning is a close call for LinearSVC." in advice) == ("close call" in present)


def test_groups_run_from_the_highest_chance_to_the_undecided():
    named = [
        NamedVerdict("A", Verdict.UNDECIDED, 0.6),
        NamedVerdict("B", Verdict.KEEP, 0.4),
        NamedVerdict("C", Verdict.TUNE, 0.9),
        NamedVerdict("D", Verdict.TUNE, 0.6),
    ]
    assert grouped_clauses(named) == [
        "tuning pays for C",
        "tuning is a close call for B and D",
        "whether tuning pays is undecided for A",
    ]


@pytest.mark.parametrize(
    ("chance", "amount"),
    [(0.34, "a 34%"), (0.83, "an 83%"), (0.11, "an 11%"), (1, "over a 99%"), (0, "under a 1%")],
)
def test_the_chance_is_a_whole_sentence(chance, amount):
    gain = useful_gain_phrase("ROC AUC", 0.01, lower=False, relative=False)
    assert chance_sentence(chance, "a full search", gain) == (
        f"There is {amount} chance that a full search would raise ROC AUC by 0.01 or more."
    )


def test_errors_and_costs_are_reduced():
    error = useful_gain_phrase("1 − RMSE", 0.01, lower=False, relative=True)
    assert error == "reduce RMSE by 1% or more"
    cost = useful_gain_phrase("the cost", 2500, lower=True, relative=False)
    assert cost == "reduce the cost by 2,500 or more"


def test_no_chance_reads_as_a_certainty():
    assert list(map(as_percent, [0, 0.0149, 0.9949, 1])) == [
        "under 1%",
        "1%",
        "over 99%",
        "over 99%",
    ]
