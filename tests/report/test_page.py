"""The whole report: in a browser, and on results that lack something."""

import csv
import html
import io
import re
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from selenium.webdriver import ActionChains, Keys

from browser import BROWSERS, HEIGHT, PHONE
from synthetic import dataset, plant, report, sections, table, with_replicates, write_results
from tuneworth.core.status import OK
from tuneworth.report.latex import as_latex
from tuneworth.report.layout import Layout
from tuneworth.report.opening import ReportSummary
from tuneworth.report.page import render
from tuneworth.report.section import Instruction, Section
from tuneworth.store.records import write_record
from tuneworth.tuning.records import LearnedDefaults, LearnedDefaultScore
from tuneworth.tuning.sections.failures import list_failures
from tuneworth.tuning.sections.on_request import defaults_on_the_page

pytestmark = pytest.mark.slow

ODD = '=<b>$x^$</b> | "50%"'
VERDICTS = "Verdicts on 6 classification datasets"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    datasets = {name: dataset() for name in [ODD, "NA", "007", "d", "e", "f"]}
    gains = {"LinearSVC": 0.1, "SGDClassifier": -0.02, ODD: -0.1, "MultinomialNB": 0}
    planted = plant(tmp_path_factory.mktemp("page"), datasets, gains, searches=["grid", "random"])
    write_results(
        planted, lambda key: "skipped: <why>" if key["algorithm"] == "MultinomialNB" else "ok"
    )
    return report(planted)


def readable_text(folder):
    page = re.sub(
        r"(?s)<(script|style)\b.*?</\1>|<[^>]*>",
        " ",
        (folder / "report.html").read_text().replace("<wbr>", ""),
    )
    return html.unescape(page)


def assert_no_nan(folder):
    files = [*(folder / "tables").iterdir(), *folder.glob("*.txt")]
    for text in [readable_text(folder), *(file.read_text() for file in files)]:
        assert not re.search(r"\b(nan|NaN|inf|None)\b", text)


def test_the_page_opens_with_the_planted_answer(folder):
    opening, findings = (
        " ".join((folder / name).read_text().split()) for name in ("findings.txt", "details.txt")
    )
    assert re.search(r"- Tune LinearSVC \(\+0\.\d+ in 3\.7 s\)\.", opening)
    assert (
        "Keep the defaults of SGDClassifier" in opening and "72 of 288 results gave no" in opening
    )
    assert re.search(
        r"Tuning pays for LinearSVC \(\+0\.\d+\)\. Tuning does not pay for .*SGDC", findings
    )
    assert "leave out 72 of 288 results, which gave no score (skipped 72)" in findings
    assert ODD in readable_text(folder)
    assert_no_nan(folder)


@pytest.fixture(params=BROWSERS)
def browser(request, browser_named):
    return browser_named(request.param)


@pytest.fixture
def page(browser, folder):
    with browser.opened_alone(folder / "report.html") as opened:
        yield opened


@contextmanager
def page_of(browser, folder, *layouts):
    """Open a page that has only these tables."""
    sections, summary = [Section("Part", [], list(layouts))], ReportSummary([], [], "", [])
    (folder / "page.html").write_text(render("Title", sections, summary, folder), "utf-8")
    with browser.opened_alone(folder / "page.html") as opened:
        yield opened


def titled(page, title):
    return page.one(f".//details[summary[contains(., '{title}')]]")


def sort_button(page, heading, within=None):
    return page.one(f"button[aria-label='Sort by {heading}']", within)


def hints(page, within):
    return page.texts(".scroll-hint", within)


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("<img src='other.png'>", "asked for another file|could not load"),
        ("<script>undefinedFunction()</script>", "undefinedFunction"),
    ],
)
def test_a_page_that_needs_a_file_or_has_an_error_fails_its_test(browser, tmp_path, body, problem):
    (tmp_path / "faulty.html").write_text(f"<!DOCTYPE html><html><head></head>{body}</html>")
    with (
        pytest.raises(AssertionError, match=problem),
        browser.opened_alone(tmp_path / "faulty.html"),
    ):
        pass


def test_a_click_on_a_file_gives_that_file_and_leaves_its_table_open(page, folder):
    verdicts = titled(page, VERDICTS)
    for part, name in [(verdicts, "verdict.csv"), (titled(page, "Failures"), "failures.csv")]:
        link = page.one(f".//a[. = 'tables/{name}']", part)
        assert page.download(link) == (name, (folder / "tables" / name).read_bytes())
    assert page.visible("table", verdicts)


def test_a_table_without_a_file_downloads_as_numbers_and_harmless_text(browser, tmp_path):
    rows = [[ODD, "−0.037", "13,854"], ["顧客, #1", "+0.500", "–"], ["007", "–", "over 99%"]]
    layout = Layout("The user's rows: 2/3", ["", "Gain", "=Rows"], rows)
    with page_of(browser, tmp_path, layout) as page:
        name, content = page.download(page.one("a[download]"))
    assert name == "the_users_rows_2_3.csv"
    assert list(csv.reader(io.StringIO(content.decode()))) == [
        ["", "Gain", "'=Rows"],
        [f"'{ODD}", "-0.037", "13854"],
        ["顧客, #1", "+0.500", ""],
        ["007", "", "over 99%"],
    ]


def test_a_column_sorts_by_value_with_empty_cells_last(page, folder):
    verdicts, gains = titled(page, VERDICTS), sorted(table(folder, "verdict")["gain"].dropna())
    for expected in (gains, gains[::-1]):
        page.click(sort_button(page, "Gain", verdicts))
        cells = page.texts("td:nth-child(4)", verdicts)
        assert [float(c.replace("−", "-")) for c in cells[:9]] == pytest.approx(expected, abs=6e-4)
        assert cells[9:] == ["–"] * 3

    for first, last in [("under 1%", "over 99%"), ("over 99%", "under 1%")]:
        page.click(sort_button(page, "Chance it pays", verdicts))
        cells = page.texts("td:nth-child(6)", verdicts)
        assert (cells[0], cells[8], cells[9:]) == (first, last, ["–"] * 3)


ASCENDING = {
    "Chance": ["under 1%", "1%", "9%", "99%", "over 99%"],
    "Interval": ["−10.0 to +1.0", "−2.0 to −1.5", "−2.0 to −0.5", "0.0 to +9.0", "+0.1 to +0.2"],
    "Time": ["under 0.1 s", "0.1 s", "119 s", "13 minutes (2 minutes–3 hours)", "2 hours"],
    "Size": ["900 bytes", "20 kB", "3.5 MB", "146 MB", "2.7 GB"],
    "Rows": ["under 300 rows", "300 to 1,999 rows", "2,000 rows or more", "10,000", "1.0e+06"],
    "Failed": ["0 of 5", "9 of 1,000", "2 of 30", "33 of 72", "5 of 5"],
}


def test_every_kind_of_value_sorts_in_both_directions_before_words_and_blanks(browser, tmp_path):
    cells = list(zip(*ASCENDING.values(), strict=True))
    others = [[text] * len(ASCENDING) for text in ("", "unknown")]
    layout = Layout("Kinds", list(ASCENDING), [*others, *(cells[row] for row in (3, 0, 4, 2, 1))])
    with page_of(browser, tmp_path, layout) as page:
        for column, (heading, values) in enumerate(ASCENDING.items(), start=1):
            for expected in (values, values[::-1]):
                page.click(sort_button(page, heading))
                assert page.texts(f"td:nth-child({column})") == [*expected, "unknown", ""]


def test_a_column_of_numbers_and_words_sorts_and_filters_as_typed(browser, tmp_path):
    values = ["−0.037", "1e-05", "0.0111", "0.0686", "0.136", "1.03", "1,200", "2nd", "auto", "–"]
    rows = [[metric, value] for metric in ("R²", "RMSE") for value in values[::-1]]
    layouts = [Layout("Mixed", ["", "Value"], rows), Layout("Single", ["Name"], [["one"]])]
    with page_of(browser, tmp_path, *layouts) as page:
        page.click(page.one("th button"))  # A blank heading, or a table of one row, gets no button.
        assert page.texts("td:nth-child(2)")[::2] == values
        page.one("input[type=search]").send_keys("R2 -0.037")
        assert page.texts("td", titled(page, "Mixed")) == ["R²", "−0.037"]


def test_a_filtered_table_says_so_also_in_print(page):
    by_dataset = titled(page, "Verdicts on each dataset")
    page.one("summary", by_dataset).send_keys(Keys.ENTER)
    page.one("input[type=search]", by_dataset).send_keys("linearsvc <b>")
    page.swap_media("screen", "print")
    assert page.texts("td:first-child", by_dataset) == [ODD] * 3
    (summary,) = page.texts("summary", by_dataset)
    assert "“linearsvc <b>” to 3 of 72 rows" in summary and "(the file has all rows)" in summary
    assert page.texts("th", by_dataset)[0] == "Dataset"
    assert not page.visible("button, nav, .scroll-hint")


@pytest.mark.parametrize("width", [PHONE, 1100, 1500])
def test_the_answers_fit_the_screen_and_the_contents_stay_in_view(page, width):
    page.resize(width)
    assert page.run("return document.documentElement.scrollWidth") <= width
    images = [page.box(image) for image in page.visible("img")]
    assert page.box(page.all(".instruction")[0])["top"] < 300
    assert len(images) >= 5 and all(box["right"] <= width for box in images)

    verdicts = page.one("[role=region]", titled(page, VERDICTS))
    if width > 1000:
        assert verdicts.get_property("scrollWidth") <= verdicts.get_property("clientWidth")
    page.run("arguments[0].scrollLeft = 5000", verdicts)
    assert page.box(page.all("td", verdicts)[0])["left"] >= page.box(verdicts)["left"]

    if width < 700:
        page.click(page.one(".//button[. = 'Contents']"))
    links = [page.box(link) for link in page.all("nav a")]
    assert all(box["width"] and 0 <= box["left"] < width for box in links)
    assert all(0 <= box["top"] < HEIGHT for box in links)
    page.click(page.one(".//nav/a[contains(., 'Table 3')]"))
    assert 0 <= page.box(page.one(".//section/h2[contains(., 'Table 3')]"))["top"] < 200
    assert page.run("return scrollY") > HEIGHT and page.box(page.one("nav"))["top"] == 0


def test_on_a_phone_figures_enlarge_names_stay_whole_and_the_focus_shows(page):
    page.resize(PHONE)
    header, figure = page.one("header"), page.one("header img")
    assert hints(page, header) == []
    page.click(page.one(".//button[contains(., 'Enlarge')]", header))
    assert page.box(figure)["width"] == int(figure.get_dom_attribute("width")) > 700
    assert hints(page, header) == ["This figure scrolls sideways ↔"]
    assert page.run("return document.documentElement.scrollWidth") <= PHONE

    verdicts = titled(page, VERDICTS)
    lines_of_pieces = """return [...arguments[0].childNodes].filter((node) => node.nodeType == 3)
        .map((node) => {
            const range = document.createRange();
            range.selectNode(node);
            return range.getClientRects().length;
        })"""
    name = page.all(".//td[1][contains(., 'MultinomialNB')]", verdicts)[0]
    assert set(page.run(lines_of_pieces, name)) == {1}

    page.run("arguments[0].focus()", sort_button(page, "What to do", verdicts))
    pinned = page.box(page.all("th", verdicts)[0])
    for _ in range(9):
        keys = ActionChains(page.driver).key_down(Keys.SHIFT).send_keys(Keys.TAB)
        keys.key_up(Keys.SHIFT).perform()
        assert page.box(page.one("th button:focus"))["left"] >= pinned["right"]


def test_a_table_says_that_it_scrolls_only_while_it_does(browser, tmp_path):
    rows = [[f"row{number}", *["0.12345"] * 8] for number in range(60)]
    layouts = [Layout("Large", list("abcdefghi"), rows), Layout("Small", ["Name"], [["one"]])]
    with page_of(browser, tmp_path, *layouts) as page:
        large = titled(page, "Large")
        box = page.one("[role=region]", large)
        assert hints(page, large) == ["This table scrolls down ↓"]
        page.resize(PHONE)
        assert hints(page, large) == ["This table scrolls sideways ↔ and down ↓"]
        assert hints(page, titled(page, "Small")) == []
        assert "gradient" in box.value_of_css_property("mask-image")

        page.run("arguments[0].scrollLeft = 5000", box)
        page.settle()
        assert box.value_of_css_property("mask-image") == "none"
        page.one("input[type=search]").send_keys("row59")
        page.settle()
        assert hints(page, large) == ["This table scrolls sideways ↔"]
        assert box.value_of_css_property("mask-image") == "none"


def test_a_section_with_no_detail_gets_no_link(tmp_path):
    sections = [Section("Bare", ["An answer."]), Section("Full", ["Another."], ["Detail."])]
    page = render(
        "Title", sections, ReportSummary([Instruction("Bare", "An answer.")], [], "", []), tmp_path
    )
    assert page.count("An answer.") == 1
    assert set(re.findall(r'href="#(part.*?)"', page)) == {"part-2"}
    assert re.findall(r'<section id="(.*?)"', page) == ["part-2"]


def test_a_dark_theme_is_for_the_screen_only(page):
    def brightness():
        colour = page.run("return getComputedStyle(document.body).backgroundColor")
        return max(map(int, re.findall(r"\d+", colour)))

    assert brightness() == 255
    page.swap_media("light", "dark")
    assert brightness() < 60
    page.swap_media("screen", "print")
    assert brightness() == 255


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="no pdflatex on PATH")
def test_the_latex_tables_compile_and_fit_their_page(folder, tmp_path):
    names = ["顧客データ", "Отток", "Łódź café", "GradientBoostingClassifier", "x" * 90, "\\end{a}"]
    own = Layout("Über 顧客", ["Name", "R²"], [[name, "−0.5"] for name in names], names)
    tables = [file.read_text() for file in sorted(folder.glob("tables/*.tex"))]
    assert len(tables) >= 10
    start = r"\documentclass{article}\usepackage{booktabs,longtable}\begin{document}"
    (tmp_path / "a.tex").write_text(
        "\n".join([start, *tables, as_latex(own, "own"), r"\end{document}"])
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "a.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    assert re.findall(r"Overfull \\hbox.*\n.*", done.stdout) == []
    labels = re.findall(r"\\newlabel\{(.*?)\}", (tmp_path / "a.aux").read_text())
    assert "tab:table2:classification" in labels and len(set(labels)) == len(labels)
    assert not re.search(r"Table [0-9]", "".join(tables))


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
        ["needs 5 unrelated datasets", "2 “tune”", "two or more in tuning.searches"],
    ),
    "all failed": (
        {"datasets": {"pmlb/210_cloud": ONE["d"], **ONE}, "searches": ["grid", "random"]},
        lambda key: "crash: out of memory",
        ["no replicate has a score", "out of memory", "No result shares", "from every search"],
    ),
    "unfinished": (
        {"datasets": ONE | {"e": dataset("regression")}},
        lambda key: "ok" if key["dataset"] == "d" else "pending: not computed yet",
        ["Still to run: 6 of 12 results", "Nothing has failed so far", "The network study is off"],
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


def test_failures_are_counted_out_of_their_totals(tmp_path):
    def with_failures(rows):
        rows["first_trial_error"] = "error: no"
        rows.loc[rows["replicate"] == 0, "failed_trials"] = 11
        rows.loc[rows["replicate"] == 3, "status"] = "error: no"
        return rows

    settings = {"replicates": 4, "trials": 24, "metrics": {"regression": ["r2"]}}
    results = with_replicates(plant(tmp_path, ONE, {"LinearSVR": 0.1}, **settings), with_failures)
    section = list_failures(results)
    assert section.alerts == ["1 of 4 results gave no score", "11 of 72 trials failed"]
    unscored, with_failed_trials = section.blocks[0].layouts[0].rows
    assert unscored[-1] == with_failed_trials[-1] == "1 of 4"
    assert with_failed_trials[4].startswith("11 of 72 trials failed, and the search went on.")


def test_learned_defaults_are_shown_until_the_results_change(tmp_path):
    planted = plant(tmp_path, ONE, {"LinearSVR": 0.1})
    write_results(planted)
    plan = planted.plan.tuning

    def shown():
        return defaults_on_the_page(plan)[0][1]

    assert "only on request" in shown().blocks[0]
    rows = planted.results.replicates.query("metric == 'r2'")
    tests = [
        LearnedDefaultScore(status=OK, score=row.default + 0.75 * row.gain)
        for row in rows.itertuples()
    ]
    learned = LearnedDefaults(
        algorithm="LinearSVR", metric="r2", params={}, held_out={}, tests={"d": tests}
    )
    write_record(tmp_path / "defaults/tried/LinearSVR.json", learned)
    sections(planted, "write_defaults")
    assert "a median of 75%" in shown().findings[0]
    assert shown().blocks[0].layouts[0].rows[0][-1] == "0 of 2"
    (tmp_path / "tables/learned_defaults.csv").unlink()
    assert "only on request" in shown().blocks[0]
    sections(planted, "write_defaults")
    write_results(planted)
    assert not shown().findings
