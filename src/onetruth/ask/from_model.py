"""A bounded loop in which a language model calls the tools. What they return is the answer's evidence."""

import json
import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from onetruth.ask.answers import Answer, Citation, Rows, Step
from onetruth.ask.endpoint import Call, Conversation, Message, Turn
from onetruth.ask.tools.tool import Reply
from onetruth.ask.tools.toolbox import INSTRUCTIONS, Toolbox
from onetruth.config.agents import LanguageModel
from onetruth.errors import OnetruthError

_GIVES_UP = "CANNOT ANSWER"
_TASK = (
    "Answer the user's question briefly, from what the tools return and nothing else. Let the tools do all "
    f"arithmetic. If they do not answer every part of it, begin your reply with {_GIVES_UP}, and say what is lacking."
)
_MOST_CALLS = 8
_MOST_SHOWN = 20_000
_NUMBER = re.compile(r"(?<![\w.])\d+(?:,\d{3})*(?:\.\d+)?")


def from_model(toolbox: Toolbox, model: LanguageModel, question: str, today: date) -> Answer:
    conversation, evidence = Conversation(model), _Evidence(toolbox, question)
    tools = [
        {"type": "function", "function": {"name": t.name, "description": t.description, "parameters": t.schema}}
        for t in toolbox.tools.values()
    ]
    messages: list[Message] = [
        {"role": "system", "content": f"{INSTRUCTIONS} {_TASK} Today is {today}."},
        {"role": "user", "content": question},
    ]
    for left in reversed(range(model.steps)):
        turn = conversation.turn(messages, tools=tools, tool_choice="auto" if left else "none")
        if not turn.calls:
            return evidence.judged(turn)
        messages.append(turn.message)
        for number, call in enumerate(turn.calls if left else ()):
            reply = evidence.gather(call) if number < _MOST_CALLS else '{"error": "Too many calls at once."}'
            messages.append({"role": "tool", "tool_call_id": call.id, "content": reply})
    return evidence.unanswered(f"The model had no answer within its limit of {model.steps} steps.")


class _Evidence:
    def __init__(self, toolbox: Toolbox, question: str) -> None:
        self._toolbox, self._question = toolbox, question
        self._steps: list[Step] = []
        self._results: list[Rows] = []
        self._citations: list[Citation] = []
        self._seen = [question]

    def gather(self, call: Call) -> str:
        """As JSON, so that no text of the data can pass for anything but a string in it."""
        try:
            arguments = json.loads(call.arguments)
        except ValueError:
            arguments = None
        if not isinstance(arguments, dict):
            return self._failed(call, {}, "The arguments are not a JSON object.")
        try:
            reply = self._toolbox.call(call.name, arguments)
        except OnetruthError as error:
            return self._failed(call, arguments, str(error))
        text = json.dumps(_for_the_model(reply), ensure_ascii=False)
        if len(text) > _MOST_SHOWN:
            return self._failed(call, arguments, "The result is too long to read. Ask for less.")
        self._steps.append(Step(tool=call.name, arguments=arguments))
        # A query that reads no table shows only what the model wrote into it.
        if "rows" in reply and reply["receipt"]["assets"]:
            fields = {key: reply[key] for key in Rows.model_fields if key in reply}
            self._results.append(Rows.model_validate({"sql": arguments.get("sql"), **fields}))
            self._seen.append(json.dumps(reply["rows"], ensure_ascii=False))
        elif "rows" not in reply:
            self._citations += _cited(reply)
            self._seen.append(text)
        return text

    def judged(self, turn: Turn) -> Answer:
        if turn.is_cut or not turn.text:
            return self.unanswered("The model's reply was empty, or was cut off at agents.model.tokens.")
        if turn.text.upper().lstrip("*# ").startswith(_GIVES_UP):
            return self.unanswered(turn.text)
        if not (self._results or self._citations):
            return self.unanswered("The model's reply rests on nothing that a tool returned, so it is not shown.")
        known = {number for text in self._seen for _, number in _numbers(text)}
        loose = [text for text, number in _numbers(turn.text) if not any(_rounds_to(k, number) for k in known)]
        warnings = ["A language model wrote this. The SQL and the citations are what it read."]
        warnings += [f"No tool returned {', '.join(dict.fromkeys(loose))}: check it."] if loose else []
        return Answer(
            question=self._question,
            status="answered",
            grounding="model",
            text=turn.text,
            results=tuple(self._results),
            citations=tuple(dict.fromkeys(self._citations)),
            steps=tuple(self._steps),
            warnings=tuple(warnings),
        )

    def unanswered(self, text: str) -> Answer:
        steps = tuple(self._steps)
        return Answer(question=self._question, status="unanswered", grounding="model", text=text, steps=steps)

    def _failed(self, call: Call, arguments: Reply, error: str) -> str:
        self._steps.append(Step(tool=call.name, arguments=arguments, error=error))
        return json.dumps({"error": error})


def _for_the_model(reply: Reply) -> Reply:
    """The reader gets the SQL and the whole receipt. The model needs only what bears on its words."""
    if "receipt" not in reply:
        return reply
    said = ("masked", "row_policies", "stale", "overdue", "incidents", "warnings")
    receipt = {key: reply["receipt"][key] for key in said if reply["receipt"].get(key)}
    return {key: value for key, value in reply.items() if key != "sql"} | {"receipt": receipt}


def _cited(reply: Reply) -> Iterator[Citation]:
    for hit in reply.get("hits", ()):
        yield Citation(source=hit["document"], place=hit.get("section"), text=hit["text"])
    listed = (each["name"] for key in ("certified", "metrics") for each in reply.get(key, ()) if isinstance(each, dict))
    for name in filter(None, (reply.get("name"), reply.get("column"), reply.get("subject"), *listed)):
        yield Citation(source=name)


def _numbers(text: str) -> Iterator[tuple[str, Decimal]]:
    return ((found, Decimal(found.replace(",", ""))) for found in _NUMBER.findall(text))


def _rounds_to(known: Decimal, said: Decimal) -> bool:
    return abs(known - said) * 2 <= Decimal(1).scaleb(int(said.as_tuple().exponent))
