"""How a piece of work ended. Records and tables spell it `ok`, or `KIND: cause`."""

from dataclasses import dataclass
from enum import StrEnum

from pydantic_core import core_schema

from tuneworth.core.errors import describe


class Kind(StrEnum):
    OK = "ok"
    ERROR = "error"  # the model raised an exception
    CRASH = "crash"  # its process died
    TIMEOUT = "timeout"
    SKIPPED = "skipped"  # it cannot run on this data
    UNDEFINED = "undefined"  # it ran, but the metric has no value on these rows
    DIVERGED = "diverged"  # a network's predictions are not numbers
    PENDING = "pending"  # in the report of an unfinished run


@dataclass(frozen=True)
class Status:
    kind: Kind
    cause: str = ""

    def __str__(self) -> str:
        return f"{self.kind}: {self.cause}" if self.cause else str(self.kind)

    @classmethod
    def parse(cls, text: object) -> "Status":
        kind, _, cause = str(text).partition(": ")
        return cls(Kind(kind), cause)

    @classmethod
    def of_error(cls, error: BaseException) -> "Status":
        return cls(Kind.ERROR, describe(error))

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> core_schema.CoreSchema:
        as_text = core_schema.plain_serializer_function_ser_schema(str)
        return core_schema.no_info_plain_validator_function(cls.parse, serialization=as_text)


OK = Status(Kind.OK)
