"""Each kind of page in a browser: its opening, its limits, and that its parts agree."""

import csv
import io
import itertools
import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import RobustScaler

from browser import BROWSERS, PHONE
from decision_runs import customers
from searches import finished_study
from synthetic import dataset, plant, report, write_results
from tuneworth.cli import main
from tuneworth.config.loading import read_config
from tuneworth.evidence import shipped
from workflow_runs import ROOT, Study

pytestmark = pytest.mark.slow

# The opening of each kind of page says these things, in this order.
OPENINGS = {
    "audit": ["Stop here|Keep searching", "On new rows, expect", "Whether tuning paid is unknown"],
    "decision": ["pay|paid|close call", "Use |best bet", "Stop here|Give it more", "Warning on t"],
    "demo": ["has not paid so far", "Give it more trials", "What to use for sklearn/diabetes",
             "with its defaults", "Which algorithms are worth tuning",
             r"Tuning improves LinearSVR \(\+0\.\d+ in ",
             r"Use Bayesian search: 30 networks take about \d\d s in plain Keras",
             "too small to distinguish", "shipped full grids"],
    "evidence": ["beat the best default model", r"worth tuning on \d+ classification",
                 "Sipper's search spaces", "regression", "other search spaces", "reproduces",
                 "Which search tunes the network", "in plain Keras"],
    "failures": ["Use LinearSVC, and tune it", "worth tuning on d", "18 of 36 results gave no"],
}  # fmt: skip
TITLES = {
    "audit": r"Audit of search\.db, 25 trials",
    "decision": r"Is tuning worth it on t\?",
    "demo": r"Is tuning worth it on sklearn/\w+, sklearn/\w+ and .+\?",
    "evidence": r"Is tuning worth it\? The shipped evidence from \d+ datasets",
    "failures": r"Is tuning worth it on d\?",
}


@pytest.fixture(scope="module")
def decision(tmp_path_factory):
    """Of a table that gives four warnings, and has an identifier."""
    study, table = Study(tmp_path_factory.mktemp("decision"), {}), customers()
    for number in range(4):
        table[f"n{number}"] = np.random.default_rng(number).normal(size=len(table)).astype(object)
        table.loc[number, f"n{number}"] = "unknown"
    table.to_csv(study.folder / "t.csv", index=False)
    options = ["--target=y", "--trials=2", "--cores=1", "--algorithms", "Linear", "LightGBM"]
    study.tuneworth("decide", "t.csv", *options)
    return study.results


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    config = read_config(ROOT / "presets/demo.yaml")
    # With wine, whose leader on validation is not the model to use.
    config["tuning"]["datasets"] += ["sklearn/wine"]
    config["tuning"]["algorithms"] += ["PassiveAggressiveClassifier", "RidgeClassifier"]
    config["tuning"]["metrics"] |= {"classification": ["accuracy"]}
    (study := Study(tmp_path_factory.mktemp("demo"), config)).run("all", "models")
    return study.results


@pytest.fixture(scope="module")
def evidence(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evidence")
    assert main(["evidence", "--report", str(folder)]) == 0
    return folder


@pytest.fixture(scope="module")
def failures(tmp_path_factory):
    gains = {"LinearSVC": 0.2, "MultinomialNB": 0}
    planted = plant(tmp_path_factory.mktemp("failures"), {"d": dataset()}, gains, replicates=6)
    write_results(planted, lambda key: "error: no" if key["algorithm"] == "MultinomialNB" else "ok")
    return report(planted)


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audit")
    finished_study(trials=25, storage=f"sqlite:///{folder}/search.db")
    assert main(["audit", str(folder / "search.db"), "--output-dir", str(folder)]) == 0
    return folder


@pytest.fixture(scope="module", params=itertools.product(OPENINGS, BROWSERS), ids="-".join)
def opened(request, browser_named):
    """Yield a kind of page and a browser that shows it. All tests share that one visit."""
    kind, name = request.param
    browser = browser_named(name)
    (report,) = request.getfixturevalue(kind).glob("*.html")
    with browser.opened_alone(report) as page:
        yield kind, page


def test_the_opening_gives_the_answers_in_order_with_a_picture(opened):
    kind, page = opened
    (opening,) = page.texts("#findings")
    in_order = ".*".join(f"(?:{words})" for words in OPENINGS[kind])
    assert re.search(in_order, opening, re.DOTALL), opening
    assert "no interval" not in opening and page.visible("header img")


def test_the_title_names_the_data_or_the_search(opened):
    kind, page = opened
    (heading,) = page.texts("h1")
    assert re.fullmatch(TITLES[kind], heading) and page.driver.title == f"{heading} – tuneworth"


def test_every_table_has_a_download_that_works_without_the_folder(opened):
    _, page = opened
    first_lines = page.run(
        """return Promise.all([...document.querySelectorAll("table")].map(async (table) => {
            const link = table.closest("details").querySelector("a[download$='.csv']");
            return (await (await fetch(link.href)).text()).slice(0, 5000);
        }))"""
    )
    assert first_lines
    for text in first_lines:
        header, first_row, *_ = csv.reader(io.StringIO(text))
        assert len(header) == len(first_row) > 1


def test_the_opening_links_to_sections_that_have_what_it_warns_of(opened):
    kind, page = opened
    warnings = page.texts("#findings .caveat")
    if kind == "audit":
        assert not warnings  # An audit has no sections on failures and limits to link to.
        return
    *notices, alerts = warnings
    limits = page.one(".//section[h2 = 'Limits']").get_property("textContent")
    assert all(notice in limits for notice in notices if notice.startswith("Warning"))
    assert limits.count("“Undecided” means") == 1
    explained = {
        "smaller than the published study": ("Limits", "smaller than the study of"),
        "ship with tuneworth": ("Limits", "were not computed here"),
        "warnings": ("Limits", "Warning on"),
        "a single class": ("Failures", "a single class"),
        "gave no score": ("Failures", "no score"),
    }
    found = [explained[words] for words in explained if words in alerts]
    assert found
    for title, words in found:
        page.click(page.one(f".//*[@id = 'findings']//a[. = '{title}']"))
        assert words in page.one(":target").get_property("textContent")


def test_a_page_fits_a_phone_and_explains_its_words_where_they_first_stand(opened):
    _, page = opened
    page.resize(PHONE)
    assert page.run("return document.documentElement.scrollWidth") <= PHONE
    overflows_and_says_so = page.run(
        """return arguments[0].map((box) => [
            box.scrollWidth > box.clientWidth + 1,
            box.previousElementSibling.matches(".scroll-hint:not([hidden])")
                && box.previousElementSibling.innerText.includes("sideways"),
        ])""",
        page.visible(".scroll, .frame"),
    )
    assert all(overflows == says_so for overflows, says_so in overflows_and_says_so)
    text = " ".join(page.texts("header, main"))
    assert not re.search("(?i)reduced protocol|published spaces", text)
    if first := re.search(r"[^.]*\bfamil(y|ies)\b[^.]*", text):
        assert "group of related datasets" in first[0]


def test_the_opening_the_tables_and_the_saved_model_agree(demo):
    opening = " ".join((demo / "findings.txt").read_text().split())
    verdicts = pd.read_csv(demo / "tables/verdict_by_dataset.csv").set_index(
        ["dataset", "algorithm"]
    )
    firsts = pd.read_csv(demo / "tables/models.csv").query("rank == 1")
    assert firsts.set_index("dataset").loc["sklearn/diabetes", "arm"] == "default"
    for first in firsts.itertuples():
        saved = json.loads((demo / f"models/{first.dataset.replace('/', '-')}.json").read_text())
        is_tuned = first.arm == "tuned"
        assert (saved["algorithm"], bool(saved["params"])) == (first.algorithm, is_tuned)
        assert (verdicts.loc[(first.dataset, first.algorithm), "gain"] >= 0.01) == is_tuned
        how = ", and tune it" if is_tuned else " with its defaults"
        said = opening.partition(f"What to use for {first.dataset} - ")[2]
        assert re.match(f"(For now, use|Use) {first.algorithm}{how}", said)
        assert saved["test_score_of_replicates"] == pytest.approx(first.test)
        assert f"is {first.test:.3f}, against" in said


def test_the_evidence_report_has_the_tables_of_plain_pandas(evidence):
    scores = pd.read_csv(shipped.scores_file("paper")).dropna(subset="tuned")
    base = scores["default"].abs().mask(scores["default"].abs() < 1e-9, 0.001)
    scores["percent"] = 100 * (scores["tuned"] - scores["default"]) / base
    expected = scores.groupby(["task", "algorithm", "metric"])["percent"].agg(
        ["median", "mean", "std"]
    )
    table2 = pd.read_csv(evidence / "tables/table2.csv").set_index(expected.index.names)
    pd.testing.assert_frame_equal(table2.sort_index()[expected.columns], expected)
    assert len(table2) == 78
    table3 = pd.read_csv(evidence / "tables/table3.csv").set_index("algorithm")["hp_score"]
    for task in ("classification", "regression"):
        wide = expected.loc[task].unstack()
        assert list(table3[wide.index]) == pytest.approx(RobustScaler().fit_transform(wide).mean(1))

    beside = pd.read_csv(evidence / "tables/published_table2.csv").query("published_median != 0")
    low, high = beside["low"] - 0.05, beside["high"] + 0.05
    counts = pd.read_csv(evidence / "tables/published_medians.csv", index_col=0).loc["not zero"]
    within = beside["published_median"].between(low, high).sum()
    assert list(counts) == [44, within, ((low <= 0) & (high >= 0)).sum()]

    searches = pd.read_csv(evidence / "tables/searches.csv")
    assert set(searches["search"]) == {"bayesian", "genetic", "random"}
    replays = pd.read_csv(evidence / "tables/nn_paper_budgets.csv")
    assert (replays["repeats"] >= replays["chose_grids_network"] + replays["stopped"]).all()
    assert "tie by construction" in " ".join((evidence / "details.txt").read_text().split())

    for (name, search), run in pd.read_csv(evidence / "nn/runs.csv").groupby(["dataset", "search"]):
        if search == "grid":
            grid = pd.read_csv(shipped.FOLDER / f"networks/{name.replace('/', '-')}.csv.xz")
            right = grid["validation_tp"] + grid["validation_tn"]
            accuracy = right / (right + grid["validation_fp"] + grid["validation_fn"])
            best = (grid["validation_auc"] if run["objective"].item() == "auc" else accuracy).max()
            assert (len(grid), best) == (28_800, pytest.approx(run["validation_score"].item()))
    for figure in ("loss", "confusion", "roc"):
        assert (evidence / f"figures/nn_{figure}_pmlb-wdbc.png").stat().st_size > 20_000


def test_the_evidence_report_overwrites_no_other_folder(demo, tmp_path, capsys):
    (tmp_path / "notes.txt").write_text("mine")
    for folder in (demo, tmp_path):
        with pytest.raises(SystemExit, match="Name a new"):
            main(["evidence", "--report", str(folder)])
    with pytest.raises(SystemExit):
        main(["evidence", "--report", str(tmp_path / "notes.txt")])
    assert "is a file, and not a folder" in capsys.readouterr().err
