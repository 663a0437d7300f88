"""The page's contents: each study's sections, and then how the results were made."""

from pathlib import Path

import yaml

from tuneworth.core.wording import counted, listed, number
from tuneworth.data.settings import TIME
from tuneworth.data.summary import Summary, as_prepared, read_summary
from tuneworth.pipeline.plan import Plan
from tuneworth.report.declarations import declared_files, read_sections
from tuneworth.report.layout import Layout
from tuneworth.report.page import write_page
from tuneworth.report.section import FAILURES, LIMITS, Block, Listing, Section
from tuneworth.tuning.plan import TuningPlan
from tuneworth.tuning.sections.on_request import defaults_on_the_page

SOURCES = (
    "The tuning study follows Sipper (2022), “High Per Parameter”, and the network study Alibrahim "
    "and Ludwig (2021). Intervals over splits follow Nadeau and Bengio (2003), comparisons over "
    "datasets Demšar (2006), and tunability Probst, Boulesteix and Bischl (2019)."
)
DECIDE_SOURCES = (
    "A decision's intervals over rows follow Bayle and others (2020), its blend Caruana and others "
    "(2004), and its portfolio Salinas and Erickson (2024)."
)
FILES = (
    "Each named table is also in tables/ as CSV, Markdown and LaTeX, and each figure in figures/ "
    "as PNG and PDF."
)


_WARNINGS_AT_TOP = 3
TUNING_OFF = Section(
    "Is tuning worth it?", [], ["The tuning study is off: tuning.datasets is empty."]
)
NETWORKS_OFF = Section("The network study", [], ["The network study is off: nn.datasets is empty."])


def build_decision_page(plan: Plan) -> None:
    alone = plan.but(tuning=plan.tuning.but(datasets={}), networks=plan.networks.but(datasets={}))
    _write(alone, _decisions(plan), plan.decision_page)


def decision_files(plan: Plan) -> list[Path]:
    """All that a decision writes, besides its records."""
    pages = [plan.decision_page.with_name(name) for name in ("findings.txt", "details.txt")]
    own = [plan.decide.folder(name) for name in plan.decide.datasets]
    return [plan.decision_page, *pages, *own, *declared_files(plan.decide, "write_decisions")]


def _write(plan: Plan, sections: list[Section], page: Path) -> None:
    summaries = list(filter(None, map(read_summary, plan.datasets.values())))
    warnings = [(summary.name, text) for summary in summaries for text in summary.warnings]
    closing = [Section(FAILURES), _limits(plan, warnings), _method_section(plan, summaries)]
    foremost = _splits(plan, summaries) + _left_out(plan, summaries)[:_WARNINGS_AT_TOP]
    foremost += [_warning(*one) for one in warnings[:_WARNINGS_AT_TOP]]
    write_page([*sections, *closing], foremost, len(plan.datasets), plan.out, page)


def _splits(plan: Plan, summaries: list[Summary]) -> list[str]:
    """A decision's answer says this itself."""
    return [
        f"{one.name}: {text}"
        for one in summaries
        if one.name not in plan.decide.datasets and (text := one.describe_split(in_config=True))
    ]


def _left_out(plan: Plan, summaries: list[Summary]) -> list[str]:
    return [
        f"{one.name}: columns left out: {one.describe_columns_left_out()}."
        for one in summaries
        if one.left_out and one.name not in plan.decide.datasets
    ]


def _warning(dataset: str, text: str) -> str:
    return f"Warning on {dataset}: {text}"


def _limits(plan: Plan, warnings: list[tuple[str, str]]) -> Section:
    caveats = dict.fromkeys(caveat for study in plan.studies for caveat in study.caveats())
    findings = [caveat.text for caveat in caveats]
    findings += [_warning(*one) for one in warnings[:_WARNINGS_AT_TOP]]
    alerts = [caveat.brief for caveat in caveats]
    blocks: list[Block] = []
    if warnings:
        alerts.insert(0, f"the data gave {counted(len(warnings), 'warning')}")
    if len(warnings) > _WARNINGS_AT_TOP:
        findings.append(f"Preparing the data gave {counted(len(warnings), 'warning')} in all.")
        blocks.append(Layout("Warnings about the data", ["Dataset", "Warning"], warnings))
    return Section(LIMITS, findings, blocks, alerts=alerts)


def _decisions(plan: Plan) -> list[Section]:
    placed = read_sections(plan.decide, "write_decisions") if plan.decide.datasets else []
    return [section for _, section in sorted(placed, key=lambda at: at[0])]


def build_report(plan: Plan) -> None:
    if plan.decides_only:
        build_decision_page(plan)
        return
    tuning, networks = [(0, TUNING_OFF)], [(0, NETWORKS_OFF)]
    if plan.tuning.datasets:
        tuning = read_sections(plan.tuning, "write_tuning_tables", "plot_tuning", "write_advice")
        tuning += defaults_on_the_page(plan.tuning)
    if plan.networks.datasets:
        networks = read_sections(plan.networks, "write_nn_tables", "plot_nn")
    sections = [
        one for study in (tuning, networks) for _, one in sorted(study, key=lambda at: at[0])
    ]
    _write(plan, [*_decisions(plan), *sections], plan.out / "report.html")


def _method_section(plan: Plan, summaries: list[Summary]) -> Section:
    versions = {"tuneworth": plan.version, **plan.libraries}
    config = yaml.safe_dump(plan.config.as_json(), allow_unicode=True, default_flow_style=None)
    blocks: list[Block] = (
        [_protocol(plan.tuning), *_own_splits(plan)] if plan.tuning.datasets else []
    )
    blocks += [DECIDE_SOURCES] * bool(plan.decide.datasets) + [SOURCES] * (not plan.decides_only)
    blocks += [*_splits(plan, summaries), FILES, _datasets(plan)]
    if columns := [[one.name, *pair] for one in summaries for pair in one.left_out.items()]:
        blocks.append(Layout("Columns left out", ["Dataset", "Column", "Why"], columns))
    left_out = [
        [one.name, cause, number(count, 0)]
        for one in summaries
        for cause, count in one.rows_left_out.items()
    ]
    if left_out:
        blocks.append(Layout("Rows left out", ["Dataset", "Which rows", "Count"], left_out))
    blocks += [
        Listing("Versions", "\n".join(f"{name} {version}" for name, version in versions.items())),
        Listing("Config", config),
    ]
    return Section("Method and data", [], blocks)


def _own_splits(plan: Plan) -> list[str]:
    """What takes the place of the tuning study's random splits."""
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


def _protocol(plan: TuningPlan) -> str:
    tuning, counts = plan.settings, set(plan.replicates.values())
    splits = "up to " * (len(counts) > 1) + counted(max(counts), "random split")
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


def _datasets(plan: Plan) -> Layout:
    rows = [
        [
            *(one.name, one.task, number(one.rows, 0), number(one.features, 0)),
            *(number(one.classes or None, 0), one.family, one.identity.checksum),
        ]
        for one in map(as_prepared, plan.datasets.values())
    ]
    header = ["Dataset", "Task", "Rows", "Features", "Classes", "Family", "Checksum"]
    return Layout("Datasets", header, rows)
