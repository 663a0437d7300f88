"""Each public function here yields the lines of one passage that refresh.py writes in the docs."""

import itertools
import textwrap
from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

import sipper
from estimators import compare_estimators
from findings import CONFIDENCE, by_dataset, shipped_gains
from tuneworth.core.wording import MISSING, listed, number, percent, signed
from tuneworth.evidence import overview, shipped
from tuneworth.evidence.records import AlgorithmFinding, GainSummary
from tuneworth.evidence.shipped import MIN_GAIN
from tuneworth.report.terms import in_sentence
from tuneworth.stats.families import expected_gain, judge_families
from tuneworth.stats.gains import family_means, gain
from tuneworth.stats.table_sizes import HEADLINE_SIZE, SIZE_RANGES
from tuneworth.tuning.analysis.influence import influence_on_means, largest_shifts
from tuneworth.tuning.analysis.published import count_agreement
from tuneworth.tuning.sections.influence import influence_sentences, stability_sentence
from tuneworth.tuning.sections.published import median_finding

TASKS = ("classification", "regression")


def headlines() -> Iterator[str]:
    """Yield the README's figures on the tuning studies."""
    medians = sipper.nonzero_medians(sipper.table2())
    hp_score = next(sipper.agreement().query("statistic == 'hp_score'").itertuples())
    by_gain, by_hp_score = map(max, zip(*map(largest_shifts, sipper.rankings()), strict=True))
    yield _bullet(
        "**Sipper's median gains largely reproduce, but single datasets decide his ranking.** "
        f"Of his {medians.medians} non-zero medians, {medians.within} "
        f"[{sipper.fewest_medians_within()}] lie within our intervals. Our ranking of the "
        "classifiers by his hp_score has a Spearman correlation of "
        f"{number(hp_score.spearman, 2)} [{number(hp_score.spearman_without_it, 2)}] with his. "
        "Much of that comes from one dataset, on which some defaults score 0. Leaving out one "
        f"family moves an algorithm by up to {by_hp_score} places in a ranking by hp_score, but by "
        f"only {by_gain} in a ranking by the mean rank of its gain."
    )
    best = [shipped.best_models_on(HEADLINE_SIZE, task)[0] for task in TASKS]
    gains = [
        f"{_with_bracket(finding.summary)} in {in_sentence(finding.metric)}" for finding in best
    ]
    yield _bullet(
        "**A short search adds little to the best default model.** Among LightGBM, XGBoost and a "
        f"random forest, {best[0].setup.trials} trials of each add {' and '.join(gains)}, on "
        f"tables of {HEADLINE_SIZE.phrase}. With a minimum useful gain of {MIN_GAIN:g}, the "
        f"verdicts are “{best[0].summary.verdict}” and “{best[1].summary.verdict}”."
    )
    long = shipped_gains(shipped.LONG)
    pooled = judge_families(_family_gains(long), MIN_GAIN, CONFIDENCE, beats_constant=True)
    yield _bullet(
        "**If you must use one algorithm,** the answer depends on which, and on your table's size. "
        f"We ran {len(long)} searches of {long['trials'].min()} to {long['trials'].max()} trials, "
        f"on {long['rows'].min():,} to {long['rows'].max():,} rows and in various metrics. "
        f"Tuning gained {signed(pooled.gain.value)} [{signed(pooled.gain_without_it)}] over the "
        f"algorithm's own defaults. It gained {MIN_GAIN:g} or more in "
        f"{percent((long['gain'] >= MIN_GAIN).mean())} of the searches."
    )


def reproduction() -> Iterator[str]:
    """Yield the agreement with Sipper's medians and with his orders of algorithms."""
    total, nonzero, _ = count_agreement(sipper.table2())
    yield (
        f"{median_finding(total, nonzero)} With any one family left out, at least "
        f"{sipper.fewest_medians_within()} of the {nonzero.medians} do.\n"
    )
    cells = sipper.agreement().assign(
        text=lambda rows: [
            f"{number(row.spearman, 2)} [{number(row.spearman_without_it, 2)}]"
            for row in rows.itertuples()
        ]
    )
    wide = cells.groupby(["statistic", "task"])["text"].agg(", ".join).unstack()
    rows = [[f"By {name}", *wide.loc[name]] for name in ("median", "mean", "hp_score")]
    yield from _table(["Spearman correlation with his order", *map(str.capitalize, TASKS)], rows)


def influence() -> Iterator[str]:
    """Yield the means that one dataset moves the most."""
    means = influence_on_means(sipper.scores()).query("metric in ['accuracy', 'r2']")
    yield from (f"- {sentence}" for sentence in influence_sentences(means))
    yield from (f"- {stability_sentence(ranking)}" for ranking in sipper.rankings())
    yield ""
    yield from (
        f"In {ranking['task'].iloc[0]}, the order by mean rank starts with "
        f"{listed(ranking['algorithm'].head(3))}, and ends with {ranking['algorithm'].iloc[-1]}."
        for ranking in sipper.rankings()
    )


def best_models() -> Iterator[str]:
    """Yield the answers with which `tuneworth evidence` opens."""
    for task in TASKS:
        for answer in overview.best_model_answers(task, HEADLINE_SIZE):
            yield f"**{answer.heading}**\n"
            yield from (f"- {sentence}" for sentence in answer.sentences)
            yield ""


def verdicts() -> Iterator[str]:
    """Yield a table for each task, with a row for each algorithm and study that has a verdict."""
    header = ["Study", "Verdict", "Gain", "Mean", "Median", "Paid on", "Families"]
    for task in TASKS:
        rows = [
            _verdict_row(finding, summary)
            for finding in sorted(shipped.shipped_findings().algorithms, key=lambda f: f.algorithm)
            if finding.task == task and (summary := overview.judged(finding, HEADLINE_SIZE))
        ]
        yield from _table([task.capitalize(), *header, "Over the best default"], rows)


def sizes() -> Iterator[str]:
    """Yield the gains in the practical spaces, by the size of the table."""
    rows = [
        [finding.algorithm, *(_size_cell(overview.judged(finding, size)) for size in SIZE_RANGES)]
        for finding in shipped.shipped_findings().algorithms
        if finding.setup.spaces == shipped.PRACTICAL
    ]
    header = [size.phrase.capitalize() for size in SIZE_RANGES]
    yield from _table(["Gain in the practical spaces", *header], sorted(rows))


def spaces() -> Iterator[str]:
    """Yield how much more the practical spaces gain than Sipper's, on their shared splits."""
    keys = ["algorithm", "dataset", "replicate"]
    paper = shipped_gains(shipped.PAPER)[[*keys, "gain"]]
    pairs = shipped_gains(shipped.PRACTICAL).merge(paper, on=keys, suffixes=("", "_paper"))
    pairs = pairs[pairs["rows"].map(HEADLINE_SIZE.holds)]
    pairs["gain"] -= pairs["gain_paper"]
    rows = [[name, _difference(_family_gains(own))] for name, own in pairs.groupby("algorithm")]
    yield from _table(["Algorithm", "Gain in the practical spaces, minus that in Sipper's"], rows)


def searches() -> Iterator[str]:
    """Yield the differences between the search methods, on validation and on the test rows."""
    scores = shipped_gains(shipped.SEARCHES)
    on_validation = gain("accuracy", scores["default_validation"], scores["tuned_validation"])
    gains = [
        {search: _family_gains(own) for search, own in table.groupby("search")}
        for table in (scores.assign(gain=on_validation), scores)
    ]
    rows = [
        [f"{first} minus {second}", *(_difference(part[first] - part[second]) for part in gains)]
        for first, second in itertools.combinations(gains[0], 2)
    ]
    yield from _table(["Difference in accuracy", "On validation", "On the test rows"], rows)


def estimators() -> Iterator[str]:
    """Yield the regret of each estimator's advice on held-out families."""
    regrets = compare_estimators()
    rows = [[name, *(number(value, 4) for value in row)] for name, row in regrets.iterrows()]
    yield from _table(["Mean regret", *regrets.columns], rows)


def _family_gains(scores: pd.DataFrame) -> pd.Series:
    return family_means(
        scores.groupby("dataset")["gain"].mean().dropna(), by_dataset(scores, "family")
    )


def _difference(gains: pd.Series) -> str:
    """Format a difference, and in brackets its value without the family that most favours it."""
    estimate = expected_gain(gains, CONFIDENCE)
    others = gains.drop(gains.idxmax() if estimate.value > 0 else gains.idxmin())
    return f"{estimate.as_gain()} [{signed(expected_gain(others, CONFIDENCE).value)}]"


def _with_bracket(summary: GainSummary) -> str:
    return f"{signed(summary.gain.value)} [{number(summary.gain_without_it, signed=True)}]"


def _size_cell(summary: GainSummary | None) -> str:
    return f"{_with_bracket(summary)}, {summary.verdict}" if summary else MISSING


def _verdict_row(finding: AlgorithmFinding, summary: GainSummary) -> list[str]:
    _, lead = shipped.gain_over_top_default(finding, HEADLINE_SIZE) or ("", None)
    return [
        finding.algorithm,
        f"`{finding.study}`",
        summary.verdict,
        f"{summary.gain.as_gain()} [{number(summary.gain_without_it, signed=True)}]",
        signed(summary.mean),
        signed(summary.median),
        percent(summary.share_paid),
        str(summary.gain.families),
        number(lead, signed=True),
    ]


def _bullet(text: str) -> str:
    return textwrap.fill(text, 100, initial_indent="- ", subsequent_indent="  ")


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    for cells in [header, ["---"] * len(header), *rows]:
        yield f"| {' | '.join(cells)} |"
    yield ""
