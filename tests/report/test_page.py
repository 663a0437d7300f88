"""The whole report: in a browser, and on results that lack something."""

import html
import re
import shutil
import subprocess

import pytest

from browser import opened_alone
from synthetic import dataset, plant, report, sections, table, write_results
from tuneworth.core.status import OK
from tuneworth.report.latex import as_latex
from tuneworth.report.layout import Layout
from tuneworth.report.opening import ReportSummary
from tuneworth.report.page import render
from tuneworth.report.section import Instruction, Section
from tuneworth.store.records import write_record
from tuneworth.tuning.records import LearnedDefaults, LearnedDefaultScore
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
    assert "Keep the defaults of SGDClassifier" in opening and "72 results gave no" in opening
    assert re.search(
        r"Tuning pays for LinearSVC \(\+0\.\d+\)\. Tuning does not pay for .*SGDC", findings
    )
    assert "leave out 72 results with no score (skipped 72)" in findings
    assert ODD in readable_text(folder)
    assert_no_nan(folder)


@pytest.fixture
def page(browser, folder, tmp_path):
    with opened_alone(browser, folder / "report.html", tmp_path) as opened:
        yield opened


def titled(page, title):
    return page.locator("details", has=page.locator("summary", has_text=title))


def test_a_click_on_a_file_gives_that_file_and_leaves_its_table_open(page, folder):
    verdicts = titled(page, VERDICTS)
    for part, name in [(verdicts, "verdict.csv"), (titled(page, "Failures"), "failures.csv")]:
        with page.expect_download() as download:
            part.get_by_role("link", name=f"tables/{name}").click()
        assert download.value.suggested_filename == name
        assert download.value.path().read_bytes() == (folder / "tables" / name).read_bytes()
    assert verdicts.locator("table").is_visible()


def test_a_column_sorts_by_value_with_empty_cells_last(page, folder):
    verdicts, gains = titled(page, VERDICTS), sorted(table(folder, "verdict")["gain"].dropna())
    for expected in (gains, gains[::-1]):
        verdicts.get_by_role("button", name="Sort by Gain").click()
        cells = verdicts.locator("td:nth-child(4)").all_inner_texts()
        assert [float(c.replace("−", "-")) for c in cells[:9]] == pytest.approx(expected, abs=6e-4)
        assert cells[9:] == ["–"] * 3


def test_a_column_of_numbers_and_words_sorts_and_filters_as_typed(browser, tmp_path):
    values = ["−0.037", "1e-05", "0.0111", "0.0686", "0.136", "1.03", "1,200", "2nd", "auto", "–"]
    rows = [[metric, value] for metric in ("R²", "RMSE") for value in values[::-1]]
    page = browser.new_page()
    layouts = [Layout("Mixed", ["", "Value"], rows), Layout("Single", ["Name"], [["one"]])]
    page.set_content(
        render("Title", [Section("Part", [], layouts)], ReportSummary([], [], "", []), tmp_path)
    )
    page.get_by_role(
        "button", name="Sort by"
    ).click()  # the only one: a blank heading or one row gets none
    assert page.locator("td:nth-child(2)").all_inner_texts()[::2] == values
    page.get_by_role("searchbox").fill("R2 -0.037")
    assert titled(page, "Mixed").locator("td:visible").all_inner_texts() == ["R²", "−0.037"]


def test_a_filtered_table_says_so_also_in_print(page):
    by_dataset = titled(page, "Verdicts on each dataset")
    by_dataset.locator("summary").click(position={"x": 5, "y": 5})
    by_dataset.get_by_role("searchbox").fill("linearsvc <b>")
    page.emulate_media(media="print")
    assert by_dataset.locator("td:first-child:visible").all_inner_texts() == [ODD] * 3
    assert "“linearsvc <b>” to 3 of 72 rows" in by_dataset.locator("summary").inner_text()
    assert "(the file has all rows)" in by_dataset.locator("summary").inner_text()
    assert by_dataset.locator("th").first.inner_text() == "Dataset"
    assert not page.locator("button:visible, nav:visible").count()


@pytest.mark.parametrize("width", [390, 1100, 1500])
def test_the_answers_fit_the_screen_and_the_contents_stay_in_view(page, width):
    page.set_viewport_size({"width": width, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    images = [image.bounding_box() for image in page.locator("img:visible").all()]
    assert page.locator(".instruction").first.bounding_box()["y"] < 300
    assert len(images) >= 5 and all(box["x"] + box["width"] <= width for box in images)

    verdicts = titled(page, VERDICTS).get_by_role("region")
    if width > 1000:
        assert verdicts.evaluate("box => box.scrollWidth <= box.clientWidth")
    verdicts.evaluate("box => box.scrollLeft = 5000")
    assert verdicts.locator("td").first.bounding_box()["x"] >= verdicts.bounding_box()["x"]

    if width < 700:
        page.get_by_role("button", name="Contents").click()
    links = [link.bounding_box() for link in page.locator("nav a").all()]
    assert all(0 <= box["x"] < width and 0 <= box["y"] < 700 for box in links)
    page.get_by_role("navigation").get_by_role("link", name="Table 3").click()
    assert 0 <= page.get_by_role("heading", name="Table 3").bounding_box()["y"] < 200
    assert (
        page.evaluate("scrollY") > 700 and page.get_by_role("navigation").bounding_box()["y"] == 0
    )


def test_on_a_phone_figures_enlarge_names_stay_whole_and_the_focus_shows(page):
    page.set_viewport_size({"width": 390, "height": 700})
    figure = page.locator("header img")
    page.locator("header").get_by_role("button", name="Enlarge").click()
    assert figure.bounding_box()["width"] == int(figure.get_attribute("width")) > 700
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    verdicts = titled(page, VERDICTS)
    lines_of_pieces = """cell => [...cell.childNodes].filter(n => n.nodeType == 3).map(node => {
        const range = document.createRange(); range.selectNode(node);
        return range.getClientRects().length; })"""
    name = verdicts.locator("td:first-child", has_text="MultinomialNB").first
    assert set(name.evaluate(lines_of_pieces)) == {1}

    verdicts.get_by_role("button", name="Sort by What to do").focus()
    pinned = verdicts.locator("th").first.bounding_box()
    for _ in range(9):
        page.keyboard.press("Shift+Tab")
        assert page.locator(":focus").bounding_box()["x"] >= pinned["x"] + pinned["width"]


def test_a_section_with_no_detail_gets_no_link(tmp_path):
    sections = [Section("Bare", ["An answer."]), Section("Full", ["Another."], ["Detail."])]
    page = render(
        "Title", sections, ReportSummary([Instruction("Bare", "An answer.")], [], "", []), tmp_path
    )
    assert page.count("An answer.") == 1
    assert set(re.findall(r'href="#(part.*?)"', page)) == {"part-2"}
    assert re.findall(r'<section id="(.*?)"', page) == ["part-2"]


def test_a_dark_theme_is_for_the_screen_only(page):
    def brightness(media):
        page.emulate_media(media=media, color_scheme="dark")
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return max(map(int, re.findall(r"\d+", colour)))

    assert brightness("screen") < 60 and brightness("print") == 255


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
        LearnedDefaultScore(status=OK, score=row.default + 0.75 * row.gain)
        for row in rows.itertuples()
    ]
    learned = LearnedDefaults(
        algorithm="LinearSVR", metric="r2", params={}, held_out={}, tests={"d": tests}
    )
    write_record(tmp_path / "defaults/tried/LinearSVR.json", learned)
    sections(planted, "write_defaults")
    assert "a median of 75%" in shown().findings[0]
    (tmp_path / "tables/learned_defaults.csv").unlink()
    assert "only on request" in shown().blocks[0]
    sections(planted, "write_defaults")
    write_results(planted)
    assert not shown().findings
