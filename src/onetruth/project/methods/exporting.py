"""Exports. Each target has a method named `export_<target>`."""

from __future__ import annotations

from onetruth.project.methods.base import Base


class Exporting(Base):
    pass
