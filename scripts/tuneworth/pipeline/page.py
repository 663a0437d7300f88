"""This module assembles the report from each study's sections and a description of the method."""

from collections.abc import Sequence
from pathlib import Path

import yaml

from tuneworth.core.interface import Interface
from tuneworth.core.wording import counted, listed, number
from tuneworth.data.settings import TIME
from tuneworth.data.summary import DatasetSummary
from tuneworth.pipeline.plan import Plan
from tuneworth.report.data_warnings import WARNINGS_AT_TOP, first_warnings, warnings_section
from tuneworth.report.declarations import declared_files, read_sections
from tuneworth.report.layout import Layout
from tuneworth.report.page import write_page
from tuneworth.report.section import FAILURES, LIMITS, Block, Listing, Section
from tuneworth.sources.summaries import as_prepared, read_summary
from tuneworth.tuning.plan import TuningPlan
from tuneworth.tuning.sections.on_request import defaults_on_the_page

SOURCES = (
    "The tuning study follows Sipper (2022), “High Per Parameter”, and the network study Alibrahim "
    "and Ludwig (2021). Intervals over splits follow Nadeau and Bengio (2003), comparisons over "
    "datasets Demšar (2006), and tunability Probst, Boulesteix and Bischl (2019)."
)
DECIDE_SOURCES = (
    "A decision's intervals over rows follow Bayle and others (2020), its ensemble Caruana and "
    "others (2004), and its portfolio Salinas and Erickson (2024)."
)
FILES = (
    "Every table can be downloaded from this page. One whose link starts with tables/ is also in "
    "that folder as CSV, Markdown and LaTeX. Each figure is in figures/ as PNG and PDF."
)


TUNING_OFF = Section(
    "Is tuning worth it?", [], ["The tuning study is off: tuning.datasets is empty."]
)
NETWORKS_OFF = Section("The network study", [], ["The network study is off: nn.datasets is empty."])


def build_decision_page(plan: Plan) -> None:
    """Write a report that covers only the decisions, whatever other studies are configured."""
    decisions_only = plan.but(
        tuning=plan.tuning.but(datasets={}), networks=plan.networks.but(datasets={})
    )
    _write_report(decisions_only, _decision_sections(plan), plan.decision_page)


def decision_files(plan: Plan) -> list[Path]:
    """Return the files and folders that the decisions write, other than their records."""
    text_files = [plan.decision_page.with_name(name) for name in ("findings.txt", "details.txt")]
    folders = [plan.decide.folder(name) for name in plan.decide.datasets]
    return [
        plan.decision_page,
        *text_files,
        *folders,
        *declared_files(plan.decide, "write_decisions"),
    ]


def _write_report(plan: Plan, sections: list[Section], page: Path, title: str = "") -> None:
    """Write a page with these sections, followed by those on failures, limits and the method."""
    summaries = list(filter(None, map(read_summary, plan.datasets.values())))
    warnings = [(summary.name, text) for summary in summaries for text in summary.warnings]
    closing = [Section(FAILURES), warnings_section(warnings), _caveats_section(plan)]
    closing.append(_method_section(plan, summaries))
    notices = (
        _split_notices(plan, summaries) + _dropped_column_notices(plan, summaries)[:WARNINGS_AT_TOP]
    )
    notices += first_warnings(warnings)
    write_page(
        title or page_title(plan), sections + closing, notices, len(plan.datasets), plan.out, page
    )


def page_title(plan: Plan) -> str:
    """Return the question that the page answers, with the names of its datasets."""
    datasets = listed(plan.datasets, most=2)
    if plan.decide.datasets or plan.tuning.datasets:
        return f"Is tuning worth it on {datasets}?"
    return f"Which search tunes the network best on {datasets}?"


def _split_notices(plan: Plan, summaries: list[DatasetSummary]) -> list[str]:
    """Describe how each dataset is split, where that needs saying.

    Datasets that have a decision are left out, because its answer already describes the split.
    """
    notices = []
    for summary in summaries:
        description = summary.describe_split(Interface.CONFIG)
        if description and summary.name not in plan.decide.datasets:
            notices.append(f"{summary.name}: {description}")
    return notices


def _dropped_column_notices(plan: Plan, summaries: list[DatasetSummary]) -> list[str]:
    """List the columns that were dropped from each dataset that has no decision."""
    return [
        f"{summary.name}: columns left out: {summary.describe_columns_left_out()}."
        for summary in summaries
        if summary.describe_columns_left_out() and summary.name not in plan.decide.datasets
    ]


def _caveats_section(plan: Plan) -> Section:
    """Return the part of the Limits section that holds the studies' caveats."""
    caveats = dict.fromkeys(caveat for study in plan.studies for caveat in study.caveats())
    findings, alerts = [caveat.text for caveat in caveats], [caveat.brief for caveat in caveats]
    return Section(LIMITS, findings, alerts=alerts)


def _decision_sections(plan: Plan) -> list[Section]:
    if not plan.decide.datasets:
        return []
    return _in_page_order(read_sections(plan.decide, "write_decisions"))


def _in_page_order(positioned: list[tuple[int, Section]]) -> list[Section]:
    """Sort sections by their declared position. Those with the same position keep their order."""
    return [section for _, section in sorted(positioned, key=lambda pair: pair[0])]


def build_report(plan: Plan, further: Sequence[tuple[int, Section]] = (), title: str = "") -> None:
    """Write report.html from the sections that every configured study has saved.

    The sections in `further` join those of the tuning study, each at its position. The page is
    named after its datasets, unless `title` is given.
    """
    if plan.decides_only:
        build_decision_page(plan)
        return
    tuning = [(0, TUNING_OFF)]
    networks = [(0, NETWORKS_OFF)]
    if plan.tuning.datasets:
        tuning = read_sections(plan.tuning, "write_tuning_tables", "plot_tuning", "write_advice")
        tuning += [*defaults_on_the_page(plan.tuning), *further]
    if plan.networks.datasets:
        networks = read_sections(plan.networks, "write_nn_tables", "plot_nn")
    sections = _decision_sections(plan) + _in_page_order(tuning) + _in_page_order(networks)
    _write_report(plan, sections, plan.out / "report.html", title)


def _method_section(plan: Plan, summaries: list[DatasetSummary]) -> Section:
    """Return the last section, with the protocol, the data, the versions and the config."""
    versions = {"tuneworth": plan.version, **plan.libraries}
    config = yaml.safe_dump(plan.config.as_json(), allow_unicode=True, default_flow_style=None)
    blocks: list[Block] = []
    if plan.tuning.datasets:
        blocks += [_describe_protocol(plan.tuning), *_protocol_exceptions(plan)]
    if plan.decide.datasets:
        blocks.append(DECIDE_SOURCES)
    if not plan.decides_only:
        blocks.append(SOURCES)
    blocks += [*_split_notices(plan, summaries), FILES, _datasets_table(plan)]
    dropped_columns = [
        [summary.name, column, cause]
        for summary in summaries
        for column, cause in summary.left_out.items()
    ]
    if dropped_columns:
        blocks.append(
            Layout("Columns that are not features", ["Dataset", "Column", "Why"], dropped_columns)
        )
    dropped_rows = [
        [summary.name, cause, number(count, 0)]
        for summary in summaries
        for cause, count in summary.rows_left_out.items()
    ]
    if dropped_rows:
        blocks.append(Layout("Rows left out", ["Dataset", "Which rows", "Count"], dropped_rows))
    blocks += [
        Listing("Versions", "\n".join(f"{name} {version}" for name, version in versions.items())),
        Listing("Config", config),
    ]
    return Section("Method and data", [], blocks)


def _protocol_exceptions(plan: Plan) -> list[str]:
    """Describe each dataset whose test file, time column or weights change the protocol."""
    sentences = []
    for name, dataset in plan.tuning.datasets.items():
        if dataset.source.test:
            sentences.append(
                f"On {name}, every replicate tests on {dataset.source.test.name} instead. Its "
                "intervals come from a jackknife of those rows."
            )
        elif (read_summary(dataset) or dataset.identity).splitter == TIME:
            sentences.append(
                f"On {name}, the test part is the latest rows instead, in five windows that the "
                "replicates take in turn. Each is fitted on earlier rows alone, and counts once."
            )
        if dataset.identity.weight is not None:
            sentences.append(f"On {name}, “{dataset.identity.weight}” weighs every fit and score.")
    return sentences


def _describe_protocol(plan: TuningPlan) -> str:
    """Describe the tuning study's splits, searches and scoring in one paragraph."""
    tuning = plan.settings
    counts = set(plan.replicates.values())
    splits = counted(max(counts), "random split")
    if len(counts) > 1:
        splits = f"up to {splits}"
    return (
        f"Each dataset gets {splits}, with "
        f"{100 * tuning.test_size:g}% of it held out for testing; preprocessing (scaler: "
        f"{tuning.scaler}) never sees those rows. For each metric, a search "
        f"({listed(tuning.searches)}) gets {counted(tuning.trials, 'trial')}, each scored by "
        f"{tuning.folds}-fold cross-validation of the training rows. The default model is the "
        f"best of {counted(tuning.default_trials, 'seed')}, scored the same way. Both winners "
        "are refitted on the training rows and scored on the test rows. All algorithms and "
        "searches share their splits."
    )


def _datasets_table(plan: Plan) -> Layout:
    rows = [
        [
            dataset.name,
            dataset.task,
            number(dataset.rows, 0),
            number(dataset.features, 0),
            number(dataset.classes or None, 0),
            dataset.family,
            dataset.identity.checksum,
        ]
        for dataset in map(as_prepared, plan.datasets.values())
    ]
    header = ["Dataset", "Task", "Rows", "Features", "Classes", "Family", "Checksum"]
    return Layout("Datasets", header, rows)
