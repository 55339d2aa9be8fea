"""A question goes to the semantic layer first, then to the Catalog and the graph, and last to a model or documents."""

from datetime import date

from onetruth.ask.answers import Answer
from onetruth.ask.desk import Desk
from onetruth.ask.from_catalog import from_catalog
from onetruth.ask.from_documents import with_passages
from onetruth.ask.from_graph import from_graph
from onetruth.ask.from_metrics import from_metrics
from onetruth.ask.tools.toolbox import Toolbox
from onetruth.config.agents import LanguageModel
from onetruth.errors import UsageError
from onetruth.metrics.layer import Layer

_LONGEST = 1000
_NO_ROWS = "This project is built on another warehouse, so only its Catalog can be asked: who owns X, or what X means."


def ask(desk: Desk, question: str, today: date, model: LanguageModel | None) -> Answer:
    """`desk` stays on one release."""
    question = question.encode(errors="replace").decode().strip()
    if not any(map(str.isalnum, question)) or len(question) > _LONGEST:
        raise UsageError(f'Ask a question of up to {_LONGEST:,} characters, such as "net sales by region last year".')
    if desk.session:
        measured = from_metrics(desk.session, Layer(desk.catalog()), question, today)
    else:
        measured = Answer(question=question, status="unanswered", text=_NO_ROWS)
    if measured.status == "answered":
        return measured
    if described := from_catalog(desk, question):
        return described
    walked = from_graph(desk.session, question) if desk.session else None
    if walked and walked.status == "answered":
        return walked
    if model:
        from onetruth.ask.from_model import from_model

        said = from_model(Toolbox(desk), model, question, today)
        return said if said.status == "answered" else said.model_copy(update={"unplaced": measured.unplaced})
    # A passage with some number in it must not stand in for a metric that was asked for.
    if walked or measured.grounding or not desk.session:
        return walked or measured
    return with_passages(desk.session, measured)
