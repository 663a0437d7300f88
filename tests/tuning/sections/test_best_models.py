"""The comparison of the best models holds up where scores are few or missing."""

import pytest

from synthetic import dataset, plant, tidy, with_replicates, write_results
from tuneworth.tuning.sections.best_models import advise_best_models
from tuneworth.tuning.sections.influence import tabulate_influence, tabulate_stability
from tuneworth.tuning.sections.instructions import give_instructions
from tuneworth.tuning.sections.sizes import advise_by_size
from tuneworth.tuning.sections.worth_tuning import advise_which_to_tune

GAINS = {"Tunable": 0.1, "Flat": 0, "Lucky": 0}


def planted_on(tmp_path, n_datasets):
    return plant(tmp_path, {f"d{number}": dataset() for number in range(n_datasets)}, GAINS)


def test_validation_chooses_the_best_models_and_test_scores_only_compare_them(tmp_path):
    def change(rows):
        """Lucky has the best test scores, but the worst on validation."""
        is_lucky = rows["algorithm"] == "Lucky"
        rows.loc[is_lucky, ["default_validation", "tuned_validation"]] = 0.1
        rows.loc[rows["algorithm"] == "Flat", "default_validation"] = 0.9
        tuned = rows["algorithm"].map({"Tunable": 0.75, "Flat": 0.7, "Lucky": 0.99})
        return rows.assign(default=0.7, tuned=tuned)

    section = advise_best_models(with_replicates(planted_on(tmp_path, 6), change))
    by_dataset = tidy(section, "best_model_by_dataset")
    assert set(by_dataset["default_algorithm"]) == {"Flat"}
    assert set(by_dataset["tuned_algorithm"]) == {"Tunable"}
    assert tidy(section, "best_model")["gain"].item() == pytest.approx(0.05)
    assert section.instructions[0].text == "Yes. If you compare algorithms, tune them."


@pytest.mark.parametrize("n_datasets", [1, 6])
@pytest.mark.parametrize(
    ("is_scored", "has_best"),
    [
        (lambda key: False, False),
        (lambda key: key["algorithm"] == "Flat", True),
        (lambda key: key["dataset"] == "d0" and key["replicate"] == 0, True),
        (lambda key: key["replicate"] == (key["algorithm"] == "Flat"), True),
    ],
    ids=["no score", "one algorithm", "one split", "no shared split"],
)
def test_missing_scores_still_give_every_section(tmp_path, n_datasets, is_scored, has_best):
    planted = planted_on(tmp_path, n_datasets)
    write_results(planted, lambda key: "ok" if is_scored(key) else "error: no")
    results = planted.results
    assert tidy(advise_best_models(results), "best_model_by_dataset").empty != has_best
    for advise in (advise_which_to_tune, give_instructions, advise_by_size, tabulate_influence):
        section = advise(results)
        sentences = [text for advice in section.instructions for text in advice.sentences]
        assert "nan" not in " ".join([*section.findings, *sentences]).split()
    assert len(tidy(tabulate_stability(results), "table3_stability")) in (0, len(GAINS))
