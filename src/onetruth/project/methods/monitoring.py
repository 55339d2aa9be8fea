"""Quality, monitors and cost."""

from onetruth.project.methods.base import Base


class Monitoring(Base):
    pass
