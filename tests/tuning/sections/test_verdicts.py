"""The wording of a verdict follows the evidence for it."""

from synthetic import dataset, plant, tidy, with_replicates
from tuneworth.tuning.sections.models import advise_models
from tuneworth.tuning.sections.verdicts import advise_verdicts


def test_a_gain_that_could_be_a_far_larger_loss_gets_no_verdict(tmp_path):
    planted = plant(tmp_path, {"d": dataset()}, {"LinearSVC": 0})
    results = with_replicates(
        planted, lambda rows: rows.assign(tuned=rows["default"] + 0.05 * rows["replicate"])
    )
    section = advise_verdicts(results)
    assert "too small for a verdict" in tidy(section, "verdict")["action"][0]
    assert "Whether tuning pays is undecided for LinearSVC" in section.findings[0]
    assert "Tuning" not in section.findings[0]


def test_the_wording_follows_the_chance(tmp_path):
    gains = {"Sure": 0.05, "Likely": 0.02, "Close": 0.011, "Unlikely": 0.0, "Not": -0.03}
    planted = plant(tmp_path, {"d": dataset()}, dict.fromkeys(gains, 0), replicates=10)

    def change(rows):
        noise = 0.015 * (-1) ** rows["replicate"]
        return rows.assign(tuned=rows["default"] + rows["algorithm"].map(gains) + noise)

    section = advise_verdicts(with_replicates(planted, change))
    assert section.findings[0].endswith(
        "Tuning pays for Sure (+0.050). Tuning probably pays for Likely (+0.020). Tuning is a "
        "close call for Close (+0.011). Tuning probably does not pay for Unlikely (0.000). Tuning "
        "does not pay for Not (−0.030)."
    )
    table = tidy(section, "verdict_by_dataset").query("metric == 'accuracy'")
    table = table.sort_values("gain", ascending=False)
    assert list(table["verdict"]) == ["tune"] * 3 + ["keep defaults"] * 2
    assert table.columns[23] == "chance" and table["chance"].is_monotonic_decreasing


def test_a_model_no_better_than_a_constant_is_neither_kept_nor_recommended(tmp_path):
    planted = plant(tmp_path, {"d": dataset()}, {"LinearSVC": 0}, replicates=30)
    results = with_replicates(
        planted, lambda rows: rows.assign(default=0.98, tuned=0.98, baseline=0.98)
    )
    verdicts, models = advise_verdicts(results), advise_models(results)
    assert set(tidy(verdicts, "verdict")["verdict"]) == {"undecided"}
    assert tidy(verdicts, "verdict")["action"][0].startswith("Do not rely on it")
    assert "pay" not in verdicts.findings[0] and "not shown to beat" in verdicts.findings[0]
    assert set(tidy(models, "models")["standing"]) == {"no better than a constant"}
    assert "cannot be recommended" in models.findings[0]
