"""The result of `tuneworth.decide`. Its words and its page are made only on request."""

import base64
import copy
import html
import tempfile
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd
from sklearn.pipeline import Pipeline

from tuneworth.api.arguments import DecideArguments, PreparedData
from tuneworth.core.interface import Interface
from tuneworth.decisions.inputs import DecisionInputs
from tuneworth.decisions.records import Step
from tuneworth.decisions.run import DecisionResult

if TYPE_CHECKING:
    from tuneworth.decision_study.reports import DecisionReport


class StoredAnswer(NamedTuple):
    """This is an answer as it was written to a folder, with any caveats on outdated records."""

    page: Path
    text: str
    json: dict[str, Any]


class Answer:
    """The result of `tuneworth.decide`: whether tuning pays, and the model to use.

    `print(answer)` gives it in words, and `answer.to_dict()` as JSON values.

    Attributes
    ----------
    verdict : {"tune", "keep defaults", "undecided"}
        Whether tuning pays, for the best of all models.
    baseline_verdict : {"tune", "keep defaults", "undecided"} or None
        Whether tuning your own model pays, or None if that was not tuned.
    model : sklearn.pipeline.Pipeline
        The recommended model, fitted on all rows. It takes rows like those given to `decide`.
    table : pandas.DataFrame
        The score, gain, interval and verdict of each step that was compared.
    predictions : pandas.DataFrame
        Each step's held-out predictions, from which its score follows.
    text : str
        The answer in words: three lines, and then the details.
    report : pathlib.Path
        The HTML report. Without a `folder` it is written when first asked for, into a new
        folder in the system's temporary directory.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> import tuneworth
    >>> X, y = load_diabetes(return_X_y=True)
    >>> answer = tuneworth.decide(X, y, trials=1, algorithms=["Linear"], verbose=False)
    >>> answer.table["step"].tolist()
    ['constant', 'baseline', 'tuned', 'blend', 'half_rows']
    """

    def __init__(
        self,
        result: DecisionResult,
        inputs: DecisionInputs,
        data: PreparedData,
        arguments: DecideArguments,
        stored: StoredAnswer | None = None,
    ) -> None:
        self._result, self._inputs, self._data, self._arguments = result, inputs, data, arguments
        self._stored = stored
        steps = result.decision.steps
        own = steps.get(Step.BASELINE_TUNED)
        self.verdict = str(steps[Step.TUNED].verdict)
        self.baseline_verdict = str(own.verdict) if own else None
        self.model: Pipeline = result.model
        self.predictions = result.predictions

    @cached_property
    def table(self) -> pd.DataFrame:
        """The score, gain, interval and verdict of each step that was compared."""
        from tuneworth.decision_study.sections.step_rows import steps_table

        return steps_table([self._result.decision])

    @cached_property
    def text(self) -> str:
        """The answer in words: three lines, and then the details."""
        if self._stored:
            return self._stored.text
        from tuneworth.decision_study.sections.answer import answer_text

        return answer_text(self._report)

    @cached_property
    def report(self) -> Path:
        """The path of the HTML report. Without `folder`, it is written on first use."""
        if self._stored:
            return self._stored.page
        from tuneworth.api.folder import write_to_folder

        folder = Path(tempfile.mkdtemp(prefix="tuneworth-")).resolve()
        return write_to_folder(self._arguments, self._data, self._inputs, self._result, folder)

    def to_dict(self) -> dict[str, Any]:
        """Return the answer as JSON values, as `tuneworth decide --json` prints it.

        Returns
        -------
        dict
            The verdict, the recommended model, the advice on whether to go on, and the sentences.
            It follows the schema in `docs/answer.schema.json`.

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> import tuneworth
        >>> X, y = load_diabetes(return_X_y=True)
        >>> answer = tuneworth.decide(X, y, trials=1, algorithms=["Linear"], verbose=False)
        >>> answer.to_dict()["next_step"]
        'search longer'
        """
        if self._stored:
            return copy.deepcopy(self._stored.json)
        from tuneworth.decision_study.sections.answer_json import answer_as_dict

        return answer_as_dict(self._report)

    @property
    def _report(self) -> "DecisionReport":
        from tuneworth.decision_study.reports import DecisionReport

        inputs, decision = self._inputs, self._result.decision
        confidence = inputs.analysis.confidence
        return DecisionReport(
            decision,
            self._data.summary,
            inputs.options,
            inputs.chosen_learners,
            confidence,
            interface=Interface.PYTHON,
        )

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        from tuneworth.decision_study.sections.figures import steps_as_png

        picture = base64.b64encode(steps_as_png(self._result.decision)).decode()
        # The class keeps a notebook from setting the text between two dollar signs as a formula.
        return (
            f'<pre class="tex2jax_ignore" style="white-space: pre-wrap">'
            f"{html.escape(self.text)}</pre>"
            f'<img alt="Each step\'s gain" width="720" src="data:image/png;base64,{picture}">'
        )
