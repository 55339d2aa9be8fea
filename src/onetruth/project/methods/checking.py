"""Rules and their findings."""

from onetruth.project.methods.base import Base


class Checking(Base):
    pass
