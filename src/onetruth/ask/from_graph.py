"""Answers a question that names one relationship and one node, such as "the subsidiaries of Acme"."""

import re

from onetruth.access.session import Session
from onetruth.ask.answers import Answer, Rows
from onetruth.ask.tools.reading import rows_of
from onetruth.errors import Refusal, UsageError
from onetruth.graph.asking import GraphAnswer, Question, ask
from onetruth.graph.outline import outline

_OPENING = r"(?:(?:what|who|which) (?:is|are) |list |show (?:me )?)?(?P<all>all (?:of )?)?(?:the )?"


def from_graph(session: Session, question: str) -> Answer | None:
    text = " ".join(question.split()).rstrip("?! ")
    found: list[tuple[str, GraphAnswer]] = []
    causes: list[str] = []
    for entity in outline(session).entities:
        for step in entity.steps:
            if match := _naming(step.name, text):
                path = step.name + "+" * bool(match.groupdict().get("all") and step.to == entity.name)
                try:
                    found.append((path, ask(session, Question(entity.name, match["name"].rstrip("."), (path,)))))
                except (UsageError, Refusal) as error:
                    causes.append(str(error))
    if len(found) > 1:
        causes = [f"It could be about a {' or a '.join(each.start.entity for _, each in found if each.start)}."]
    elif found and (start := found[0][1].start):
        path, result = found[0]
        hops = "at any depth" if path.endswith("+") else "one hop"
        said = f"Read as: from the {start.entity} {start.label or start.id}, follow {path.rstrip('+')}, {hops}."
        rows = Rows(sql=result.sql, **rows_of(result))
        return Answer(question=question, status="answered", grounding="graph", text=said, results=(rows,))
    return Answer(question=question, status="unanswered", grounding="graph", text=" ".join(causes)) if causes else None


def _naming(step: str, text: str) -> re.Match[str] | None:
    """A step called subsidiary_of is not meant by "a subsidiary of Acme", which leads the other way."""
    verb, *rest = map(re.escape, step.split("_"))
    as_noun = rf"{_OPENING}{' '.join((verb, *rest))} of (?P<name>.+)"
    as_verb = rf"(?:what|who|whom) does (?P<name>.+) {' '.join((verb.removesuffix('s'), *rest))}"
    return re.fullmatch(as_noun, text, re.IGNORECASE) or re.fullmatch(as_verb, text, re.IGNORECASE)
