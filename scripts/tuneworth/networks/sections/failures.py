"""The network study's share of the page's failures and limits."""

from collections.abc import Iterator

from tuneworth.core.status import OK, Kind
from tuneworth.core.wording import counted, percent
from tuneworth.networks.analysis.results import NetworkResults
from tuneworth.networks.sections.layout import Studies
from tuneworth.networks.sections.notes import protocol_notes, search_fault_notes
from tuneworth.report.declarations import Makes
from tuneworth.report.section import FAILURES, LIMITS, Block, Section
from tuneworth.study import SMALLER_THAN_THE_PAPER

NONE = "Every network, search and classic classifier of the network study has a score."
ONE_SPLIT = (
    "The network study tests on one split of each dataset. Its repeats vary the searches' seeds "
    "and not the rows, so a search that wins here need not win on other data."
)


@Makes(position=90, rule="write_nn_tables")
def list_failures(studies: Studies) -> Section:
    findings = [sentence for results in studies for sentence in _failures(results)]
    blocks: list[Block] = [] if findings else [NONE]
    lost = sum(_count(results, *set(Kind) - {Kind.OK}) for results in studies)
    flat = sum(map(_count_collapsed, studies))
    alerts = [f"{counted(lost, 'network')} gave no score"] * bool(lost)
    alerts += [f"{counted(flat, 'network')} gave every row one answer"] * bool(flat)
    alerts = alerts or ["the network study has gaps"] * bool(findings)
    return Section(FAILURES, findings, blocks, alerts=alerts)


@Makes(position=91, rule="write_nn_tables")
def list_limits(studies: Studies) -> Section:
    reduced = protocol_notes(studies[0])
    return Section(LIMITS, reduced, [ONE_SPLIT], alerts=[SMALLER_THAN_THE_PAPER] * bool(reduced))


def _count(results: NetworkResults, *kinds: Kind) -> int:
    return sum(status.kind in kinds for status in results.networks["status"])


def _count_collapsed(results: NetworkResults) -> int:
    return int(results.networks["one_class"].sum())


def _failures(results: NetworkResults) -> Iterator[str]:
    where, tried = f"On {results.name}", counted(_count(results, *Kind), "network")
    if diverged := _count(results, Kind.DIVERGED):
        yield (
            f"{where}, {diverged:,} of the {tried} diverged: their predictions were not numbers. "
            "They have no score, and no search could choose them."
        )
    if flat := _count_collapsed(results):
        yield (
            f"{where}, {flat:,} of the {tried} ({percent(flat / len(results.networks))}) gave "
            "every validation row the same answer. They keep their scores, and a search can "
            "choose one."
        )
    if slow := _count(results, Kind.TIMEOUT):
        yield f"{where}, {slow:,} of the {tried} ran past nn.time_limit, and have no score."
    if notes := search_fault_notes(results):
        yield " ".join([f"{where}:", *notes])
    if failed := int((results.baselines["status"] != OK).sum()):
        yield f"{where}, Tables IV and V lack {counted(failed, 'result')}, and say why."
