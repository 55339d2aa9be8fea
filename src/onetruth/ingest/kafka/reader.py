"""Reads a topic from the offsets in a checkpoint. No consumer group decides where: the lake does."""

import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from confluent_kafka import OFFSET_BEGINNING, OFFSET_END, Consumer, KafkaError, KafkaException, Message, TopicPartition

from onetruth.config.streams import FIXED_CLIENT_SETTINGS
from onetruth.state.streams import Gap, Position

_QUIET = logging.getLogger("onetruth.kafka")
_QUIET.disabled = True  # the client's log may name what a secret holds

_USUAL_SETTINGS = {
    "client.id": "onetruth",
    "isolation.level": "read_committed",
    "check.crcs": True,
    "fetch.wait.max.ms": 100,
    "fetch.queue.backoff.ms": 10,
    "queued.max.messages.kbytes": 32_768,
}


class TopicDown(Exception):
    """Another try may succeed."""


class TopicReplaced(Exception):
    """Its offsets are not those that the checkpoint counts."""


@dataclass
class Read:
    messages: list[Message]
    gaps: list[Gap]


class TopicReader:
    def __init__(self, topic: str, settings: Mapping[str, object], seconds: float) -> None:
        """`seconds` is how long the brokers may stay silent."""
        self._topic, self._seconds, self._last_error = topic, seconds, ""
        self._consumer = Consumer(
            {**_USUAL_SETTINGS, **settings, **FIXED_CLIENT_SETTINGS, "logger": _QUIET, "error_cb": self._note}
        )
        self.positions: dict[int, Position] = {}
        self._assigned: set[int] = set()
        self._ends: dict[int, int] = {}
        """Of the partitions that have not been read as far as they reached at the last look."""

    def close(self) -> None:
        self._consumer.close()

    @property
    def is_caught_up(self) -> bool:
        return not self._ends

    def look(self, start: Literal["earliest", "latest"]) -> list[Gap]:
        """Finds the partitions and where each ends now. `start` counts only if none has a position yet."""
        numbers = self.partitions()
        lows, highs = self._offsets(numbers, OFFSET_BEGINNING), self._offsets(numbers, OFFSET_END)
        if gone := sorted(self.positions.keys() - numbers):
            raise TopicReplaced(f"it has no partition {gone[0]} any more")
        gaps, firsts = [], {} if self.positions else highs if start == "latest" else lows
        for number in numbers:
            position = self.positions.setdefault(number, Position(next=firsts.get(number, 0)))
            if position.next > highs[number]:
                raise TopicReplaced(
                    f"partition {number} ends at offset {highs[number]:,}, and was read up to {position.next:,}"
                )
            # Where reading is under way, the client may hold messages that the broker has deleted since.
            if number not in self._assigned:
                gaps += self._assign(number, lows[number])
        self._ends = {number: end for number, end in highs.items() if self.positions[number].next < end}
        return gaps

    def go_to_last(self, count: int) -> None:
        """Before the first look: to about as many messages before the end, over all partitions."""
        numbers = self.partitions()
        lows, highs = self._offsets(numbers, OFFSET_BEGINNING), self._offsets(numbers, OFFSET_END)
        share = max(count // len(numbers), 1)
        self.positions.update({number: Position(next=max(lows[number], highs[number] - share)) for number in numbers})

    def read(self, most: int, most_bytes: int) -> Read:
        """Up to where the last look ended, or a little further. `positions` then lies behind what it returns."""
        read, size, heard = Read([], []), 0, time.monotonic()
        while self._ends and len(read.messages) < most and size < most_bytes:
            last: dict[int, Message] = {}
            nexts = {number: position.next for number, position in self.positions.items()}
            events = []
            for message in (polled := self._consumer.consume(min(most - len(read.messages), 2000), 0.02)):
                number, offset = message.partition() or 0, message.offset() or 0
                if error := message.error():
                    events.append((error, number, offset))
                elif offset >= nexts[number]:
                    read.messages.append(message)
                    last[number] = message
                    size += len(message)
                else:
                    self._recognise(number, offset, message)
            for number, message in last.items():
                offset = message.offset() or 0
                self.positions[number] = Position(next=offset + 1, last=offset, last_time=message.timestamp()[1])
            for error, number, offset in events:
                read.gaps += self._handle(error, number, offset)
            self._ends = {number: end for number, end in self._ends.items() if self.positions[number].next < end}
            if polled:
                heard = time.monotonic()
            elif time.monotonic() - heard > self._seconds:
                if read.messages:
                    break
                raise TopicDown(self._last_error or f"partition {min(self._ends)} sends nothing")
        return read

    def acknowledge(self) -> None:
        """Shows the group's lag to Kafka's own tools. Nothing depends on it."""
        offsets = [TopicPartition(self._topic, number, at.next) for number, at in self.positions.items()]
        try:
            self._consumer.commit(offsets=offsets, asynchronous=True)
        except KafkaException as error:
            self._note(error.args[0])

    def _recognise(self, number: int, offset: int, message: Message) -> None:
        """A topic that was made anew may have grown past the old offsets. Its messages there are others."""
        position = self.positions[number]
        if offset == position.last and message.timestamp()[1] != position.last_time:
            raise TopicReplaced(f"the message at offset {offset:,} of partition {number} is not the one that landed")

    def _handle(self, error: KafkaError, number: int, offset: int) -> list[Gap]:
        if error.code() == KafkaError._PARTITION_EOF:
            # Transaction markers and compaction leave offsets with no message, and these are no loss.
            if offset > self.positions[number].next:
                self.positions[number] = self.positions[number].model_copy(update={"next": offset})
            return []
        if error.code() != KafkaError._AUTO_OFFSET_RESET:
            raise TopicDown(error.str())
        if self.positions[number].next > self._offsets([number], OFFSET_END)[number]:
            raise TopicReplaced(f"partition {number} has lost messages that had landed")
        self._consumer.incremental_unassign([TopicPartition(self._topic, number)])
        return self._assign(number, self._offsets([number], OFFSET_BEGINNING)[number])

    def _assign(self, number: int, low: int) -> list[Gap]:
        position, gaps = self.positions[number], []
        if position.next < low:
            gaps = [Gap(partition=number, first=position.next, last=low - 1, found_at=datetime.now(UTC))]
            self.positions[number] = position = Position(next=low)
        start = position.last if position.last is not None and position.last >= low else position.next
        self._consumer.incremental_assign([TopicPartition(self._topic, number, start)])
        self._assigned.add(number)
        return gaps

    def partitions(self) -> list[int]:
        try:
            topic = self._consumer.list_topics(self._topic, timeout=self._seconds).topics[self._topic]
        except KafkaException as error:
            raise self._down(error) from None
        if topic.error:
            raise TopicDown(topic.error.str())
        return sorted(topic.partitions)

    def _offsets(self, numbers: list[int], which: int) -> dict[int, int]:
        asked = [TopicPartition(self._topic, number, which) for number in numbers]
        try:
            found = self._consumer.offsets_for_times(asked, self._seconds)
        except KafkaException as error:
            raise self._down(error) from None
        for each in found:
            if each.error or each.offset < 0:
                raise TopicDown(f"partition {each.partition} has no leader that answers")
        return {each.partition: each.offset for each in found}

    def _down(self, error: KafkaException) -> TopicDown:
        self._consumer.poll(0)  # which calls `_note`
        return TopicDown(self._last_error or error.args[0].str())

    def _note(self, error: KafkaError) -> None:
        if error.code() != KafkaError._ALL_BROKERS_DOWN:
            self._last_error = error.str()
