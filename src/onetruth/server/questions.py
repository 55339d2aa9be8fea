"""What a caller can ask. Each is a request's body, and knows how a worker answers it."""

from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field, model_validator

from onetruth.access.results import QueryResult
from onetruth.project.facade import Project

Name = Annotated[str, Field(min_length=1, max_length=200)]
Text = Annotated[str, Field(min_length=1, max_length=4_000)]


class Question(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")
    is_repeatable: ClassVar[bool] = False
    """Whether its answer is made of its logged queries alone, and so may be cached."""

    release: Annotated[int, Field(ge=1, lt=10**9, strict=True)] | Name | None = Field(
        default=None, description="An earlier release: its ID, or a time such as 2026-03-01T09:30Z."
    )

    @model_validator(mode="before")
    @classmethod
    def _without_a_user(cls, given: Any) -> Any:
        """Only the token says who asks."""
        return {key: value for key, value in given.items() if key != "user"} if isinstance(given, dict) else given

    def answer(self, project: Project, user: str) -> QueryResult | BaseModel:
        raise NotImplementedError


class Workable(Question):
    is_repeatable = True

    workload: Name | None = Field(default=None, description="One of the caller's workloads. The first is the default.")


class SqlQuestion(Workable):
    sql: str = Field(min_length=1, description="One SELECT or DESCRIBE.", examples=["select 1"])
    tags: dict[Name, Name] = Field(default={}, max_length=20, description="For the access log.")

    def answer(self, project: Project, user: str) -> QueryResult:
        return project.sql(self.sql, user, release=self.release, workload=self.workload, tags=self.tags)
