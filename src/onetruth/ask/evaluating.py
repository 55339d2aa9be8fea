"""Runs a project's reference questions. A wrong answer is worse than none, and is counted apart."""

import math
from collections.abc import Callable, Sequence
from datetime import date
from decimal import Decimal, InvalidOperation
from typing import Any, Literal

from onetruth.access.results import QueryResult
from onetruth.ask.answers import Answer
from onetruth.config.agents import AskQuestion
from onetruth.config.governance import Governance
from onetruth.errors import ConfigError, Refusal, UsageError
from onetruth.values import Value

Verdict = Literal["right", "declined", "wrong"]


class Judged(Value):
    name: str
    text: str
    verdict: Verdict
    detail: str | None


class AskEvaluation(Value):
    passed: bool
    right: int
    declined: int
    """Those that have an answer, of which `ask` said that it had none."""
    wrong: int
    share: float
    """Of those that have an answer, how many got it."""
    minimum: float
    model: str | None
    questions: tuple[Judged, ...]


def evaluate(
    governance: Governance,
    ask: Callable[[str, str | None, date | None], Answer],
    sql: Callable[[str, str | None], QueryResult],
    minimum: float,
    model: str | None,
) -> AskEvaluation:
    questions = governance.decisions.ask_questions
    if not 0 <= minimum <= 1:
        raise UsageError(f"The minimum is a share from 0 to 1, and {minimum:g} is not.")
    if not questions:
        raise UsageError("There are no reference questions. List them under ask_questions in a governance file.")
    judged = []
    for each in questions:
        place = governance.places["ask_questions", each.name]
        if each.user and all(user.name.lower() != each.user.lower() for user in governance.decisions.users):
            raise ConfigError(f'{place}: No user is named "{each.user}".')
        try:
            expected = sql(each.sql, each.user) if each.sql else None
        except (UsageError, Refusal) as error:
            raise ConfigError(f"{place}: the sql of {each.name} does not run: {error}") from None
        try:
            answer = ask(each.text, each.user, each.today)
        except Refusal as error:
            answer = Answer(question=each.text, status="unanswered", text=str(error))
        verdict, detail = _verdict(each, answer, expected)
        judged.append(Judged(name=each.name, text=each.text, verdict=verdict, detail=detail))
    right, declined, wrong = (sum(each.verdict == kind for each in judged) for kind in ("right", "declined", "wrong"))
    answerable = [each.verdict for each, asked in zip(judged, questions, strict=True) if not asked.unanswerable]
    share = answerable.count("right") / len(answerable) if answerable else 1.0
    counts = {"right": right, "declined": declined, "wrong": wrong, "share": share, "minimum": minimum}
    passed = not wrong and share >= minimum
    return AskEvaluation.model_validate({**counts, "passed": passed, "model": model, "questions": judged})


def _verdict(question: AskQuestion, answer: Answer, expected: QueryResult | None) -> tuple[Verdict, str | None]:
    if question.unanswerable:
        return ("wrong", f"It has no answer. {answer.text}") if answer.status == "answered" else ("right", None)
    if expected and answer.status == "answered":
        is_right = bool(answer.results) and _same_rows(answer.results[-1].rows, expected.rows)
        return ("right", None) if is_right else ("wrong", f"Its rows are not those of the sql. {answer.text}")
    said = " ".join((answer.text, *(each.text or "" for each in answer.citations))).casefold()
    said += " ".join(str(value) for result in answer.results for row in result.rows for value in row).casefold()
    lacking = [words for words in question.mentions if words.casefold() not in said]
    if answer.status == "answered" or (answer.status == "passages" and question.mentions and not lacking):
        return ("wrong", f'It does not mention "{lacking[0]}". {answer.text}') if lacking else ("right", None)
    return "declined", " ".join((answer.text, *(f'Not placed: "{each.text}".' for each in answer.unplaced)))


def _same_rows(found: Sequence[Sequence[Any]], expected: Sequence[Sequence[Any]]) -> bool:
    """In any order of rows. Columns are matched by position."""
    left = sorted(expected, key=str)
    for row in sorted(found, key=str):
        same = (other for other in left if len(other) == len(row) and all(map(_same, row, other)))
        if (twin := next(same, None)) is None:
            return False
        left.remove(twin)
    return not left


def _same(one: Any, other: Any) -> bool:
    """Exactly, unless one is a float, whose last digits depend on the order of its sum."""
    if str(one).removesuffix("T00:00:00") == str(other).removesuffix("T00:00:00"):
        return True
    try:
        numbers = Decimal(str(one)), Decimal(str(other))
    except InvalidOperation:
        return False
    return math.isclose(*numbers, rel_tol=1e-12) if float in (type(one), type(other)) else numbers[0] == numbers[1]
