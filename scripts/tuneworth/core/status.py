"""A status says how a computation ended. Records and tables spell it `ok` or `KIND: cause`."""

from dataclasses import dataclass
from enum import StrEnum

from pydantic_core import core_schema

from tuneworth.core.errors import describe
from tuneworth.core.struct import Struct


class StatusKind(StrEnum):
    """These are the ways in which a fit, a trial or a replicate can end."""

    OK = "ok"
    ERROR = "error"  # The model raised an exception.
    CRASH = "crash"  # The process died.
    TIMEOUT = "timeout"
    SKIPPED = "skipped"  # The algorithm cannot run on this data.
    UNDEFINED = "undefined"  # The model was fitted, but the metric is undefined on these rows.
    DIVERGED = "diverged"  # A network predicted NaN or infinity.
    PENDING = "pending"  # The run is unfinished, and has not computed this yet.


@dataclass(frozen=True)
class Status:
    """A status holds how a computation ended and, if it failed, the cause."""

    kind: StatusKind
    cause: str = ""

    def __str__(self) -> str:
        return f"{self.kind}: {self.cause}" if self.cause else str(self.kind)

    @classmethod
    def parse(cls, text: object) -> "Status":
        """Return the status that `str` turned into this text."""
        kind, _, cause = str(text).partition(": ")
        return cls(StatusKind(kind), cause)

    @classmethod
    def of_error(cls, error: BaseException) -> "Status":
        return cls(StatusKind.ERROR, describe(error))

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> core_schema.CoreSchema:
        """Tell pydantic to store a status as its text."""
        as_text = core_schema.plain_serializer_function_ser_schema(str)
        return core_schema.no_info_plain_validator_function(cls.parse, serialization=as_text)


OK = Status(StatusKind.OK)


class Outcome(Struct):
    """An outcome says how some training ended and how long it took. Each study adds its results."""

    status: Status
    seconds: float = 0
    timed_out_at: float | None = None

    def belongs_in(self, file_name: str) -> bool:
        """Return False for a record that was copied over another, and would be taken for it."""
        return True

    def timed_out_below(self, time_limit: float) -> bool:
        """Return whether it ran into a shorter time limit than this one."""
        return self.timed_out_at is not None and self.timed_out_at < time_limit
