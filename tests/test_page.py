"""The whole report: in a browser, and on results that lack something."""

import html
import re
import shutil

import pytest

from synthetic import dataset, plant, report, sections, table, write_results
from tuneworth.core.status import OK
from tuneworth.store.records import write_record
from tuneworth.tuning.records import DefaultTest, LearnedDefaults
from tuneworth.tuning.sections.learned_defaults import defaults_on_the_page

ODD = '=<b>$x^$</b> | "50%"'
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    datasets = {name: dataset() for name in [ODD, "NA", "007", "d", "e", "f"]}
    gains = {"LinearSVC": 0.1, "SGDClassifier": -0.02, ODD: -0.1, "MultinomialNB": 0}
    planted = plant(tmp_path_factory.mktemp("page"), datasets, gains, searches=["grid", "random"])
    write_results(
        planted, lambda key: "skipped: <why>" if key["algorithm"] == "MultinomialNB" else "ok"
    )
    return report(planted)


@pytest.fixture
def page():
    playwright = pytest.importorskip("playwright.sync_api")
    if not CHROMIUM:
        pytest.skip("no chromium on PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield browser.new_page(viewport={"width": 375, "height": 700})
        browser.close()


def readable_text(folder):
    page = re.sub(
        r"(?s)<(script|style)>.*?</\1>|<[^>]*>", " ", (folder / "report.html").read_text()
    )
    return html.unescape(page)


def assert_no_nan(folder):
    files = [*(folder / "tables").iterdir(), folder / "findings.txt"]
    for text in [readable_text(folder), *(file.read_text() for file in files)]:
        assert not re.search(r"\b(nan|NaN|inf|None)\b", text)


def test_the_page_opens_with_the_planted_answer(folder):
    findings = " ".join((folder / "findings.txt").read_text().split())
    assert re.search(
        r"tuning pays for LinearSVC \(\+0\.\d+\)\. Keep the defaults of SGDC", findings
    )
    assert "leave out 72 results with no score (skipped 72)" in findings
    assert ODD in readable_text(folder)
    assert_no_nan(folder)


def test_in_a_browser_it_sorts_fits_a_phone_and_asks_for_nothing(folder, page, tmp_path):
    alone = shutil.copy(folder / "report.html", tmp_path)
    problems, requests = [], []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(f"file://{alone}")

    verdicts = page.locator("details", has_text="Verdicts on 6 classification datasets")
    gains = sorted(table(folder, "verdict")["gain"].dropna())
    for expected in (gains, gains[::-1]):
        verdicts.get_by_role("button", name="Gain", exact=True).click()
        cells = verdicts.locator("td:nth-child(4)").all_inner_texts()
        assert [float(c.replace("−", "-")) for c in cells[:9]] == pytest.approx(expected, abs=6e-4)
        assert cells[9:] == ["–"] * 3

    by_dataset = page.locator("details", has_text="Verdicts on each dataset")
    by_dataset.locator("summary").click()
    by_dataset.get_by_role("searchbox").fill("linearsvc <b>")
    assert by_dataset.locator("td:first-child:visible").all_inner_texts() == [ODD] * 3

    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.evaluate("[...document.images].filter(image => image.naturalWidth).length") >= 8
    assert not problems
    assert [url for url in requests if not url.startswith("data:")] == [f"file://{alone}"]


ONE = {"d": dataset("regression")}
LACKING = {
    "one of everything": (
        {"datasets": ONE, "replicates": 1, "trials": 1},
        lambda key: "ok",
        ["one replicate gives no verdict", "needs two or more with results", "10 distinct trials"],
    ),
    "few families": (
        {"datasets": ONE | {"e": dataset("regression")}, "replicates": 5},
        lambda key: "ok",
        ["needs 5 unrelated families", "2 “tune”", "two or more in tuning.searches"],
    ),
    "all failed": (
        {"datasets": {"pmlb/210_cloud": ONE["d"], **ONE}, "searches": ["grid", "random"]},
        lambda key: "crash: out of memory",
        ["no replicate has a score", "out of memory", "No result shares", "from every search"],
    ),
    "unfinished": (
        {"datasets": ONE | {"e": dataset("regression")}},
        lambda key: "ok" if key["dataset"] == "d" else "pending: not computed yet",
        ["Still to run: 6 results", "Nothing has failed so far", "The network study is off"],
    ),
}


@pytest.mark.parametrize("case", LACKING)
def test_each_part_says_what_it_lacks(tmp_path, case):
    settings, status, sentences = LACKING[case]
    planted = plant(tmp_path, algorithms={"LinearSVR": 0.1}, **settings)
    write_results(planted, status)
    text = readable_text(report(planted))
    assert [sentence for sentence in sentences if sentence not in text] == []
    assert set(table(tmp_path, "verdict")["verdict"]) == {
        "no result" if case == "all failed" else "undecided"
    }
    assert_no_nan(tmp_path)


def test_learned_defaults_are_shown_until_the_results_change(tmp_path):
    planted = plant(tmp_path, ONE, {"LinearSVR": 0.1})
    write_results(planted)
    plan = planted.plan.tuning

    def shown():
        return defaults_on_the_page(plan)[0][1]

    assert "only on request" in shown().blocks[0]
    rows = planted.results.replicates.query("metric == 'r2'")
    tests = [
        DefaultTest(status=OK, score=row.default + 0.75 * row.gain) for row in rows.itertuples()
    ]
    learned = LearnedDefaults(
        algorithm="LinearSVR", metric="r2", params={}, held_out={}, tests={"d": tests}
    )
    write_record(tmp_path / "defaults/tried/LinearSVR.json", learned)
    sections(planted, "write_defaults")
    assert "a median of 75%" in shown().findings[0]
    write_results(planted)
    assert not shown().findings
