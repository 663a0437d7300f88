"""The shipped evidence in words."""

from collections.abc import Iterator, Mapping

from tuneworth.core.struct import Params
from tuneworth.core.wording import counted, duration, listed, percent, signed
from tuneworth.evidence.records import AlgorithmFinding, GainBySize, MeanGain
from tuneworth.evidence.shipped import PAPER, StudyFinding, all_evidence
from tuneworth.report.terms import in_sentence, setting
from tuneworth.search.settings import DeclaredDimension
from tuneworth.stats.verdict import Verdict, as_percent, whether_it_pays

MIN_GAIN = 0.01  # the shipped verdicts are against it
_NOTICEABLE = 0.001  # a parameter's predicted gain
_NAMED = 3  # algorithms in a sentence
Space = Mapping[str, DeclaredDimension]
_SPACES = {"paper": "Sipper's space", "practical": "a practical space"}


def finding_heading(evidence: StudyFinding) -> str:
    study, finding = evidence
    trials = counted(study.protocol.trials, "trial")
    seeds = study.protocol.default_trials
    rival = f", against the best of {seeds} default models" * (seeds > 1)
    return (
        f"{finding.algorithm}, with {trials} of Bayesian search in {_SPACES[study.spaces]}{rival}"
    )


def describe_finding(finding: AlgorithmFinding) -> Iterator[str]:
    yield _advice(finding)
    yield (
        f"Tuning gained {finding.gain.as_gain()} in {in_sentence(finding.metric)}, over "
        f"{_families(finding.gain)} of related datasets."
    )
    for size in finding.by_size:
        yield f"With {_rows(size)}: {size.gain.as_gain()}, over {_families(size.gain)}."
    yield f"It scored below the default on {percent(finding.harm_rate)} of the splits."
    if finding.missing:
        yield f"{counted(finding.missing, 'split')} gave no score, and so could not count."
    yield f"A search took a median of {duration(finding.seconds)} on one core."
    yield _parameters(finding)
    if finding.learned_gain:
        yield _learned_default(finding.learned_default, finding.learned_gain)


def where_tuning_paid(task: str, spaces: Mapping[str, Space]) -> str:
    """For a run that is too small to tell: of its algorithms, or failing those, of Sipper's."""
    own = [one for one in all_evidence() if spaces.get(one.finding.algorithm) == one.finding.space]
    found = own or [one for one in all_evidence() if one.study.name == PAPER]
    findings = sorted((one.finding for one in found), key=lambda one: -one.gain.value)
    findings = [one for one in findings if one.task == task]
    tune = [
        f"{f.algorithm} ({signed(f.gain.value)})" for f in findings if f.verdict == Verdict.TUNE
    ]
    keep = [one.algorithm for one in findings if one.verdict == Verdict.KEEP]
    said = [f"paid for {listed(tune, _NAMED)}"] * bool(tune)
    said += [f"did not pay for {listed(keep, _NAMED)}"] * bool(keep)
    return f"{_on_shipped(findings[0])}, tuning {', and '.join(said) or 'is undecided too'}."


def what_tuning_gained(algorithm: str, space: Space) -> str:
    """Empty unless the shipped evidence has the algorithm in this space."""
    for _, finding in all_evidence():
        if (finding.algorithm, finding.space) == (algorithm, space):
            return (
                f"{_on_shipped(finding)}, tuning it gained {finding.gain.as_gain()} in "
                f"{in_sentence(finding.metric)}."
            )
    return ""


def _on_shipped(finding: AlgorithmFinding) -> str:
    return f"In the shipped evidence on {finding.gain.families} unrelated datasets"


def _advice(finding: AlgorithmFinding) -> str:
    chance = f"The chance that it gains {MIN_GAIN:g} or more is {as_percent(finding.chance)}."
    if finding.verdict == Verdict.UNDECIDED:
        return f"Undecided: the evidence is too weak to say whether tuning pays. {chance}"
    step = "Tune it" if finding.verdict == Verdict.TUNE else "Keep the defaults"
    return f"{step}: on average, {whether_it_pays('tuning', finding.chance)}. {chance}"


def _learned_default(params: Params, gain: MeanGain) -> str:
    judged = (
        f"A learned default gained {gain.as_gain()} with no search, on families that had no "
        "part in learning it."
    )
    if gain.value <= 0:
        return f"{judged} Prefer the library's default to it."
    settings = ", ".join(f"{name}={setting(value)}" for name, value in params.items())
    return f"{judged} Learned on all, it is: {settings}."


def _parameters(finding: AlgorithmFinding) -> str:
    if not finding.tunability:
        return "The trials are too noisy to say which parameters matter."
    ordered = sorted(finding.tunability.items(), key=lambda item: -item[1])
    named = [f"{name} ({signed(gain)})" for name, gain in ordered if gain >= _NOTICEABLE]
    if not named:
        return "Beyond the learned default, tuning any one parameter is predicted to gain nothing."
    return f"Tuned alone, these are predicted to gain most on validation: {listed(named[:3])}."


def _families(gain: MeanGain) -> str:
    return counted(gain.families, "family", "families")


def _rows(size: GainBySize) -> str:
    return f"{size.fewest_rows:,} to {size.most_rows:,} rows"
