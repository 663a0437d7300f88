"""The choice between the two engines, which give the same results."""

from tuneworth.core.protocol import Settings
from tuneworth.tuning.fast import FastEngine
from tuneworth.tuning.problem import Problem
from tuneworth.tuning.reference import ReferenceEngine

Engine = ReferenceEngine


def make_engine(problem: Problem, settings: Settings) -> Engine:
    if settings["engine"] == "reference":
        return ReferenceEngine(problem, settings["algorithm"])
    return FastEngine(problem, settings["algorithm"], settings["metrics"])
