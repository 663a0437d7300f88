"""How the results were made: protocol, data, versions and config."""

import yaml

from tuneworth.core.records import Record
from tuneworth.reporting.section import Block, Code, Section
from tuneworth.reporting.study import dataset_facts
from tuneworth.reporting.tables import MISSING, Layout, number
from tuneworth.reporting.wording import counted, listed

SOURCES = (
    "The tuning study follows Sipper (2022), “High Per Parameter”, and the network study Alibrahim "
    "and Ludwig (2021). Intervals over splits follow Nadeau and Bengio (2003), comparisons over "
    "datasets Demšar (2006), and tunability Probst, Boulesteix and Bischl (2019). Each named table "
    "is also in tables/ as CSV, Markdown and LaTeX, and each figure in figures/ as PNG and PDF."
)


def method_section(plan: Record) -> Section:
    tuning = plan["config"]["tuning"]
    facts = {name: dataset_facts(dataset) for name, dataset in plan["datasets"].items()}
    warnings = [[name, text] for name in facts for text in facts[name].get("warnings", [])]
    versions = {"tuneworth": plan["version"], **plan["libraries"]}
    blocks: list[Block] = [_protocol(tuning)] if tuning["datasets"] else []
    blocks += [SOURCES, _datasets(facts)]
    findings = []
    if warnings:
        blocks.append(Layout("Warnings about the data", ["Dataset", "Warning"], warnings))
        names = listed(dict.fromkeys(name for name, _ in warnings), 3)
        findings.append(f"Preparing {names} gave {counted(len(warnings), 'warning')}.")
    blocks += [
        Code("Versions", "\n".join(f"{name} {version}" for name, version in versions.items())),
        Code("Config", yaml.safe_dump(plan["config"], allow_unicode=True, default_flow_style=None)),
    ]
    return Section("Method and data", findings, blocks)


def _protocol(tuning: Record) -> str:
    return (
        f"Each dataset gets {counted(tuning['replicates'], 'random split')}, with "
        f"{100 * tuning['test_size']:g}% of it held out for testing; preprocessing (scaler: "
        f"{tuning['scaler']}) never sees those rows. For each metric, a search "
        f"({listed(tuning['searches'])}) gets {counted(tuning['trials'], 'trial')}, each scored by "
        f"{tuning['folds']}-fold cross-validation of the training rows. The default model is the "
        f"best of {counted(tuning['default_trials'], 'seed')}, scored the same way. Both winners "
        "are refitted on the training rows and scored on the test rows. All algorithms and "
        "searches share their splits."
    )


def _datasets(facts: dict[str, Record]) -> Layout:
    rows = [
        [
            *(name, dataset["task"], number(dataset["rows"], 0), number(dataset["features"], 0)),
            number(dataset["classes"], 0) if dataset["task"] == "classification" else MISSING,
            *(dataset["family"], dataset["checksum"] or MISSING),
        ]
        for name, dataset in facts.items()
    ]
    header = ["Dataset", "Task", "Rows", "Features", "Classes", "Family", "Checksum"]
    return Layout("Datasets", header, rows)
