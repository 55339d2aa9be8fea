"""Which assets hold the records of an entity, and how they are matched."""

from onetruth.values import Value


class Master(Value):
    entity: str

    @property
    def name(self) -> str:
        return self.entity
