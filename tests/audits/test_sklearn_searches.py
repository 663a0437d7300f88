"""scikit-learn's searches are read fitted, or from their `cv_results_`."""

import pandas as pd
import pytest
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, HalvingGridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import tuneworth
from searches import fitted_search, scaled_table


@pytest.mark.parametrize("container", [dict, pd.DataFrame])
def test_cv_results_give_the_same_findings_as_the_search(container):
    whole, part = map(tuneworth.audit, [fitted_search(), container(fitted_search().cv_results_)])
    assert (part.best_score, part.forecast()) == (whole.best_score, whole.forecast())
    assert part.expected_score.value == whole.expected_score.value
    assert next(iter(part.importances)) == next(iter(whole.importances)) == "C"


@pytest.mark.filterwarnings("ignore")
def test_a_grid_has_nothing_left_and_its_failures_and_bounds_are_named():
    grid = {
        "ridge__alpha": [-1, 30, 100, 300],
        "standardscaler": [StandardScaler(), MinMaxScaler()],
    }
    search = GridSearchCV(make_pipeline(StandardScaler(), Ridge()), grid).fit(*scaled_table())
    result = tuneworth.audit(search)
    assert result.forecast().high == 0 and result.could_have_stopped_at is None
    assert (
        "2 failed" in result.text
        and result.to_dict()["best_params"]["standardscaler"] == "StandardScaler()"
    )
    search = GridSearchCV(Ridge(), {"alpha": [30, 100, 300]}).fit(*scaled_table())
    assert (
        tuneworth.audit(search).at_bounds
        == tuneworth.audit(search.cv_results_).at_bounds
        == ["alpha"]
    )


def test_of_several_metrics_the_refitted_or_the_named_one_is_audited():
    options = {"scoring": ["r2", "neg_mean_absolute_error"], "refit": "r2"}
    search = GridSearchCV(Ridge(), {"alpha": [1, 30, 100]}, **options).fit(*scaled_table())
    assert tuneworth.audit(search).best_score == search.best_score_
    assert tuneworth.audit(search, scoring="neg_mean_absolute_error").best_score < -1
    with pytest.raises(ValueError, match="several metrics"):
        tuneworth.audit(search.cv_results_)


def test_successive_halving_is_judged_by_its_last_round_and_gets_no_forecast():
    grid = {"alpha": [0.1, 1, 3, 10, 30, 100, 300, 1000, 3000]}
    search = HalvingGridSearchCV(Ridge(), grid, cv=3, random_state=0).fit(*scaled_table())
    result = tuneworth.audit(search)
    assert result.best_score == search.best_score_ and result.forecast() is None


def test_an_unfitted_search_and_other_tables_are_refused():
    with pytest.raises(ValueError, match="has not been fitted"):
        tuneworth.audit(GridSearchCV(Ridge(), {"alpha": [1]}))
    with pytest.raises(ValueError, match="no column mean_test_score"):
        tuneworth.audit(pd.DataFrame({"value": [1]}))
