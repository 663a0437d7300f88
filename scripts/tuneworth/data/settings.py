"""These models validate a dataset's keys in the config. docs/own-data.md explains each key."""

import codecs
from typing import Annotated, Any, Literal, Self

from pydantic import (
    ConfigDict,
    Field,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    field_validator,
    model_validator,
)

from tuneworth.core.settings import Cell, Count, Flag, Listed, Number, OneOf, Settings, Text
from tuneworth.core.struct import Params, Task

RANDOM = "random"  # A dataset with no `group` or `time` is split at random.
GROUP, TIME = "group", "time"
NONE = "none"  # As the value of `group` or `time`, this turns off the automatic choice.
SPLIT_KEYS = [GROUP, TIME]


def _column_or_columns(given: Any, as_cell: ValidatorFunctionWrapHandler) -> Any:
    """Validate one column or a list of them.

    A list of one column becomes that column, so that both spellings have the same fingerprint.
    """
    if not (isinstance(given, list) and given):
        return as_cell(given)
    names = list(dict.fromkeys(map(as_cell, given)))
    return names if len(names) > 1 else names[0]


_Columns = Annotated[Cell, WrapValidator(_column_or_columns)]


class DatasetOptions(Settings):
    """These options say how a table is read and split. `group` and `time` are its extra keys."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, _Columns] = Field(init=False)

    task: OneOf[Task] | None = None
    target: Cell | None = None
    positive: Cell | None = None
    stratify: Flag = False
    drop: Listed[Cell] = []
    keep: Listed[Cell] = []
    categorical: Listed[Cell] = []
    missing: Listed[Cell] = []
    decimal: OneOf[Literal[".", ","]] | None = None
    day_first: Flag | None = None
    separator: Annotated[str, Field(min_length=1, max_length=1)] | None = None
    encoding: Text | None = None
    header: Flag | None = None
    header_row: Count | None = None
    sheet: Cell | None = None
    duplicates: OneOf[Literal["together", "keep", "drop"]] | None = None
    weight: Cell | None = None
    gap: Annotated[Number, Field(ge=0)] | None = None

    @classmethod
    def known_keys(cls) -> list[str]:
        return [*super().known_keys(), *SPLIT_KEYS]

    @field_validator("target", mode="before")
    @classmethod
    def _refuse_several_targets(cls, target: Any) -> Any:
        if isinstance(target, list):
            raise ValueError(
                "it must be the name of one column, not a list. To predict several columns, run "
                "once for each, and put the others under `drop`."
            )
        return target

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, name: str | None) -> str | None:
        try:
            codecs.lookup(name or "utf-8")
        except LookupError:
            raise ValueError(f"{name!r} is unknown. Use a name such as cp1250.") from None
        return name

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        if self.header is False and self.header_row:
            raise ValueError("`header_row` contradicts `header: false`. Remove one of them.")
        for key, names in self.split_columns.items():
            if isinstance(names, list) and key != GROUP:
                raise ValueError(f"`{key}` takes one column, not a list.")
            if isinstance(names, list) and NONE in (str(name).lower() for name in names):
                raise ValueError(f"`{key}` takes either columns or none, not both.")
        if self.gap is not None and self.splitter != TIME:
            raise ValueError("`gap` needs `time`, the column that it is measured in.")
        if self.stratify and self.splitter == TIME:
            raise ValueError("`time` alone decides the splits, so `stratify` cannot. Remove it.")
        return self

    @property
    def splitter(self) -> str:
        """This is the kind of split: RANDOM, GROUP or TIME."""
        # A time split also holds out any groups, and duplicate rows share their time.
        if TIME in self.split_columns:
            return TIME
        return GROUP if GROUP in self.split_columns or self.duplicates == "together" else RANDOM

    @property
    def split_columns(self) -> dict[str, Cell]:
        """This maps `group` and `time` to the columns that they name. Only `group` has several."""
        extra = self.__pydantic_extra__
        return {key: name for key, name in extra.items() if str(name).lower() != NONE}

    @property
    def overrides(self) -> Params:
        """These are the options that only turn off an automatic choice, and may change nothing."""
        declined = dict.fromkeys(sorted(self.__pydantic_extra__.keys() - self.split_columns), NONE)
        duplicates = {"duplicates": "keep"} if self.duplicates == "keep" else {}
        return declined | duplicates | ({"keep": self.keep} if self.keep else {})


class LaterFileOptions(DatasetOptions):
    """These options are for a file read after the training file: a test file, or new rows."""

    training_encoding: str | None = None

    @classmethod
    def of(cls, options: DatasetOptions, training_encoding: str | None) -> Self:
        """Return the training file's options, with the encoding in which that file was read."""
        given = {key: value for key, value in options.given().items() if key in cls.known_keys()}
        return cls(**given, training_encoding=training_encoding)
