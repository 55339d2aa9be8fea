"""Finds the governance entry of an asset."""

from onetruth.catalog.model import Asset
from onetruth.catalog.policy.patterns import current_names, fits
from onetruth.config.editing import Edit


def asset_entry_name(edit: Edit, asset: Asset) -> str:
    """An entry may name its asset without the layer or the version."""
    written = (str(entry["name"]) for entry in edit.entries("assets"))
    return next((name for name in written if fits(name, current_names(asset))), asset.name)
