"""The tuning study's advice. Each adviser writes its tables and figures, and gives a section."""

from tuneworth.core.records import read_record, write_record
from tuneworth.reporting.budget import advise_budget
from tuneworth.reporting.models import advise_models
from tuneworth.reporting.parameters import advise_parameters
from tuneworth.reporting.published import compare_with_paper, paper_datasets
from tuneworth.reporting.searches import advise_searches
from tuneworth.reporting.section import Section, as_json, from_json
from tuneworth.reporting.study import Study
from tuneworth.reporting.verdicts import advise_verdicts

ADVISERS = [advise_verdicts, advise_models, advise_budget, advise_searches, advise_parameters]


def write_advice(study: Study) -> None:
    comparable = paper_datasets() & set(study.settings["datasets"])
    advice = [as_json(advise(study)) for advise in ADVISERS]
    published = [as_json(compare_with_paper(study))] if comparable else []
    write_record(study.out / "tuning/advice.json", {"advice": advice, "published": published})


def read_advice(study: Study, part: str) -> list[Section]:
    """The sections of `advice`, or of the comparison with the `published` tables."""
    return list(map(from_json, read_record(study.out / "tuning/advice.json", part)[part]))
