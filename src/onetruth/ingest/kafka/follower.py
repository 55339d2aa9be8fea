"""Lands a topic's waiting messages. Each batch commits together with the offsets behind it."""

from onetruth.config.sources import Source
from onetruth.config.streams import Topic
from onetruth.ingest.intake import Intake
from onetruth.ingest.kafka.connecting import open_decoder, open_reader
from onetruth.ingest.kafka.decoding import Decoder
from onetruth.ingest.kafka.fields import with_recent_fields
from onetruth.ingest.kafka.reader import TopicDown, TopicReader, TopicReplaced
from onetruth.ingest.kafka.registry import RegistryDown
from onetruth.ingest.kafka.rereading import decode_again
from onetruth.ingest.kafka.rows import MESSAGE_COLUMNS, label_of, message_rows, truncates_in, whole_records
from onetruth.ingest.live.feed import Feed, Records
from onetruth.ingest.live.reaching import Reach
from onetruth.lake.messages import keep_schemas
from onetruth.state.batches import batch_before
from onetruth.state.streams import Gap, Loss, TopicCheckpoint
from onetruth.values import digest

MOST_MESSAGES, MOST_BYTES = 50_000, 16 * 2**20
"""In one batch."""
_MOST_GAPS = 200


class TopicFollower:
    def __init__(self, source: Source, topic: Topic) -> None:
        self._source, self._topic, self._reach = source, topic, Reach.of(source)
        fields = {column.name: column.header or column.name for column in source.columns}
        self._key = [fields[name] for name in source.key] if source.takes_deletes else None
        self._reader: TopicReader | None = None
        self._decoder: Decoder | None = None

    def connect(self) -> None:
        """Meets brokers that are down before the lock is taken."""
        self._reader = self._reader or open_reader(self._topic, self._reach)
        self._reach.retrying(self._reader.partitions, TopicDown)

    def poll(self, intake: Intake, feed: Feed) -> None:
        try:
            self._reach.retrying(lambda: self._attempt(intake, feed), TopicDown, RegistryDown)
        except TopicReplaced as error:
            raise self._reach.error(
                f"reads a topic that is not the one it read before: {error}. If it was made anew, set "
                f"kafka.generation to {self._topic.generation + 1} to read it from its start."
            ) from None

    def close(self) -> None:
        reader, self._reader = self._reader, None
        if reader:
            reader.close()

    def _attempt(self, intake: Intake, feed: Feed) -> None:
        try:
            self._land(intake, feed)
        except BaseException:
            self.close()  # it has read past the checkpoint
            raise

    def _land(self, intake: Intake, feed: Feed) -> None:
        topic, decoder = self._topic, self._decoder_now(intake)
        checkpoint = self._resumed(intake, feed, decoder)
        if self._reader and self._reader.positions not in ({}, checkpoint.positions):
            self.close()  # another process has landed some
        reader = self._reader = self._reader or open_reader(topic, self._reach)
        reader.positions.update(checkpoint.positions)
        gaps: list[Gap | Loss] = [*reader.look(topic.start)]
        while True:
            read = reader.read(MOST_MESSAGES, MOST_BYTES)
            if read.messages:
                intake.progress(f"Landing topic {topic.topic}")
                rows = message_rows(topic.topic, read.messages, decoder)
                keep_schemas(intake.lake.state, decoder.schemas)
                batch = feed.add(Records(rows, label_of(topic.topic, rows), system=MESSAGE_COLUMNS))
                before = batch_before(intake.lake.state, batch)
                feed.staged[-1] = with_recent_fields(self._source, batch, before, whole_records(rows))
                gaps += truncates_in(rows)
            checkpoint = self._commit(intake, feed, checkpoint, reader, [*gaps, *read.gaps])
            if reader.is_caught_up or intake.turn_is_over:
                return
            gaps = []

    def _commit(
        self, intake: Intake, feed: Feed, before: TopicCheckpoint, reader: TopicReader, gaps: list[Gap | Loss]
    ) -> TopicCheckpoint:
        now = before.model_copy(
            update={"positions": dict(reader.positions), "gaps": (*before.gaps, *gaps)[-_MOST_GAPS:]}
        )
        if now != before:
            feed.commit(now.model_dump(mode="json"))
            for gap in gaps:
                what = "has lost messages" if isinstance(gap, Gap) else "differs from its table"
                intake.warnings.append(f"{self._source.name} {what}: {gap.in_words}.")
            if self._topic.group:
                reader.acknowledge()
        return now

    def _decoder_now(self, intake: Intake) -> Decoder:
        """It remembers the registry's answers. A schema file may change while a watch goes on."""
        if not self._decoder or self._decoder.files:
            self._decoder = open_decoder(intake.lake.project, self._topic, self._key, self._reach)
        return self._decoder

    def _resumed(self, intake: Intake, feed: Feed, decoder: Decoder) -> TopicCheckpoint:
        """The checkpoint, once what has landed is decoded as today's settings would."""
        topic, held = self._topic, feed.checkpoint
        today = {
            "decoding": digest(topic.format, topic.key_format, topic.envelope, self._key),
            "schemas": digest(topic.registry_env, {part: reader.hash for part, reader in decoder.files.items()}),
        }
        fresh = TopicCheckpoint.model_validate({"topic": topic.topic, "generation": topic.generation} | today)
        if held is None:
            return fresh
        before = TopicCheckpoint.model_validate(held)
        if (before.topic, before.generation) != (fresh.topic, fresh.generation):
            return fresh.model_copy(update={"gaps": before.gaps})
        if (before.decoding, before.schemas) != (fresh.decoding, fresh.schemas):
            decode_again(intake, feed, self._source, decoder, only_faults=before.decoding == fresh.decoding)
            before = before.model_copy(update=today)
            feed.commit(before.model_dump(mode="json"))
        return before
