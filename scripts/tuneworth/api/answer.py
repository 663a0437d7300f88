"""What `tuneworth.decide` returns."""

import base64
import html
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import joblib
import pandas as pd

from tuneworth.pipeline.plan import Plan


@dataclass(frozen=True, repr=False, eq=False)
class Answer:
    verdict: str  # on tuning: "tune", "keep defaults" or "undecided"
    baseline_verdict: str | None  # the same on tuning the user's own model, if that was tuned
    table: pd.DataFrame  # tables/decision.csv
    model: Any  # the recommended step, which takes a raw DataFrame
    text: str
    report: Path  # the page
    _picture: bytes
    _keep_alive: object = field(default=None)  # a temporary folder goes when this does

    @classmethod
    def read(cls, plan: Plan, keep_alive: object) -> Self:
        (dataset,), page = plan.decide.datasets.values(), plan.decision_page
        table = pd.read_csv(plan.out / "tables/decision.csv")
        return cls(
            verdict=str((verdicts := table.set_index("step")["verdict"])["tuned"]),
            baseline_verdict=verdicts.get("baseline_tuned"),
            table=table,
            model=joblib.load(plan.decide.model(dataset.name)),
            text=page.with_name("details.txt").read_text("utf-8").strip(),
            report=page,
            _picture=(plan.out / f"figures/decision_{dataset.slug}.png").read_bytes(),
            _keep_alive=keep_alive,
        )

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        text, picture = html.escape(self.text), base64.b64encode(self._picture).decode()
        # The first class keeps a notebook from setting the text between two $ as a formula.
        return (
            f'<pre class="tex2jax_ignore" style="white-space: pre-wrap">{text}</pre>'
            f'<img alt="Each step\'s gain" width="720" src="data:image/png;base64,{picture}">'
        )
