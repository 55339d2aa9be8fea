"""Exports. Each target has a method named `export_<target>`."""

from __future__ import annotations

from onetruth.project.methods.warehouses import Warehouses


class Exporting(Warehouses):
    pass
