"""Search, and its evaluation."""

from onetruth.project.methods.base import Base


class Searching(Base):
    pass
