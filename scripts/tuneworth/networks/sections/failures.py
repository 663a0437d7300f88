"""This module writes what the network study adds to the report's Failures and Limits sections."""

from collections.abc import Iterator

from tuneworth.core.status import OK, StatusKind
from tuneworth.core.wording import counted, out_of, percent
from tuneworth.networks.analysis.results import NetworkResults
from tuneworth.networks.sections.notes import (
    reduced_space_notes,
    search_failure_notes,
    unused_loss_notes,
)
from tuneworth.report.declarations import report_section
from tuneworth.report.section import FAILURES, LIMITS, Block, Section
from tuneworth.study import SMALLER_THAN_THE_PAPER

NO_FAILURES = "Every network, search and classic classifier of the network study has a score."
ONE_SPLIT = (
    "The network study tests on one split of each dataset. Its repeats vary the searches' seeds "
    "and not the rows, so a search that wins here need not win on other data."
)


@report_section(position=90, rule="write_nn_tables")
def list_failures(all_results: list[NetworkResults]) -> Section:
    """Describe the networks, searches and baseline classifiers that failed on each dataset."""
    findings = [sentence for results in all_results for sentence in _describe_failures(results)]
    blocks: list[Block] = [] if findings else [NO_FAILURES]
    failure_kinds = set(StatusKind) - {StatusKind.OK}
    n_unscored = sum(_count_networks(results, *failure_kinds) for results in all_results)
    n_collapsed = sum(map(_count_collapsed, all_results))
    all_networks = counted(sum(len(results.networks) for results in all_results), "network")
    alerts = []
    if n_unscored:
        alerts.append(f"{n_unscored:,} of {all_networks} gave no score")
    if n_collapsed:
        alerts.append(f"{n_collapsed:,} of {all_networks} predicted a single class")
    if findings and not alerts:
        alerts.append("some results of the network study are missing")
    return Section(FAILURES, findings, blocks, alerts=alerts)


@report_section(position=91, rule="write_nn_tables")
def list_limits(all_results: list[NetworkResults]) -> Section:
    """State that the study uses one split, and whether it is smaller than the paper's."""
    size_notes = reduced_space_notes(all_results[0])
    alerts = [SMALLER_THAN_THE_PAPER] if size_notes else []
    loss_notes = [note for results in all_results for note in unused_loss_notes(results)]
    return Section(LIMITS, size_notes + loss_notes, [ONE_SPLIT], alerts=alerts)


def _count_networks(results: NetworkResults, *kinds: StatusKind) -> int:
    """Count the distinct networks whose status is of one of these kinds."""
    return sum(status.kind in kinds for status in results.networks["status"])


def _count_collapsed(results: NetworkResults) -> int:
    """Count the distinct networks that predicted the same class for every validation row."""
    return int(results.networks["one_class"].sum())


def _describe_failures(results: NetworkResults) -> Iterator[str]:
    """Yield a sentence for each kind of failure that occurred on a dataset."""
    where = f"On {results.name}"
    tried = counted(len(results.networks), "network")
    if diverged := _count_networks(results, StatusKind.DIVERGED):
        yield (
            f"{where}, {diverged:,} of the {tried} diverged: their predictions were not numbers. "
            "They have no score, and no search could choose them."
        )
    if collapsed := _count_collapsed(results):
        percentage = percent(collapsed / len(results.networks))
        yield (
            f"{where}, {collapsed:,} of the {tried} ({percentage}) predicted a single class for "
            "all validation rows. They keep their scores, and a search can choose one."
        )
    if timed_out := _count_networks(results, StatusKind.TIMEOUT):
        yield f"{where}, {timed_out:,} of the {tried} ran past nn.time_limit, and have no score."
    if notes := search_failure_notes(results):
        yield " ".join([f"{where}:", *notes])
    if failed := int((results.baselines["status"] != OK).sum()):
        lacking = out_of(failed, len(results.baselines), "result")
        yield f"{where}, Tables IV and V lack {lacking}, and say why."
