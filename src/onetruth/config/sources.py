"""A source: where its deliveries arrive, how they are read, and the contract that types them."""

import re
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from onetruth.config.labels import Tag, Tier
from onetruth.errors import suggest
from onetruth.values import Value, digest

Mode = Literal["append", "replace", "merge"]


class ReadOptions(Value):
    """How a file is split into rows of text. What is not given is detected."""

    format: Literal["csv", "tsv", "json", "jsonl", "xlsx", "parquet"] | None = None


class ContractColumn(Value):
    name: str
    type: str
    optional: bool = False
    description: str | None = None
    attribute: str | None = None
    sensitivity: tuple[Tag, ...] = ()


class Expect(Value):
    """What each delivery must meet."""

    min_rows: int = Field(1, ge=0)
    max_rejected: float = Field(0.05, ge=0, le=1)


class Source(Value):
    name: str
    kind: Literal["files"] = "files"
    path: str
    mode: Mode = "append"
    key: tuple[str, ...] = ()
    newest_by: str | None = None
    description: str | None = None
    owner: str | None = None
    tier: Tier = 3
    expect: Expect = Expect()
    read: ReadOptions = ReadOptions()
    columns: tuple[ContractColumn, ...] = Field(min_length=1)

    @property
    def system(self) -> str:
        return self.name.partition(".")[0]

    @property
    def table(self) -> str:
        return self.name.partition(".")[2]

    @property
    def bronze(self) -> str:
        return f"bronze.{self.system}__{self.table}".lower()

    @property
    def silver(self) -> str:
        return f"silver.{self.system}__{self.table}".lower()

    @property
    def contract_key(self) -> str:
        """A hash of everything that decides which rows of a batch are accepted, and with what values."""
        labels = {"description", "attribute", "sensitivity"}
        return digest(self.key, [column.model_dump(exclude=labels, exclude_defaults=True) for column in self.columns])

    @field_validator("name")
    @classmethod
    def _two_words(cls, name: str) -> str:
        if not re.fullmatch(r"[A-Za-z]\w*\.\w+", name, re.ASCII):
            raise ValueError(f'"{name}" is not a source name. Write system.table in letters, digits and _.')
        return name

    @model_validator(mode="after")
    def _key_fits(self) -> Self:
        names = [column.name for column in self.columns]
        for name in (*self.key, *filter(None, [self.newest_by])):
            if name not in names:
                raise ValueError(f'{self.name} has no column "{name}".{suggest(name, names)}')
        if self.mode == "merge" and not self.key:
            raise ValueError(f"{self.name} is in merge mode, which keeps the newest row per key. Give it a key.")
        if self.newest_by and self.mode != "merge":
            raise ValueError(f"newest_by applies in merge mode only, and {self.name} is in {self.mode} mode.")
        return self
