"""A steward's work on master data."""

from onetruth.project.methods.base import Base


class Stewarding(Base):
    pass
